// What a task's last status means for the work that it was doing, and how to say so.
import { commandEndIn } from '../../../client/mesos-phrases.js';
import { exitOf } from '../../../protocol/exit-status.js';
import type { TaskState, TaskStatus } from '../../../protocol/messages.js';
import { showsNothingRan } from '../../task-updates.js';
import type { TaskOutcome, TaskRecord } from '../storage/records.js';
import { timeLimitCause } from './task.js';

const LOST_STATES: ReadonlySet<TaskState> = new Set([
  'TASK_LOST',
  'TASK_DROPPED',
  'TASK_GONE',
  'TASK_GONE_BY_OPERATOR',
  'TASK_UNKNOWN',
]);

/** What the master says of a task without any word from its agent. */
const UNCONFIRMED_STATES: ReadonlySet<TaskState> = new Set(['TASK_STAGING', 'TASK_UNREACHABLE']);

function neverRan({ history }: TaskRecord, status: TaskStatus): boolean {
  const wasHeardOf = history.some(({ state }) => state !== undefined && !UNCONFIRMED_STATES.has(state));
  return !wasHeardOf && showsNothingRan(status);
}

function outcomeOf(record: TaskRecord, status: TaskStatus): TaskOutcome {
  if (record.kill && !record.kill.isFailure) return 'stopped';
  // We may have killed it at a deadline only because we had heard nothing. Then it may yet have finished, or never begun.
  if (status.state === 'TASK_FINISHED' && record.runId !== undefined) return 'finished';
  if (neverRan(record, status)) return 'unstarted';
  if (record.kill) return 'failed';
  if (status.reason === 'REASON_AGENT_DRAINING') return 'displaced';
  return LOST_STATES.has(status.state) ? 'lost' : 'failed';
}

function causeOf(record: TaskRecord, status: TaskStatus, outcome: TaskOutcome): string {
  const { state, reason } = status;
  const message = status.message?.trim().replace(/\.$/, '') ?? '';
  const told = (what: string): string => (message ? `${what}: ${message}` : what);
  const { memMib, diskMib, timeLimit = 0 } = record.limits;
  if (record.kill && (outcome === 'stopped' || outcome === 'failed')) return record.kill.cause;
  if (reason === 'REASON_CONTAINER_LIMITATION_MEMORY') return `exceeded its memory limit of ${memMib} MB`;
  if (reason === 'REASON_CONTAINER_LIMITATION_DISK') return `exceeded its disk limit of ${diskMib} MB`;
  if (reason === 'REASON_MAX_COMPLETION_TIME_REACHED') return timeLimitCause(timeLimit);
  if (outcome === 'displaced') return 'was stopped because its agent was drained';
  if (outcome === 'unstarted') return told('never reached its agent');
  if (outcome === 'lost') return told('was lost');
  if (state === 'TASK_ERROR') return told('was refused by the master');
  if (state === 'TASK_KILLED' && (status.healthy ?? record.healthy) === false) return failedCheck(record);
  const verb = state === 'TASK_FINISHED' ? 'finished' : state === 'TASK_KILLED' ? 'was killed' : 'failed';
  return commandEndIn(message) ?? told(verb);
}

function failedCheck({ history }: TaskRecord): string {
  const last = history.findLast(({ state, healthy }) => state === 'TASK_RUNNING' && healthy === false)?.message;
  return last ? `failed its health check: ${last.replace(/\.$/, '')}` : 'failed its health check';
}

/** To be called before the status is added to the task's history. */
export function endOf(record: TaskRecord, status: TaskStatus, at: number): NonNullable<TaskRecord['end']> {
  const outcome = outcomeOf(record, status);
  return { at, outcome, cause: causeOf(record, status, outcome), exit: exitOf(status) };
}
