// The lines at the top of a frame: the cluster in all.
import type { Outage } from '../../core/client/dashboard/dashboard.js';
import { type DashboardReport, SHOWN_RESOURCES, stateKey } from '../../core/client/dashboard/report.js';
import { instant } from '../../core/client/reports/values.js';
import type { TaskState } from '../../core/protocol/messages.js';
import { ACTIVE_STATES, isMishap, TERMINAL_STATES } from '../../core/protocol/task-states.js';
import { MINUTE } from '../../core/runtime/clock.js';
import { groupBy } from '../../core/runtime/collections.js';
import { age } from '../format.js';
import type { Colour } from '../terminal.js';
import { type Canvas, foreign, grouped, useBar } from './canvas.js';

const RECONNECTION_NOTICE_TIME = MINUTE;
const LABEL_COLUMNS = 'master'.length;
const GAP = '   ';

type Count = readonly [count: number | null | undefined, what: string, colour?: Colour];

/** `3 running, 1 staging`, without the zeros. */
function counts(canvas: Canvas, all: readonly Count[]): string {
  const words = all.flatMap(([count, what, colour]) =>
    count ? canvas.paint(colour, `${grouped(count)} ${what}`) : [],
  );
  return words.join(', ') || 'none';
}

function labelled(canvas: Canvas, parts: Readonly<Record<string, string>>): string {
  return Object.entries(parts)
    .map(([label, text], index) => `${canvas.paint('bold', label.padEnd(index === 0 ? LABEL_COLUMNS : 0))} ${text}`)
    .join(GAP);
}

function membersLine({ agents, unreachable_agents, frameworks }: DashboardReport, canvas: Canvas): string {
  const byState = [...groupBy(agents, ({ state }) => state)].sort(([a], [b]) => a.localeCompare(b));
  return labelled(canvas, {
    agents: counts(canvas, [
      ...byState.map(([state, { length }]): Count => [length, state, state === 'active' ? undefined : 'yellow']),
      [unreachable_agents, 'unreachable', 'red'],
    ]),
    frameworks: counts(canvas, [
      [frameworks.connected, 'connected'],
      [frameworks.disconnected, 'disconnected', 'yellow'],
    ]),
  });
}

function tasksLine({ tasks }: DashboardReport, canvas: Canvas): string {
  const count = (state: TaskState): Count => {
    const colour = isMishap(state) ? 'red' : state === 'TASK_RUNNING' ? 'green' : undefined;
    return [tasks[stateKey(state)], stateKey(state), colour];
  };
  const current = counts(canvas, [...ACTIVE_STATES, 'TASK_UNREACHABLE' as const].map(count));
  const ended = tasks.finished === null ? 'unknown' : counts(canvas, TERMINAL_STATES.map(count));
  return labelled(canvas, { tasks: current, ended });
}

function useLine({ used, total }: DashboardReport, canvas: Canvas): string[] {
  const shown = SHOWN_RESOURCES.filter((resource) => total[resource] > 0);
  const bars = shown.map((resource) => [resource, useBar(canvas, resource, used[resource], total[resource])] as const);
  return shown.length > 0 ? [labelled(canvas, Object.fromEntries(bars))] : [];
}

function notices({ at, unavailable }: DashboardReport, outage: Outage | undefined, canvas: Canvas): string[] {
  const now = Date.parse(at ?? '');
  if (outage && outage.endedAt === undefined) {
    const stale = `Reconnecting. This is the cluster as of ${age(instant(outage.startedAt), now)} ago.`;
    return [canvas.paint('red', `${stale} ${foreign(outage.why)}`)];
  }
  const lines = Object.entries(unavailable).map(([topic, why]) => `Cannot read ${topic}: ${foreign(why)}`);
  if (outage?.endedAt !== undefined && now - outage.endedAt < RECONNECTION_NOTICE_TIME)
    lines.unshift(`Reconnected, after ${age(instant(outage.startedAt), outage.endedAt)} without a master.`);
  return lines.map((line) => canvas.paint('yellow', line));
}

/** The most important first, as a low window shows only some. */
export function summaryLines(report: DashboardReport, outage: Outage | undefined, canvas: Canvas): string[] {
  const clockTime = new Date(report.at ?? 0).toTimeString().split(' ')[0];
  return [
    `${labelled(canvas, { master: foreign(report.master) })}${GAP}${canvas.paint('dim', clockTime ?? '')}`,
    ...notices(report, outage, canvas),
    membersLine(report, canvas),
    tasksLine(report, canvas),
    ...useLine(report, canvas),
  ];
}
