// A stranger is a connection that has not yet had a request accepted. Anyone can make one, so they are bounded.
import type { Counter, Metrics } from '../../metrics/metrics.js';
import { type Clock, MINUTE, type Timer } from '../../runtime/clock.js';
import { openFilesMax } from '../../runtime/procfs.js';
import type { Reply } from './exchange.js';
import { BODY_BYTES_MAX } from './read-request.js';

export interface StrangerLimits {
  readonly count: number;
  /** How long a connection may stay a stranger. */
  readonly time: number;
  /** The total size of the bodies that strangers have sent and had no answer to. */
  readonly bytes: number;
}

interface Connection {
  destroy(): void;
}

interface Stay {
  deadline: number;
  /** Requests that are in, and that a handler is working on. */
  waits: number;
}

/** A whole fleet links to a new master at once, and each agent is then silent for its backoff, of up to a minute. */
const STRANGERS_MAX = 65_536;
const STRANGER_TIME_MAX = 2 * MINUTE;
const ALL_BODIES_BYTES_MAX = 8 * BODY_BYTES_MAX;

/** Half of the descriptors are left for everything else. A fleet needs as many again, for the links back to it. */
export function strangerLimits(descriptors = openFilesMax() ?? Infinity): StrangerLimits {
  const count = Math.min(STRANGERS_MAX, Math.floor(descriptors / 2));
  return { count, time: STRANGER_TIME_MAX, bytes: ALL_BODIES_BYTES_MAX };
}

export class Strangers {
  /** Both maps have their oldest entry first, which is the one to evict. */
  readonly #stays = new Map<Connection, Stay>();
  readonly #bytes = new Map<Connection, number>();
  readonly #timedOut: Counter;
  readonly #evicted: Counter;
  #bytesInAll = 0;
  #timer: Timer | undefined;

  constructor(
    private readonly limits: StrangerLimits,
    private readonly clock: Clock,
    metrics: Metrics,
  ) {
    this.#timedOut = metrics.counter('http/connections_timed_out');
    this.#evicted = metrics.counter('http/connections_evicted');
  }

  has(connection: Connection): boolean {
    return this.#stays.has(connection);
  }

  add(connection: Connection): void {
    this.#stays.set(connection, { deadline: this.clock.now() + this.limits.time, waits: 0 });
    this.#evictWhile(this.#stays, () => this.#stays.size > this.limits.count);
    this.#timer ??= this.clock.after(this.limits.time, () => this.#expire());
  }

  /** For one that has closed, or has had a request accepted and so may stay however silent it is. */
  remove(connection: Connection): void {
    if (this.#stays.delete(connection)) this.#release(connection);
  }

  noteBody(connection: Connection, bytes: number): void {
    if (!this.has(connection)) return;
    this.#bytes.set(connection, (this.#bytes.get(connection) ?? 0) + bytes);
    this.#bytesInAll += bytes;
    this.#evictWhile(this.#bytes, () => this.#bytesInAll > this.limits.bytes);
  }

  /** The time that we take over an answer is not held against the caller. */
  noteWait(connection: Connection, answer: Promise<unknown>): void {
    const stay = this.#stays.get(connection);
    if (!stay) return;
    stay.waits++;
    const end = (): number => stay.waits--;
    answer.then(end, end);
  }

  noteReply(connection: Connection, { status, isForAnyone }: Reply): void {
    if (!this.has(connection)) return;
    if (status < 300 && !isForAnyone) this.remove(connection);
    else this.#release(connection);
  }

  stop(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  #release(connection: Connection): void {
    this.#bytesInAll -= this.#bytes.get(connection) ?? 0;
    this.#bytes.delete(connection);
  }

  #evictWhile(candidates: ReadonlyMap<Connection, unknown>, isOver: () => boolean): void {
    if (!isOver()) return;
    for (const oldest of candidates.keys()) {
      this.#close(oldest, this.#evicted);
      if (!isOver()) return;
    }
  }

  #expire(): void {
    const now = this.clock.now();
    this.#timer = undefined;
    for (const [connection, stay] of this.#stays) {
      if (stay.deadline > now) {
        this.#timer = this.clock.after(stay.deadline - now, () => this.#expire());
        return;
      }
      if (stay.waits === 0) {
        this.#close(connection, this.#timedOut);
        continue;
      }
      stay.deadline = now + this.limits.time;
      this.#stays.delete(connection);
      this.#stays.set(connection, stay);
    }
  }

  #close(connection: Connection, counter: Counter): void {
    this.remove(connection);
    counter.increment();
    connection.destroy();
  }
}
