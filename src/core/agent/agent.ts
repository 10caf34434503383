// An agent's life as a whole: how it starts, is admitted by a master, and stops or leaves. parts.ts builds its modules.
import type { internal, Operation } from '../protocol/messages.js';
import { SECOND } from '../runtime/clock.js';
import type { LauncherEvents } from './launcher.js';
import { listenToMaster } from './master-messages.js';
import type { AgentOptions } from './options.js';
import { AgentParts } from './parts.js';
import { DAMAGED } from './recovery/damage.js';
import { distrustUnstarted, mayHaveLostWrites } from './recovery/past.js';

export const AGENT_ACTOR = 'slave(1)';

/**
 * An Apache Mesos master stores an agent's removal only after it has told it to go. If the link broke meanwhile, it would
 * tell frameworks that their tasks were lost to a disconnection.
 */
const DISMISSAL_LINGER = SECOND;

export class Agent {
  readonly table: AgentParts['table'];
  readonly master: AgentParts['master'];
  readonly drain: AgentParts['drain'];
  readonly holdings: AgentParts['holdings'];
  readonly containers: AgentParts['containers'];
  readonly executors: AgentParts['executors'];
  readonly messages: AgentParts['messages'];
  readonly #parts: AgentParts;
  #storedId: string | undefined;
  #isIdentitySaved = false;
  #departure: Promise<void> | undefined;
  #onDeparted: (() => void) | undefined;
  #onCleanedUp: (() => void) | undefined;

  constructor(private readonly options: AgentOptions) {
    const { transport, stored, boot } = options;
    const parts = (this.#parts = new AgentParts(options, transport.actor(AGENT_ACTOR), {
      admitted: (reconciliations) => this.#admitted(reconciliations),
      disconnected: () => this.#pause(),
      ended: () => this.#noticeEnd(),
    }));
    this.table = parts.table;
    this.master = parts.master;
    this.drain = parts.drain;
    this.holdings = parts.holdings;
    this.containers = parts.containers;
    this.executors = parts.executors;
    this.messages = parts.messages;
    this.#storedId = parts.master.agentId?.value;
    if (mayHaveLostWrites(stored, boot)) distrustUnstarted(stored);
    parts.intake.restore(stored);
    parts.operations.restore(stored.operations);
    listenToMaster(parts, (message) => this.#dismissed(message));
  }

  /** Known only once it would survive a restart. */
  get id(): string | undefined {
    return this.#storedId;
  }

  get operations(): Operation[] {
    return this.#parts.operations.known;
  }

  /** Where the launcher is to send its surveys and reports. */
  get launcherEvents(): LauncherEvents {
    return this.containers;
  }

  start(): void {
    const { stored, boot } = this.options;
    const { checkpoints, updates } = this.#parts;
    this.holdings.start();
    this.containers.open();
    if (stored.drain) this.drain.start(stored.drain);
    for (const { task } of stored.damage) if (task) updates.disown(task.frameworkId, task.taskId, DAMAGED);
    if (mayHaveLostWrites(stored, boot)) checkpoints.saveAll();
    checkpoints.saveRecovery(stored, boot);
    this.master.start();
  }

  /** In place of `start`: kills every task, and resolves once all have ended. The next start tells the master. */
  cleanUp(): Promise<void> {
    this.containers.open();
    this.#parts.orders.shutDownAll();
    return new Promise((resolve) => (this.containers.isEmpty ? resolve() : (this.#onCleanedUp = resolve)));
  }

  /** The disk is full, and the store has begun to wait for room. */
  noticeStall(): void {
    this.#parts.checkpoints.noticeStall();
  }

  /** Leaves tasks running, and their records in the store. It also ends the wait of a `leave`. */
  stop(): void {
    this.master.stop();
    this.#pause();
    this.executors.stop();
    this.containers.stop();
    this.#parts.checkpoints.close();
    this.#onDeparted?.();
  }

  /** Tells the master, kills every task, and gives up the agent's id. */
  leave(): Promise<void> {
    const { agentId } = this.master;
    if (!this.#departure) {
      this.options.log.info('Unregistering and shutting down');
      if (agentId) this.master.send('mesos.internal.UnregisterSlaveMessage', { slave_id: agentId });
    }
    return this.#depart();
  }

  /** Stops resending updates until a master admits the agent again. */
  #pause(): void {
    this.#parts.updates.pause();
    this.#parts.operations.pause();
  }

  #admitted(reconciliations: readonly internal.ReconcileTasksMessage[]): void {
    const { checkpoints, updates, orders, operations } = this.#parts;
    const { info } = this.master;
    const announce = (): void => {
      this.#storedId = info.id?.value;
      if (this.#storedId) this.options.onRegistered(this.#storedId);
    };
    if (this.#storedId) announce();
    // It is saved once after each start, even with the same id, as its resources and attributes may have changed.
    if (!this.#isIdentitySaved) checkpoints.saveIdentity(info, this.#storedId ? () => {} : announce);
    this.#isIdentitySaved = true;
    updates.resume();
    this.executors.resume();
    for (const reconciliation of reconciliations) orders.reconcile(reconciliation);
    operations.resume();
  }

  #dismissed(message: string | undefined): void {
    const { log, clock } = this.options;
    log.warning(`Agent asked to shut down by ${this.master.pid}${message ? ` because '${message}'` : ''}`);
    const departure = this.#depart();
    clock.after(DISMISSAL_LINGER, () => void departure.then(() => this.options.onDismissed(message)));
  }

  /** Resolves once every task has ended, and the id is gone from the store. */
  #depart(): Promise<void> {
    const { checkpoints, orders } = this.#parts;
    return (this.#departure ??= new Promise((resolve) => {
      this.master.stop();
      this.#pause();
      const { frameworks, completedFrameworks } = this.table;
      for (const { id } of [...frameworks.values(), ...completedFrameworks]) orders.shutDownFramework(id);
      this.#onDeparted = resolve;
      checkpoints.saveIdentity(undefined, () => {
        this.#storedId = undefined;
        this.#endDepartureIfDone();
      });
    }));
  }

  #noticeEnd(): void {
    this.#endDepartureIfDone();
    if (this.containers.isEmpty) this.#onCleanedUp?.();
  }

  #endDepartureIfDone(): void {
    if (this.#storedId === undefined && this.table.frameworks.size === 0) this.#onDeparted?.();
  }
}
