// Tasks as the built-in scheduler keeps them: from before the master hears of them until after it has forgotten them.
import type { TaskState } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import type { HistoryReport, TaskReport } from './tasks.js';

/** Before a launch, for which Mesos has no state. A blocked task waits for other tasks, and a queued one for an offer. */
export const WAITING_STATES = ['TASK_QUEUED', 'TASK_BLOCKED'] as const;

export type ListedState = TaskState | (typeof WAITING_STATES)[number];

/** A task as the master or the scheduler reports it. */
export interface ListedTask extends Omit<TaskReport, 'state' | 'agent_id' | 'framework_id'> {
  readonly state: ListedState;
  readonly agent_id: string | null;
  readonly framework_id: string | null;
}

export interface AttemptReport extends Pick<
  TaskReport,
  'id' | 'state' | 'agent_id' | 'started_at' | 'ended_at' | 'exit_code'
> {
  readonly cause: string | null;
}

/** A submitted task or a job's run, over all of its attempts; one such attempt; or an instance of an app. */
export interface KeptTask extends ListedTask {
  readonly kind: 'run' | 'attempt' | 'instance';
  readonly app_id: string | null;
  readonly created_at: string | null;
  readonly after: readonly string[];
  /** Why it has not been launched. */
  readonly waiting_reason: string | null;
  /** Why it ended, is being killed, or is to be tried again. It completes "The task ...". */
  readonly cause: string | null;
  /** The latest tasks that were launched for it, the oldest first. */
  readonly latest_attempts: readonly AttemptReport[];
  readonly history: readonly HistoryReport[];
}

export interface TaskQuery {
  /** Ids, names, or the starts of either. Without it, every task. */
  readonly matching?: readonly string[];
  /** Leaves out those that have ended. */
  readonly active?: boolean;
}

export interface TaskQueryAnswer {
  /** The master of a scheduler that runs on its own. */
  readonly master?: string;
  readonly tasks: readonly KeptTask[];
}

export function isKept(task: ListedTask): task is KeptTask {
  return 'history' in task;
}

export function isMasters(task: ListedTask): task is TaskReport {
  return !isKept(task);
}

export function hasEnded({ state }: Pick<ListedTask, 'state'>): boolean {
  return state !== 'TASK_QUEUED' && state !== 'TASK_BLOCKED' && isTerminal(state);
}
