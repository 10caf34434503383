// A line at the foot of a terminal that says how far a batch has come, and steps aside for anything else that is written.
import { every, HOUR, MINUTE, SECOND, type Clock, type Timer } from '../../core/runtime/clock.js';
import { History } from '../../core/runtime/collections.js';
import { paint, type Output } from '../terminal.js';

const REDRAW_INTERVAL = 200;
/** The rate is that of the last minute. */
const SAMPLES_MAX = MINUTE / REDRAW_INTERVAL;
const BAR_COLUMNS_MIN = 10;
const BAR_COLUMNS_MAX = 60;
const COLUMNS_DEFAULT = 80;
const ERASE_LINE = '\x1b[K';

export interface Progress {
  readonly done: number;
  readonly failed: number;
  readonly running: number;
  readonly total: number | undefined;
  readonly isTotalExact: boolean;
}

function describeRate(perSecond: number): string {
  const [rate, unit] = perSecond >= 1 ? [perSecond, 's'] : [perSecond * (MINUTE / SECOND), 'min'];
  return `${rate.toFixed(rate < 10 ? 1 : 0)}/${unit}`;
}

function describeTimeLeft(left: number): string {
  const [unit, major, minor] = left >= HOUR ? [MINUTE, 'h', 'm'] : [SECOND, 'm', 's'];
  const count = Math.ceil(left / unit);
  return count < 60
    ? `${count}${minor}`
    : `${Math.floor(count / 60)}${major}${String(count % 60).padStart(2, '0')}${minor}`;
}

/** Always narrower than the terminal, since a line that wraps cannot be erased. */
export function renderProgress(progress: Progress, perSecond: number, output: Output): string {
  const { done, failed, running, total, isTotalExact } = progress;
  const room = (output.columns || COLUMNS_DEFAULT) - 1;
  const words = [
    total === undefined ? `${done} done` : `${done}/${isTotalExact ? '' : '~'}${total}`,
    failed > 0 && `${failed} failed`,
    `${running} running`,
    perSecond > 0 && describeRate(perSecond),
    perSecond > 0 && total !== undefined && `${describeTimeLeft(((total - done) / perSecond) * SECOND)} left`,
  ];
  const text = words.filter(Boolean).join('  ');
  const width = Math.min(Math.floor(room / 3), room - text.length - 1, BAR_COLUMNS_MAX);
  if (!total || width < BAR_COLUMNS_MIN) return text.slice(0, room);
  const filled = Math.floor(Math.min(done / total, 1) * width);
  const bar = paint(output, failed > 0 ? 'red' : 'green', '█'.repeat(filled));
  return `${bar}${paint(output, 'dim', '░'.repeat(width - filled))} ${text}`;
}

export class ProgressBar {
  readonly #samples = new History<{ readonly at: number; readonly done: number }>(SAMPLES_MAX);
  #timer: Timer | undefined;
  #isDrawn = false;
  #isMidLine = false;

  constructor(
    private readonly output: Output,
    private readonly clock: Clock,
  ) {}

  /** Does nothing unless the output is a terminal that can erase. */
  start(read: () => Progress): void {
    if (!this.output.isTTY || process.env.TERM === 'dumb') return;
    this.#samples.add({ at: this.clock.now(), done: 0 });
    this.#timer = every(this.clock, REDRAW_INTERVAL, () => this.#draw(read()));
  }

  /** Call it before writing to the terminal. The bar stays away while the cursor is in the middle of a line. */
  makeWay(endsLine = !this.#isMidLine): void {
    if (this.#isDrawn) this.output.write(ERASE_LINE);
    this.#isDrawn = false;
    this.#isMidLine = !endsLine;
  }

  stop(): void {
    this.#timer?.cancel();
    this.makeWay();
  }

  #draw(progress: Progress): void {
    const latest = { at: this.clock.now(), done: progress.done };
    const [oldest = latest] = this.#samples;
    this.#samples.add(latest);
    if (this.#isMidLine) return;
    const perSecond = ((latest.done - oldest.done) / (latest.at - oldest.at)) * SECOND;
    this.output.write(`${renderProgress(progress, perSecond, this.output)}${ERASE_LINE}\r`);
    this.#isDrawn = true;
  }
}
