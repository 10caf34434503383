// All that TLS adds to a daemon's port: connections in and out, and who may send it messages.
import type { Socket } from 'node:net';
import type { Counter, Metrics } from '../../metrics/metrics.js';
import { RecentSet } from '../../runtime/collections.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock } from '../../runtime/system.js';
import { HttpError, type RequestHead } from '../http/exchange.js';
import { Strangers } from '../http/strangers.js';
import { parsePid } from '../libprocess/pid.js';
import { dialSecurely } from './dial.js';
import { describeWrongRole, tlsFailureOf } from './failures.js';
import { HANDSHAKE_LIMITS, TlsListener } from './listener.js';
import type { Role, TlsSettings } from './settings.js';

const WARNINGS_REMEMBERED = 1000;

export interface SecurePortOptions {
  readonly settings: TlsSettings;
  readonly isMutual: boolean;
  /** Of the daemons that this one exchanges messages with. */
  readonly peerRole: Role;
  readonly log: Logger;
  readonly metrics: Metrics;
}

/** Why this cannot be from the `role` at `from`. Another CA's certificates have no role, so only their address is checked. */
function impostureIn({ certificate, certificateFault }: RequestHead, from: string, role: Role): string | undefined {
  if (!certificate) return certificateFault ?? 'it has shown no certificate';
  if (certificate.role !== undefined && certificate.role !== role) return describeWrongRole(certificate.role, role);
  const ip = parsePid(from)?.ip;
  return ip && certificate.isValidFor(ip) ? undefined : 'its certificate is not for the address that it claims';
}

export class SecurePort {
  readonly listener: TlsListener;
  readonly #warnings = new RecentSet<string>(WARNINGS_REMEMBERED);
  readonly #dropped: Counter;
  /** Changed in place by a renewal, so that a client that holds it follows. */
  readonly settings: TlsSettings;

  constructor(private readonly options: SecurePortOptions) {
    this.settings = { ...options.settings };
    this.#dropped = options.metrics.counter('libprocess/messages_dropped');
    const handshakes = new Strangers(HANDSHAKE_LIMITS, systemClock, options.metrics);
    this.listener = new TlsListener(options.settings, options.isMutual, handshakes, (line) => this.#warnOnce(line));
  }

  /** Shows this certificate on connections from now on. */
  present(cert: string): void {
    this.listener.present(Object.assign(this.settings, { cert }));
  }

  readonly dial = (host: string, port: number): Socket =>
    dialSecurely({ host, port }, { ...this.settings, serverRole: this.options.peerRole }).on('error', (error) => {
      const why = tlsFailureOf(error)?.why;
      if (why) this.#warnOnce(`Cannot connect securely to ${host}:${port}: ${why}`);
    });

  /** With mutual TLS, throws unless the connection's certificate could be that of the sender, `from`. */
  screenMessage(request: RequestHead, from: string): void {
    const why = this.options.isMutual && impostureIn(request, from, this.options.peerRole);
    if (!why) return;
    this.#dropped.increment();
    this.#warnOnce(`Refusing messages from ${request.peer}: ${why}`);
    throw new HttpError(request.certificate ? 403 : 401, `The sender is refused: ${why}`);
  }

  /** A peer that is set up wrongly keeps trying, and would fill the log. */
  #warnOnce(line: string): void {
    if (!this.#warnings.has(line)) this.options.log.warning(line);
    this.#warnings.add(line);
  }
}
