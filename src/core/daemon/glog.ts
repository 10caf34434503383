// Lines in the format of Apache Mesos's logs, so that the same tools read both:
// `I1225 11:30:05.123456  4242 master] Added agent ...`
import type { CommonFlags } from '../flags/groups/common-flags.js';
import { printable } from '../flags/printable.js';
import { coalesced, SECOND, type Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';

/** A peer chooses much of what is logged, and so how long a line is. */
const MESSAGE_CHARACTERS_MAX = 30_000;
const BATCH_CHARACTERS_MAX = 256 * 1024;

export interface LogSink {
  write(text: string): unknown;
}

export interface GlogOptions {
  readonly level: CommonFlags['logging_level'];
  readonly sinks: readonly LogSink[];
  readonly clock: Clock;
  readonly pid: number;
  /** Where glog has a file and a line number. */
  readonly source: string;
}

function twoDigits(...values: number[]): string[] {
  return values.map((value) => String(value).padStart(2, '0'));
}

/** Lines are written together once per turn of the event loop. Whoever ends the process calls `flush` first. */
export class Glog implements Logger {
  readonly #origin: string;
  readonly #flushSoon: () => void;
  #isVerbose = false;
  #batch = '';
  #second = NaN;
  #secondText = '';

  constructor(private readonly options: GlogOptions) {
    this.#origin = ` ${String(options.pid).padStart(5)} ${options.source}] `;
    this.#flushSoon = coalesced(options.clock, () => this.flush());
  }

  get isQuiet(): boolean {
    return !this.#isVerbose && this.options.level !== 'INFO';
  }

  info(message: string): void {
    if (!this.isQuiet) this.#add('I', message);
  }

  warning(message: string): void {
    if (this.#isVerbose || this.options.level !== 'ERROR') this.#add('W', message);
  }

  error(message: string): void {
    this.#add('E', message);
  }

  setVerbose(isVerbose: boolean): void {
    this.#isVerbose = isVerbose;
  }

  flush(): void {
    const batch = this.#batch;
    this.#batch = '';
    if (batch !== '') for (const sink of this.options.sinks) sink.write(batch);
  }

  #add(severity: string, message: string): void {
    if (this.options.sinks.length === 0) return;
    const bounded =
      message.length > MESSAGE_CHARACTERS_MAX ? `${message.slice(0, MESSAGE_CHARACTERS_MAX)}...` : message;
    this.#batch += `${severity}${this.#timestamp()}${this.#origin}${printable(bounded)}\n`;
    if (this.#batch.length > BATCH_CHARACTERS_MAX) this.flush();
    else this.#flushSoon();
  }

  #timestamp(): string {
    const now = this.options.clock.now();
    const second = Math.floor(now / SECOND);
    if (second !== this.#second) {
      const date = new Date(second * SECOND);
      const day = twoDigits(date.getMonth() + 1, date.getDate()).join('');
      this.#second = second;
      this.#secondText = `${day} ${twoDigits(date.getHours(), date.getMinutes(), date.getSeconds()).join(':')}.`;
    }
    return this.#secondText + String(Math.floor((now % SECOND) * 1000)).padStart(6, '0');
  }
}
