// Opens a daemon's port, with the TLS and the authentication that its flags ask for.
import { lookupService } from 'node:dns/promises';
import { isIP, isIPv4 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { LOOPBACK_IP } from '../flags/addresses.js';
import type { CommonFlags } from '../flags/groups/common-flags.js';
import type { Metrics } from '../metrics/metrics.js';
import { systemReadings } from '../metrics/system.js';
import { type Endpoint, openEndpoint } from '../net/endpoint.js';
import type { GuardedTransport, PortTransport } from '../net/libprocess/transport.js';
import { UsageError } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';
import type { GateFlags } from './authentication.js';
import type { DaemonFlags } from './hosting.js';
import type { DaemonTls } from './tls/daemon-tls.js';

export interface NamedEndpoint<Transport = GuardedTransport> extends Endpoint<Transport> {
  /** The name that peers are told to reach this machine by. */
  readonly hostname: string;
  readonly tls?: DaemonTls;
}

/** A daemon that listens on every address still has to tell its peers of one. */
export function reachableIp({ ip, advertise_ip }: CommonFlags): string {
  if (advertise_ip !== undefined || ip !== '0.0.0.0') return advertise_ip ?? ip;
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? LOOPBACK_IP;
}

async function hostnameFor({ hostname, hostname_lookup }: CommonFlags, ip: string): Promise<string> {
  if (hostname !== undefined || !hostname_lookup) return hostname ?? ip;
  if (ip.startsWith('127.')) return ip === LOOPBACK_IP ? 'localhost' : ip;
  const found = await lookupService(ip, 0).catch(() => undefined);
  return found && !isIP(found.hostname) ? found.hostname : ip;
}

/** Opens a daemon's port as its flags say. Routes and actors added before the next `await` are there for the first request. */
export async function listen(
  actor: string,
  flags: DaemonFlags & GateFlags & { readonly port: number },
  log: Logger,
  metrics: Metrics,
): Promise<NamedEndpoint<PortTransport>> {
  const advertiseIp = reachableIp(flags);
  if (!isIPv4(advertiseIp)) {
    throw new UsageError(`Masters and agents address each other by IPv4, and ${advertiseIp} is not an IPv4 address.`, {
      code: 'BAD_VALUE',
      nextStep: 'Give --ip an IPv4 address, or name one in --advertise_ip.',
    });
  }
  const hostname = await hostnameFor(flags, advertiseIp);
  const kind = actor === 'master' || actor === 'scheduler' ? actor : 'agent';
  const tls =
    flags.tls &&
    (await (
      await import('./tls/daemon-tls.js')
    ).DaemonTls.open({ kind, choice: flags.tls, flags, advertiseIp, hostname, log, metrics }));
  const isMutualTls = flags.tls?.isMutual ?? false;
  const secrets = flags.credentials ?? flags.http_credentials ?? flags.jwt_secret_key;
  const hasGate = isMutualTls || secrets !== undefined || flags.authenticate_http_executors;
  const gate = hasGate
    ? await (await import('./authentication.js')).openGate(kind, flags, { isMutualTls, log, metrics })
    : undefined;
  metrics.gauges(systemReadings);
  const { ip, port, advertise_port: advertisePort } = flags;
  const endpoint = await openEndpoint({
    actor,
    ip,
    port,
    hostname,
    advertiseIp,
    advertisePort,
    gate,
    secure: tls?.port,
    log,
    metrics,
  });
  const stopRenewing = tls?.keepRenewing();
  function close(): Promise<void> {
    stopRenewing?.();
    return endpoint.close();
  }
  return { ...endpoint, hostname, tls, close };
}
