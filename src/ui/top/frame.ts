// Lays a report out as lines that fit a window of any size.
import type { Outage } from '../../core/client/dashboard/dashboard.js';
import type { DashboardReport } from '../../core/client/dashboard/report.js';
import { renderTable } from '../table.js';
import { type Canvas, clip, grouped } from './canvas.js';
import { type Panel, panelsOf } from './panels.js';
import { summaryLines } from './summary.js';
import { type PanelName, PANELS, type Scrolling, type View } from './view.js';

export interface Scene {
  readonly report: DashboardReport;
  readonly outage?: Outage;
  readonly view: View;
  /** Whether keys are being read. */
  readonly isInteractive?: boolean;
}

export interface Frame extends Scrolling {
  readonly lines: readonly string[];
}

/** A panel's height includes the empty line above it and its header. */
const PANEL_FRAME_ROWS = 2;
/** Room for one row, and for the line that counts the rest. */
const PANEL_ROWS_MIN = PANEL_FRAME_ROWS + 2;
/** What each panel may have before the focused one takes what is spare. */
const PANEL_ROWS_FAIR = PANEL_FRAME_ROWS + 5;

function heightsOf(panels: Record<PanelName, Panel>, focus: PanelName, room: number): Record<PanelName, number> {
  const heights = { agents: 0, roles: 0, failures: 0, findings: 0 };
  const grow = (name: PanelName, upTo: number): void => {
    const wanted = Math.min(PANEL_FRAME_ROWS + panels[name].count, upTo) - heights[name];
    if (wanted <= 0 || (heights[name] === 0 && (wanted > room || upTo > PANEL_ROWS_MIN))) return;
    const granted = Math.min(wanted, room);
    heights[name] += granted;
    room -= granted;
  };
  // A panel with rows is worth more than the remark that another has none.
  const order = [...new Set([focus, ...PANELS.filter((name) => panels[name].count > 0), ...PANELS])];
  for (let upTo = PANEL_ROWS_MIN; upTo <= PANEL_ROWS_FAIR; upTo++) for (const name of order) grow(name, upTo);
  for (const name of order) grow(name, Infinity);
  return heights;
}

function scrollingOf({ count }: Panel, height: number): Scrolling {
  const room = height - PANEL_FRAME_ROWS;
  const page = Math.max(count > room ? room - 1 : count, 0);
  return { page, offsetMax: count - page };
}

function panelLines(panel: Panel, height: number, wantedOffset: number, canvas: Canvas): string[] {
  if (height === 0) return [];
  if (panel.count === 0) return ['', canvas.paint('dim', panel.whenEmpty)];
  const { page, offsetMax } = scrollingOf(panel, height);
  const offset = Math.min(wantedOffset, offsetMax);
  const columns = panel.columns.map((column) => ({ ...column, header: canvas.paint('bold', column.header) }));
  const table = renderTable(columns, panel.cells(offset, offset + page), canvas.columns).split('\n');
  const unseen = [
    offset > 0 && `${grouped(offset)} above`,
    offset < offsetMax && `and ${grouped(offsetMax - offset)} more`,
  ].filter(Boolean);
  return ['', ...table, ...(offsetMax > 0 ? [canvas.paint('dim', unseen.join(', '))] : [])];
}

function keysLine({ focus, sort }: View, canvas: Canvas): string {
  const keys = { q: 'quit', '↑↓': `scroll ${focus}`, tab: 'next list', s: `sort: ${sort}` };
  return Object.entries(keys)
    .map(([key, action]) => `${canvas.paint('bold', key)} ${canvas.paint('dim', action)}`)
    .join('   ');
}

export function drawFrame({ report, outage, view, isInteractive }: Scene, canvas: Canvas): Frame {
  const footer = isInteractive && canvas.rows > 1 ? [keysLine(view, canvas)] : [];
  const rows = canvas.rows - footer.length;
  const summary = summaryLines(report, outage, canvas).slice(0, rows);
  const panels = panelsOf(report, view.sort, canvas);
  const heights = heightsOf(panels, view.focus, rows - summary.length);
  const body = PANELS.flatMap((name) =>
    panelLines(panels[name], heights[name], name === view.focus ? view.offset : 0, canvas),
  );
  const padding = Array<string>(footer.length > 0 ? rows - summary.length - body.length : 0).fill('');
  return {
    lines: [...summary, ...body, ...padding, ...footer].map((line) => clip(line, canvas.columns)),
    ...scrollingOf(panels[view.focus], heights[view.focus]),
  };
}
