import { once } from 'node:events';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Counter, Metrics } from '../../metrics/metrics.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { Clock } from '../../runtime/clock.js';
import { codeOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock } from '../../runtime/system.js';
import { ignoreError, TCP_KEEPALIVE_MS } from '../sockets.js';
import type { TlsListener } from '../tls/listener.js';
import { browserGuard } from './browser-guard.js';
import { cannotListen } from './cannot-listen.js';
import { type Handler, HttpError, type Reply, type RequestHead } from './exchange.js';
import { FastLane, type LaneHost } from './fast-lane.js';
import { readBody, readHead, type RequestLine, withBody } from './read-request.js';
import { forAnyone, textReply } from './replies.js';
import type { UpgradeRoute } from './router.js';
import { refuseConnection, sendReply } from './send-reply.js';
import type { ShortPost } from './short-posts.js';
import { type StrangerLimits, strangerLimits, Strangers } from './strangers.js';

export interface ServerOptions {
  readonly ip: string;
  readonly port: number;
  readonly hostname: string;
  readonly handle: Handler;
  /** Throws to refuse a request before its body is read. */
  readonly screen?: (request: RequestHead) => void;
  /** Whether the caller has proved enough to send a large body, and to stop being a stranger (see strangers.ts). */
  readonly isTrusted?: (request: RequestHead) => boolean;
  /** A port whose callers are authenticated answers to any name. */
  readonly isAuthenticated?: boolean;
  readonly tls?: TlsListener;
  readonly findUpgrade: (path: string) => UpgradeRoute | undefined;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly clock?: Clock;
  readonly strangers?: StrangerLimits;
}

/** A request's place in the line of its connection. It has something to `answer` once its body is in. */
interface Turn {
  answer?: () => void;
}

/** Room for a whole fleet that reconnects at once. The kernel lowers it to `net.core.somaxconn`. */
const PENDING_CONNECTIONS_MAX = 65_535;

/** A daemon's one port. The requests of a connection are handled in the order they were sent, and none can throw past it. */
export class HttpServer {
  readonly #server: http.Server;
  /** This has the port. Each connection starts in the fast lane, which may hand it over to `#server`. */
  readonly #listener: Server;
  /** Each with its requests that wait for their turn. */
  readonly #connections = new Map<Duplex, Turn[]>();
  readonly #guard: ReturnType<typeof browserGuard>;
  readonly #strangers: Strangers;
  readonly #refused: Counter;
  readonly #failed: Counter;
  readonly #laneHost: LaneHost = {
    serve: (post, socket) => this.#serveShort(post, socket),
    isStranger: (socket) => this.#strangers.has(socket),
    handOver: (socket, unread) => {
      this.#server.emit('connection', socket);
      socket.emit('data', unread);
    },
  };

  constructor(private readonly options: ServerOptions) {
    this.#guard = browserGuard(options.ip, options.hostname, options.isAuthenticated);
    this.#strangers = new Strangers(
      options.strangers ?? strangerLimits(),
      options.clock ?? systemClock,
      options.metrics,
    );
    this.#refused = options.metrics.counter('http/requests_refused');
    this.#failed = options.metrics.counter('http/requests_failed');
    // A libprocess link can be silent for minutes, and closing it tells the peer that we have died.
    const noTimeouts = { keepAliveTimeout: 0, headersTimeout: 0, requestTimeout: 0 };
    this.#server = http
      .createServer({ ...noTimeouts, requireHostHeader: false })
      .on('request', (request, response) => this.#receive(request, response))
      .on('checkContinue', (request, response) => this.#receive(request, response, () => response.writeContinue()))
      .on('upgrade', (request, socket, early) => this.#upgrade(request, socket, early))
      .on('clientError', (error, socket) => this.#refuseGarbled(error, socket));
    const tcp = { noDelay: true, keepAlive: true, keepAliveInitialDelay: TCP_KEEPALIVE_MS };
    const accept = (socket: Socket): void => this.#accept(socket);
    this.#listener = options.tls?.serve(tcp, accept) ?? createServer(tcp, accept);
  }

  /** Resolves with the port, which is the one asked for unless that was 0. */
  async listen(): Promise<number> {
    const { ip: host, port, log } = this.options;
    try {
      await once(this.#listener.listen({ host, port, backlog: PENDING_CONNECTIONS_MAX }), 'listening');
    } catch (error) {
      throw cannotListen(host, port, error);
    }
    this.#listener.on('error', (error) => log.error(`Failed to accept a connection: ${error.message}`));
    return (this.#listener.address() as AddressInfo).port;
  }

  /** What was written in this turn of the event loop still goes out. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#listener.close(resolve));
    await new Promise(setImmediate);
    this.#strangers.stop();
    this.dropConnections();
    await closed;
  }

  dropConnections(): void {
    this.options.tls?.dropHandshakes();
    for (const socket of this.#connections.keys()) socket.destroy();
  }

  #accept(socket: Socket): void {
    // Messages that are still to be served must outlast their sender's hanging up.
    socket.allowHalfOpen = true;
    this.#connections.set(socket, []);
    socket.on('error', ignoreError).on('close', () => {
      this.#connections.delete(socket);
      this.#strangers.remove(socket);
    });
    this.#strangers.add(socket);
    new FastLane(socket, this.#laneHost);
  }

  /** Throws to refuse the request. */
  #headOf(request: RequestLine, socket: Socket): RequestHead {
    this.#guard(request.headers);
    return readHead(request, socket.remoteAddress, this.options.tls?.checkOf(socket));
  }

  #serveShort(post: ShortPost, socket: Socket): Reply | Promise<Reply> {
    let staysStranger = false;
    const noted = (reply: Reply): Reply => {
      this.#strangers.noteReply(socket, staysStranger ? forAnyone(reply) : reply);
      return reply;
    };
    try {
      const head = this.#headOf({ method: 'POST', url: post.url, headers: post.headers }, socket);
      this.options.screen?.(head);
      staysStranger = this.#strangers.has(socket) && this.options.isTrusted?.(head) === false;
      const reply = this.options.handle(withBody(head, post.body));
      if (!(reply instanceof Promise)) return noted(reply);
      this.#strangers.noteWait(socket, reply);
      return reply.catch((error: unknown) => this.#replyToError(error)).then(noted);
    } catch (error) {
      return noted(this.#replyToError(error));
    }
  }

  #receive(request: IncomingMessage, response: ServerResponse, askForBody?: () => void): void {
    const { socket } = request;
    let staysStranger = false;
    const send = (reply: Reply): void => {
      this.#strangers.noteReply(socket, staysStranger ? forAnyone(reply) : reply);
      sendReply(request, response, reply, (error) => this.#noteFailure(error));
    };
    let head: RequestHead;
    try {
      head = this.#headOf(request, socket);
      this.options.screen?.(head);
    } catch (error) {
      return send(this.#replyToError(error));
    }
    askForBody?.();
    if (this.#strangers.has(socket))
      request.on('data', ({ length }: Buffer) => this.#strangers.noteBody(socket, length));
    const line = this.#connections.get(socket) ?? [];
    const turn: Turn = {};
    line.push(turn);
    const isTrusted = (): boolean => this.options.isTrusted?.(head) ?? true;
    readBody(request, isTrusted, (body) => {
      turn.answer = () => {
        if (body instanceof HttpError) return send(this.#replyToError(body));
        staysStranger = this.#strangers.has(socket) && !isTrusted();
        this.#answer(head, body, response, send);
      };
      while (line[0]?.answer) line.shift()?.answer?.();
    });
  }

  #answer(head: RequestHead, body: Buffer, response: ServerResponse, send: (reply: Reply) => void): void {
    const fail = (error: unknown): void => {
      const reply = this.#replyToError(error);
      if (response.headersSent) response.destroy();
      else send(reply);
    };
    try {
      const reply = this.options.handle(withBody(head, body));
      if (reply instanceof Promise) this.#strangers.noteWait(response.req.socket, reply.then(send).catch(fail));
      else send(reply);
    } catch (error) {
      fail(error);
    }
  }

  #upgrade(request: IncomingMessage, socket: Duplex, early: Buffer): void {
    try {
      const head = this.#headOf(request, request.socket);
      const route = this.options.findUpgrade(head.path);
      if (!route) return this.#declineUpgrade(request, socket, early);
      if (request.headers.upgrade !== route.protocol)
        throw new HttpError(426, `Expecting 'Upgrade: ${route.protocol}'`);
      const outcome = route.handle(head);
      if (typeof outcome !== 'function') return refuseConnection(socket, outcome);
      this.#strangers.remove(socket);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${route.protocol}\r\n\r\n`);
      if (early.length > 0) socket.unshift(early);
      outcome(socket);
    } catch (error) {
      refuseConnection(socket, this.#replyToError(error));
    }
  }

  /** Some clients offer HTTP/2 with every request. Such a request is served as if it had made no offer. */
  #declineUpgrade({ method, url, httpVersion, headers }: IncomingMessage, socket: Duplex, early: Buffer): void {
    const kept = Object.entries(headers).filter(([name]) => name !== 'upgrade');
    const lines = [`${method} ${url} HTTP/${httpVersion}`, ...kept.map(([name, value]) => `${name}: ${String(value)}`)];
    socket.unshift(Buffer.concat([Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1'), early]));
    this.#server.emit('connection', socket);
  }

  #refuseGarbled(error: Error, socket: Duplex): void {
    if (!codeOf(error)?.startsWith('HPE_') || !socket.writable) return void socket.destroy();
    const status = codeOf(error) === 'HPE_HEADER_OVERFLOW' ? 431 : 400;
    refuseConnection(
      socket,
      this.#replyToError(new HttpError(status, `This port speaks plain HTTP/1.1. ${error.message}`)),
    );
  }

  #replyToError(error: unknown): Reply {
    if (error instanceof HttpError || error instanceof MalformedError) {
      this.#refused.increment();
      return error instanceof HttpError
        ? textReply(error.status, error.message, error.headers)
        : textReply(400, error.message);
    }
    this.#noteFailure(error);
    return textReply(500, "This is a bug in mesosctl. The daemon's log has the details.");
  }

  #noteFailure(error: unknown): void {
    this.#failed.increment();
    this.options.log.error(`Failed to handle a request: ${error instanceof Error ? error.stack : String(error)}`);
  }
}
