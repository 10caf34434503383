import { connect, type Socket } from 'node:net';
import { TCP_KEEPALIVE_MS } from '../sockets.js';
import { SPEAKS_ONLY_TLS, TLS_REQUIRED_HEADER } from '../tls/failures.js';
import type { LinkWatcher } from './transport.js';

/** A peer that has stopped reading is treated as dead, rather than left to fill our memory. */
const BACKLOG_BYTES_MAX = 256 * 1024 * 1024;
/** How long a connection that no link needs is kept after its last message. */
const IDLE_MS = 10_000;
/** How long `close` waits for what is queued to arrive. */
const FAREWELL_MS = 1000;

const TIMED_OUT = 'Connection timed out';
/** In the words that Mesos's logs have for them. */
const CONNECT_FAILURES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'Connection refused',
  ECONNRESET: 'Connection reset by peer',
  EHOSTUNREACH: 'No route to host',
  ENETUNREACH: 'Network is unreachable',
  ETIMEDOUT: TIMED_OUT,
};

export type Dial = (host: string, port: number) => Socket;

export const dialPlainly: Dial = (host, port) => connect({ host, port, noDelay: true });

/** Text is written as Latin-1. */
export type FramePart = string | Uint8Array;

function joined(parts: readonly FramePart[]): Buffer {
  const bytes = Buffer.allocUnsafe(parts.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const part of parts) {
    if (typeof part === 'string') bytes.write(part, at, 'latin1');
    else bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

/** Our outbound connection to one `ip:port`. Messages are pipelined, and replies are dropped once the first is checked. */
export class Connection {
  readonly watchers = new Set<{ readonly onBroken: LinkWatcher }>();
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  #queued: FramePart[] = [];

  constructor(socket: Socket, onClosed: LinkWatcher) {
    let failure: string | undefined;
    this.#socket = socket;
    // Wine refuses to set this on a socket that has not connected.
    this.#socket.once('connect', () => this.#socket.setKeepAlive(true, TCP_KEEPALIVE_MS));
    this.#socket.setTimeout(IDLE_MS).resume();
    this.#socket.once('data', (reply: Buffer) => {
      if (reply.includes(`\r\n${TLS_REQUIRED_HEADER}:`)) failure = SPEAKS_ONLY_TLS;
    });
    // Whatever went wrong, 'close' follows, and is what the watchers are told of.
    this.#socket.on('error', (error: NodeJS.ErrnoException) => {
      if (error.syscall === 'connect') failure = CONNECT_FAILURES[error.code ?? ''] ?? error.message;
    });
    this.#socket.on('end', () => this.#socket.destroy());
    this.#socket.on('timeout', () => {
      if (this.#socket.connecting) failure = TIMED_OUT;
      if (this.#socket.connecting || this.watchers.size === 0) this.#socket.destroy();
      else this.#socket.setTimeout(IDLE_MS);
    });
    this.closed = new Promise((resolve) => this.#socket.once('close', () => resolve(onClosed(failure))));
  }

  /** All that is written in one turn of the event loop goes out in one system call. */
  write(parts: readonly FramePart[]): void {
    if (this.#queued.length === 0) setImmediate(() => this.#flush());
    for (const part of parts) this.#queued.push(part);
  }

  #flush(): void {
    const queued = this.#queued;
    this.#queued = [];
    if (this.#socket.writableLength > BACKLOG_BYTES_MAX) this.#socket.destroy();
    if (this.#socket.writable && queued.length > 0) this.#socket.write(joined(queued));
  }

  /** What has not been delivered never will be, except under TLS, where Node cannot reset a socket. */
  reset(): void {
    const socket = this.#socket;
    if (socket.connecting || 'encrypted' in socket) socket.destroy();
    else if (!socket.destroyed) socket.resetAndDestroy();
  }

  /** Gives what is queued a moment to arrive. The watchers are not told. */
  async close(): Promise<void> {
    this.watchers.clear();
    this.#flush();
    this.#socket.end();
    const deadline = setTimeout(() => this.#socket.destroy(), FAREWELL_MS);
    await this.closed;
    clearTimeout(deadline);
  }
}
