// Gives a daemon its certificate, and keeps that fresh. Only a daemon that speaks TLS loads this.
import { createSecureContext } from 'node:tls';
import type { TlsChoice } from '../../flags/groups/tls-flags.js';
import type { Metrics } from '../../metrics/metrics.js';
import type { Route } from '../../net/http/router.js';
import type { GuardedTransport } from '../../net/libprocess/transport.js';
import { expiryOf, readTlsFiles } from '../../net/tls/files.js';
import { SecurePort } from '../../net/tls/secure-port.js';
import type { TlsSettings } from '../../net/tls/settings.js';
import { every, HOUR } from '../../runtime/clock.js';
import { messageOf, UsageError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock } from '../../runtime/system.js';
import type { Endpoint } from '../../net/endpoint.js';
import type { Store } from '../../store/store.js';
import { AgentBindings } from './agent-bindings.js';
import { JoinTokens } from './join-tokens.js';
import { type ClusterKeys, isDueForRenewal, masterKeys, memberKeys, type Site } from './cluster-keys.js';
import { type TrustOptions, trustRoutes } from './trust-routes.js';

const RENEWAL_CHECK_INTERVAL = HOUR;

export interface TlsOptions extends Site {
  readonly choice: TlsChoice;
  readonly log: Logger;
  readonly metrics: Metrics;
}

function checkUsable({ ca, cert = '', key, tuning }: TlsSettings): void {
  const expiry = expiryOf(cert);
  try {
    if (expiry <= systemClock.now()) throw new Error(`its certificate expired at ${new Date(expiry).toISOString()}`);
    createSecureContext({ ca, cert, key, ...tuning });
  } catch (cause) {
    throw new UsageError(`This daemon cannot speak TLS: ${messageOf(cause)}.`, {
      code: 'BAD_CERTIFICATE',
      nextStep: 'Check its certificate, and any LIBPROCESS_SSL_CIPHERS or LIBPROCESS_SSL_ECDH_CURVE.',
      cause,
    });
  }
}

export class DaemonTls {
  readonly port: SecurePort;

  private constructor(
    private readonly options: TlsOptions,
    settings: TlsSettings,
    private readonly keys?: ClusterKeys,
  ) {
    const { kind, choice, log, metrics } = options;
    checkUsable(settings);
    const peerRole = kind === 'master' ? 'agent' : 'master';
    this.port = new SecurePort({ settings, isMutual: choice.isMutual, peerRole, log, metrics });
    const expiry = new Date(expiryOf(settings.cert ?? '')).toISOString();
    log.info(`Speaking only ${choice.isMutual ? 'mutual ' : ''}TLS, with a certificate that lasts until ${expiry}`);
  }

  static async open(options: TlsOptions): Promise<DaemonTls> {
    const { choice, kind } = options;
    if (choice.source === 'files') return new DaemonTls(options, readTlsFiles(choice));
    const keys = await (kind === 'master' ? masterKeys(options) : memberKeys(options));
    return new DaemonTls(options, { ...keys.identity, tuning: choice.tuning }, keys);
  }

  /** Where to find the CA by which a custom executor checks its agent. */
  get executorVariables(): Record<string, string> {
    const { choice } = this.options;
    const files = choice.source === 'files' ? choice : undefined;
    const ca = files?.ca ?? this.keys?.caFile;
    return {
      LIBPROCESS_SSL_ENABLED: 'true',
      LIBPROCESS_SSL_VERIFY_SERVER_CERT: String(files?.verifies ?? true),
      LIBPROCESS_SSL_VERIFY_IPADD: 'true',
      LIBPROCESS_SSL_HOSTNAME_VALIDATION_SCHEME: 'openssl',
      ...(ca && { LIBPROCESS_SSL_CA_FILE: ca }),
      ...(files?.caDirectory && { LIBPROCESS_SSL_CA_DIR: files.caDirectory }),
    };
  }

  /** Gives what stops it. */
  keepRenewing(): () => void {
    const { keys, port } = this;
    const { log } = this.options;
    if (!keys) return () => {};
    const renew = async (): Promise<void> => {
      if (!isDueForRenewal(port.settings.cert ?? '')) return;
      port.present(await keys.renew());
      log.info("Renewed this daemon's certificate");
    };
    const check = (): void =>
      void renew().catch((error: unknown) =>
        log.warning(`Cannot renew this daemon's certificate yet: ${messageOf(error)}`),
      );
    const timer = every(systemClock, RENEWAL_CHECK_INTERVAL, check);
    check();
    return () => timer.cancel();
  }

  /** With mutual TLS, the transport that a master's core must use in one term. */
  bindAgents(
    transport: GuardedTransport,
    store: Store,
    onFailure: (error: unknown) => void,
  ): AgentBindings | undefined {
    return this.options.choice.isMutual ? new AgentBindings(transport, store, onFailure) : undefined;
  }

  /** For a master's term. None unless it has a CA. */
  authorityRoutes({ advertised }: Endpoint, store: Store, term: Pick<TrustOptions, 'guard' | 'metrics'>): Route[] {
    const authority = this.keys?.authority;
    if (!authority) return [];
    return trustRoutes({
      ...term,
      authority,
      tokens: new JoinTokens(store, systemClock),
      address: `${advertised.ip}:${advertised.port}`,
      zk: this.options.flags.texts.zk,
      clock: systemClock,
      log: this.options.log,
    });
  }
}
