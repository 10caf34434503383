// What every scheduler here does about its tasks' ids and status updates.
import type { SchedulerLink } from '../client/framework/scheduler-connection.js';
import { repeatsLatestState } from '../client/mesos-phrases.js';
import { exitOf } from '../protocol/exit-status.js';
import type { TaskState, TaskStatus } from '../protocol/messages.js';
import { ACTIVE_STATES } from '../protocol/task-states.js';
import type { Random } from '../runtime/random.js';
import type { TaskIds } from './task-spec.js';

const RUN_ID_CHARS = 8;

const activeStates: ReadonlySet<TaskState> = new Set(ACTIVE_STATES);

/** Each id is the prefix, a random part that the series shares, and a counter. */
export function taskIdSeries(prefix: string, random: Random): () => string {
  const runId = random.uuid().slice(0, RUN_ID_CHARS);
  let count = 0;
  return () => `${prefix}-${runId}-${count++}`;
}

export function acknowledge(link: Pick<SchedulerLink, 'send'>, { task_id, agent_id, uuid }: TaskStatus): void {
  if (uuid && agent_id) link.send({ type: 'ACKNOWLEDGE', acknowledge: { agent_id, task_id, uuid } });
}

export function killTask(link: Pick<SchedulerLink, 'send'>, { taskId, agentId }: TaskIds): void {
  link.send({ type: 'KILL', kill: { task_id: { value: taskId }, agent_id: { value: agentId } } });
}

/** An unreachable task counts as ended. */
export function hasEnded({ state }: TaskStatus): boolean {
  return !activeStates.has(state);
}

/** It counts as ended, and yet may still be running. */
export function mayReturn({ state }: TaskStatus): boolean {
  return state === 'TASK_UNREACHABLE' || state === 'TASK_UNKNOWN';
}

/** Reconciliation can tell that a command ended but not how. The agent's own update, which is retried, will. */
export function isHearsayOfAnExit({ state, reason, uuid }: TaskStatus): boolean {
  return (state === 'TASK_FAILED' || state === 'TASK_KILLED') && reason === 'REASON_RECONCILIATION' && !uuid;
}

export function showsAStart(status: TaskStatus): boolean {
  return status.state !== 'TASK_STAGING' && (!hasEnded(status) || exitOf(status) !== undefined);
}

/**
 * For a task of which no start was heard. An agent keeps a task until its end is acknowledged, so one that a registered
 * agent does not have never got there. An agent's own TASK_GONE, which reconciliation repeats, is of one that may have run.
 */
export function showsNothingRan(status: TaskStatus): boolean {
  const { state, reason } = status;
  const isUnknownToAgent = state === 'TASK_GONE' && reason === 'REASON_RECONCILIATION' && !repeatsLatestState(status);
  return state === 'TASK_DROPPED' || isUnknownToAgent;
}

export function describeEnd({ state, reason, message }: TaskStatus): string {
  const why = message ? `: ${message.trim().replace(/\.$/, '')}` : '';
  return `The task ended as ${state}${reason ? ` (${reason})` : ''}${why}.`;
}
