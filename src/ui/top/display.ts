// Puts frames on stdout: one, or a new one for as long as the user watches.
import type { Dashboard } from '../../core/client/dashboard/dashboard.js';
import type { DashboardReport } from '../../core/client/dashboard/report.js';
import { type Clock, coalesced, every, SECOND } from '../../core/runtime/clock.js';
import { ExitCode } from '../../core/runtime/errors.js';
import { paint } from '../terminal.js';
import type { Canvas } from './canvas.js';
import { drawFrame } from './frame.js';
import { Screen } from './screen.js';
import { afterKey, FIRST_VIEW, type Scrolling } from './view.js';

const REDRAW_INTERVAL = SECOND / 2;
const PRINTED_ROWS_MAX = 60;
/** For a terminal that does not know its size. */
const WINDOW_DEFAULT = { columns: 80, rows: 24 };

function canvasOf(columns: number, rows: number): Canvas {
  return { columns, rows, paint: (colour, text) => text && paint(process.stdout, colour, text) };
}

function windowCanvas(): Canvas {
  return canvasOf(process.stdout.columns || WINDOW_DEFAULT.columns, process.stdout.rows || WINDOW_DEFAULT.rows);
}

/** Lines are cut only to fit a terminal. */
export function printFrame(report: DashboardReport): void {
  const canvas = canvasOf(process.stdout.isTTY ? windowCanvas().columns : Infinity, PRINTED_ROWS_MAX);
  process.stdout.write(`${drawFrame({ report, view: FIRST_VIEW }, canvas).lines.join('\n')}\n`);
}

/** Resolves with the exit code when the user leaves. The terminal is as it was by then, and also if this throws. */
export function showLive(dashboard: Dashboard, clock: Clock): Promise<number> {
  let [report, view] = [dashboard.report(), FIRST_VIEW];
  let scrolling: Scrolling = { page: 0, offsetMax: 0 };
  const draw = coalesced(clock, () => {
    const scene = { report, outage: dashboard.outage, view, isInteractive: screen.readsKeys };
    const frame = drawFrame(scene, windowCanvas());
    screen.show(frame.lines);
    scrolling = frame;
  });
  const redraws = every(clock, REDRAW_INTERVAL, () => {
    report = dashboard.report();
    draw();
  });

  let onStop: (exitCode: number) => void = () => {};
  const stopped = new Promise<number>((resolve) => (onStop = resolve));
  const onKey = (key: string): void => {
    if (key === 'q') return onStop(ExitCode.done);
    view = afterKey(view, key, scrolling);
    draw();
  };
  const screen = new Screen({ onKey, onCleared: draw, onStop });
  screen.open();
  return Promise.race([stopped, dashboard.follow()]).finally(() => {
    redraws.cancel();
    screen.leave();
  });
}
