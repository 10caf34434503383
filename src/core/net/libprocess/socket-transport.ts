// libprocess on real sockets. A message is a one-way HTTP POST to the receiver's ordinary port.
import type { Counter, Metrics } from '../../metrics/metrics.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { MessageName } from '../../protocol/messages.js';
import { decode, encode } from '../../protocol/protobuf.js';
import { ensure, memoized } from '../../runtime/collections.js';
import type { Logger } from '../../runtime/logger.js';
import { HttpError, type HttpRequest, type Reply, type RequestHead } from '../http/exchange.js';
import { ACCEPTED, forAnyone } from '../http/replies.js';
import { Connection, type Dial, dialPlainly, type FramePart } from './connection.js';
import { parsePid, type Pid, type PidParts } from './pid.js';
import type { Actor, Arrival, Link, LinkWatcher, MessageGuard, PortTransport, Sender } from './transport.js';

type Receiver = (body: Buffer, from: Pid, sender: Sender) => void;

const USER_AGENT_PREFIX = 'libprocess/';
const SIGNATURE_HEADER = 'mesosctl-signature';
const LAST_CHUNK = Buffer.from('\r\n0\r\n\r\n');
const REMEMBERED_PATHS_MAX = 64;

/** Who sent this request, if it is a message at all. */
export function senderOf({ method, headers }: RequestHead): string | undefined {
  if (method !== 'POST') return undefined;
  const { 'libprocess-from': from, 'user-agent': userAgent } = headers;
  if (typeof from === 'string') return from;
  return userAgent?.startsWith(USER_AGENT_PREFIX) ? userAgent.slice(USER_AGENT_PREFIX.length) : undefined;
}

/** Byte for byte as Mesos writes it, since some receivers compare the headers as strings. */
function frame(from: Pid, { actor, address }: PidParts, name: string, body: Buffer, signature?: string): FramePart[] {
  const head =
    `POST /${actor}/${name} HTTP/1.1\r\nUser-Agent: ${USER_AGENT_PREFIX}${from}\r\nLibprocess-From: ${from}\r\n` +
    `Connection: Keep-Alive\r\nHost: ${address}\r\n${signature ? `${SIGNATURE_HEADER}: ${signature}\r\n` : ''}`;
  if (body.length === 0) return [`${head}\r\n`];
  return [`${head}Transfer-Encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n`, body, LAST_CHUNK];
}

const readPath = memoized(REMEMBERED_PATHS_MAX, (path: string) => {
  const [, actor = '', name = ''] = path.split('/', 3);
  return { actor, name };
});

export class SocketTransport implements PortTransport {
  readonly #receivers = new Map<string, Map<string, Receiver>>();
  readonly #connections = new Map<string, Connection>();
  /** Connections that no link has needed, oldest first. They are bounded, as a stranger can claim any address to be answered at. */
  readonly #unlinked = new Map<Connection, string>();
  readonly #exemptions: ((arrival: Arrival) => boolean)[] = [];
  readonly #dropped: Counter;
  #guard: MessageGuard | undefined;
  #isClosed = false;

  /** `address` is the `ip:port` at which peers reach this process. */
  constructor(
    private readonly address: string,
    private readonly log: Logger,
    metrics: Metrics,
    private readonly dial: Dial = dialPlainly,
    private readonly unlinkedMax = Infinity,
  ) {
    this.#dropped = metrics.counter('libprocess/messages_dropped');
  }

  actor(id: string): Actor {
    const pid = `${id}@${this.address}`;
    const receivers = ensure(this.#receivers, id, () => new Map<string, Receiver>());
    return {
      pid,
      on: (name, handler) =>
        void receivers.set(name, (body, from, sender) => handler(decode(name, body, 'bounded'), from, sender)),
      send: (to, name, message) => this.#send(pid, to, name, encode(name, message)),
      link: (to, onBroken) => this.#link(to, onBroken),
    };
  }

  guard(guard: MessageGuard): void {
    this.#guard = guard;
  }

  exempt(isExempt: (arrival: Arrival) => boolean): void {
    this.#exemptions.push(isExempt);
  }

  remove(pid: Pid): void {
    this.#receivers.delete(pid.slice(0, pid.indexOf('@')));
  }

  vouchesFor(request: RequestHead, from: string): boolean {
    const arrival = this.#guardedArrivalOf(request, from);
    return arrival && this.#guard ? this.#guard.vouchesFor(arrival) : true;
  }

  /** Mesos answers 202 whatever becomes of a message, as long as its actor exists. */
  receive(request: HttpRequest, from: string): Reply {
    const { path, body, peer, certificate } = request;
    const { actor, name } = readPath(path);
    const receivers = this.#receivers.get(actor);
    if (!receivers) throw new HttpError(404, `There is no actor '${actor}' here`);
    try {
      const receiver = receivers.get(name);
      // The actor's name may be a secret, so it stays out of the log.
      if (!receiver) throw new MalformedError('Its receiver does not handle that message');
      if (!parsePid(from)) throw new MalformedError('The sender is not of the form id@ip:port');
      const arrival = this.#guardedArrivalOf(request, from);
      const principal = (arrival && this.#guard?.admit(arrival, body)) ?? certificate?.commonName;
      receiver(body, from, { principal, ip: peer, certificate });
      if (principal === undefined && !this.vouchesFor(request, from)) return forAnyone(ACCEPTED);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.#dropped.increment();
      this.log.warning(`Dropping '${name}' from ${from}: ${error.message}`);
      return forAnyone(ACCEPTED);
    }
    return ACCEPTED;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#connections.values()].map((connection) => connection.close()));
  }

  /** `undefined` unless there is a guard to be asked. */
  #guardedArrivalOf(request: RequestHead, from: Pid): Arrival | undefined {
    const arrival = this.#guard && this.#arrivalOf(request, from);
    return arrival && !this.#exemptions.some((isExempt) => isExempt(arrival)) ? arrival : undefined;
  }

  #arrivalOf({ path, headers, peer, certificate }: RequestHead, from: Pid): Arrival {
    const { actor, name } = readPath(path);
    const signature = headers[SIGNATURE_HEADER]?.toString();
    return { from, to: `${actor}@${this.address}`, name, signature, ip: peer, isCertified: certificate !== undefined };
  }

  #send(from: Pid, to: Pid, name: MessageName, body: Buffer): void {
    const receiver = parsePid(to);
    if (!receiver || this.#isClosed) return;
    const signature = this.#guard?.sign({ from, to, name }, body);
    this.#connectionTo(receiver).write(frame(from, receiver, name, body, signature));
    if (this.#unlinked.size > this.unlinkedMax) this.#evictOldest();
  }

  #evictOldest(): void {
    for (const [connection, address] of this.#unlinked) {
      this.#forget(address, connection);
      return connection.reset();
    }
  }

  #link(to: Pid, onBroken: LinkWatcher): Link {
    const peer = parsePid(to);
    if (this.#isClosed) return { cancel() {} };
    if (!peer) {
      const failure = setImmediate(onBroken);
      return { cancel: () => clearImmediate(failure) };
    }
    const connection = this.#connectionTo(peer);
    const watcher = { onBroken };
    connection.watchers.add(watcher);
    this.#unlinked.delete(connection);
    return {
      cancel: (how) => {
        if (!connection.watchers.delete(watcher) || how !== 'reset') return;
        this.#forget(peer.address, connection);
        connection.reset();
      },
    };
  }

  #forget(address: string, connection: Connection): void {
    this.#unlinked.delete(connection);
    if (this.#connections.get(address) === connection) this.#connections.delete(address);
  }

  #connectionTo({ ip, port, address }: PidParts): Connection {
    return ensure(this.#connections, address, () => {
      const connection: Connection = new Connection(this.dial(ip, port), (failure) => {
        this.#forget(address, connection);
        for (const watcher of connection.watchers) watcher.onBroken(failure);
      });
      this.#unlinked.set(connection, address);
      return connection;
    });
  }
}
