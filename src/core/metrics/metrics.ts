import { ensure } from '../runtime/collections.js';
import type { Series } from './series.js';

export class Counter {
  value = 0;

  increment(): void {
    this.value++;
  }
}

/** Without a series, catalogue.ts says what the name means to Prometheus. */
export type Reading = readonly [name: string, value: number, series?: Series];

/** What one daemon counts and measures, under Mesos's names. */
export class Metrics {
  readonly #counters = new Map<string, Counter>();
  readonly #sources: (() => Iterable<Reading>)[] = [];

  /** `wider` has the metrics of the whole process, which outlives one term of a master. A snapshot lists those too. */
  constructor(private readonly wider?: Metrics) {}

  /** The one counter of this name. It is listed, at zero, from the first call on, so never name one after a peer's text. */
  counter(name: string): Counter {
    if (this.wider?.isCounter(name)) return this.wider.counter(name);
    return ensure(this.#counters, name, () => new Counter());
  }

  isCounter(name: string): boolean {
    return this.#counters.has(name) || (this.wider?.isCounter(name) ?? false);
  }

  gauge(name: string, read: () => number): void {
    this.gauges(() => [[name, read()]]);
  }

  /** For readings that are cheaper to take together, or whose names come and go. */
  gauges(read: () => Iterable<Reading>): void {
    this.#sources.push(read);
  }

  /** In order of name. */
  snapshot(): Reading[] {
    const counted = [...this.#counters].map(([name, counter]): Reading => [name, counter.value]);
    const measured = this.#sources.map((read) => [...read()]);
    return counted.concat(...measured, this.wider?.snapshot() ?? []).sort((a, b) => (a[0] < b[0] ? -1 : 1));
  }
}
