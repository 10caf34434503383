// Hands a task to the built-in scheduler, exactly once.
import { TASK_QUERY_PATH } from '../../net/scheduler-paths.js';
import type { Clock } from '../../runtime/clock.js';
import { UserError } from '../../runtime/errors.js';
import type { Random } from '../../runtime/random.js';
import { isOutage, ridingOutRestarts } from '../polling.js';
import type { KeptTask } from '../reports/kept-tasks.js';
import type { SchedulerApi } from '../scheduler-api.js';

const SLUG_CHARACTERS_MAX = 40;
const ID_HEX_DIGITS = 12;

export interface Submission {
  readonly id: string;
  readonly definition: object;
  readonly name?: string;
  /** Ids, names, or the starts of either. */
  readonly after?: readonly string[];
  /** Wait even if no agent could ever hold it. */
  readonly queue?: boolean;
}

/** Fit for an app's id, and for the start of a task's. */
export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? ['task'];
  return words.join('-').slice(0, SLUG_CHARACTERS_MAX).replace(/-$/, '');
}

export function newSubmissionId(name: string, random: Random): string {
  return `${slugOf(name)}-${random.uuid().slice(-ID_HEX_DIGITS)}`;
}

/** A scheduler that is not there fails it at once. One that goes away meanwhile may have it, so it is asked again. */
export async function submitTask(
  scheduler: Pick<SchedulerApi, 'request'>,
  submission: Submission,
  clock: Clock,
): Promise<KeptTask> {
  await scheduler.request('POST', TASK_QUERY_PATH, { matching: [] });
  try {
    return await ridingOutRestarts(clock, () => scheduler.request<KeptTask>('POST', '/tasks', submission));
  } catch (error) {
    if (!isOutage(error)) throw error;
    throw new UserError(`The task ${submission.id} may or may not have been queued. ${error.message}`, {
      code: 'SUBMISSION_UNCONFIRMED',
      nextStep: `Before you submit it again, see whether 'mesosctl task show ${submission.id}' finds it.`,
      exitCode: error.exitCode,
    });
  }
}
