// The client's end of a TLS connection. Import it lazily: node:tls is slow to load.
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect, type ConnectionOptions, type PeerCertificate } from 'node:tls';
import type { HostPort } from '../../flags/addresses.js';
import { wrongRole } from './failures.js';
import { roleOf } from './peer.js';
import type { Role, TlsSettings } from './settings.js';

/** One CA signs for every machine, so without this an agent could stand in for a master at the same address. */
function checkRole(certificate: PeerCertificate, wanted: Role): Error | undefined {
  const role = roleOf(certificate);
  return role === undefined || role === 'master' || role === wanted ? undefined : wrongRole(role, wanted);
}

export function connectionOptions(settings: TlsSettings, host: string): ConnectionOptions {
  const { ca, cert, key, tuning, trustsAnyServer, serverRole = 'master' } = settings;
  return {
    ca,
    cert,
    key,
    ...tuning,
    servername: isIP(host) ? '' : host,
    rejectUnauthorized: !trustsAnyServer,
    checkServerIdentity: (_, certificate) =>
      checkServerIdentity(host, certificate) ?? checkRole(certificate, serverRole),
  };
}

/** Nothing that is written is sent until the server has been checked. */
export function dialSecurely({ host, port }: HostPort, settings: TlsSettings): Socket {
  return connect({ host, port, ...connectionOptions(settings, host) }).setNoDelay(true);
}
