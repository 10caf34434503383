// The four lists of a frame. Only the rows that will be seen are made into text.
import {
  type AgentUse,
  type DashboardReport,
  type Failure,
  type OpenFinding,
  SHOWN_RESOURCES,
  stateKey,
} from '../../core/client/dashboard/report.js';
import type { RoleReport } from '../../core/client/reports/roles.js';
import { groupBy } from '../../core/runtime/collections.js';
import { age } from '../format.js';
import type { TableColumn } from '../table.js';
import { SEVERITY_COLOURS } from '../views/diagnosis.js';
import { prettyScalars } from '../views/roles.js';
import { bar, type Canvas, foreign, fractionOf, fullness, grouped, ratio, useBar } from './canvas.js';
import { type PanelName, type Sort, sortAgents } from './view.js';

export interface Panel {
  readonly columns: readonly TableColumn[];
  readonly count: number;
  /** The cells of the rows from `start` up to `end`. */
  cells(start: number, end: number): string[][];
  /** Stands in for the whole panel when it has no rows. */
  readonly whenEmpty: string;
}

interface Column<Row> extends TableColumn {
  readonly cell: (row: Row) => string;
}

const NAME_COLUMNS_MAX = 40;

function panelOf<Row>(rows: readonly Row[], columns: readonly Column<Row>[], whenEmpty: string): Panel {
  return {
    columns,
    count: rows.length,
    cells: (start, end) => rows.slice(start, end).map((row) => columns.map(({ cell }) => cell(row))),
    whenEmpty,
  };
}

const name = (text: string): string => foreign(text, NAME_COLUMNS_MAX);

function agentsPanel({ agents, total }: DashboardReport, sort: Sort, canvas: Canvas): Panel {
  const stateCell = ({ state }: AgentUse): string => {
    const isGone = state === 'disconnected' || state === 'recovered';
    return canvas.paint(state === 'active' ? 'green' : isGone ? 'red' : 'yellow', state);
  };
  const bars = SHOWN_RESOURCES.filter((resource) => total[resource] > 0).map((resource): Column<AgentUse> => ({
    header: resource.toUpperCase(),
    cell: (agent) => useBar(canvas, resource, agent.used[resource], agent.total[resource]),
    whenNarrow: 'dropped',
  }));
  // Agents of one machine differ only in the end of their ids, which commands take as a name.
  const idEnd = ({ id }: AgentUse): string => name(id.slice(id.lastIndexOf('-') + 1));
  const columns: Column<AgentUse>[] = [
    { header: 'AGENT', cell: (agent) => name(agent.hostname), whenNarrow: 'cut' },
    { header: 'ID', cell: (agent) => canvas.paint('dim', idEnd(agent)), whenNarrow: 'cut' },
    { header: 'STATE', cell: stateCell },
    { header: 'TASKS', cell: (agent) => grouped(agent.active_tasks), align: 'right' },
    ...bars,
  ];
  return panelOf(sortAgents(agents, sort), columns, "No agents. 'mesosctl agent start' starts one.");
}

/** Shows the resource of which the role has consumed the largest part. */
function quotaCell(role: RoleReport, bound: 'guarantee' | 'limit', canvas: Canvas): string {
  const parts = Object.entries(role[bound]).map(([resource, total]) => {
    const used = role.consumed[resource] ?? 0;
    return {
      text: `${name(resource)} ${ratio(resource, used, total)}`,
      fraction: Math.min(fractionOf(used, total), 1),
    };
  });
  const [most] = parts.sort((a, b) => b.fraction - a.fraction);
  if (!most) return canvas.paint('dim', '-');
  return `${bar(canvas, most.fraction, bound === 'limit' ? fullness(most.fraction) : 'green')} ${most.text}`;
}

function rolesPanel({ roles }: DashboardReport, canvas: Canvas): Panel {
  const used = ({ used: { cpus = 0, mem = 0 } }: RoleReport): string => prettyScalars({ cpus, mem });
  const columns: Column<RoleReport>[] = [
    { header: 'ROLE', cell: (role) => name(role.name), whenNarrow: 'cut' },
    { header: 'SHARE', cell: ({ share }) => `${bar(canvas, share, 'green')} ${Math.round(100 * share)}%` },
    { header: 'GUARANTEE', cell: (role) => quotaCell(role, 'guarantee', canvas), whenNarrow: 'dropped' },
    { header: 'LIMIT', cell: (role) => quotaCell(role, 'limit', canvas), whenNarrow: 'dropped' },
    { header: 'USED', cell: used, whenNarrow: 'dropped' },
  ];
  const rows = (roles ?? []).toSorted((a, b) => b.share - a.share);
  return panelOf(rows, columns, roles ? 'No roles in use.' : 'Roles have not been read yet.');
}

/** A task that fails over and over in one way takes one row. */
function folded(failures: readonly Failure[]): (Failure & { readonly times: number })[] {
  const groups = groupBy(failures, (each) => JSON.stringify([each.name, each.state, each.message]));
  return [...groups.values()].flatMap((group) => (group[0] ? { ...group[0], times: group.length } : []));
}

function failuresPanel({ failures, at }: DashboardReport, canvas: Canvas): Panel {
  const rows = folded(failures);
  const columns: Column<(typeof rows)[number]>[] = [
    { header: 'FAILED TASK', cell: (task) => name(task.name || task.id), whenNarrow: 'cut' },
    { header: 'AGO', cell: (task) => age(task.ended_at, Date.parse(at ?? '')) ?? '-', align: 'right' },
    {
      header: 'STATE',
      cell: ({ state, times }) => canvas.paint('red', stateKey(state)) + (times > 1 ? ` ×${times}` : ''),
    },
    { header: 'AGENT', cell: (task) => name(task.hostname ?? task.agent_id), whenNarrow: 'cut' },
    { header: 'REASON', cell: (task) => foreign(task.message ?? task.reason ?? '-'), whenNarrow: 'cut' },
  ];
  return panelOf(rows, columns, 'No recent failures.');
}

function findingsPanel({ findings, diagnosed_at, at }: DashboardReport, canvas: Canvas): Panel {
  const when = `as of ${age(diagnosed_at, Date.parse(at ?? ''))} ago`;
  const columns: Column<OpenFinding>[] = [
    {
      header: 'FINDING',
      cell: ({ code, severity }) => `${canvas.paint(SEVERITY_COLOURS[severity], severity)} ${code}`,
    },
    {
      header: `SUMMARY ${canvas.paint('dim', `${when}; 'mesosctl diagnose' has the fixes`)}`,
      cell: ({ summary }) => foreign(summary),
      whenNarrow: 'cut',
    },
  ];
  return panelOf(findings ?? [], columns, findings ? `No findings, ${when}.` : 'No diagnosis yet.');
}

export function panelsOf(report: DashboardReport, sort: Sort, canvas: Canvas): Record<PanelName, Panel> {
  return {
    agents: agentsPanel(report, sort, canvas),
    roles: rolesPanel(report, canvas),
    failures: failuresPanel(report, canvas),
    findings: findingsPanel(report, canvas),
  };
}
