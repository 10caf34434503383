// Who is at the other end of a TLS connection.
import { X509Certificate } from 'node:crypto';
import type { PeerCertificate as Presented, TLSSocket } from 'node:tls';
import type { RequestHead } from '../http/exchange.js';
import { describeCertificateFault } from './failures.js';
import { ORGANIZATION, type Role, ROLES } from './settings.js';

/** The peer's certificate if it counts, the reason if it does not, and neither if the peer showed none. */
export type CertificateCheck = Pick<RequestHead, 'certificate' | 'certificateFault'>;

export function roleOf({ subject }: Presented): Role | undefined {
  return subject?.O === ORGANIZATION ? ROLES.find((role) => role === subject.OU) : undefined;
}

export function checkCertificate(socket: TLSSocket): CertificateCheck {
  const presented = socket.getPeerCertificate();
  // A resumed session that never had a certificate counts as authorized.
  if (!presented?.raw) return {};
  if (!socket.authorized) return { certificateFault: describeCertificateFault(String(socket.authorizationError)) };
  const parsed = new X509Certificate(presented.raw);
  const commonName = typeof presented.subject?.CN === 'string' ? presented.subject.CN : '';
  return { certificate: { commonName, role: roleOf(presented), isValidFor: (ip) => parsed.checkIP(ip) !== undefined } };
}
