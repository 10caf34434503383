// A cluster as its master's event stream tells of it. Any event but the opening snapshot takes constant time.
import type { master, Task, TaskState } from '../../protocol/messages.js';
import { fromWire } from '../../protocol/resources.js';
import { ACTIVE_STATES } from '../../protocol/task-states.js';
import { Quantities } from '../../resources/quantities.js';
import { milliOf } from '../../resources/resource.js';
import type { Resources } from '../../resources/resources.js';
import { fromMilli, toMilli } from '../../resources/scalar.js';
import { ensure } from '../../runtime/collections.js';
import { reportAgents } from '../reports/agents.js';
import { taskKey } from '../reports/tasks.js';
import { type FailedTask, failureOf, isFailure, RecentFailures } from './failures.js';
import { type AgentUse, type Capacity, capacityOf, type DashboardReport, type Failure, stateKey } from './report.js';

type KnownAgent = Pick<AgentUse, 'id' | 'hostname' | 'state' | 'total'>;

interface KnownTask {
  readonly id: string;
  readonly name: string;
  readonly agent_id: string;
  readonly framework_id: string;
  readonly resources: Resources;
  state: TaskState;
}

/** What the active tasks of one agent add up to. */
interface Load {
  tasks: number;
  readonly used: Quantities;
}

export type ClusterFigures = Pick<DashboardReport, 'used' | 'total' | 'agents' | 'frameworks' | 'tasks' | 'failures'>;

const isActive = (state: TaskState): boolean => (ACTIVE_STATES as readonly TaskState[]).includes(state);

/** Neither revocable resources nor a shared volume take anything from what other tasks can have. */
function tally(used: Quantities, { items }: Resources, sign: 1 | -1): void {
  for (const item of items)
    if (!item.kind.revocable && !item.kind.shared) used.adjust(item.kind.name, sign * milliOf(item));
}

function sumOf(capacities: readonly Capacity[]): Capacity {
  return capacityOf((name) => fromMilli(capacities.reduce((milli, each) => milli + toMilli(each[name]), 0)));
}

function agentsIn(listing: master.Response.GetAgents | undefined): KnownAgent[] {
  return reportAgents(listing).map(({ id, hostname, state, total }) => ({
    id,
    hostname,
    state,
    total: capacityOf((name) => total[name]),
  }));
}

function knownTask({ task_id, name, agent_id, framework_id, resources, state }: Task): KnownTask {
  return {
    id: task_id.value,
    name,
    agent_id: agent_id.value,
    framework_id: framework_id.value,
    resources: fromWire(resources),
    state,
  };
}

export class ClusterModel {
  readonly #agents = new Map<string, KnownAgent>();
  readonly #frameworks = new Map<string, { readonly name: string; readonly isConnected: boolean }>();
  /** Only the active ones. */
  readonly #tasks = new Map<string, KnownTask>();
  readonly #taskCounts = new Map<TaskState, number>();
  /** By agent id. They are kept apart from the agents, as a returning agent's tasks are announced before it is. */
  readonly #loads = new Map<string, Load>();
  readonly #usedByExecutors = new Map<string, Quantities>();
  readonly #failures = new RecentFailures();

  apply(event: master.Event): void {
    const { framework } = event.framework_added ?? event.framework_updated ?? {};
    if (event.task_updated) this.#updateTask(event.task_updated);
    else if (event.task_added) this.#addTask(event.task_added.task);
    else if (event.agent_added) this.#addAgents({ agents: [event.agent_added.agent] });
    else if (event.agent_removed) this.#agents.delete(event.agent_removed.agent_id.value);
    else if (framework) this.#setFramework(framework);
    else if (event.framework_removed) this.#frameworks.delete(event.framework_removed.framework_info.id?.value ?? '');
    else if (event.subscribed) this.#startFrom(event.subscribed.get_state ?? {});
  }

  /**
   * No event says that an agent has disconnected, is draining or has other resources, or that the master has stopped
   * waiting for a recovered one. A listing may be older than the latest events, so it adds and removes no other agent.
   */
  refreshAgents(listing: master.Response.GetAgents): void {
    const listed = new Map(agentsIn(listing).map((agent) => [agent.id, agent]));
    for (const { id, state } of this.#agents.values()) {
      const agent = listed.get(id);
      if (agent && agent.state !== 'recovered') this.#agents.set(id, agent);
      else if (!agent && state === 'recovered') this.#agents.delete(id);
    }
  }

  /** No event tells of executors. */
  refreshExecutors({ executors = [] }: master.Response.GetExecutors = {}): void {
    this.#usedByExecutors.clear();
    for (const { agent_id, executor_info } of executors) {
      const used = ensure(this.#usedByExecutors, agent_id.value, () => new Quantities());
      tally(used, fromWire(executor_info.resources), 1);
    }
  }

  figures(): ClusterFigures {
    const agents = Array.from(this.#agents.values(), (agent) => this.#useOf(agent));
    const present = agents.filter(({ state }) => state !== 'recovered');
    const connected = [...this.#frameworks.values()].filter(({ isConnected }) => isConnected).length;
    return {
      used: sumOf(present.map(({ used }) => used)),
      total: sumOf(present.map(({ total }) => total)),
      agents,
      frameworks: { connected, disconnected: this.#frameworks.size - connected },
      tasks: Object.fromEntries(ACTIVE_STATES.map((state) => [stateKey(state), this.#taskCounts.get(state) ?? 0])),
      failures: this.#failures.newestFirst(),
    };
  }

  #useOf({ id, hostname, state, total }: KnownAgent): AgentUse {
    const [load, executors] = [this.#loads.get(id), this.#usedByExecutors.get(id)];
    const used = capacityOf((name) => fromMilli((load?.used.amount(name) ?? 0) + (executors?.amount(name) ?? 0)));
    return { id, hostname, state, active_tasks: load?.tasks ?? 0, used, total };
  }

  #startFrom({ get_agents, get_frameworks = {}, get_executors, get_tasks = {} }: master.Response.GetState): void {
    for (const each of [this.#agents, this.#frameworks, this.#tasks, this.#taskCounts, this.#loads]) each.clear();
    const { frameworks = [], completed_frameworks = [] } = get_frameworks;
    const { tasks = [], pending_tasks = [], unreachable_tasks = [], completed_tasks = [] } = get_tasks;
    this.#addAgents(get_agents);
    this.refreshExecutors(get_executors);
    // The completed ones are there only to give failures their names.
    for (const framework of [...completed_frameworks, ...frameworks]) this.#setFramework(framework);
    this.#failures.merge([...completed_tasks, ...unreachable_tasks, ...tasks].flatMap((task) => this.#failureIn(task)));
    for (const { framework_info } of completed_frameworks) this.#frameworks.delete(framework_info.id?.value ?? '');
    for (const task of [...pending_tasks, ...tasks]) if (isActive(task.state)) this.#addTask(task);
  }

  #addAgents(listing: master.Response.GetAgents | undefined): void {
    for (const agent of agentsIn(listing)) this.#agents.set(agent.id, agent);
  }

  #setFramework({ framework_info: { id, name }, connected }: master.Response.GetFrameworks.Framework): void {
    this.#frameworks.set(id?.value ?? '', { name, isConnected: connected });
  }

  #addTask(message: Task): void {
    const task = knownTask(message);
    const key = taskKey(task);
    this.#removeTask(key);
    this.#failures.pardon(key);
    for (const failure of this.#failureIn(message)) this.#failures.add(failure);
    if (!isActive(task.state)) return;
    this.#tasks.set(key, task);
    this.#countState(task.state, 1);
    this.#countLoad(task, 1);
  }

  #updateTask({ framework_id, state, status }: master.Event.TaskUpdated): void {
    const key = taskKey({ framework_id: framework_id.value, id: status.task_id.value });
    const task = this.#tasks.get(key);
    if (!task) return this.#failures.explain(key, status);
    this.#countState(task.state, -1);
    this.#countState((task.state = state), 1);
    if (isActive(state)) return;
    this.#removeTask(key);
    if (isFailure(state, status)) this.#failures.add(failureOf(this.#named(task), state, status));
  }

  #removeTask(key: string): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    this.#tasks.delete(key);
    this.#countState(task.state, -1);
    this.#countLoad(task, -1);
  }

  #countState(state: TaskState, change: 1 | -1): void {
    this.#taskCounts.set(state, (this.#taskCounts.get(state) ?? 0) + change);
  }

  #countLoad({ agent_id, resources }: KnownTask, change: 1 | -1): void {
    const load = ensure(this.#loads, agent_id, () => ({ tasks: 0, used: new Quantities() }));
    load.tasks += change;
    tally(load.used, resources, change);
    if (load.tasks === 0) this.#loads.delete(agent_id);
  }

  #failureIn(task: Task): Failure[] {
    const status = task.statuses?.at(-1);
    return isFailure(task.state, status) ? [failureOf(this.#named(knownTask(task)), task.state, status)] : [];
  }

  #named({ id, name, agent_id, framework_id }: KnownTask): FailedTask {
    const hostname = this.#agents.get(agent_id)?.hostname ?? null;
    const framework_name = this.#frameworks.get(framework_id)?.name ?? null;
    return { id, name, agent_id, hostname, framework_id, framework_name };
  }
}
