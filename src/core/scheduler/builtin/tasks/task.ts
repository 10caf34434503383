// One of the built-in scheduler's tasks that has not ended, and what is next due for it.
import type { Resources } from '../../../resources/resources.js';
import { MINUTE, SECOND, type Timer } from '../../../runtime/clock.js';
import type { RolloutRules } from '../../apps/deployable.js';
import type { TaskRecord } from '../storage/records.js';

/** Long enough for a large image to be pulled. */
const START_WITHIN = 5 * MINUTE;
const KILL_AGAIN_AFTER = 30 * SECOND;
/** The agent enforces a time limit itself, unless the task has a custom executor. */
const TIME_LIMIT_SLACK = 2 * SECOND;
/** What we stored may be stale after an outage, so no task is condemned until its agent has had time to report. */
export const CATCH_UP = MINUTE;

export interface Task {
  readonly record: TaskRecord;
  /** Known only for a task that this process launched. */
  readonly granted?: Resources;
  /** It was read from the store, and the master has yet to say how it is. */
  isUnheardOf?: boolean;
  killSentAt?: number;
  timer?: Timer;
}

export type Deadline = { readonly at: number } & (
  { readonly action: 'write off' | 'send kill' | 'call ready' } | { readonly action: 'fail'; readonly cause: string }
);

export function isEnding({ record }: Task): boolean {
  return record.kill !== undefined || record.state === 'TASK_KILLING';
}

export function isReady(task: Task): boolean {
  const { readyAt, healthy, state } = task.record;
  return readyAt !== undefined && healthy !== false && state === 'TASK_RUNNING' && !isEnding(task);
}

/** Sorts the tasks so that the first is the first to be stopped. */
export function inKillOrder(tasks: Task[], { killsOldestFirst }: RolloutRules): Task[] {
  const direction = killsOldestFirst ? 1 : -1;
  return tasks.sort((a, b) => direction * (a.record.launchedAt - b.record.launchedAt));
}

/** Whether its agent or the scheduler killed it for that. Only the cause is stored, so its words must not change. */
export function ranOutOfTime({ end, limits }: TaskRecord): boolean {
  return end?.cause === timeLimitCause(limits.timeLimit ?? 0);
}

export function timeLimitCause(timeLimit: number): string {
  return `exceeded its time limit of ${timeLimit / SECOND} s`;
}

export function nextDeadline({ record, killSentAt }: Task, subscribedAt: number): Deadline | undefined {
  const { launchedAt, runningAt, unreachableAt } = record;
  const { healthyWithin, steadyAfter, lostAfter, timeLimit } = record.limits;
  const failAt = (at: number, cause: string): Deadline => ({
    action: 'fail',
    at: launchedAt < subscribedAt ? Math.max(at, subscribedAt + CATCH_UP) : at,
    cause,
  });
  if (unreachableAt !== undefined) {
    if (record.isWrittenOff) return undefined;
    const earliest = unreachableAt < subscribedAt ? subscribedAt + CATCH_UP : 0;
    return { action: 'write off', at: record.kill ? unreachableAt : Math.max(unreachableAt + lostAfter, earliest) };
  }
  if (record.kill) {
    const wasSent = killSentAt !== undefined && killSentAt >= subscribedAt;
    return { action: 'send kill', at: wasSent ? killSentAt + KILL_AGAIN_AFTER : subscribedAt };
  }
  if (runningAt === undefined) return failAt(launchedAt + START_WITHIN, `did not start in ${START_WITHIN / SECOND} s`);
  if (record.runId !== undefined)
    return timeLimit ? failAt(runningAt + timeLimit + TIME_LIMIT_SLACK, timeLimitCause(timeLimit)) : undefined;
  if (record.readyAt !== undefined) return undefined;
  if (healthyWithin === undefined) return { action: 'call ready', at: Math.max(runningAt, subscribedAt) + steadyAfter };
  return failAt(runningAt + healthyWithin, `did not become healthy in ${healthyWithin / SECOND} s`);
}
