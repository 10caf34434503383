import type { Actor } from '../../net/libprocess/transport.js';
import { hasCapability } from '../../protocol/frameworks.js';
import { toNanoseconds } from '../../protocol/int64.js';
import type { AgentInfo } from '../../protocol/messages.js';
import { lostStateFor } from '../../protocol/task-states.js';
import { every, SECOND, type Timer } from '../../runtime/clock.js';
import { UserError } from '../../runtime/errors.js';
import type { MasterContext } from '../context.js';
import { Agent, type Introduction, isSameInfo } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import type { Offers } from '../offers/offers.js';
import type { Executors } from '../tasks/executors.js';
import type { Ruling, Tasks } from '../tasks/tasks.js';
import { RemovalQueue } from './removal-queue.js';

export const GONE_MESSAGE = 'Agent has been marked gone';

function goneRuling({ info }: Framework): Ruling {
  return hasCapability(info, 'PARTITION_AWARE')
    ? { state: 'TASK_GONE_BY_OPERATOR', reason: 'REASON_AGENT_REMOVED_BY_OPERATOR', message: GONE_MESSAGE }
    : { state: 'TASK_LOST', reason: 'REASON_AGENT_REMOVED', message: GONE_MESSAGE };
}

function removalLimitExceeded(missing: number, recovered: number, timeout: string, limit: number): UserError {
  const count = `${missing} of the ${recovered} agents in the registry did not reregister within ${timeout}`;
  return new UserError(`Post-recovery agent removal limit exceeded! ${count}, and the limit is ${limit}%.`, {
    code: 'REMOVAL_LIMIT_EXCEEDED',
    nextStep: 'Check that agents can reach this master. If they are really gone, raise --recovery_agent_removal_limit.',
  });
}

/** Whether each admitted agent is still there: links, pings, and what happens to its tasks when it is not. */
export class AgentPresence {
  /** Agents whose admission or removal is being stored. Whatever else they ask meanwhile is dropped, and they ask again. */
  readonly inTransition = new Set<string>();
  readonly #removals: RemovalQueue;

  constructor(
    private readonly context: MasterContext,
    private readonly observer: Actor,
    private readonly offers: Offers,
    private readonly tasks: Tasks,
    private readonly executors: Executors,
  ) {
    this.#removals = new RemovalQueue(context);
    every(context.clock, context.flags.registry_gc_interval, () => this.#forgetOldAgents());
    observer.on('mesos.internal.PongSlaveMessage', (_pong, from) => {
      const agent = context.cluster.agentsByPid.get(from);
      if (agent) agent.unansweredPings = 0;
    });
  }

  /** How long an agent should go without a ping before it looks for a master again. */
  get connection(): { readonly total_ping_timeout_seconds: number } {
    const { agent_ping_timeout, max_agent_ping_timeouts } = this.context.flags;
    return { total_ping_timeout_seconds: (agent_ping_timeout * max_agent_ping_timeouts) / SECOND };
  }

  /** After a restart, gives the agents in the registry their time to come back. */
  awaitRecoveredAgents(): void {
    const { registry, cluster, clock, flags, log, events } = this.context;
    const recovered = [...registry.admitted];
    const timeout = `${flags.agent_reregister_timeout / SECOND}secs`;
    log.info(
      `Recovered ${registry.admitted.size} agents from the registry; allowing ${timeout} for agents to reregister`,
    );
    clock.after(flags.agent_reregister_timeout, () => {
      const isAway = (id: string): boolean => registry.admitted.has(id) && !cluster.agents.has(id);
      const missing = recovered.filter(([id]) => isAway(id));
      const limit = flags.recovery_agent_removal_limit;
      if (100 * missing.length > limit * recovered.length)
        return void events.emit('halted', removalLimitExceeded(missing.length, recovered.length, timeout, limit));
      for (const [id, info] of missing)
        this.#giveUpOn(id, info, `did not reregister within ${timeout} after master failover`, () => isAway(id));
    });
  }

  add(id: string, introduction: Introduction): Agent {
    const { cluster, clock, flags, tally } = this.context;
    const agent = new Agent(id, introduction, clock.now(), flags.tls ? 'https' : 'http');
    agent.withdrawal = this.context.registry.withdrawals.rows.get(id);
    cluster.agents.set(id, agent);
    tally.countTotal(agent.total, 1);
    agent.pings = every(clock, flags.agent_ping_timeout, () => this.#ping(agent));
    this.#connect(agent);
    return agent;
  }

  reconnect(agent: Agent, introduction: Introduction): void {
    const { tally, allocator } = this.context;
    const isReconfigured = !isSameInfo(agent.info, introduction.info);
    if (isReconfigured || !agent.total.equals(introduction.total))
      for (const offer of agent.offers) this.offers.rescind(offer, "its agent's resources or attributes changed");
    // What was declined may be wanted now.
    if (isReconfigured) allocator.clearAgentFilters(agent.id);
    this.#unlink(agent);
    this.#forgetPid(agent);
    tally.countTotal(agent.total, -1);
    agent.reintroduce(introduction);
    tally.countTotal(agent.total, 1);
    this.#connect(agent);
  }

  /** An agent that is pinged as disconnected reregisters, and so lists all that it has. */
  askToReregister({ pid }: Agent): void {
    this.observer.send(pid, 'mesos.internal.PingSlaveMessage', { connected: false });
  }

  /** Removes it for good. Its tasks are lost, and if it comes back it is admitted like an unknown agent. */
  remove(agent: Agent, cause: string, counter?: 'reason_registered' | 'reason_unregistered', then?: () => void): void {
    const { registry, counters, log } = this.context;
    if (this.inTransition.has(agent.id)) return;
    this.inTransition.add(agent.id);
    registry.remove(agent.id, () => {
      this.inTransition.delete(agent.id);
      log.info(`Removed agent ${agent.toString()}: ${cause}`);
      counters.count('slave_removals');
      if (counter) counters.count(`slave_removals/${counter}`);
      const message = `Agent ${agent.info.hostname} removed: ${cause}`;
      this.#evict(agent, () => ({ state: 'TASK_LOST', reason: 'REASON_AGENT_REMOVED', message }), 'completed');
      this.#announceLoss(agent.id);
      then?.();
    });
  }

  /** Removes it for good, and shuts it down if it comes back. It need not be registered, but must not be in transition. */
  markGone(id: string): Promise<void> {
    const { registry, clock } = this.context;
    this.inTransition.add(id);
    return new Promise((resolve) =>
      registry.markGone(id, toNanoseconds(clock.now()), () => {
        this.inTransition.delete(id);
        this.#dismissGone(id);
        resolve();
      }),
    );
  }

  #dismissGone(id: string): void {
    const { cluster, actor, log } = this.context;
    log.info(`Marked agent ${id} as gone`);
    const agent = cluster.agents.get(id);
    if (agent) {
      actor.send(agent.pid, 'mesos.internal.ShutdownMessage', { message: GONE_MESSAGE });
      this.#evict(agent, goneRuling, 'completed');
    }
    for (const framework of cluster.frameworks.values())
      this.tasks.abandonUnreachable(framework, goneRuling(framework), id);
    this.#announceLoss(id);
  }

  #connect(agent: Agent): void {
    const { cluster, actor, allocator } = this.context;
    cluster.agentsByPid.set(agent.pid, agent);
    agent.unansweredPings = 0;
    agent.link = actor.link(agent.pid, () => this.#disconnected(agent));
    allocator.setAgent(agent.id, agent.profile);
  }

  #unlink(agent: Agent): void {
    agent.link?.cancel();
    agent.returnDeadline?.cancel();
    agent.link = agent.returnDeadline = undefined;
  }

  #forgetPid(agent: Agent): void {
    const { agentsByPid } = this.context.cluster;
    if (agentsByPid.get(agent.pid) === agent) agentsByPid.delete(agent.pid);
  }

  /** The agent may just be restarting, so only the tasks that it has not checkpointed are lost at once. */
  #disconnected(agent: Agent): void {
    const { log, clock, flags, allocator } = this.context;
    log.warning(`Agent ${agent.toString()} disconnected`);
    this.#unlink(agent);
    allocator.setAgent(agent.id, agent.profile);
    for (const offer of agent.offers) this.offers.rescind(offer, 'its agent disconnected');
    this.context.events.emit('agentActivityChanged', agent);
    const message = `Agent ${agent.info.hostname} disconnected`;
    for (const task of agent.tasks) {
      if (!task.framework.info.checkpoint)
        this.tasks.end(task, { state: 'TASK_LOST', reason: 'REASON_AGENT_DISCONNECTED', message });
    }
    for (const executor of agent.allExecutors())
      if (!executor.framework.info.checkpoint) this.executors.remove(executor);
    const cause = `did not reregister within ${flags.agent_reregister_timeout / SECOND}secs after disconnecting`;
    const deadline: Timer = clock.after(flags.agent_reregister_timeout, () =>
      this.#giveUpOn(agent.id, agent.info, cause, () => agent.returnDeadline === deadline),
    );
    agent.returnDeadline = deadline;
  }

  /** Pings go on while a removal waits its turn, as an answer calls it off. */
  #ping(agent: Agent): void {
    const { cluster, flags } = this.context;
    const isSilent = (): boolean =>
      agent.unansweredPings > flags.max_agent_ping_timeouts && cluster.agents.get(agent.id) === agent;
    agent.unansweredPings++;
    if (isSilent()) this.#giveUpOn(agent.id, agent.info, 'health check timed out', isSilent);
    this.observer.send(agent.pid, 'mesos.internal.PingSlaveMessage', { connected: agent.isConnected });
  }

  #giveUpOn(id: string, info: AgentInfo, cause: string, isStillAway: () => boolean): void {
    this.#removals.add(id, cause, {
      isDue: () => isStillAway() && !this.inTransition.has(id),
      carryOut: () => this.#markUnreachable(id, info, cause),
    });
  }

  #forgetOldAgents(): void {
    const { registry, cluster, flags } = this.context;
    const forgotten = new Set(registry.trim(flags.registry_max_agent_age, (id) => this.inTransition.has(id)));
    if (forgotten.size === 0) return;
    for (const { unreachableTasks } of cluster.frameworks.values())
      for (const [id, { record }] of unreachableTasks)
        if (forgotten.has(record.agent_id.value)) unreachableTasks.delete(id);
  }

  /** Its tasks may still be running, and are taken back if it returns. */
  #markUnreachable(id: string, info: AgentInfo, cause: string): void {
    const { registry, cluster, counters, log, clock } = this.context;
    this.inTransition.add(id);
    const unreachable_time = toNanoseconds(clock.now());
    registry.markUnreachable(id, info, unreachable_time, () => {
      this.inTransition.delete(id);
      if (registry.unreachable.size > this.context.flags.registry_max_agent_count) this.#forgetOldAgents();
      log.warning(`Marked agent ${id} (${info.hostname}) unreachable: ${cause}`);
      for (const name of ['slave_unreachable_completed', 'slave_removals', 'slave_removals/reason_unhealthy'] as const)
        counters.count(name);
      const agent = cluster.agents.get(id);
      if (!agent) counters.count('recovery_slave_removals');
      agent?.link?.cancel('reset');
      const details = {
        reason: 'REASON_AGENT_REMOVED',
        message: `Agent ${info.hostname} is unreachable: ${cause}`,
        unreachable_time,
      } as const;
      if (agent)
        this.#evict(
          agent,
          (framework) => ({ state: lostStateFor(framework.info, 'TASK_UNREACHABLE'), ...details }),
          'unreachable',
        );
      this.#announceLoss(id);
    });
  }

  #evict(agent: Agent, rulingFor: (framework: Framework) => Ruling, tasksKeptAs: 'completed' | 'unreachable'): void {
    const { cluster, allocator, tally } = this.context;
    agent.pings?.cancel();
    this.#unlink(agent);
    for (const task of agent.tasks) this.tasks.end(task, rulingFor(task.framework), tasksKeptAs);
    for (const executor of agent.allExecutors()) this.executors.remove(executor);
    for (const offer of agent.offers) this.offers.rescind(offer, 'its agent was removed');
    for (const framework of agent.frameworks.keys()) framework.agents.delete(agent);
    allocator.removeAgent(agent.id);
    tally.countTotal(agent.total, -1);
    cluster.agents.delete(agent.id);
    this.#forgetPid(agent);
    this.context.events.emit('agentRemoved', agent);
  }

  #announceLoss(id: string): void {
    for (const framework of this.context.cluster.frameworks.values())
      framework.send({ type: 'FAILURE', failure: { agent_id: { value: id } } });
  }
}
