// An app's tasks as Marathon tells of them: singly, counted, and summed up.
import { instant } from '../../../../client/reports/values.js';
import { SECOND } from '../../../../runtime/clock.js';
import { appOf } from '../../../apps/deployables.js';
import type { App } from '../../deployments/app.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { TaskRecord } from '../../storage/records.js';

export interface TaskCounts {
  readonly staged: number;
  readonly running: number;
  readonly healthy: number;
  readonly unhealthy: number;
}

export const isRunning = ({ state }: TaskRecord): boolean => state === 'TASK_RUNNING';
export const isStaged = ({ state }: TaskRecord): boolean => state === 'TASK_STAGING' || state === 'TASK_STARTING';

export function tasksOf({ instances }: Keeper): TaskRecord[] {
  return instances.tasks.map(({ record }) => record).filter(({ isWrittenOff }) => !isWrittenOff);
}

/** Marathon knows a version by the time when it was made. */
export function versionName(app: App, number = app.record.target): string | null {
  return instant(app.versions.get(number)?.record.createdAt);
}

/** One for each host port that a task of this version has. */
export function servicePortsOf(app: App, number = app.record.target): number[] {
  const { ports } = appOf((app.versions.get(number) ?? app.target).definition);
  return ports.filter(({ hostPort }) => hostPort !== undefined).map(({ servicePort = 0 }) => servicePort);
}

function healthResultsOf({ id, healthy, readyAt, history }: TaskRecord): object[] {
  if (healthy === undefined) return [];
  const failure = history.findLast((event) => event.healthy === false);
  const last = { lastFailure: instant(failure?.at), lastFailureCause: failure?.message ?? null };
  return [{ taskId: id, instanceId: id, alive: healthy, firstSuccess: instant(readyAt), ...last }];
}

export function taskJson(app: App, record: TaskRecord): object {
  return {
    id: record.id,
    appId: app.id,
    state: record.state,
    slaveId: record.site.agentId,
    host: record.site.hostname,
    ports: record.ports,
    servicePorts: servicePortsOf(app, record.version),
    ipAddresses: [],
    stagedAt: instant(record.launchedAt),
    startedAt: instant(record.runningAt),
    version: versionName(app, record.version),
    healthCheckResults: healthResultsOf(record),
  };
}

export function failureJson(app: App, { id, site, state, end, version }: TaskRecord): object {
  return {
    appId: app.id,
    taskId: id,
    host: site.hostname,
    slaveId: site.agentId,
    state,
    message: `The task ${end?.cause}`,
    timestamp: instant(end?.at),
    version: versionName(app, version),
  };
}

export function countTasks(tasks: readonly TaskRecord[]): TaskCounts {
  return {
    staged: tasks.filter(isStaged).length,
    running: tasks.filter(isRunning).length,
    healthy: tasks.filter(({ healthy }) => healthy === true).length,
    unhealthy: tasks.filter(({ healthy }) => healthy === false).length,
  };
}

function statsOf(tasks: readonly TaskRecord[], now: number): object | undefined {
  if (tasks.length === 0) return undefined;
  const ages = tasks.flatMap(({ runningAt }) => (runningAt === undefined ? [] : (now - runningAt) / SECOND));
  const medianSeconds = ages.sort((a, b) => a - b)[Math.floor(ages.length / 2)];
  const averageSeconds = ages.reduce((sum, age) => sum + age, 0) / ages.length;
  return {
    stats: { counts: countTasks(tasks), lifeTime: ages.length > 0 ? { averageSeconds, medianSeconds } : undefined },
  };
}

export function taskStatsJson({ record, deployments }: App, tasks: readonly TaskRecord[], now: number): object {
  const scaledAt = deployments.at(-1)?.startedAt ?? 0;
  const among = (counts: (task: TaskRecord) => boolean): object | undefined => statsOf(tasks.filter(counts), now);
  return {
    startedAfterLastScaling: among(({ launchedAt }) => launchedAt >= scaledAt),
    withLatestConfig: among(({ version }) => version === record.target),
    withOutdatedConfig: among(({ version }) => version !== record.target),
    totalSummary: statsOf(tasks, now),
  };
}
