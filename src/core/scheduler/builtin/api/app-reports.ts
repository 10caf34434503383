// What the API tells of apps and deployments. `--json` prints these, so their keys are a promise to scripts.
import type {
  AppReport,
  AppState,
  AppSummary,
  DeploymentReport,
  FailureReport,
  AppHistoryReport,
  NoteReport,
  ProgressReport,
  ServingReport,
  WaitReport,
} from '../../../client/reports/apps.js';
import { instant } from '../../../client/reports/values.js';
import { SECOND } from '../../../runtime/clock.js';
import { groupBy } from '../../../runtime/collections.js';
import { isLongRunning } from '../../apps/deployable.js';
import { diffDefinitions } from '../../apps/deployables.js';
import type { Keeper } from '../deployments/keeper.js';
import type { Waiter } from '../launching/due-queue.js';
import { explainWait } from '../launching/waits.js';
import type { SchedulerParts } from '../parts.js';
import type { DeploymentRecord, Note, RunRecord } from '../storage/records.js';
import { isReady } from '../tasks/task.js';
import { reportRun, reportTask } from './task-reports.js';

const RECENT_RUNS_MAX = 10;
/** A shorter wait is only the time that an offer takes to come. */
const WAIT_WORTH_TELLING = 2 * SECOND;

/** The one that has waited longest is first. */
function waitersOf({ runs }: SchedulerParts, { app, instances }: Keeper): Waiter[] {
  const ofRuns = runs.unfinishedOf(app.id).flatMap(({ id }) => runs.get(id).waiter ?? []);
  return [...instances.waiting, ...ofRuns].sort((a, b) => a.dueAt - b.dueAt);
}

function wantedOf({ app, instances }: Keeper): number {
  return app.isStopped ? 0 : instances.count;
}

/** An old failure is history once every instance is up again. */
function isFailing(keeper: Keeper): boolean {
  const { app, instances } = keeper;
  return app.record.failures > 0 && instances.tasks.filter(isReady).length < wantedOf(keeper);
}

function stateOf(parts: SchedulerParts, keeper: Keeper): AppState {
  const { app, instances } = keeper;
  const [first] = waitersOf(parts, keeper);
  if (app.isStopped) return app.isBeingDestroyed ? 'destroying' : 'paused';
  if (first && parts.context.clock.now() - first.dueAt >= WAIT_WORTH_TELLING) return 'waiting';
  if (app.deployment) return 'deploying';
  if (!isLongRunning(app.target.definition)) {
    if (parts.runs.unfinishedOf(app.id).length > 0) return 'running';
    return app.record.nextRunAt === undefined ? 'idle' : 'scheduled';
  }
  if (isFailing(keeper)) return 'failing';
  return instances.tasks.filter(isReady).length < wantedOf(keeper) ? 'degraded' : 'running';
}

function failedAt({ runs }: SchedulerParts, keeper: Keeper): number | undefined {
  const { app } = keeper;
  const [deployment, run] = [app.deployments.at(-1), runs.finishedOf(app.id).at(-1)];
  if (run?.state === 'failed' && run.version?.number === app.record.target) return run.endedAt;
  if (deployment?.failedTaskId === undefined) return undefined;
  const hasComeUp = deployment.version === app.record.target && !isFailing(keeper);
  return hasComeUp ? undefined : (deployment.endedAt ?? deployment.startedAt);
}

export function summariseApp(parts: SchedulerParts, keeper: Keeper): AppSummary {
  const { app, instances } = keeper;
  const { definition } = app.target;
  const hasInstances = isLongRunning(definition);
  return {
    id: app.id,
    kind: definition.kind,
    state: stateOf(parts, keeper),
    version: app.record.target,
    instances: hasInstances ? wantedOf(keeper) : null,
    ready: hasInstances ? instances.tasks.filter(isReady).length : null,
    active_tasks: parts.tasks.ofApp(app.id).size,
    schedule: definition.job.schedule?.text ?? null,
    time_zone: definition.job.schedule?.timeZone ?? null,
    next_run_at: instant(app.record.nextRunAt),
    changed_at: instant(app.deployments.at(-1)?.startedAt),
    failed_at: instant(failedAt(parts, keeper)),
  };
}

function reportNote({ at, text }: Note): NoteReport {
  return { at: instant(at), text };
}

/** `notesSeen` are left out. */
function reportDeployment(deployment: DeploymentRecord, notesSeen = 0): DeploymentReport {
  const { id, action, state, version, instances, notes, noteCount } = deployment;
  return {
    id,
    app_id: deployment.appId,
    action,
    state,
    version,
    instances,
    started_at: instant(deployment.startedAt),
    ended_at: instant(deployment.endedAt),
    cause: deployment.cause ?? null,
    failed_task_id: deployment.failedTaskId ?? null,
    notes: notes.slice(Math.max(notesSeen - (noteCount - notes.length), 0)).map(reportNote),
    note_count: noteCount,
  };
}

function runsOf({ runs }: SchedulerParts, appId: string): RunRecord[] {
  return [...runs.finishedOf(appId), ...runs.unfinishedOf(appId)].sort((a, b) => a.sequence - b.sequence);
}

function reportLastFailure(parts: SchedulerParts, { app }: Keeper): FailureReport | null {
  const ofRun = parts.runs.finishedOf(app.id).findLast(({ state }) => state === 'failed');
  const record = parts.tasks.record(ofRun?.taskIds.at(-1) ?? app.record.lastFailedTaskId ?? '');
  if (!record?.end) return null;
  return {
    task_id: record.id,
    hostname: record.site.hostname,
    agent_id: record.site.agentId,
    version: record.version ?? null,
    at: instant(record.end.at),
    cause: record.end.cause,
    message: record.history.findLast(({ state }) => state !== undefined)?.message ?? null,
  };
}

function reportServing({ instances }: Keeper): ServingReport[] {
  const byVersion = groupBy(instances.tasks.filter(isReady), ({ record }) => record.version ?? 0);
  return [...byVersion].map(([version, { length }]) => ({ version, ready: length }));
}

async function reportWait(parts: SchedulerParts, keeper: Keeper, shortest: number): Promise<WaitReport | null> {
  const waiters = waitersOf(parts, keeper);
  const [first] = waiters;
  const waited = parts.context.clock.now() - (first?.dueAt ?? 0);
  if (!first || waited < shortest) return null;
  const { reason, hasRoom = false } = await explainWait(parts, first);
  return { count: waiters.length, duration_seconds: Math.floor(waited / SECOND), reason, has_room: hasRoom };
}

export async function reportApp(parts: SchedulerParts, keeper: Keeper): Promise<AppReport> {
  const { app } = keeper;
  const { failures, delayedUntil = 0 } = app.record;
  const deployment = app.deployments.at(-1);
  const until = delayedUntil > parts.context.clock.now() ? instant(delayedUntil) : null;
  return {
    ...summariseApp(parts, keeper),
    framework_id: parts.subscription.frameworkId ?? null,
    role: app.target.definition.needs.role,
    tasks: [...parts.tasks.ofApp(app.id)].map((task) => ({ ...reportTask(parts, task.record), ready: isReady(task) })),
    serving: reportServing(keeper),
    deployment: deployment ? reportDeployment(deployment) : null,
    last_failure: reportLastFailure(parts, keeper),
    backoff: isFailing(keeper) ? { failures, until } : null,
    runs: runsOf(parts, app.id)
      .slice(-RECENT_RUNS_MAX)
      .map((run) => reportRun(parts, run)),
    definition: app.target.definition.document,
    waiting: await reportWait(parts, keeper, 0),
  };
}

export async function reportProgress(
  parts: SchedulerParts,
  keeper: Keeper,
  deployment: DeploymentRecord,
  notesSeen: number,
): Promise<ProgressReport> {
  return {
    ...reportDeployment(deployment, notesSeen),
    app: summariseApp(parts, keeper),
    serving: reportServing(keeper),
    waiting: await reportWait(parts, keeper, WAIT_WORTH_TELLING),
  };
}

export function reportHistory(parts: SchedulerParts, { app }: Keeper): AppHistoryReport {
  const versions = [...app.versions.values()];
  return {
    id: app.id,
    deployments: app.deployments.map((deployment) => reportDeployment(deployment)),
    versions: versions.map(({ record, definition }, index) => {
      const before = versions[index - 1]?.definition;
      return {
        version: record.number,
        created_at: instant(record.createdAt),
        good: record.wasGood,
        current: record.number === app.record.target,
        changes: before ? diffDefinitions(before, definition) : null,
        definition: record.document,
      };
    }),
    runs: runsOf(parts, app.id).map((run) => reportRun(parts, run)),
    notes: app.record.notes.map(reportNote),
  };
}
