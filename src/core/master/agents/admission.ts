import { parsePid, type Pid } from '../../net/libprocess/pid.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { internal } from '../../protocol/messages.js';
import type { MasterContext } from '../context.js';
import { type Agent, type Introduction, isSameInfo, machineOf } from '../model/agent.js';
import type { Task } from '../model/task.js';
import { sendCheckpoint, withKnownCheckpoint } from '../operations/checkpoints.js';
import { demandsToJoin } from '../operations/demands.js';
import { readIntroduction, readWorkload, type Workload } from '../validation/agent.js';
import { type AgentPresence, GONE_MESSAGE } from './presence.js';
import { isSameProcess, type Relaunch, relaunchesOf } from './relaunches.js';
import type { AgentWorkloads } from './workloads.js';

/**
 * Whether a request was held up on an old connection, and so lists tasks as they no longer are. Links are stamped by the
 * agent's clock, which may go back when it restarts. So an older stamp from another process counts as stale only while
 * the known process is still connected.
 */
function isOvertaken(request: Introduction, known: Agent): boolean {
  const isOlder = (request.incarnation?.link ?? Infinity) < (known.linkStamp ?? 0);
  return isOlder && (known.isConnected || isSameProcess(known, request));
}

function hasMoved(known: Agent, { info, pid }: Introduction): boolean {
  return known.info.hostname !== info.hostname || parsePid(known.pid)?.ip !== parsePid(pid)?.ip;
}

/** Lets agents in. An agent repeats its request until it is answered, so one that comes at a bad moment is just dropped. */
export class AgentAdmission {
  /** The pids of new agents whose admission is being stored. */
  readonly #registering = new Set<Pid>();

  constructor(
    private readonly context: MasterContext,
    private readonly presence: AgentPresence,
    private readonly workloads: AgentWorkloads,
  ) {}

  register(message: internal.RegisterSlaveMessage, pid: Pid, principal?: string): void {
    const introduction = readIntroduction(message, pid, this.context.flags);
    if (this.#registering.has(pid) || this.#turnsAway(introduction, principal)) return;
    const previous = this.context.cluster.agentsByPid.get(pid);
    if (!previous) return this.#admitNew(introduction);
    if (isOvertaken(introduction, previous)) return;
    if (previous.isConnected) return this.#confirmAgain(previous, introduction);
    this.presence.remove(previous, 'a new agent registered at the same address', 'reason_registered', () =>
      this.register(message, pid, principal),
    );
  }

  reregister(message: internal.ReregisterSlaveMessage, pid: Pid, principal?: string): void {
    const { cluster, registry, log } = this.context;
    const id = message.slave.id?.value;
    if (id === undefined) throw new MalformedError('An agent that reregisters must give its ID');
    const [introduction, workload] = [readIntroduction(message, pid, this.context.flags), readWorkload(message)];
    if (this.presence.inTransition.has(id) || this.#registering.has(pid)) return;
    if (this.#turnsAway(introduction, principal, id)) return;

    const known = cluster.agents.get(id);
    if (known && isOvertaken(introduction, known)) return;
    if (known && hasMoved(known, introduction)) {
      const refusal = 'Agent attempted to reregister with different IP / hostname';
      log.warning(
        `${refusal}: ${pid} (${introduction.info.hostname}) claims to be ${known.toString()}; shutting it down`,
      );
      return this.#shutDown(introduction, refusal);
    }
    const occupant = cluster.agentsByPid.get(pid);
    if (occupant && occupant !== known) return this.#displace(occupant, message, principal);

    const stored = registry.admitted.get(id);
    const origin = stored ? undefined : registry.unreachable.has(id) ? 'Unreachable' : 'Unknown';
    if (stored && isSameInfo(stored, introduction.info)) return this.#readmit(id, introduction, workload, origin);
    this.presence.inTransition.add(id);
    registry.admit(id, introduction.info, () => {
      this.presence.inTransition.delete(id);
      this.#readmit(id, introduction, workload, origin);
    });
  }

  /** A method of its own, since a closure over `message` in `reregister` would keep it in memory until the agent is stored. */
  #displace(occupant: Agent, message: internal.ReregisterSlaveMessage, principal: string | undefined): void {
    const { pid } = occupant;
    this.presence.remove(occupant, 'another agent reregistered at the same address', 'reason_registered', () =>
      this.reregister(message, pid, principal),
    );
  }

  /** Shuts down an agent that the ACLs deny, that was marked gone, or whose machine is down. Gives whether it did. */
  #turnsAway(introduction: Introduction, principal: string | undefined, id?: string): boolean {
    const { registry, guard, log } = this.context;
    const down = registry.downMachines.rows;
    const permit = guard.permitOf({ principal });
    const message =
      (permit.isUnlimited ? undefined : permit.denial(demandsToJoin(introduction.info))) ??
      (id !== undefined && registry.gone.rows.has(id) ? GONE_MESSAGE : undefined) ??
      (down.size > 0 && down.has(machineOf(introduction)) ? 'Machine is `DOWN`' : undefined);
    if (message === undefined) return false;
    log.warning(`Refusing registration of agent at ${introduction.pid} (${introduction.info.hostname}): ${message}`);
    this.#shutDown(introduction, message);
    return true;
  }

  #shutDown({ pid, info }: Introduction, message: string): void {
    const who = { id: info.id?.value, name: info.hostname, address: pid };
    this.context.refusals.record('agent-registration', who, 'REGISTER', message);
    this.context.actor.send(pid, 'mesos.internal.ShutdownMessage', { message });
  }

  #admitNew(given: Introduction): void {
    const { cluster, registry, counters, log } = this.context;
    const { inTransition } = this.presence;
    const id = cluster.newAgentId(
      (each) => registry.admitted.has(each) || registry.unreachable.has(each) || inTransition.has(each),
    );
    const introduction = { ...given, info: { ...given.info, id: { value: id } } };
    this.#registering.add(given.pid);
    inTransition.add(id);
    registry.admit(id, introduction.info, () => {
      inTransition.delete(id);
      this.#registering.delete(given.pid);
      const agent = this.presence.add(id, introduction);
      counters.count('slave_registrations');
      if (!log.isQuiet) log.info(`Registered agent ${agent.toString()} with ${agent.total.toString()}`);
      this.#confirm(agent, agent.linkStamp);
      this.context.events.emit('agentAdded', agent);
    });
  }

  /** An agent that has linked again ignores the orders sent meanwhile, and only a reregistration shows which those were. */
  #confirmAgain(agent: Agent, { incarnation }: Introduction): void {
    this.#confirm(agent, incarnation?.link);
    if (incarnation?.link !== agent.linkStamp) this.presence.askToReregister(agent);
  }

  #confirm({ pid, wireId }: Agent, mesosctl_link: number | undefined): void {
    this.context.actor.send(pid, 'mesos.internal.SlaveRegisteredMessage', {
      slave_id: wireId,
      connection: this.presence.connection,
      mesosctl_link,
    });
  }

  #readmit(
    id: string,
    introduction: Introduction,
    workload: Workload,
    origin: 'Unreachable' | 'Unknown' | undefined,
  ): void {
    const { cluster, counters, log, clock, actor } = this.context;
    const known = cluster.agents.get(id);
    const settled = known ? withKnownCheckpoint(known, introduction) : introduction;
    const missing = known && this.#sortMissing(known, settled, workload);
    if (known) this.presence.reconnect(known, settled);
    const agent = known ?? this.presence.add(id, introduction);
    agent.reregisteredAt = clock.now();
    agent.owesOperationList = agent.tracksOperations;
    counters.count('slave_reregistrations');
    if (!log.isQuiet) log.info(`Re-registered agent ${agent.toString()} with ${agent.total.toString()}`);
    const reconciliations = missing && this.workloads.reconciliationsOf(agent, missing.doubted);
    actor.send(agent.pid, 'mesos.internal.SlaveReregisteredMessage', {
      slave_id: agent.wireId,
      connection: this.presence.connection,
      reconciliations,
      mesosctl_link: agent.linkStamp,
    });
    if (settled !== introduction) sendCheckpoint(actor, agent);
    this.workloads.takeBack(agent, workload, known ? 'Disconnected' : origin);
    for (const relaunch of missing?.relaunches ?? []) this.workloads.relaunch(agent, relaunch);
    this.context.events.emit(known ? 'agentReturned' : 'agentAdded', agent);
  }

  /** The tasks that a returning agent does not list: those to send again, and those for it to call lost. */
  #sortMissing(known: Agent, now: Introduction, workload: Workload): { relaunches: Relaunch[]; doubted: Task[] } {
    const missing = this.workloads.unreported(known, workload);
    const relaunches = relaunchesOf(known, now, missing);
    const repeated = new Set(relaunches.flatMap(({ tasks }) => tasks));
    const doubted = missing.filter((task) => !repeated.has(task));
    // The process that has just ended may have run them, so they must never be sent again, even after another restart.
    if (!isSameProcess(known, now)) for (const task of doubted) task.unconfirmed = undefined;
    return { relaunches, doubted };
  }
}
