// Follows deployments to their end, by asking at growing intervals. They go on whether or not anybody follows.
import { ExitCode, UserError } from '../../runtime/errors.js';
import { isOutage, polling, SCHEDULER_ABSENCE_MAX, type WaitOptions } from '../polling.js';
import type { ProgressReport } from '../reports/apps.js';
import type { AppClient } from './app-client.js';

export interface Follower {
  /** Its `notes` are those that have not been told before. */
  onProgress(progress: ProgressReport): void;
  /** Told once for each time that the scheduler goes out of reach. */
  onOutage(error: UserError): void;
}

const hasEnded = ({ ended_at }: ProgressReport): boolean => ended_at !== null;

/** For whatever ends the wait before the deployments have ended. */
export function leftGoing(why: string, all: readonly ProgressReport[], code: string, exitCode: number): UserError {
  const [first, ...others] = all.filter((each) => !hasEnded(each));
  const { action = 'deployment', app_id = '', version = 1 } = first ?? {};
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  const hasWayBack = action === 'scale' || (['deploy', 'restart'].includes(action) && version > 1);
  const undo = hasWayBack ? `, and 'mesosctl app rollback ${app_id}' cancels it` : '';
  const nextStep = `'mesosctl app show ${app_id}' shows how it fares${undo}.`;
  return new UserError(`${why} The ${action} of ${app_id}${more} goes on.`, { code, nextStep, exitCode });
}

/** An app takes its deployments with it when it goes. */
function afterAppHasGone(last: ProgressReport, now: number): ProgressReport {
  const ended = { ...last, ended_at: new Date(now).toJSON(), serving: [], waiting: null, notes: [] };
  if (last.action === 'destroy') return { ...ended, state: 'succeeded', app: { ...last.app, active_tasks: 0 } };
  return { ...ended, state: 'superseded', cause: 'The app was destroyed' };
}

/** Gives the last report of each, in the same order. An outage is ridden out until `timeout`, if there is one. */
export async function followDeployments(
  client: Pick<AppClient, 'progress'>,
  started: readonly ProgressReport[],
  follower: Follower,
  { clock, timeout }: WaitOptions,
): Promise<ProgressReport[]> {
  const latest = [...started];
  const deadline = clock.now() + (timeout ?? Infinity);
  let pauses = polling(clock, deadline);
  let absentSince: number | undefined;

  function bear(error: unknown, last: ProgressReport): ProgressReport | undefined {
    if (error instanceof UserError && error.code === 'NOT_FOUND') return afterAppHasGone(last, clock.now());
    if (!isOutage(error)) throw error;
    if (absentSince === undefined) follower.onOutage(error);
    absentSince ??= clock.now();
    if (timeout !== undefined || clock.now() - absentSince <= SCHEDULER_ABSENCE_MAX) return undefined;
    throw leftGoing(`${error.message} Nothing is lost.`, latest, error.code, error.exitCode);
  }

  while (!latest.every(hasEnded)) {
    if ((await pauses.next()).done) throw leftGoing('Timed out.', latest, 'TIMED_OUT', ExitCode.timedOut);
    for (const [index, last] of latest.entries()) {
      if (hasEnded(last)) continue;
      const progress = await client.progress(last).catch((error: unknown) => bear(error, last));
      if (!progress) break;
      absentSince = undefined;
      latest[index] = { ...last, ...progress, notes: [...last.notes, ...progress.notes] };
      follower.onProgress(progress);
      if (progress.notes.length > 0) pauses = polling(clock, deadline);
    }
  }
  return latest;
}
