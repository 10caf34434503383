import type {
  AppReport,
  RunReport,
  AppState,
  AppSummary,
  AppTaskReport,
  AppHistoryReport,
  VersionReport,
} from '../../core/client/reports/apps.js';
import { shortStateName } from '../../core/client/tasks/task-queries.js';
import { age, counted } from '../format.js';
import type { Field, Listing } from '../presenter.js';
import type { Colour } from '../terminal.js';
import { ageColumn, instantField } from './fields.js';

const APP_COLOURS: Readonly<Record<AppState, Colour>> = {
  running: 'green',
  scheduled: 'green',
  deploying: 'yellow',
  waiting: 'yellow',
  degraded: 'yellow',
  destroying: 'yellow',
  failing: 'red',
  idle: 'dim',
  paused: 'dim',
};
const OUTCOME_COLOURS: Readonly<Partial<Record<string, Colour>>> = {
  succeeded: 'green',
  failed: 'red',
  reverting: 'red',
};

const colour = ({ state }: AppSummary): Colour => APP_COLOURS[state];
const readiness = ({ ready, instances }: AppSummary): string | null =>
  ready === null ? null : `${ready}/${instances}`;
const oneLine = (text: string): string => text.replaceAll(/:\n */g, ': ').replaceAll(/\n */g, ' | ');

export const APP_COLUMNS: Listing<AppSummary>['columns'] = [
  { header: 'ID', value: ({ id }) => id },
  { header: 'KIND', value: ({ kind }) => kind },
  { header: 'STATE', value: ({ state }) => state, colour },
  { header: 'READY', value: readiness, align: 'right' },
  { header: 'VERSION', value: ({ version }) => version, align: 'right' },
  { ...ageColumn(({ changed_at }) => changed_at), header: 'CHANGED' },
  { header: 'SCHEDULE', value: ({ schedule }) => schedule, isOccasional: true, whenNarrow: 'dropped' },
  { header: 'NEXT RUN', value: ({ next_run_at }) => next_run_at, isOccasional: true, whenNarrow: 'dropped' },
];

function deploymentOf({ deployment }: AppReport): string | undefined {
  if (!deployment) return undefined;
  const { action, version, state, cause } = deployment;
  return `${action} of version ${version}, ${state}${cause ? `: ${cause}` : ''}`;
}

export const APP_FIELDS: readonly Field<AppReport>[] = [
  { header: 'id', value: ({ id }) => id },
  { header: 'kind', value: ({ kind }) => kind },
  { header: 'state', value: ({ state }) => state, colour },
  { header: 'version', value: ({ version }) => version },
  { header: 'ready', value: readiness },
  { header: 'schedule', value: ({ schedule, time_zone }) => schedule && `${schedule} (${time_zone})` },
  { header: 'next_run_at', value: ({ next_run_at }) => next_run_at },
  { header: 'deployment', value: deploymentOf },
  instantField('changed_at', ({ changed_at }) => changed_at),
  {
    header: 'last_failure',
    value: ({ last_failure: last }) => last && `${last.task_id} on ${last.hostname} ${last.cause}`,
  },
  instantField('last_failure_at', ({ last_failure }) => last_failure?.at ?? null),
  {
    header: 'backoff',
    value: ({ backoff }) =>
      backoff &&
      `${counted(backoff.failures, 'failure')} in a row${backoff.until ? `; next try at ${backoff.until}` : ''}`,
  },
  {
    header: 'waiting',
    value: ({ waiting }) =>
      waiting && `${counted(waiting.count, 'task')}, for ${waiting.duration_seconds}s. ${oneLine(waiting.reason)}`,
  },
];

function prettyTaskState({ state, healthy }: AppTaskReport): string {
  return healthy === null ? shortStateName(state) : `${shortStateName(state)} (${healthy ? 'healthy' : 'unhealthy'})`;
}

export const APP_TASK_COLUMNS: Listing<AppTaskReport>['columns'] = [
  { header: 'TASK', value: ({ id }) => id, whenNarrow: 'cut' },
  {
    header: 'STATE',
    value: ({ state }) => state,
    pretty: prettyTaskState,
    colour: ({ healthy, state }) => (healthy === false ? 'red' : state === 'TASK_RUNNING' ? 'green' : 'yellow'),
  },
  { header: 'HOSTNAME', value: ({ hostname }) => hostname, whenNarrow: 'cut' },
  { header: 'PORTS', value: ({ ports }) => ports.join(','), whenNarrow: 'cut' },
  { header: 'VERSION', value: ({ version }) => version, align: 'right', whenNarrow: 'dropped' },
  ageColumn(({ launched_at }) => launched_at),
];

export const APP_RUN_COLUMNS: Listing<RunReport>['columns'] = [
  { header: 'RUN', value: ({ id }) => id },
  { header: 'STATE', value: ({ state }) => state, colour: ({ state }) => OUTCOME_COLOURS[state] },
  { header: 'TRIGGER', value: ({ trigger }) => trigger, whenNarrow: 'dropped' },
  { header: 'ATTEMPTS', value: ({ attempts }) => attempts, align: 'right', whenNarrow: 'dropped' },
  ageColumn(({ created_at }) => created_at),
  { header: 'CAUSE', value: ({ cause }) => cause, isOccasional: true, whenNarrow: 'cut' },
];

export interface HistoryRow {
  readonly at: string | null;
  readonly appId: string;
  readonly event: string;
  readonly version?: number | null;
  readonly state?: string;
  readonly detail: string;
}

function describeVersion({ changes }: VersionReport): string {
  if (!changes) return '';
  return changes.length === 0 ? 'the same definition' : `changes ${changes.map(({ field }) => field).join(', ')}`;
}

/** One timeline, oldest first. */
export function historyRows({ id: appId, versions, deployments, runs, notes }: AppHistoryReport): HistoryRow[] {
  const rows: Omit<HistoryRow, 'appId'>[] = [
    ...versions.map((each) => {
      const state = each.current ? 'current' : each.good ? 'good' : undefined;
      return { at: each.created_at, event: 'version', version: each.version, state, detail: describeVersion(each) };
    }),
    ...deployments.map(({ started_at, action, version, state, cause, instances }) => {
      const detail = cause ?? (action === 'scale' ? `to ${counted(instances, 'instance')}` : '');
      return { at: started_at, event: action, version, state, detail };
    }),
    ...runs.map(({ id, created_at, version, state, cause }) => {
      return { at: created_at, event: 'run', version, state, detail: cause ? `${id} ${cause}` : id };
    }),
    ...notes.map(({ at, text }) => ({ at, event: 'note', detail: text })),
  ];
  return rows.sort((a, b) => Date.parse(a.at ?? '') - Date.parse(b.at ?? '')).map((row) => ({ ...row, appId }));
}

export const HISTORY_COLUMNS: Listing<HistoryRow>['columns'] = [
  { header: 'WHEN', value: ({ at }) => at, pretty: ({ at }) => `${age(at)} ago`, align: 'right' },
  { header: 'APP', value: ({ appId }) => appId, whenNarrow: 'cut' },
  { header: 'EVENT', value: ({ event }) => event },
  { header: 'VERSION', value: ({ version }) => version, align: 'right' },
  { header: 'STATE', value: ({ state }) => state, colour: ({ state = '' }) => OUTCOME_COLOURS[state] },
  { header: 'DETAIL', value: ({ detail }) => detail, whenNarrow: 'cut' },
];
