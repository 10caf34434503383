// Why a run has not been launched.
import { SECOND } from '../../../runtime/clock.js';
import type { Waiter } from '../launching/due-queue.js';
import { explainWait } from '../launching/waits.js';
import type { SchedulerParts } from '../parts.js';
import type { Run } from '../tasks/runs.js';

/** Each costs a pass over every agent. */
const LINES_EXPLAINED_MAX = 100;
const BLOCKERS_NAMED_MAX = 5;
const UNEXPLAINED = 'Waiting for an offer.';

function describeBlocked(ids: readonly string[]): string {
  const more = ids.length > BLOCKERS_NAMED_MAX ? ` and ${ids.length - BLOCKERS_NAMED_MAX} more` : '';
  return `Waiting for ${ids.slice(0, BLOCKERS_NAMED_MAX).join(', ')}${more} to succeed.`;
}

function describeRetry({ record }: Run, now: number): string {
  const seconds = Math.max(Math.ceil((record.dueAt - now) / SECOND), 0);
  return `Attempt ${record.attempts + 1} is due in ${seconds} s. The last one ${record.cause}.`;
}

/** Gives what says why any of `runs` waits, or nothing for one that does not. */
export async function explainWaits(
  parts: SchedulerParts,
  runs: readonly Run[],
): Promise<(run: Run) => string | undefined> {
  const heads = new Map<string, Waiter>();
  for (const { waiter } of runs) if (waiter && heads.size < LINES_EXPLAINED_MAX) heads.set(waiter.line, waiter);
  const explained = [...heads].map(
    async ([line, waiter]) => [line, await explainWait(parts, waiter, 'recent')] as const,
  );
  const lines = new Map(await Promise.all(explained));
  return (run) => {
    const { record, waiter } = run;
    if (record.state === 'blocked') return describeBlocked(record.blockedBy);
    if (record.state !== 'queued') return undefined;
    return waiter ? (lines.get(waiter.line)?.reason ?? UNEXPLAINED) : describeRetry(run, parts.context.clock.now());
  };
}
