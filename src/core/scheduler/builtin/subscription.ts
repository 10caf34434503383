// The built-in scheduler's standing with the master: one framework, for ever, in the roles that its work names.
import { isAboutRoles, isFrameworkRemoved } from '../../client/mesos-phrases.js';
import { MOVES_BEFORE_DRAIN_LABEL, SYNCS_LAUNCHES_LABEL } from '../../protocol/extensions.js';
import type { FrameworkInfo, scheduler } from '../../protocol/messages.js';
import { DAY, MINUTE, SECOND, type Timer } from '../../runtime/clock.js';
import type { UserError } from '../../runtime/errors.js';
import type { Connection, SchedulerContext } from './context.js';
import type { FrameworkRecord } from './storage/records.js';

/** Services must outlast any outage of their scheduler. */
const FAILOVER_TIMEOUT = 365 * DAY;
const RECONNECT_DELAY = SECOND;
const REFUSED_ROLE_PAUSE = MINUTE;
const CAPABILITIES: readonly FrameworkInfo.Capability.Type[] = [
  'MULTI_ROLE',
  'RESERVATION_REFINEMENT',
  'PARTITION_AWARE',
  'TASK_KILLING_STATE',
  'GPU_RESOURCES',
  'REGION_AWARE',
];

export interface SubscriptionListener {
  /** Earlier offers are void, and earlier calls may have been lost. */
  onSubscribed(): void;
  onEvent(event: scheduler.Event): void;
  onDisconnected(): void;
  /** An operator has torn the framework down, and its tasks with it. */
  onRemoved(): void;
  /** A role that the master refused may be asked for again. */
  onRoleFreed(role: string): void;
}

export class Subscription {
  /** Absent while disconnected. */
  subscribedAt: number | undefined;
  /** Why the master cannot be used, until it can. */
  trouble: string | undefined;
  /** With the master's words. Each is tried again after a pause. */
  readonly refusedRoles = new Map<string, string>();
  readonly #record: FrameworkRecord;
  readonly #untriedRoles = new Set<string>();
  #connection: Connection | undefined;
  #reconnection: Timer | undefined;
  /** Counts subscriptions, so that a call meant for one is not made on the next. */
  #generation = 0;

  constructor(
    private readonly context: SchedulerContext,
    stored: FrameworkRecord | undefined,
    private readonly listener: SubscriptionListener,
  ) {
    this.#record = stored ?? { id: 'framework', provenRoles: [] };
  }

  get frameworkId(): string | undefined {
    return this.#record.frameworkId;
  }

  /** Subscribes at once if it ever has before, as it may still have tasks, or updates to acknowledge. */
  resume(): void {
    if (this.#record.frameworkId !== undefined && !this.#connection) this.#connect();
  }

  /** Subscribes, if this is the first work that there is. */
  needRole(role: string): void {
    const isKnown = this.#roles().includes(role) || this.refusedRoles.has(role);
    if (!isKnown) {
      this.#untriedRoles.add(role);
      this.#announceRoles();
    }
    if (!this.#connection && !this.#reconnection) this.#connect();
  }

  sawOfferTo(role: string): void {
    if (!this.#untriedRoles.delete(role)) return;
    this.#record.provenRoles.push(role);
    this.context.ledger.put('framework', this.#record);
  }

  /** It goes once all that has changed so far is stored. A call made while disconnected is dropped. */
  send(call: scheduler.Call): void {
    if (this.subscribedAt === undefined) return;
    const generation = this.#generation;
    this.context.ledger.onceStored(() => generation === this.#generation && this.#connection?.send(call));
  }

  close(): void {
    this.#reconnection?.cancel();
    this.#connection?.close();
  }

  #roles(): string[] {
    return [...this.#record.provenRoles, ...this.#untriedRoles];
  }

  #info(): FrameworkInfo {
    const { frameworkId } = this.#record;
    return {
      ...this.context.identity,
      id: frameworkId === undefined ? undefined : { value: frameworkId },
      roles: this.#roles(),
      checkpoint: true,
      failover_timeout: FAILOVER_TIMEOUT / SECOND,
      capabilities: CAPABILITIES.map((type) => ({ type })),
      labels: { labels: [{ key: MOVES_BEFORE_DRAIN_LABEL }, { key: SYNCS_LAUNCHES_LABEL }] },
    };
  }

  #announceRoles(): void {
    this.send({ type: 'UPDATE_FRAMEWORK', update_framework: { framework_info: this.#info() } });
  }

  #connect(): void {
    const { connect, ledger, log } = this.context;
    const subscribedRoles = this.#roles().join();
    this.#reconnection = undefined;
    this.#connection = connect(this.#info());
    this.#connection.open({
      onSubscribed: (frameworkId) => {
        log.info(`The built-in scheduler has subscribed as framework ${frameworkId}`);
        this.#record.frameworkId = frameworkId;
        ledger.put('framework', this.#record);
        this.#generation++;
        this.subscribedAt = this.context.clock.now();
        this.trouble = undefined;
        if (this.#roles().join() !== subscribedRoles) this.#announceRoles();
        this.listener.onSubscribed();
      },
      onEvent: (event) => this.listener.onEvent(event),
      onDisconnected: () => this.#lose('The connection to the master was lost.'),
      onFailure: (error) => this.#recoverFrom(error),
    });
  }

  #lose(trouble: string): void {
    if (trouble !== this.trouble) this.context.log.warning(`The built-in scheduler is not subscribed. ${trouble}`);
    this.trouble = trouble;
    this.subscribedAt = undefined;
    this.listener.onDisconnected();
  }

  #recoverFrom({ message }: UserError): void {
    const { clock, ledger } = this.context;
    this.#connection = undefined;
    this.#reconnection = clock.after(RECONNECT_DELAY, () => this.#connect());
    this.#lose(message);
    if (isFrameworkRemoved(message)) {
      this.#record.frameworkId = undefined;
      ledger.put('framework', this.#record);
      this.listener.onRemoved();
    } else if (isAboutRoles(message)) this.#setAsideRole(message);
  }

  /** One role that the master will not have must not stop the work of all the others. */
  #setAsideRole(message: string): void {
    const roles = this.#roles();
    const role = roles.findLast((each) => message.includes(`'${each}'`)) ?? roles.at(-1);
    if (role === undefined) return;
    this.#untriedRoles.delete(role);
    this.#record.provenRoles = this.#record.provenRoles.filter((each) => each !== role);
    this.refusedRoles.set(role, message);
    this.context.clock.after(REFUSED_ROLE_PAUSE, () => {
      this.refusedRoles.delete(role);
      this.listener.onRoleFreed(role);
    });
  }
}
