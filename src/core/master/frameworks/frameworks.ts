import { NULL_PID, type Pid } from '../../net/libprocess/pid.js';
import { isCliFramework, isHostedFrameworkId } from '../../protocol/extensions.js';
import { rolesOf } from '../../protocol/frameworks.js';
import { toNanoseconds } from '../../protocol/int64.js';
import type { FrameworkInfo, scheduler } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { SECOND } from '../../runtime/clock.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import { Framework, type SchedulerConnection } from '../model/framework.js';
import { askerOf } from '../observation/refusals.js';
import type { Offers } from '../offers/offers.js';
import { readWishes } from '../offers/wishes.js';
import type { Executors } from '../tasks/executors.js';
import type { Tasks } from '../tasks/tasks.js';
import { immutableFieldProblem, principalProblem, unsubscribedRoleProblem } from '../validation/framework.js';
import { sealFor, sealProblem } from './id-seal.js';

export const HEARTBEAT_INTERVAL = 15 * SECOND;
/** Time for a CLI command to find a new leader. If it does not watch ZooKeeper, it first waits for three heartbeats. */
const ELECTION_GRACE = 4 * HEARTBEAT_INTERVAL;
export const FAILED_OVER = 'Framework failed over';
export const REMOVED = 'Framework has been removed';
export const HOSTED_ID_PROBLEM = "That framework ID belongs to the master's built-in scheduler";

export interface UpdateRefusal {
  /** The ACLs forbid it. Otherwise the call itself is wrong. */
  readonly isDenial: boolean;
  readonly message: string;
}

/** A framework's life: subscription, failover, suppression and removal. */
export class Frameworks {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
    private readonly tasks: Tasks,
    private readonly executors: Executors,
  ) {}

  /** A refusal is an ERROR event, after which the connection is closed. */
  subscribe(call: scheduler.Call.Subscribe, connection: SchedulerConnection): Framework | undefined {
    const { cluster, counters, flags, log, clock, info: master_info } = this.context;
    const asked = call.framework_info;
    counters.count(asked.id?.value ? 'messages_reregister_framework' : 'messages_register_framework');
    const wishes = this.#admissionProblem(asked, connection) ?? readWishes(call, flags);
    if (typeof wishes === 'string') {
      this.#refuse(asked, connection, wishes);
      return undefined;
    }
    const id = asked.id?.value || cluster.newFrameworkId(connection.isInternal, sealFor(asked, flags));
    const known = cluster.frameworks.get(id);
    const framework = known ?? this.#create(id, asked);
    if (known) this.#takeOver(known, asked, connection);
    this.#setPid(framework, connection.pid);
    framework.counts.calls.add('SUBSCRIBE');
    framework.registeredAt ??= clock.now();
    framework.connection = connection;
    framework.isDeactivated = false;
    framework.suppressedRoles = new Set(call.suppressed_roles);
    framework.wishes = wishes;
    const capabilities = framework.info.capabilities?.map(({ type }) => type) ?? [];
    log.info(
      `Subscribing framework ${framework.toString()} with checkpointing ${framework.info.checkpoint ? 'enabled' : 'disabled'} and capabilities [ ${capabilities.join(', ')} ]`,
    );
    const heartbeat_interval_seconds = HEARTBEAT_INTERVAL / SECOND;
    framework.send({
      type: 'SUBSCRIBED',
      subscribed: { framework_id: framework.wireId, heartbeat_interval_seconds, master_info },
    });
    this.#updateAllocator(framework);
    this.context.allocator.clearFilters(id, framework.roles);
    for (const agent of framework.agents) this.describeTo(agent, framework);
    this.context.events.emit(known ? 'frameworkUpdated' : 'frameworkAdded', framework);
    return framework;
  }

  /** Changes its roles, and what else may change. A call that is refused changes nothing. */
  update(framework: Framework, call: scheduler.Call.UpdateFramework): UpdateRefusal | undefined {
    const { allocator, events, flags, guard, log } = this.context;
    const info = call.framework_info;
    const denial = guard.registrationDenial(framework.caller, rolesOf(info));
    if (denial) return { isDenial: true, message: denial };
    framework.counts.calls.add('UPDATE_FRAMEWORK');
    const wishes = immutableFieldProblem(framework.info, info) ?? readWishes(call, flags);
    if (typeof wishes === 'string') return { isDenial: false, message: `FrameworkInfo update is not valid: ${wishes}` };
    log.info(`Processing UPDATE_FRAMEWORK call for framework ${framework.toString()}`);
    const suppressed = new Set(call.suppressed_roles);
    const revived = [...framework.suppressedRoles].filter((role) => !suppressed.has(role));
    Object.assign(framework, { info, wishes, suppressedRoles: suppressed });
    this.#updateAllocator(framework);
    allocator.clearFilters(framework.id, revived);
    const roles = new Set(framework.roles);
    for (const offer of framework.offers)
      if (!roles.has(offer.role)) this.offers.rescind(offer, `the framework left role '${offer.role}'`);
    for (const agent of framework.agents) this.describeTo(agent, framework);
    events.emit('frameworkUpdated', framework);
    return undefined;
  }

  /** Adds a framework that is known only from an agent's tasks. Its scheduler may subscribe later, or never. */
  recover(id: string, info: FrameworkInfo): Framework {
    const framework = this.#create(id, info);
    this.context.log.info(`Recovering framework ${framework.toString()} from an agent's report`);
    this.#updateAllocator(framework);
    // Mesos waits for ever for a recovered framework. A command that has been killed meanwhile must not leave its task behind.
    if (isCliFramework(info)) this.#awaitFailover(framework, this.context.flags.zk ? ELECTION_GRACE : 0);
    this.context.events.emit('frameworkAdded', framework);
    return framework;
  }

  /** This also makes the agent resend the updates that the framework has not acknowledged. */
  describeTo(agent: Agent, { wireId, info, pid = NULL_PID }: Framework): void {
    if (!agent.isConnected) return;
    this.context.actor.send(agent.pid, 'mesos.internal.UpdateFrameworkMessage', {
      framework_id: wireId,
      pid,
      framework_info: info,
    });
  }

  connectionClosed(framework: Framework, connection: SchedulerConnection): void {
    if (framework.connection !== connection) return;
    this.context.log.info(`Framework ${framework.toString()} disconnected`);
    this.#disconnect(framework);
    this.#awaitFailover(framework);
    this.context.events.emit('frameworkUpdated', framework);
  }

  deactivate(framework: Framework): void {
    this.context.log.info(`Deactivating framework ${framework.toString()}`);
    framework.isDeactivated = true;
    this.#updateAllocator(framework);
    for (const offer of framework.offers) this.offers.rescind(offer, 'the framework was deactivated');
    this.context.events.emit('frameworkUpdated', framework);
  }

  /** No roles means all of them, here and in `revive`. */
  suppress(framework: Framework, roles: readonly string[]): void {
    if (this.#refusesRoles('SUPPRESS', framework, roles)) return;
    framework.suppressedRoles = new Set([
      ...framework.suppressedRoles,
      ...(roles.length > 0 ? roles : framework.roles),
    ]);
    this.#updateAllocator(framework);
  }

  revive(framework: Framework, roles: readonly string[]): void {
    if (this.#refusesRoles('REVIVE', framework, roles)) return;
    const revived = new Set(roles.length > 0 ? roles : framework.roles);
    framework.suppressedRoles = new Set([...framework.suppressedRoles].filter((role) => !revived.has(role)));
    this.#updateAllocator(framework);
    this.context.allocator.clearFilters(framework.id, revived);
    this.context.events.emit('frameworkRevived', framework);
  }

  /** Kills its tasks, and never accepts its id again. Resolves once that is stored. */
  remove(framework: Framework): Promise<void> {
    const { cluster, allocator, actor, log, clock, registry } = this.context;
    log.info(`Removing framework ${framework.toString()}`);
    framework.failoverDeadline?.cancel();
    this.#disconnect(framework);
    const ruling = {
      state: 'TASK_KILLED',
      reason: 'REASON_FRAMEWORK_REMOVED',
      message: `Framework ${framework.id} removed`,
    } as const;
    for (const task of framework.tasks.values()) this.tasks.end(task, ruling);
    this.tasks.abandonUnreachable(framework, ruling);
    for (const executor of framework.executors()) this.executors.remove(executor);
    for (const agent of framework.agents) {
      actor.send(agent.pid, 'mesos.internal.ShutdownFrameworkMessage', { framework_id: framework.wireId });
      agent.frameworks.delete(framework);
    }
    framework.agents.clear();
    framework.removedAt = clock.now();
    allocator.removeFramework(framework.id);
    if (framework.pid) cluster.frameworksByPid.delete(framework.pid);
    cluster.complete(framework);
    this.context.events.emit('frameworkRemoved', framework);
    if (isCliFramework(framework.info)) return Promise.resolve();
    return registry.markRemoved(framework.id, toNanoseconds(clock.now()));
  }

  #admissionProblem(info: FrameworkInfo, { isInternal }: SchedulerConnection): Problem {
    const { cluster, flags, guard } = this.context;
    const id = info.id?.value ?? '';
    if (cluster.wasRemoved(id)) return REMOVED;
    if (isHostedFrameworkId(id) && !isInternal) return HOSTED_ID_PROBLEM;
    if (info.user === 'root' && !flags.root_submissions)
      return "User 'root' is not allowed to run frameworks without --root_submissions set";
    const known = cluster.frameworks.get(id);
    return (
      (known ? principalProblem(known.info, info) : sealProblem(info)) ??
      guard.registrationDenial({ principal: info.principal, isInternal }, rolesOf(info))
    );
  }

  #refuse({ id, name, principal }: FrameworkInfo, connection: SchedulerConnection, message: string): void {
    const { log, refusals } = this.context;
    log.warning(`Refusing subscription of framework '${name}': ${message}`);
    refusals.record('subscription', { id: id?.value, name, principal }, 'SUBSCRIBE', message);
    connection.send({ type: 'ERROR', error: { message } });
    connection.close();
  }

  #create(id: string, info: FrameworkInfo): Framework {
    const { cluster, flags } = this.context;
    const limits = {
      completedTasks: flags.max_completed_tasks_per_framework,
      unreachableTasks: flags.max_unreachable_tasks_per_framework,
    };
    const framework = new Framework(id, { ...info, id: { value: id } }, limits);
    cluster.frameworks.set(id, framework);
    return framework;
  }

  /** Agents have stored tasks under the old user and checkpoint setting, so those two cannot change. */
  #takeOver(framework: Framework, info: FrameworkInfo, { pid }: SchedulerConnection): void {
    this.context.log.info(`Framework ${framework.toString()} failed over`);
    const isSameDriver = pid !== undefined && pid === framework.pid;
    if (!isSameDriver) framework.send({ type: 'ERROR', error: { message: FAILED_OVER } });
    else for (const offer of framework.offers) this.offers.rescind(offer, 'the framework subscribed again');
    framework.failoverDeadline?.cancel();
    framework.failoverDeadline = undefined;
    this.#disconnect(framework, isSameDriver);
    framework.info = { ...info, user: framework.info.user, checkpoint: framework.info.checkpoint };
    framework.reregisteredAt = this.context.clock.now();
  }

  #setPid(framework: Framework, pid: Pid | undefined): void {
    const { frameworksByPid } = this.context.cluster;
    if (framework.pid) frameworksByPid.delete(framework.pid);
    const earlier = pid && frameworksByPid.get(pid);
    if (earlier) earlier.pid = undefined;
    framework.pid = pid;
    if (pid) frameworksByPid.set(pid, framework);
  }

  #disconnect(framework: Framework, driverStays = false): void {
    const { connection } = framework;
    framework.connection = undefined;
    connection?.close();
    if (connection?.pid && !driverStays) this.context.events.emit('driverLeft', connection.pid);
    this.#updateAllocator(framework);
    for (const offer of framework.offers) this.offers.discard(offer);
  }

  #awaitFailover(framework: Framework, atLeast = 0): void {
    const seconds = Math.max(framework.info.failover_timeout ?? 0, atLeast / SECOND);
    this.context.log.info(`Giving framework ${framework.toString()} ${seconds}secs to failover`);
    framework.failoverDeadline = this.context.clock.after(seconds * SECOND, () => {
      this.context.log.info(`Framework failover timeout, removing framework ${framework.toString()}`);
      void this.remove(framework);
    });
  }

  #refusesRoles(call: string, framework: Framework, roles: readonly string[]): boolean {
    const { log, refusals } = this.context;
    const problem = unsubscribedRoleProblem(framework.info, roles);
    if (problem === undefined) {
      log.info(`Processing ${call} call for framework ${framework.toString()}`);
      return false;
    }
    log.warning(`Dropping ${call} call from framework ${framework.toString()}: ${problem}`);
    refusals.record('call', askerOf(framework), call, problem);
    return true;
  }

  #updateAllocator(framework: Framework): void {
    this.context.allocator.setFramework(framework.id, framework.profile);
  }
}
