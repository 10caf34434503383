// Builds the agent's modules, and hands each one the others that it calls.
import { Guard } from '../access/guard.js';
import type { Actor } from '../net/libprocess/transport.js';
import type { internal } from '../protocol/messages.js';
import { fromWire } from '../protocol/resources.js';
import { Checkpoints } from './checkpoints.js';
import { Checks, withCheckFields } from './checks/checks.js';
import { Containers } from './containers/containers.js';
import { SandboxSetup } from './containers/sandbox-setup.js';
import { Drain } from './drain.js';
import { Drivers } from './executors/driver/drivers.js';
import { Executors } from './executors/executors.js';
import { FrameworkMessages } from './framework-messages.js';
import type { DiskRoom } from './host.js';
import { inventoryOf } from './inventory.js';
import { MasterLink } from './master-link.js';
import { Holdings } from './operations/holdings.js';
import { Operations } from './operations/operations.js';
import { Volumes } from './operations/volumes.js';
import type { AgentOptions } from './options.js';
import { resumeIdentity } from './recovery/identity.js';
import { mayHaveLostWrites, pastOf } from './recovery/past.js';
import { StatusUpdates } from './status-updates.js';
import { TaskIntake } from './task-intake.js';
import { TaskOrders } from './task-orders.js';
import { TaskTable } from './task-table.js';
import { type AgentTask, graceOf } from './task.js';
import { launchFailure, type Verdict } from './verdict.js';

/** What the modules tell the agent as a whole. */
export interface PartEvents {
  admitted(reconciliations: readonly internal.ReconcileTasksMessage[]): void;
  disconnected(): void;
  /** A task or an executor is gone. */
  ended(): void;
}

function shortageOf(room: DiskRoom): Verdict | undefined {
  const shortage = room.shortage();
  return shortage === undefined ? undefined : launchFailure(shortage);
}

/** A module is handed those that are built before it, and reaches a later one through a callback. */
export class AgentParts {
  readonly checkpoints: Checkpoints;
  readonly table: TaskTable;
  readonly holdings: Holdings;
  readonly master: MasterLink;
  readonly drain: Drain;
  readonly operations: Operations;
  readonly updates: StatusUpdates;
  readonly containers: Containers;
  readonly messages: FrameworkMessages;
  readonly executors: Executors;
  readonly orders: TaskOrders;
  readonly intake: TaskIntake;

  constructor(
    private readonly options: AgentOptions,
    private readonly actor: Actor,
    private readonly events: PartEvents,
  ) {
    const { settings, store, room } = options;
    const checkpoints = (this.checkpoints = new Checkpoints(store, room, (error) => options.onFailure(error)));
    const completedMax = settings.max_completed_executors_per_framework;
    const table = (this.table = new TaskTable(completedMax, (run) => checkpoints.remove(run)));
    const base = { ...options, actor, table, checkpoints, workDir: settings.work_dir };
    const [declared, revocable] = [fromWire(options.info.resources), settings.revocable_resources];
    const volumes = new Volumes({ ...base, declared });
    const holdings = (this.holdings = new Holdings({ ...base, volumes, declared, revocable }));
    const master = (this.master = this.#createLink());
    const drain = (this.drain = new Drain({ ...base, kill: (task, grace) => this.#drainTask(task, grace) }));
    this.operations = new Operations({ ...base, holdings, master });
    this.updates = new StatusUpdates({
      ...base,
      master,
      ipOf: ({ placement }) => this.containers.ipOf(placement.containerId),
      explain: (task, verdict) => drain.explain(task, withCheckFields(task, verdict)),
      onSettled: () => drain.endIfDone(),
    });
    const setup = new SandboxSetup({
      ...base,
      attachVolumes: (task, account) => holdings.attachVolumes(task, account),
    });
    this.containers = new Containers(options.launcher, [setup, ...options.services]);
    const parts = { ...base, master, containers: this.containers, updates: this.updates };
    this.messages = new FrameworkMessages({
      ...parts,
      tellExecutor: (frameworkId, id, data) => this.executors.findCustom(frameworkId, id)?.tell(data) ?? false,
    });
    const executors = (this.executors = this.#createExecutors(volumes));
    this.orders = new TaskOrders({ ...parts, executors, shutdownGrace: settings.executor_shutdown_grace_period });
    this.intake = new TaskIntake({
      ...parts,
      guard: options.guard ?? Guard.OPEN,
      containerizers: settings.containerizers,
      executors,
      obstacleTo: (task, versions) =>
        drain.refusalFor(task.framework.info) ?? holdings.refusalFor(task, versions) ?? shortageOf(room),
    });
  }

  #createLink(): MasterLink {
    const { options, actor, events } = this;
    const { info, stored, settings, log, random, boot } = options;
    const isIntact = stored.damage.length === 0 && !stored.isRepaired;
    return new MasterLink({
      ...options,
      actor,
      info: resumeIdentity(info, pastOf(stored, boot), settings.reconfiguration_policy, log),
      incarnation: { process: random.uuid(), boot: isIntact ? boot : undefined },
      backoffFactor: settings.registration_backoff_factor,
      inventory: () => inventoryOf(this.table, this.executors.inventory),
      // After a reboot the records may list tasks whose resources the master has since given to others. So the agent
      // does not register until the launcher's survey has shown which tasks are gone.
      resources: () =>
        mayHaveLostWrites(stored, boot) && !this.containers.epoch ? undefined : this.operations.report(),
      onAdmitted: (reconciliations) => events.admitted(reconciliations),
      onDisconnected: () => events.disconnected(),
    });
  }

  #createExecutors(volumes: Volumes): Executors {
    const { options, actor, events, table, master, containers, checkpoints, updates, holdings, messages } = this;
    const { settings, host } = options;
    const parts = { ...options, table, master, containers, checkpoints, updates };
    const retryInterval = settings.executor_reregistration_retry_interval;
    const drivers = new Drivers({ ...parts, actor, messages, retryInterval });
    return new Executors({
      ...parts,
      drivers,
      registrationTimeout: settings.executor_registration_timeout,
      dockerGrace: settings.docker_stop_timeout,
      attachVolumes: async (task) => holdings.attachVolumes(task, await host.accountOf(task.run?.user ?? task.user)),
      detachVolumes: (task) => volumes.detach(task),
      checks: new Checks(parts),
      settings: {
        agentPid: master.ownPid,
        ip: settings.ip,
        secretPidOf: (run) => drivers.secretPidOf(run),
        agentId: () => master.agentId?.value ?? '',
        variables: settings.executor_environment_variables,
        tlsVariables: options.tlsVariables,
        recoveryTimeout: settings.recovery_timeout,
        reregistrationTimeout: settings.executor_reregistration_timeout,
        shutdownGrace: settings.executor_shutdown_grace_period,
      },
      onEnded: () => {
        volumes.noticeEnds();
        events.ended();
      },
    });
  }

  /** A custom executor is told of a grace period only where the drain changes the task's own. */
  #drainTask(task: AgentTask, grace: number): void {
    this.executors.kill(task, grace === graceOf(task) ? undefined : grace);
  }
}
