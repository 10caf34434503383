// Filters and picks tasks among those of the master and of the built-in scheduler.
import { badValue } from '../../flags/bad-value.js';
import { nearest, suggesting } from '../../flags/nearest.js';
import type { master } from '../../protocol/messages.js';
import { TASK_STATES } from '../../protocol/task-states.js';
import { type Naming, pick, pickEach } from '../pick.js';
import { AGENT_NAMING, reportAgents } from '../reports/agents.js';
import { FRAMEWORK_NAMING, reportFrameworks } from '../reports/frameworks.js';
import {
  hasEnded,
  isKept,
  type KeptTask,
  type ListedState,
  type ListedTask,
  WAITING_STATES,
} from '../reports/kept-tasks.js';
import { byStart, latestOfEachId, reportTasks, TASK_NAMING, taskKey, type TaskReport } from '../reports/tasks.js';

const STATES = [...WAITING_STATES, ...TASK_STATES];

export const STATE_NAMES = STATES.map(shortStateName);

export interface TaskFilter {
  /** Include the tasks that have ended, as asking for any `state` also does. */
  readonly all?: boolean;
  readonly state?: readonly ListedState[];
  readonly framework?: string;
  readonly agent?: string;
}

/** `running`, for TASK_RUNNING. */
export function shortStateName(state: ListedState): string {
  return state.slice('TASK_'.length).toLowerCase();
}

/** Takes `running` or `TASK_RUNNING`, in any case. */
export function parseTaskState(text: string): ListedState {
  const name = text.toLowerCase().replace(/^task_/, '');
  const state = STATES.find((each) => shortStateName(each) === name);
  if (state) return state;
  throw badValue(
    `'${text}' is not a task state.`,
    suggesting(nearest(name, STATE_NAMES), `The states are ${STATE_NAMES.join(', ')}.`),
  );
}

function filterTasks<T extends ListedTask>(
  cluster: master.Response.GetState,
  candidates: readonly T[],
  { all, state, framework, agent }: TaskFilter,
): T[] {
  let tasks = candidates;
  // An id that some task has will do even if the master has forgotten its framework or its agent.
  if (framework !== undefined) {
    const isId = tasks.some(({ framework_id }) => framework_id === framework);
    const id = isId ? framework : pick(framework, reportFrameworks(cluster), FRAMEWORK_NAMING).id;
    tasks = tasks.filter(({ framework_id }) => framework_id === id);
  }
  if (agent !== undefined) {
    const isId = tasks.some(({ agent_id }) => agent_id === agent);
    const id = isId ? agent : pick(agent, reportAgents(cluster.get_agents), AGENT_NAMING).id;
    tasks = tasks.filter(({ agent_id }) => agent_id === id);
  }
  return tasks.filter((task) => (state ? state.includes(task.state) : all || !hasEnded(task)));
}

/** `kept` replace the master's reports of the tasks that the built-in scheduler launched. */
export function listTasks(
  cluster: master.Response.GetState,
  filter: TaskFilter,
  kept: readonly KeptTask[] = [],
): ListedTask[] {
  const launched = new Set(
    kept.flatMap(({ framework_id, latest_attempts }) => latest_attempts.map(({ id }) => taskKey({ framework_id, id }))),
  );
  const others = reportTasks(cluster).filter((task) => !launched.has(taskKey(task)));
  return filterTasks(cluster, [...others, ...kept].sort(byStart), filter);
}

/** Of an app's tasks that have ended, only the last to start goes by its name, so `task logs backup` reads the latest run. */
function namingAmong(tasks: readonly ListedTask[]): Naming<ListedTask> {
  const appOf = (task: ListedTask): string | null => (isKept(task) && hasEnded(task) ? task.app_id : null);
  const latest = new Map(tasks.filter(({ started_at }) => started_at).map((task) => [appOf(task), task]));
  const isSuperseded = (task: ListedTask): boolean =>
    appOf(task) !== null && (latest.get(appOf(task)) ?? task) !== task;
  return { ...TASK_NAMING, namesOf: (task) => (isSuperseded(task) ? [] : [task.name]) };
}

export function pickListedTasks(
  cluster: master.Response.GetState,
  words: readonly string[],
  framework: string | undefined,
  kept: readonly KeptTask[],
): ListedTask[] {
  const candidates = latestOfEachId(listTasks(cluster, { all: true, framework }, kept));
  const tasks = [...candidates.values()];
  return pickEach(words, tasks, namingAmong(tasks));
}

export function pickTasks(
  cluster: master.Response.GetState,
  words: readonly string[],
  framework?: string,
): TaskReport[] {
  const candidates = latestOfEachId(filterTasks(cluster, reportTasks(cluster), { all: true, framework }));
  return pickEach<TaskReport>(words, [...candidates.values()], TASK_NAMING);
}
