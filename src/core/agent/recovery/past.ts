// What the records of an earlier run still mean.
import { fromWire } from '../../protocol/resources.js';
import { isTerminal } from '../../protocol/task-states.js';
import { resourcesOf } from '../admission.js';
import type { Claim, Past } from './identity.js';
import type { Stored } from './stored.js';

/** Differs from every launcher's epoch, so a task that has it counts as vanished rather than as yet to be launched. */
const EPOCH_BEFORE_LOSS = 'before records were lost';

function hasRebooted(stored: Stored, boot: string | undefined): boolean {
  return boot !== undefined && stored.boot !== undefined && boot !== stored.boot;
}

export function mayHaveLostWrites(stored: Stored, boot: string | undefined): boolean {
  return hasRebooted(stored, boot) || (stored.isRepaired ?? false);
}

/** If the last writes may be lost, a task that looks unstarted may have run, and must not run again. */
export function distrustUnstarted({ tasks, runs }: Stored): void {
  for (const { progress } of [...tasks, ...runs]) progress.epoch ??= EPOCH_BEFORE_LOSS;
}

function claimsOf({ tasks, runs }: Stored): Claim[] {
  const liveTasks = tasks.filter(({ progress }) => !isTerminal(progress.statuses.at(-1)?.state ?? 'TASK_STAGING'));
  const liveRuns = runs.filter(({ progress }) => !progress.hasEnded);
  return [
    ...liveTasks.map(({ info, framework }) => ({
      holder: `'${info.task_id.value}'`,
      resources: resourcesOf(info, framework),
    })),
    ...liveRuns.map(({ info }) => ({
      holder: `executor '${info.executor_id.value}'`,
      resources: fromWire(info.resources),
    })),
  ];
}

export function pastOf(stored: Stored, boot: string | undefined): Past {
  return { ...stored, claims: hasRebooted(stored, boot) ? [] : claimsOf(stored) };
}
