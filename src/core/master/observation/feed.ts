import type { ReplyStream } from '../../net/http/exchange.js';
import { STREAM_BACKLOG_BYTES_MAX } from '../../net/http/reply-stream.js';
import { partsToRecord } from '../../protocol/recordio.js';
import type { Clock } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import type { Slices } from '../../runtime/slices.js';

/** A stream whose first record is made a slice at a time. Records that come meanwhile wait behind it. */
export class Feed {
  /** Absent once the first record is out, or given up. */
  #waiting: Uint8Array[] | undefined = [];
  #waitingBytes = 0;

  constructor(
    private readonly stream: ReplyStream,
    first: Slices,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {
    this.#prepare(first, []);
  }

  write(record: Uint8Array): void {
    if (!this.#waiting) return this.stream.write(record);
    this.#waiting.push(record);
    this.#waitingBytes += record.length;
    if (this.#waitingBytes > STREAM_BACKLOG_BYTES_MAX) this.#drop();
  }

  abandon(): void {
    this.#waiting = undefined;
  }

  #drop(): void {
    this.abandon();
    this.stream.drop();
  }

  #prepare(first: Slices, made: Buffer[]): void {
    const waiting = this.#waiting;
    if (!waiting) return;
    // This runs from the clock, where an error would end the master.
    try {
      const { done, value } = first.next();
      made.push(value);
      if (!done) return this.clock.soon(() => this.#prepare(first, made));
      this.#waiting = undefined;
      this.stream.write(partsToRecord(made));
      for (const record of waiting) this.stream.write(record);
    } catch (error) {
      this.log.error(`Closing an event stream, as its first record could not be made: ${messageOf(error)}`);
      this.#drop();
    }
  }
}
