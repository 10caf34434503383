// One subscription to the v1 scheduler API: its stream of events, and the calls made under its stream id.
import type { IncomingMessage } from 'node:http';
import { hostPortOf } from '../../flags/addresses.js';
import { PROTOBUF_TYPE } from '../../protocol/media-types.js';
import type { scheduler } from '../../protocol/messages.js';
import { decode, encode } from '../../protocol/protobuf.js';
import { RecordReader } from '../../protocol/recordio.js';
import { SECOND, type Clock, type Timer } from '../../runtime/clock.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import { dialerFor, headersOf } from '../access.js';
import { describeRefusal, IS_AN_AGENT } from '../http.js';
import type { MasterEndpoint } from '../master-endpoint.js';
import { isAgentsRefusal, isDenial, isOverRateLimit, isStaleSubscription } from '../mesos-phrases.js';
import { CallPipeline } from './call-pipeline.js';
import type { ShortReply } from './reply-reader.js';

const SCHEDULER_PATH = '/api/v1/scheduler';
export const HEARTBEAT_INTERVAL_DEFAULT = 15 * SECOND;
export const MISSED_HEARTBEATS_MAX = 3;
const EVENT_BYTES_MAX = 256 * 1024 * 1024;

export interface SessionListener {
  onEvent(event: scheduler.Event): void;
  /** Called at most once. A `UserError` means that subscribing again would not help. */
  onEnd(cause: unknown): void;
}

export function masterRefused(what: string, reason: string): UserError {
  return new UserError(`The master refused ${what}: ${reason.trim().replace(/\.$/, '')}.`, {
    code: 'MASTER_REFUSED',
    nextStep: isOverRateLimit(reason)
      ? "Run fewer tasks at once, or have this principal's share of --rate_limits raised."
      : "Check the role and the user against what the master allows. The master's log has the details.",
    exitCode: ExitCode.couldNotRun,
  });
}

export class SchedulerSession {
  readonly #abort = new AbortController();
  #calls: CallPipeline | undefined;
  #watchdog: Timer | undefined;
  #silenceMax = MISSED_HEARTBEATS_MAX * HEARTBEAT_INTERVAL_DEFAULT;
  #lastHeard = 0;
  #onAllAnswered: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly listener: SessionListener,
  ) {}

  /** Whatever goes wrong is told to the listener. */
  open(master: MasterEndpoint, subscribe: scheduler.Call): void {
    this.#open(master, subscribe).catch((error: unknown) => this.#end(error));
  }

  send(call: scheduler.Call): void {
    this.#calls?.post(encode('mesos.v1.scheduler.Call', call));
  }

  /** Resolves once the master has answered every call so far, or the session is over. */
  allAnswered(): Promise<void> {
    if (this.#abort.signal.aborted || !this.#calls?.unanswered) return Promise.resolve();
    return new Promise((resolve) => (this.#onAllAnswered = resolve));
  }

  /** The listener is told nothing more. */
  close(): void {
    this.#abort.abort();
    this.#calls?.close();
    this.#watchdog?.cancel();
    this.#onAllAnswered?.();
  }

  async #open(master: MasterEndpoint, subscribe: scheduler.Call): Promise<void> {
    const { signal } = this.#abort;
    const headers = { 'Content-Type': PROTOBUF_TYPE, Accept: PROTOBUF_TYPE };
    const body = encode('mesos.v1.scheduler.Call', subscribe);
    const request = { method: 'POST', headers, body, signal, agent: false } as const;
    const { response, url, access } = await master.request(SCHEDULER_PATH, request);
    response.on('error', (error) => this.#end(error));
    if (response.statusCode !== 200) throw refusalOfSubscription(response.statusCode, await describeRefusal(response));
    const streamId = response.headers['mesos-stream-id'];
    if (typeof streamId !== 'string') throw new Error('it does not answer as a Mesos master does');
    const dial = await dialerFor(hostPortOf(url), access);
    if (signal.aborted) return;
    this.#calls = new CallPipeline(url, { ...headersOf(access), ...headers, 'Mesos-Stream-Id': streamId }, dial, {
      onReply: (reply) => this.#onReply(reply),
      onBroken: (cause) => this.#end(cause),
    });
    this.#read(response);
  }

  #read(stream: IncomingMessage): void {
    const records = new RecordReader(EVENT_BYTES_MAX);
    this.#lastHeard = this.clock.now();
    this.#watch();
    stream.on('end', () => this.#end(new Error('it closed the stream of events')));
    stream.on('data', (chunk: Buffer) => {
      this.#lastHeard = this.clock.now();
      for (const event of this.#decode(records, chunk)) if (!this.#abort.signal.aborted) this.#onEvent(event);
    });
  }

  #decode(records: RecordReader, chunk: Buffer): scheduler.Event[] {
    try {
      return records.push(chunk).map((record) => decode('mesos.v1.scheduler.Event', record));
    } catch (error) {
      this.#end(error);
      return [];
    }
  }

  #onEvent(event: scheduler.Event): void {
    const interval = event.subscribed?.heartbeat_interval_seconds ?? 0;
    if (interval > 0) {
      this.#silenceMax = MISSED_HEARTBEATS_MAX * interval * SECOND;
      this.#watch();
    }
    this.listener.onEvent(event);
  }

  /** A master whose machine has died closes nothing: only its silence gives it away. */
  #watch(): void {
    this.#watchdog?.cancel();
    const left = this.#lastHeard + this.#silenceMax - this.clock.now();
    if (left > 0) this.#watchdog = this.clock.after(left, () => this.#watch());
    else this.#end(new Error(`it has sent no heartbeat for ${this.#silenceMax / SECOND} s`));
  }

  #onReply({ status, body }: ShortReply): void {
    if (status === 400 && !isStaleSubscription(body)) this.#end(masterRefused('a call', body));
    else if (status === 429 || (status === 403 && isDenial(body))) this.#end(masterRefused('a call', body));
    else if (status === 413) this.#end(masterRefused('a call', 'it is too large'));
    else if (status >= 300) this.#end(new Error(`it answered a call with ${status} ${body}`.trim()));
    else if (this.#calls?.unanswered === 0) this.#onAllAnswered?.();
  }

  #end(cause: unknown): void {
    if (this.#abort.signal.aborted) return;
    this.close();
    this.listener.onEnd(cause);
  }
}

function refusalOfSubscription(status: number | undefined, refusal: string): Error {
  if (isAgentsRefusal(refusal)) return new Error(IS_AN_AGENT);
  return status === 400 || status === 403
    ? masterRefused('to take tasks', refusal)
    : new Error(`it answered ${refusal}`);
}
