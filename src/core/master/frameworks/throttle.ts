// `--rate_limits`: the calls of a principal's frameworks wait in one line, and are taken from it at its rate.
import type { Rate, RateLimits } from '../../access/rate-limits.js';
import type { Reading } from '../../metrics/metrics.js';
import { counterFamily } from '../../metrics/series.js';
import { isHostedFrameworkId } from '../../protocol/extensions.js';
import type { Problem } from '../../protocol/problems.js';
import { type Clock, SECOND } from '../../runtime/clock.js';
import { ensure } from '../../runtime/collections.js';
import { messageOf } from '../../runtime/errors.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';

/** These hold for each line whatever its capacity, which Mesos lets be unlimited. */
const WAITING_CALLS_MAX = 100_000;
const WAITING_BYTES_MAX = 128 * 1024 * 1024;

const RECEIVED = counterFamily('principal_messages_received_total', "Calls that a principal's frameworks have made.");
const PROCESSED = counterFamily('principal_messages_processed_total', 'Those of them that have had their turn.');

export interface WaitingCall {
  readonly type: string;
  readonly bytes: number;
  /** A call is stale if its framework was removed, or taken over by another scheduler, while it waited. */
  onTurn(isStale: boolean): void;
}

type Turn = Pick<WaitingCall, 'bytes'> & { readonly take: () => void };

interface CallCounts {
  received: number;
  processed: number;
  frameworks: number;
}

class Line {
  readonly capacity: number;
  readonly #interval: number;
  #waiting: Turn[] = [];
  #served = 0;
  #bytes = 0;
  #nextTurnAt = -Infinity;

  constructor(
    private readonly clock: Clock,
    { callsPerSecond, capacity = Infinity }: Rate,
  ) {
    this.capacity = Math.min(capacity, WAITING_CALLS_MAX);
    this.#interval = SECOND / callsPerSecond;
  }

  get #length(): number {
    return this.#waiting.length - this.#served;
  }

  /** Gives false if there is no room. */
  join(turn: Turn): boolean {
    if (this.#length >= this.capacity || this.#bytes >= WAITING_BYTES_MAX) return false;
    this.#bytes += turn.bytes;
    this.#waiting.push(turn);
    // With others ahead of it, a timer is already set.
    if (this.#length > 1) return true;
    // Time spent idle earns no burst.
    this.#nextTurnAt = Math.max(this.#nextTurnAt, this.clock.now());
    this.#serve();
    return true;
  }

  /** A timer is late by a millisecond or so, so at a high rate several turns are due at once. */
  #serve(): void {
    const now = this.clock.now();
    const due: Turn[] = [];
    for (
      let turn = this.#waiting[this.#served];
      turn && this.#nextTurnAt <= now;
      turn = this.#waiting[++this.#served]
    ) {
      this.#nextTurnAt += this.#interval;
      this.#bytes -= turn.bytes;
      due.push(turn);
    }
    // Served turns are cut off only once they are half of the list, so that a turn costs the same in a line of any length.
    if (this.#served >= this.#length) [this.#waiting, this.#served] = [this.#waiting.slice(this.#served), 0];
    if (this.#length > 0) this.clock.after(this.#nextTurnAt - now, () => this.#serve());
    for (const { take } of due) take();
  }
}

export class Throttle {
  readonly #lines = new Map<string | undefined, Line | undefined>();
  readonly #sharedLine: Line | undefined;
  /** Of the principals that have a framework. */
  readonly #counts = new Map<string, CallCounts>();

  constructor(
    private readonly context: MasterContext,
    limits: RateLimits | undefined,
  ) {
    const { clock, events } = context;
    for (const [principal, rate] of limits?.byPrincipal ?? [])
      this.#lines.set(principal, rate && new Line(clock, rate));
    this.#sharedLine = limits?.others && new Line(clock, limits.others);
    events.on('frameworkAdded', (framework) => this.#countFramework(framework, 1));
    events.on('frameworkRemoved', (framework) => this.#countFramework(framework, -1));
  }

  isLimited(framework: Framework): boolean {
    return this.#lineOf(framework) !== undefined;
  }

  /** For a call of a framework that has no limit. */
  countUnlimited(framework: Framework): void {
    const counts = this.#countsOf(framework);
    if (!counts) return;
    counts.received++;
    counts.processed++;
  }

  /** Gives why the call is dropped, if it is. The framework is then sent that as an error, as by Mesos. */
  enqueue(framework: Framework, call: WaitingCall): Problem {
    const { connection } = framework;
    const counts = this.#countsOf(framework);
    if (counts) counts.received++;
    const take = (): void => {
      if (counts) counts.processed++;
      // This runs from a timer, where an error would end the master.
      try {
        call.onTurn(framework.removedAt !== undefined || (framework.connection ?? connection) !== connection);
      } catch (error) {
        this.context.log.error(`Failed to process a ${call.type} call: ${messageOf(error)}`);
      }
    };
    const line = this.#lineOf(framework);
    if (!line) take();
    if (!line || line.join({ bytes: call.bytes, take })) return undefined;
    const message = `Message ${call.type} dropped: capacity(${line.capacity}) exceeded`;
    this.context.log.warning(`Dropping a call of framework ${framework.toString()}: ${message}`);
    this.context.counters.count('dropped_messages');
    framework.send({ type: 'ERROR', error: { message } });
    return message;
  }

  *readings(): Generator<Reading> {
    for (const [principal, { received, processed }] of this.#counts) {
      const labels = { principal };
      yield [`frameworks/${principal}/messages_received`, received, { family: RECEIVED, labels }];
      yield [`frameworks/${principal}/messages_processed`, processed, { family: PROCESSED, labels }];
    }
  }

  #lineOf({ id, info: { principal } }: Framework): Line | undefined {
    if (this.#lines.has(principal)) return this.#lines.get(principal);
    return this.#sharedLine && !isHostedFrameworkId(id) ? this.#sharedLine : undefined;
  }

  #countsOf({ info: { principal } }: Framework): CallCounts | undefined {
    return principal === undefined ? undefined : this.#counts.get(principal);
  }

  #countFramework({ info: { principal } }: Framework, change: number): void {
    if (principal === undefined) return;
    const counts = ensure(this.#counts, principal, () => ({ received: 0, processed: 0, frameworks: 0 }));
    if ((counts.frameworks += change) === 0) this.#counts.delete(principal);
  }
}
