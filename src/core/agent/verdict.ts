// A verdict is the part of a task's status that whoever decides its fate must give.
import type { FrameworkInfo, TaskStatus } from '../protocol/messages.js';
import type { Problem } from '../protocol/problems.js';
import { lostStateFor } from '../protocol/task-states.js';

/** What has become of a task. status-updates.ts fills in the rest of its status. */
export type Verdict = Pick<
  TaskStatus,
  'state' | 'source' | 'reason' | 'message' | 'labels' | 'limitation' | 'healthy' | 'check_status'
>;

/** For a task that breaks a rule, if it does. */
export function invalid(message: Problem): Verdict | undefined {
  return message ? { state: 'TASK_FAILED', source: 'SOURCE_AGENT', reason: 'REASON_TASK_INVALID', message } : undefined;
}

export function launchFailure(cause: string): Verdict {
  const message = `Failed to launch container: ${cause}`;
  return { state: 'TASK_FAILED', source: 'SOURCE_AGENT', reason: 'REASON_CONTAINER_LAUNCH_FAILED', message };
}

/** For a task that was never started, and could be launched again. */
export function dropped(framework: FrameworkInfo, reason: TaskStatus.Reason, message: string): Verdict {
  return { state: lostStateFor(framework, 'TASK_DROPPED'), source: 'SOURCE_AGENT', reason, message };
}
