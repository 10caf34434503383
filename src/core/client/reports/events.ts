import type { AgentInfo, FrameworkInfo, master, Task } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import { BoundedMap } from '../../runtime/collections.js';
import { instant } from './values.js';

/** Beyond this, the oldest task or agent is reported by its id alone. */
const NAMES_MAX = 200_000;

export interface EventReport {
  /** When it arrived here: the master's events carry no time. */
  readonly at: string | null;
  readonly type: master.Event.Type;
  /** Of the task, agent or framework that the event is about, as is `name`. */
  readonly id: string;
  readonly name: string | null;
  /** A task's, or whether a framework is `connected` or `disconnected`. */
  readonly state: string | null;
  readonly agent_id: string | null;
  readonly hostname: string | null;
  readonly framework_id: string | null;
  readonly framework_name: string | null;
  readonly healthy: boolean | null;
  readonly reason: string | null;
  readonly message: string | null;
}

type Facts = Pick<EventReport, 'id'> & Partial<EventReport>;

const taskKey = (frameworkId: string, taskId: string): string => `${frameworkId}/${taskId}`;

/** Most events give only ids, so this remembers the names that the snapshot and earlier events gave. */
export class EventReporter {
  readonly #hostnames = new BoundedMap<string, string>(NAMES_MAX);
  readonly #frameworkNames = new BoundedMap<string, string>(NAMES_MAX);
  readonly #taskNames = new BoundedMap<string, string>(NAMES_MAX);

  /** `undefined` for an event that changes nothing: the snapshot, a heartbeat, or a type that we do not know. */
  report(event: master.Event, now: number): EventReport | undefined {
    if (event.subscribed) this.#learn(event.subscribed.get_state ?? {});
    const facts = this.#factsOf(event);
    if (!facts || !event.type) return undefined;
    const { id, agent_id = null, framework_id = null } = facts;
    return {
      at: instant(now),
      type: event.type,
      id,
      name: facts.name ?? null,
      state: facts.state ?? null,
      agent_id,
      hostname: this.#hostnames.get(agent_id ?? '') ?? null,
      framework_id,
      framework_name: this.#frameworkNames.get(framework_id ?? '') ?? null,
      healthy: facts.healthy ?? null,
      reason: facts.reason ?? null,
      message: facts.message ?? null,
    };
  }

  #learn({ get_agents, get_frameworks, get_tasks }: master.Response.GetState): void {
    for (const { agent_info } of get_agents?.agents ?? []) this.#agent(agent_info);
    for (const { framework_info } of get_frameworks?.frameworks ?? []) this.#framework(framework_info);
    for (const task of get_tasks?.tasks ?? []) this.#task(task);
  }

  #factsOf(event: master.Event): Facts | undefined {
    const { framework } = event.framework_added ?? event.framework_updated ?? {};
    if (framework)
      return {
        ...this.#framework(framework.framework_info),
        state: framework.connected ? 'connected' : 'disconnected',
      };
    if (event.framework_removed) return this.#framework(event.framework_removed.framework_info);
    if (event.task_added) return this.#task(event.task_added.task);
    if (event.task_updated) return this.#update(event.task_updated);
    if (event.agent_added) return this.#agent(event.agent_added.agent.agent_info);
    const id = event.agent_removed?.agent_id.value;
    return id === undefined ? undefined : { id, name: this.#hostnames.get(id), agent_id: id };
  }

  #agent({ id: wireId, hostname }: AgentInfo): Facts {
    const id = wireId?.value ?? '';
    this.#hostnames.set(id, hostname);
    return { id, name: hostname, agent_id: id };
  }

  #framework({ id: wireId, name }: FrameworkInfo): Facts {
    const id = wireId?.value ?? '';
    this.#frameworkNames.set(id, name);
    return { id, name, framework_id: id };
  }

  #task({ task_id, name, state, agent_id, framework_id }: Task): Facts {
    this.#taskNames.set(taskKey(framework_id.value, task_id.value), name);
    return { id: task_id.value, name, state, agent_id: agent_id.value, framework_id: framework_id.value };
  }

  /** The event's own `state` can be ahead of its status, and would make a short task seem to end twice. */
  #update({ framework_id, status }: master.Event.TaskUpdated): Facts {
    const { task_id, state, agent_id, healthy, reason, message } = status;
    const key = taskKey(framework_id.value, task_id.value);
    const name = this.#taskNames.get(key);
    if (isTerminal(state)) this.#taskNames.delete(key);
    const ids = { id: task_id.value, agent_id: agent_id?.value, framework_id: framework_id.value };
    return { ...ids, name, state, healthy, reason, message };
  }
}
