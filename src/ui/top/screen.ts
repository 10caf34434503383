// Borrows the whole terminal, and gives it back as it was however the process ends or is suspended.
import { constants } from 'node:os';
import { emitKeypressEvents, type Key } from 'node:readline';
import { shellExitCode } from '../../core/protocol/exit-status.js';
import { IS_WINDOWS } from '../../core/runtime/platform.js';

/** The alternate screen, no cursor, and no wrapping, in case the terminal finds a character wider than we do. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';
const CLEAR = '\x1b[2J';
const rewrite = (row: number, text: string): string => `\x1b[${row + 1};1H\x1b[2K${text}`;

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** As the pid of a signal. It reaches a wrapper such as npx too, as the terminal's own Ctrl-Z would. */
const OWN_PROCESS_GROUP = 0;

export interface ScreenListener {
  /** `key` is a name that Node's readline gives. */
  onKey(key: string): void;
  /** The screen is blank, and may have another size. */
  onCleared(): void;
  /** The terminal has been given back. */
  onStop(exitCode: number): void;
}

export class Screen {
  readonly readsKeys = Boolean(process.stdin.isTTY);
  #shown: readonly string[] = [];
  #isEntered = false;

  constructor(private readonly listener: ScreenListener) {}

  /** Its listeners stay for as long as the process does. */
  open(): void {
    // The monitor runs before a crash is reported, so the report is not wiped with the screen.
    process.on('uncaughtExceptionMonitor', () => this.leave()).on('exit', () => this.leave());
    for (const signal of STOP_SIGNALS) process.on(signal, () => this.#stop(signal));
    process.on('SIGTSTP', this.#onSuspension);
    process.stdout.on('resize', () => this.#clear());
    if (this.readsKeys) {
      emitKeypressEvents(process.stdin);
      process.stdin.on('keypress', (_text: unknown, key: Key) => this.#onKey(key));
      // Either means that the terminal has gone.
      for (const event of ['end', 'error']) process.stdin.on(event, () => this.#stop('SIGHUP'));
    }
    this.#enter();
  }

  /** Writes only the lines that have changed. */
  show(lines: readonly string[]): void {
    if (!this.#isEntered || process.stdout.writableNeedDrain) return;
    const rows = Array.from({ length: Math.max(lines.length, this.#shown.length) }, (_, row) => lines[row] ?? '');
    const changes = rows.map((line, row) => (line === (this.#shown[row] ?? '') ? '' : rewrite(row, line))).join('');
    this.#shown = lines;
    if (changes) process.stdout.write(changes);
  }

  /** Safe to repeat. */
  leave(): void {
    if (!this.#isEntered) return;
    this.#isEntered = false;
    process.stdout.write(LEAVE);
    if (this.readsKeys) process.stdin.setRawMode(false);
  }

  /** The mode is set first: in a background job that stops the process, before it has drawn over the shell. */
  #enter(): void {
    if (this.readsKeys) process.stdin.setRawMode(true);
    this.#isEntered = true;
    process.stdout.write(ENTER);
    this.#clear();
  }

  #clear(): void {
    if (!this.#isEntered) return;
    this.#shown = [];
    process.stdout.write(CLEAR);
    this.listener.onCleared();
  }

  /** In raw mode the terminal sends these keys in place of their signals. */
  #onKey({ name = '', ctrl }: Key): void {
    if (!ctrl) this.listener.onKey(name);
    else if (name === 'c') this.#stop('SIGINT');
    else if (name === 'z' && !IS_WINDOWS) this.#suspend(OWN_PROCESS_GROUP);
    else if (name === 'l') this.#clear();
  }

  #stop(signal: (typeof STOP_SIGNALS)[number]): void {
    this.leave();
    this.listener.onStop(shellExitCode({ signal: constants.signals[signal] }));
  }

  readonly #onSuspension = (): void => this.#suspend(process.pid);

  #suspend(pid: number): void {
    this.leave();
    // With no listener, the signal stops this process inside `kill`, which returns after `fg`.
    process.off('SIGTSTP', this.#onSuspension);
    process.kill(pid, 'SIGTSTP');
    process.on('SIGTSTP', this.#onSuspension);
    this.#enter();
    // A stopped job is not told when the window is resized.
    process.kill(process.pid, 'SIGWINCH');
  }
}
