// Finds the runs and tasks that a query means.
import type { TaskQuery } from '../../../client/reports/kept-tasks.js';
import { taskNameOfApp } from '../../apps/app.js';
import type { SchedulerParts } from '../parts.js';
import type { TaskRecord } from '../storage/records.js';
import type { Run } from '../tasks/runs.js';
import type { Clearance } from './clearance.js';
import { nameOfRun } from './kept-task-reports.js';

export interface Found {
  readonly runs: Run[];
  readonly tasks: TaskRecord[];
}

/** A run's first attempt has the run's own id, so `ID.1` names it. */
export function taskWithId({ tasks, runs }: SchedulerParts, id: string): TaskRecord | undefined {
  const runId = id.replace(/\.1$/, '');
  return tasks.record(runs.all.has(runId) ? runId : id);
}

function startsWithAny(words: readonly string[]): (text: string) => boolean {
  const [starts, lengths] = [new Set(words), [...new Set(words.map(({ length }) => length))]];
  return (text) => lengths.some((length) => starts.has(text.slice(0, length)));
}

/** Finds runs and instances. An attempt is not listed by itself, as its run's report has it. */
function scan({ runs, tasks }: SchedulerParts, active: boolean, isMeant: (text: string) => boolean): Found {
  const records = [...(active ? [] : tasks.ended.values()), ...[...tasks.live.values()].map(({ record }) => record)];
  const candidates = [...runs.all.values()].filter(({ record }) => !active || record.endedAt === undefined);
  return {
    runs: candidates.filter((run) => isMeant(run.record.id) || isMeant(nameOfRun(run))),
    tasks: records.filter(
      ({ id, runId, appId = '' }) => runId === undefined && (isMeant(id) || isMeant(taskNameOfApp(appId))),
    ),
  };
}

function searchAll(parts: SchedulerParts, { matching, active = false }: TaskQuery): Found {
  if (!matching) return scan(parts, active, () => true);
  const [runs, tasks, inexact] = [new Set<Run>(), new Set<TaskRecord>(), new Array<string>()];
  for (const word of matching) {
    const [run, task] = [parts.runs.all.get(word), taskWithId(parts, word)];
    if (run) runs.add(run);
    else if (task) tasks.add(task);
    else if (word !== '') inexact.push(word);
  }
  const more = inexact.length > 0 ? scan(parts, active, startsWithAny(inexact)) : { runs: [], tasks: [] };
  return { runs: [...new Set([...runs, ...more.runs])], tasks: [...new Set([...tasks, ...more.tasks])] };
}

export function search(parts: SchedulerParts, clearance: Clearance, query: TaskQuery): Found {
  const { runs, tasks } = searchAll(parts, query);
  return { runs: runs.filter(({ definition }) => clearance.sees(definition)), tasks: tasks.filter(clearance.seesTask) };
}
