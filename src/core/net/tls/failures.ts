// Why a TLS connection failed, and what to do about it.
import { codeOf, messageOf } from '../../runtime/errors.js';
import { type Role, withArticle } from './settings.js';

const WRONG_ROLE = 'ERR_TLS_WRONG_ROLE';
const TLS_REQUIRED = 'ERR_TLS_REQUIRED';

/** What a TLS port answers to plain HTTP with, as the body of a 400. */
export const PLAIN_TO_TLS = 'This port speaks only TLS';
/** The header by which a client tells that answer from any other 400. */
export const TLS_REQUIRED_HEADER = 'mesosctl-tls-required';

/** The clause for an end that has given that answer. */
export const SPEAKS_ONLY_TLS = 'it speaks only TLS';

export const HOW_TO_LOG_IN =
  "Run 'mesosctl cluster login TOKEN', with a token from 'mesosctl cluster token --operator NAME' on the master's machine";

export interface TlsFailure {
  /** A clause about the other end. */
  readonly why: string;
  readonly nextStep: string;
}

const UNKNOWN_CA: TlsFailure = {
  why: 'its certificate is from an unknown CA',
  nextStep: `${HOW_TO_LOG_IN}. With a CA of your own, name it in LIBPROCESS_SSL_CA_FILE.`,
};

const NO_TLS: TlsFailure = {
  why: 'it does not speak TLS',
  nextStep: "Start it with TLS, or reach it as http://HOST:PORT. 'mesosctl cluster logout' forgets an outdated login.",
};

const FAILURES: Readonly<Record<string, TlsFailure>> = {
  DEPTH_ZERO_SELF_SIGNED_CERT: UNKNOWN_CA,
  SELF_SIGNED_CERT_IN_CHAIN: UNKNOWN_CA,
  UNABLE_TO_GET_ISSUER_CERT: UNKNOWN_CA,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNKNOWN_CA,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNKNOWN_CA,
  CERT_SIGNATURE_FAILURE: UNKNOWN_CA,
  CERT_HAS_EXPIRED: {
    why: 'its certificate has expired',
    nextStep: "Check this machine's clock. If that is right, renew the certificate and restart the daemon.",
  },
  CERT_NOT_YET_VALID: { why: 'its certificate is not valid yet', nextStep: 'Set the clocks of both machines right.' },
  EPROTO: NO_TLS,
  ERR_SSL_WRONG_VERSION_NUMBER: NO_TLS,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: NO_TLS,
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: {
    why: 'it requires a certificate',
    nextStep: 'Name yours in LIBPROCESS_SSL_CERT_FILE and LIBPROCESS_SSL_KEY_FILE.',
  },
};

export function describeCertificateFault(code: string): string {
  return FAILURES[code]?.why ?? `its certificate is not acceptable (${code})`;
}

export function describeWrongRole(role: Role, wanted: Role): string {
  return `its certificate is ${withArticle(role)}'s, not ${withArticle(wanted)}'s`;
}

export function wrongRole(role: Role, wanted: Role): Error {
  return Object.assign(new Error(describeWrongRole(role, wanted)), { code: WRONG_ROLE });
}

export function tlsRequired(): Error {
  return Object.assign(new Error(PLAIN_TO_TLS), { code: TLS_REQUIRED });
}

function wrongName(error: unknown): TlsFailure {
  const { host, cert } = error as { host?: string; cert?: { subjectaltname?: string } };
  const names = cert?.subjectaltname?.replaceAll(/(?:DNS|IP Address):/g, '') ?? 'no address';
  return {
    why: `its certificate is for ${names}, not for ${host}`,
    nextStep: 'Reach it by one of those, or start it with this one as its --hostname or --advertise_ip.',
  };
}

/** OpenSSL gives the other end's alert only in its message, and often with the catch-all code EPROTO. */
function refusedHandshake(error: unknown): TlsFailure {
  return {
    why: `it refused the TLS handshake (${/alert ([a-z ]+)/.exec(messageOf(error))?.[1]})`,
    nextStep: 'Check that both ends have the same CA, and protocols and ciphers in common.',
  };
}

/** `undefined` if TLS has nothing to do with it. */
export function tlsFailureOf(error: unknown): TlsFailure | undefined {
  const code = codeOf(error) ?? '';
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return wrongName(error);
  if (code === WRONG_ROLE) return { why: messageOf(error), nextStep: 'Check the address and the port.' };
  if (code === TLS_REQUIRED)
    return { why: SPEAKS_ONLY_TLS, nextStep: `${HOW_TO_LOG_IN}. With certificates of your own, use https://.` };
  const isAlert = messageOf(error).includes(' alert ');
  return isAlert && (code === 'EPROTO' || !FAILURES[code]) ? refusedHandshake(error) : FAILURES[code];
}
