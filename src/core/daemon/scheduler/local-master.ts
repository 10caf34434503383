// The master as its own built-in scheduler sees it: the public API, called without a socket.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { SchedulerListener } from '../../client/framework/scheduler-connection.js';
import { masterRefused } from '../../client/framework/scheduler-session.js';
import { type Handler, HttpError, type Reply } from '../../net/http/exchange.js';
import { PROTOBUF_TYPE } from '../../protocol/media-types.js';
import type { FrameworkID, FrameworkInfo, scheduler } from '../../protocol/messages.js';
import { decode, encode } from '../../protocol/protobuf.js';
import { RecordReader } from '../../protocol/recordio.js';
import type { Connection } from '../../scheduler/builtin/context.js';
import { hostsOfAgents } from '../../scheduler/matching/hosts.js';
import type { Host } from '../../scheduler/matching/needs.js';

const PROTOBUF = { 'content-type': PROTOBUF_TYPE, accept: PROTOBUF_TYPE };

async function post(handle: Handler, path: string, body: Uint8Array, headers = {}): Promise<Reply> {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  return handle({
    method: 'POST',
    path,
    query: new URLSearchParams(),
    headers: { ...PROTOBUF, ...headers },
    body: bytes,
    isInternal: true,
  });
}

export async function listLocalHosts(handle: Handler): Promise<Host[]> {
  const { body = '' } = await post(handle, '/api/v1', encode('mesos.v1.master.Call', { type: 'GET_AGENTS' }));
  const bytes = body instanceof Readable ? await buffer(body) : Buffer.from(body);
  return hostsOfAgents(decode('mesos.v1.master.Response', bytes).get_agents ?? {});
}

export class LocalConnection implements Connection {
  #id: FrameworkID | undefined;
  #streamId: string | undefined;
  #listener: SchedulerListener | undefined;
  #tellMasterOfClose = (): void => {};

  constructor(
    private readonly handle: Handler,
    private readonly info: FrameworkInfo,
  ) {
    this.#id = info.id;
  }

  open(listener: SchedulerListener): void {
    this.#listener = listener;
    void this.#call({ type: 'SUBSCRIBE', subscribe: { framework_info: this.info } }, {});
  }

  send(call: scheduler.Call): void {
    if (this.#listener) void this.#call(call, { 'mesos-stream-id': this.#streamId });
  }

  close(): void {
    if (!this.#listener) return;
    this.#listener = undefined;
    this.#tellMasterOfClose();
  }

  async #call(call: scheduler.Call, headers: object): Promise<void> {
    const body = encode('mesos.v1.scheduler.Call', { ...call, framework_id: this.#id });
    try {
      const reply = await post(this.handle, '/api/v1/scheduler', body, headers);
      if (reply.open && this.#listener) this.#read(reply);
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      this.#fail(error.message);
    }
  }

  /** Events wait until the master has finished what it was doing when it sent them. */
  #read({ headers, open }: Reply): void {
    const records = new RecordReader();
    const end = (): void => queueMicrotask(() => this.#fail('it closed the stream of events'));
    this.#streamId = headers?.['Mesos-Stream-Id'];
    open?.({
      write: (bytes) => {
        const events = records.push(Buffer.from(bytes)).map((record) => decode('mesos.v1.scheduler.Event', record));
        queueMicrotask(() => events.forEach((event) => this.#receive(event)));
      },
      end,
      drop: end,
      onClose: (listener) => (this.#tellMasterOfClose = listener),
    });
  }

  #receive(event: scheduler.Event): void {
    if (event.subscribed) this.#listener?.onSubscribed((this.#id = event.subscribed.framework_id).value);
    else if (event.error) this.#fail(event.error.message);
    else this.#listener?.onEvent(event);
  }

  #fail(reason: string): void {
    const listener = this.#listener;
    this.close();
    listener?.onFailure(masterRefused('its built-in scheduler', reason));
  }
}
