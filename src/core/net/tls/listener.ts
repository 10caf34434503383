// A port that speaks only TLS. It hands on each connection whose handshake is done.
import { createServer as createTcpServer, type Server, type ServerOpts, type Socket } from 'node:net';
import { createServer, type SecureContextOptions, type Server as TlsServer } from 'node:tls';
import { SECOND } from '../../runtime/clock.js';
import type { Reply } from '../http/exchange.js';
import { closingReplyText } from '../http/reply-text.js';
import { type StrangerLimits, strangerLimits, type Strangers } from '../http/strangers.js';
import { ignoreError } from '../sockets.js';
import { PLAIN_TO_TLS, TLS_REQUIRED_HEADER } from './failures.js';
import { type CertificateCheck, checkCertificate } from './peer.js';
import type { TlsSettings } from './settings.js';

/** The first byte that a TLS client sends. */
const HANDSHAKE_RECORD = 0x16;
const USE_TLS: Reply = {
  status: 400,
  headers: { [TLS_REQUIRED_HEADER]: 'true' },
  body: `${PLAIN_TO_TLS}. Use https://.`,
};

/** A fleet that connects at once waits its turn in the kernel's queue, and so has few handshakes under way. */
export const HANDSHAKE_LIMITS: StrangerLimits = {
  count: Math.min(4096, Math.ceil(strangerLimits().count / 2)),
  time: 20 * SECOND,
  bytes: 0,
};

const contextOf = ({ ca, cert, key, tuning }: TlsSettings): SecureContextOptions => ({ ca, cert, key, ...tuning });
/** node:tls wraps a socket in another, and only its addresses tell which became which. */
const keyOf = (socket: Socket): string => `${socket.remoteAddress} ${socket.remotePort} ${socket.localAddress}`;

export class TlsListener {
  readonly #tls: TlsServer;
  /** Those whose handshake is not done. */
  readonly #sockets = new Map<string, Socket>();
  readonly #checks = new WeakMap<object, CertificateCheck>();

  /** A caller with no certificate is let through even if it is asked for one, since it may have come to get one. */
  constructor(
    settings: TlsSettings,
    asksForCertificate: boolean,
    private readonly handshakes: Strangers,
    private readonly warn: (line: string) => void,
  ) {
    this.#tls = createServer({ ...contextOf(settings), requestCert: asksForCertificate, rejectUnauthorized: false });
  }

  /** The server to listen with. */
  serve(tcp: ServerOpts, onSecure: (socket: Socket) => void): Server {
    this.#tls.on('secureConnection', (socket) => {
      this.#forget(keyOf(socket));
      socket.disableRenegotiation();
      this.#checks.set(socket, checkCertificate(socket));
      onSecure(socket);
    });
    return createTcpServer(tcp, (socket) => this.#accept(socket));
  }

  checkOf(socket: object): CertificateCheck | undefined {
    return this.#checks.get(socket);
  }

  /** Shows this certificate to connections from now on. */
  present(settings: TlsSettings): void {
    this.#tls.setSecureContext(contextOf(settings));
  }

  dropHandshakes(): void {
    this.handshakes.stop();
    for (const socket of this.#sockets.values()) socket.destroy();
  }

  #accept(socket: Socket): void {
    const key = keyOf(socket);
    this.#sockets.set(key, socket);
    this.handshakes.add(socket);
    socket.on('error', ignoreError).once('close', () => this.#forget(key, socket));
    socket.once('readable', () => this.#tellTlsFromPlainText(socket));
  }

  #tellTlsFromPlainText(socket: Socket): void {
    const first = socket.read() as Buffer | null;
    if (!first) return void socket.destroy();
    if (first[0] === HANDSHAKE_RECORD) {
      socket.unshift(first);
      return void this.#tls.emit('connection', socket);
    }
    this.warn(`Refusing a connection from ${socket.remoteAddress}: it speaks plain text, and this port only TLS`);
    socket.resume().end(closingReplyText(USE_TLS));
  }

  #forget(key: string, socket = this.#sockets.get(key)): void {
    if (socket) this.handshakes.remove(socket);
    if (this.#sockets.get(key) === socket) this.#sockets.delete(key);
  }
}
