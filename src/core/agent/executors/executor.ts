// What all kinds of executor have in common.
import type { Metrics } from '../../metrics/metrics.js';
import type { Pid } from '../../net/libprocess/pid.js';
import type { executor } from '../../protocol/messages.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import type { Checkpoints } from '../checkpoints.js';
import type { StatusUpdates } from '../status-updates.js';
import type { AgentTask } from '../task.js';
import type { Verdict } from '../verdict.js';
import type { ExecutorRun } from './executor-run.js';

/** Drives one `ExecutorRun`. It reports what becomes of each task, ending with exactly one terminal state. */
export interface Executor {
  /** For a run that is new, and stored. */
  start(): void;
  /** For a run that was read from the store with its tasks. The launcher's survey decides what becomes of it. */
  adopt(): void;
  /** One task or one group: stored, admitted and in TASK_STAGING. */
  launch(tasks: readonly AgentTask[]): void;
  /** Acts on `task.progress.kill`, at whatever stage the task is. Safe to repeat. */
  kill(task: AgentTask): void;
  /** Ends it, and its tasks, within its grace period. Safe to repeat. */
  shutDown(): void;
  /** Cancels timers, and leaves processes running. */
  stop(): void;
}

/** What every kind of executor is given. */
export interface ExecutorParts {
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly checkpoints: Checkpoints;
  readonly updates: StatusUpdates;
}

/** How events reach a custom executor, whichever protocol it speaks. */
export interface ExecutorConnection {
  /** Only a v0 driver has one. */
  readonly pid?: Pid;
  send(event: executor.Event): void;
  close(): void;
}

/** The wait status of an executor whose process never ran, or that nobody saw end. */
export const STATUS_UNKNOWN = -1;

/** Counts and logs the end of a container, if `verdict` says that it could not be launched. */
export function noteLaunchFailure(
  { log, metrics }: ExecutorParts,
  { placement, framework }: AgentTask | ExecutorRun,
  executorId: string,
  verdict: Verdict,
): void {
  if (verdict.reason !== 'REASON_CONTAINER_LAUNCH_FAILED') return;
  metrics.counter('slave/container_launch_errors').increment();
  const subject = `'${placement.containerId}' for executor '${executorId}' of framework ${framework.id}`;
  log.error(`Container ${subject} failed to start: ${verdict.message}`);
}
