// Everything that `map` writes, so that its tasks' output, its remarks and its progress bar never run into each other.
import { printable } from '../../core/flags/printable.js';
import { systemClock } from '../../core/runtime/system.js';
import type { WriteOutput } from '../../core/scheduler/map/line-printer.js';
import type { LineResult } from '../../core/scheduler/map/line-result.js';
import type { MapProgress } from '../../core/scheduler/map/map-run.js';
import type { TaskSpec } from '../../core/scheduler/task-spec.js';
import { counted } from '../format.js';
import type { Presenter } from '../presenter.js';
import { failureHint } from './failure-hints.js';
import { ProgressBar } from './progress-bar.js';
import { stdinStats } from '../stdin.js';

const QUOTED_CHARS_MAX = 40;
const NEWLINE = 10;

export class MapDisplay {
  readonly #bar = new ProgressBar(process.stderr, systemClock);
  #advice: string | undefined;

  constructor(
    private readonly presenter: Presenter,
    private readonly spec: TaskSpec,
  ) {}

  start(progress: Readonly<MapProgress>): void {
    // The bar would overwrite what is being typed.
    if (process.stdin.isTTY) return this.#hint('Reading lines from the terminal. Ctrl-D ends them.');
    const input = stdinStats();
    this.#bar.start(() => {
      const { read, bytesRead, isInputOver } = progress;
      const estimate = input?.isFile() && bytesRead > 0 ? Math.round((read * input.size) / bytesRead) : undefined;
      return { ...progress, total: isInputOver ? read : estimate, isTotalExact: isInputOver };
    });
  }

  stop({ done, failed }: Readonly<MapProgress>): void {
    this.#bar.stop();
    if (failed > 0) this.#hint(`${failed} of ${counted(done, 'line')} failed.`);
    if (this.#advice) this.#hint(this.#advice);
  }

  readonly write: WriteOutput = (name, data) => {
    const stream = process[name];
    const endsLine = typeof data === 'string' ? data.endsWith('\n') : data.at(-1) === NEWLINE;
    // What goes down a pipe often comes out on the same terminal.
    this.#bar.makeWay(stream.isTTY ? endsLine : undefined);
    return new Promise((resolve, reject) => stream.write(data, (error) => (error ? reject(error) : resolve())));
  };

  readonly remark = (text: string): void => {
    this.#bar.makeWay(true);
    this.presenter.remark(`mesosctl: ${text}`);
  };

  /** A command that fails has its own say, so a script hears only of what the cluster did. */
  readonly onFailedLine = ({ line, input, state, exit_code, message }: LineResult): void => {
    const start = input.length > QUOTED_CHARS_MAX ? `${input.slice(0, QUOTED_CHARS_MAX)}…` : input;
    const subject = `Line ${line} (${printable(start)})`;
    if (state === 'failed') this.#advice ??= failureHint(this.spec, exit_code, input);
    if (message) this.remark(`${subject}: ${message}`);
    else this.#hint(`${subject} ${state === 'timed_out' ? 'timed out' : `exited with ${exit_code}`}.`);
  };

  #hint(text: string): void {
    if (process.stderr.isTTY) this.remark(text);
  }
}
