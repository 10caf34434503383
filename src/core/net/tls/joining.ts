// Join tokens, and the calls by which a secure cluster's master hands out tokens and certificates.
import { createHash } from 'node:crypto';
import { UsageError } from '../../runtime/errors.js';
import { type Role, ROLES } from './settings.js';

export const TOKENS_PATH = '/mesosctl/trust/tokens';
export const JOIN_PATH = '/mesosctl/trust/join';
export const RENEW_PATH = '/mesosctl/trust/renew';

/** The operator whom `master start --secure` logs in. */
export const FIRST_OPERATOR = 'admin';
/** A common name has 64 characters at most. */
export const OPERATOR_NAME = /^\w[\w.@-]{0,63}$/;
export const SECRET_BYTES = 24;

export interface TokenRequest {
  readonly role: Role;
  /** Of an operator. */
  readonly name?: string;
  readonly ttl_seconds: number;
  readonly uses: number;
  /** An address that the holder may have in its certificate, although it does not call from there. */
  readonly address?: string;
}

export interface TokenReport {
  readonly token: string;
  readonly role: Role;
  readonly principal: string | null;
  readonly expires_at: string;
  readonly uses: number;
}

export interface Grant {
  readonly name: string;
  /** PEM. A master gets the CA's key instead, and signs its own. */
  readonly certificate?: string;
  readonly ca_key?: string;
  /** Where the masters are elected, if there are several. */
  readonly zk?: string;
}

export interface JoinToken {
  readonly role: Role;
  /** `ip:port`. */
  readonly master: string;
  /** Of the CA's certificate. */
  readonly fingerprint: string;
  readonly secret: string;
}

const TOKEN_VERSION = /^mesosctl(\d{1,4}):/;
const TOKEN = /^mesosctl1:([a-z]+):([\d.]{7,15}:\d{1,5}):([\w-]{43}):([\w-]{32})$/;

export function fingerprintOf(der: Uint8Array): string {
  return createHash('sha256').update(der).digest('base64url');
}

export function formatToken({ role, master, fingerprint, secret }: JoinToken): string {
  return ['mesosctl1', role, master, fingerprint, secret].join(':');
}

/** The complaint does not repeat the text, which may be most of a secret. */
export function parseToken(text: string): JoinToken {
  const version = Number(TOKEN_VERSION.exec(text.trim())?.[1]);
  if (version > 1) {
    throw new UsageError(`That join token is from a newer mesosctl: its format is ${version}, and this one reads 1.`, {
      code: 'BAD_TOKEN',
      nextStep: "Upgrade mesosctl on this machine to the master's version, and use the token again.",
    });
  }
  const [, word, master, fingerprint, secret] = TOKEN.exec(text.trim()) ?? [];
  const role = ROLES.find((each) => each === word);
  if (role && master && fingerprint && secret && URL.canParse(`https://${master}`))
    return { role, master, fingerprint, secret };
  throw new UsageError('That is not a join token, or not the whole of one.', {
    code: 'BAD_TOKEN',
    nextStep: "Copy all of what 'mesosctl cluster token' prints. It is one word, and starts with mesosctl1:.",
  });
}
