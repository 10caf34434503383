// The scheduler's tasks and runs in the shape of a master's, so that the `task` commands show both alike.
import type { OwnTaskReport } from '../../../client/reports/apps.js';
import type { AttemptReport, KeptTask, ListedState } from '../../../client/reports/kept-tasks.js';
import type { HistoryReport } from '../../../client/reports/tasks.js';
import { type Amounts, instant } from '../../../client/reports/values.js';
import { inUnits } from '../../../resources/amounts.js';
import { Ranges } from '../../../resources/ranges.js';
import { taskNameOfApp } from '../../apps/app.js';
import type { Deployable } from '../../apps/deployable.js';
import type { SchedulerParts } from '../parts.js';
import type { RunRecord, TaskRecord } from '../storage/records.js';
import type { Run } from '../tasks/runs.js';
import { ranOutOfTime } from '../tasks/task.js';
import { attemptsOf, reportEvent, reportTask } from './task-reports.js';

const RUN_STATES: Readonly<Record<RunRecord['state'], ListedState | undefined>> = {
  blocked: 'TASK_BLOCKED',
  queued: 'TASK_QUEUED',
  running: undefined,
  succeeded: 'TASK_FINISHED',
  failed: 'TASK_FAILED',
  killed: 'TASK_KILLED',
};

export function nameOfRun({ record, definition }: Run): string {
  return record.name ?? taskNameOfApp(definition.id);
}

function amountsOf(definition: Deployable | undefined, ports: readonly number[] = []): Amounts {
  const amounts = inUnits(Object.entries(definition?.needs.task.scalars ?? {}));
  const ranges = ports.length > 0 && { ports: Ranges.ofValues(ports).toString() };
  return { cpus: 0, mem: 0, disk: 0, gpus: 0, ...amounts, ...ranges };
}

function attemptOf({ id, state, agent_id, started_at, ended_at, exit_code, cause }: OwnTaskReport): AttemptReport {
  return { id, state, agent_id, started_at, ended_at, exit_code, cause };
}

/** The scheduler's own kill at a time limit is reported as the agent's would be. */
function reasonOf(record: TaskRecord): string | null {
  if (ranOutOfTime(record)) return 'REASON_MAX_COMPLETION_TIME_REACHED';
  return record.history.findLast(({ state }) => state !== undefined)?.reason ?? null;
}

/** What is told alike of a run and of a single task, given what has been launched for it. */
function reportLaunches(
  parts: SchedulerParts,
  definition: Deployable | undefined,
  launched: readonly TaskRecord[],
): Omit<KeptTask, 'id' | 'name' | 'kind' | 'app_id' | 'created_at'> {
  const reports = launched.map((record) => reportTask(parts, record));
  const [record, last] = [launched.at(-1), reports.at(-1)];
  const statuses = (last?.history ?? []).flatMap(({ state, at, reason, message }) =>
    state ? [{ state, at, reason, message }] : [],
  );
  return {
    state: last?.state ?? 'TASK_QUEUED',
    healthy: last?.healthy ?? null,
    agent_id: last?.agent_id ?? null,
    framework_id: parts.subscription.frameworkId ?? null,
    hostname: last?.hostname ?? null,
    framework_name: parts.context.identity.name,
    role: definition?.needs.role ?? null,
    resources: amountsOf(definition, last?.ports),
    labels: Object.fromEntries(definition?.labels ?? []),
    started_at: last?.started_at ?? null,
    ended_at: last?.ended_at ?? null,
    exit_code: last?.exit_code ?? null,
    reason: record ? reasonOf(record) : null,
    message: statuses.at(-1)?.message ?? null,
    statuses,
    after: [],
    waiting_reason: null,
    cause: last?.cause ?? null,
    latest_attempts: reports.map(attemptOf),
    history: reports.flatMap(({ history }) => history),
  };
}

export function reportKeptTask(parts: SchedulerParts, record: TaskRecord): KeptTask {
  const { id, appId, runId, version = 0 } = record;
  const run = parts.runs.all.get(runId ?? '');
  const definition = run?.definition ?? parts.apps.find(appId ?? '')?.app.versions.get(version)?.definition;
  return {
    // A first attempt has the same id as its run, so it is shown as `ID.1`.
    id: id === runId ? `${id}.1` : id,
    name: run ? nameOfRun(run) : taskNameOfApp(appId ?? ''),
    ...reportLaunches(parts, definition, [record]),
    kind: runId === undefined ? 'instance' : 'attempt',
    app_id: appId ?? null,
    created_at: instant(record.launchedAt),
  };
}

/** The history of its attempts, between what happened to the run itself. */
function historyOfRun(record: RunRecord, launches: Pick<KeptTask, 'history' | 'cause'>): HistoryReport[] {
  const { id, trigger, createdAt, endedAt, cause } = record;
  const message = trigger === 'submit' ? 'Submitted' : `Queued by ${trigger}`;
  const isUntold = endedAt !== undefined && cause !== undefined && cause !== launches.cause;
  const ending = isUntold ? [reportEvent(id, { at: endedAt, message: `It ${cause}` })] : [];
  return [reportEvent(id, { at: createdAt, message }), ...launches.history, ...ending];
}

export function reportKeptRun(parts: SchedulerParts, run: Run, waiting: string | undefined): KeptTask {
  const { record, definition } = run;
  const launches = reportLaunches(parts, definition, attemptsOf(parts, record));
  const isWaiting = record.state === 'queued' || record.state === 'blocked';
  return {
    id: record.id,
    name: nameOfRun(run),
    ...launches,
    ...(isWaiting && { exit_code: null, reason: null, message: null }),
    state: RUN_STATES[record.state] ?? launches.state,
    ended_at: instant(record.endedAt),
    after: record.after,
    waiting_reason: waiting ?? null,
    cause: record.cause ?? null,
    history: historyOfRun(record, launches),
    kind: 'run',
    app_id: record.appId ?? null,
    created_at: instant(record.createdAt),
  };
}
