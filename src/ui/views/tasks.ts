import { hasEnded, isKept, type KeptTask, type ListedTask } from '../../core/client/reports/kept-tasks.js';
import type { HistoryReport } from '../../core/client/reports/tasks.js';
import { shortStateName } from '../../core/client/tasks/task-queries.js';
import { pairs, size } from '../format.js';
import type { Field, Listing } from '../presenter.js';
import type { Colour } from '../terminal.js';
import { ageColumn, amountsField, instantField } from './fields.js';

function colour({ state, healthy }: ListedTask): Colour {
  if (healthy === false) return 'red';
  if (state === 'TASK_RUNNING') return 'green';
  if (state === 'TASK_FINISHED' || state === 'TASK_KILLED') return 'dim';
  return hasEnded({ state }) ? 'red' : 'yellow';
}

function prettyState({ state, exit_code, healthy }: ListedTask): string {
  if (healthy !== null) return `${shortStateName(state)} (${healthy ? 'healthy' : 'unhealthy'})`;
  return state === 'TASK_FAILED' && exit_code !== null ? `failed (${exit_code})` : shortStateName(state);
}

export const TASK_COLUMNS: Listing<ListedTask>['columns'] = [
  { header: 'ID', value: (task) => task.id },
  { header: 'NAME', value: (task) => task.name, whenNarrow: 'cut' },
  { header: 'STATE', value: (task) => task.state, pretty: prettyState, colour },
  {
    header: 'AGENT',
    value: (task) => task.agent_id,
    pretty: (task) => task.hostname ?? task.agent_id ?? undefined,
    whenNarrow: 'cut',
  },
  ageColumn((task) => task.started_at),
  { header: 'CPUS', value: (task) => task.resources.cpus, align: 'right', whenNarrow: 'dropped' },
  {
    header: 'MEM',
    value: (task) => task.resources.mem,
    pretty: (task) => size(task.resources.mem),
    align: 'right',
    whenNarrow: 'dropped',
  },
  {
    header: 'FRAMEWORK',
    value: (task) => task.framework_id,
    pretty: (task) => task.framework_name ?? task.framework_id ?? undefined,
    whenNarrow: 'dropped',
  },
];

const TASK_FIELDS: readonly Field<ListedTask>[] = [
  { header: 'id', value: (task) => task.id },
  { header: 'name', value: (task) => task.name },
  { header: 'state', value: (task) => task.state, colour },
  { header: 'healthy', value: (task) => task.healthy?.toString() ?? null },
  { header: 'exit_code', value: (task) => task.exit_code },
  { header: 'reason', value: (task) => task.reason },
  { header: 'message', value: (task) => task.message },
  { header: 'agent_id', value: (task) => task.agent_id },
  { header: 'hostname', value: (task) => task.hostname },
  { header: 'framework_id', value: (task) => task.framework_id },
  { header: 'framework_name', value: (task) => task.framework_name },
  { header: 'role', value: (task) => task.role },
  amountsField('resources', (task) => task.resources),
  { header: 'labels', value: (task) => pairs(task.labels) },
  instantField('started_at', (task) => task.started_at),
  instantField('ended_at', (task) => task.ended_at),
  { header: 'statuses', value: (task) => task.statuses.map(({ state }) => state).join(', ') },
];

const kept = (task: ListedTask): KeptTask | undefined => (isKept(task) ? task : undefined);

const KEPT_FIELDS: readonly Field<ListedTask>[] = [
  { header: 'app_id', value: (task) => kept(task)?.app_id },
  instantField('created_at', (task) => kept(task)?.created_at ?? null),
  { header: 'after', value: (task) => kept(task)?.after.join(', ') },
  {
    header: 'latest_attempts',
    value: (task) =>
      kept(task)
        ?.latest_attempts.map(({ id }) => id)
        .join(', '),
  },
  { header: 'cause', value: (task) => kept(task)?.cause },
];

function describeEvent({ at, task_id, state, reason, message, healthy }: HistoryReport, { id }: ListedTask): string {
  const health = healthy !== null && (healthy ? '(healthy)' : '(unhealthy)');
  return [at, task_id !== id && task_id, state, health, reason, message].filter(Boolean).join(' ');
}

/** A field for each of the lines, all under one header. */
function repeated(
  header: string,
  tasks: readonly ListedTask[],
  linesOf: (task: KeptTask) => readonly string[],
): Field<ListedTask>[] {
  const lines = new Map<ListedTask, readonly string[]>(tasks.filter(isKept).map((task) => [task, linesOf(task)]));
  const length = [...lines.values()].reduce((most, each) => Math.max(most, each.length), 0);
  return Array.from({ length }, (_, index) => ({ header, value: (task) => lines.get(task)?.[index] }));
}

export function taskFields(tasks: readonly ListedTask[]): Field<ListedTask>[] {
  return [
    ...TASK_FIELDS,
    ...KEPT_FIELDS,
    ...repeated('waiting_reason', tasks, ({ waiting_reason }) => waiting_reason?.split('\n') ?? []),
    ...repeated('history', tasks, (task) => task.history.map((event) => describeEvent(event, task))),
  ];
}
