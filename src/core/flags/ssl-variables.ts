// Apache Mesos's LIBPROCESS_SSL_* variables. Each is honoured or refused by name.
import { resolve } from 'node:path';
import { UsageError } from '../runtime/errors.js';
import { parsedFrom } from './bad-value.js';
import { boolean } from './value-types.js';

export const SSL_PREFIX = 'LIBPROCESS_SSL_';

/** Under the names that node:tls has for them. */
export interface TlsTuning {
  readonly ciphers?: string;
  readonly ecdhCurve?: string;
  readonly minVersion?: 'TLSv1.3';
  readonly maxVersion?: 'TLSv1.2';
}

/** Certificates that the user manages. The paths are absolute. */
export interface TlsFiles {
  readonly cert?: string;
  readonly key?: string;
  readonly ca?: string;
  readonly caDirectory?: string;
  /** Callers must show a certificate. */
  readonly isMutual: boolean;
  /** Servers' certificates are checked. `undefined` if the user did not say. */
  readonly verifies?: boolean;
  readonly tuning: TlsTuning;
}

const TEXTS = ['KEY_FILE', 'CERT_FILE', 'CA_FILE', 'CA_DIR', 'CIPHERS', 'ECDH_CURVE'];
const SWITCHES = [
  'ENABLED',
  'VERIFY_CERT',
  'VERIFY_SERVER_CERT',
  'REQUIRE_CERT',
  'REQUIRE_CLIENT_CERT',
  'ENABLE_TLS_V1_2',
  'ENABLE_TLS_V1_3',
];

const OFF = ['false', '0'];
const OLD_PROTOCOL = { accepted: OFF, why: 'TLS 1.2 is the oldest protocol spoken' };
const BY_ADDRESS = "daemons know each other by IP address, and look for that in a certificate's alternative names";

/** Those of which only some values can be honoured. */
const LIMITED: Readonly<Record<string, { readonly accepted: readonly string[]; readonly why: string }>> = {
  SUPPORT_DOWNGRADE: { accepted: OFF, why: 'a port speaks either TLS or plain HTTP' },
  ENABLE_SSL_V3: OLD_PROTOCOL,
  ENABLE_TLS_V1_0: OLD_PROTOCOL,
  ENABLE_TLS_V1_1: OLD_PROTOCOL,
  VERIFY_DEPTH: { accepted: [], why: 'the length of a chain cannot be limited here' },
  VERIFY_IPADD: { accepted: ['true', '1'], why: BY_ADDRESS },
  HOSTNAME_VALIDATION_SCHEME: { accepted: ['openssl'], why: BY_ADDRESS },
};

function refusal(name: string, why: string, nextStep = 'Unset it to go on without.'): UsageError {
  return new UsageError(`${SSL_PREFIX}${name} cannot be honoured: ${why}.`, { code: 'NOT_IMPLEMENTED', nextStep });
}

function checkHonoured(name: string, value: string): void {
  if (TEXTS.includes(name) || SWITCHES.includes(name)) return;
  const limit = LIMITED[name];
  if (!limit) throw refusal(name, 'there is no such setting', 'Check its spelling.');
  if (!limit.accepted.includes(value)) throw refusal(name, limit.why);
}

/** The names, less their prefix, of those that are set. */
export function sslVariablesIn(env: NodeJS.ProcessEnv): string[] {
  return Object.keys(env).flatMap((name) =>
    name.startsWith(SSL_PREFIX) && env[name] ? name.slice(SSL_PREFIX.length) : [],
  );
}

function sslSwitch(env: NodeJS.ProcessEnv, name: string): boolean | undefined {
  const value = env[SSL_PREFIX + name];
  return value ? parsedFrom(SSL_PREFIX + name, () => boolean.parse(value, () => undefined)) : undefined;
}

function tuningOf(env: NodeJS.ProcessEnv): TlsTuning {
  const [has12, has13] = [sslSwitch(env, 'ENABLE_TLS_V1_2') ?? true, sslSwitch(env, 'ENABLE_TLS_V1_3') ?? true];
  if (!has12 && !has13) throw refusal('ENABLE_TLS_V1_2', 'with TLS 1.3 off too, no protocol is left');
  const { LIBPROCESS_SSL_CIPHERS: ciphers, LIBPROCESS_SSL_ECDH_CURVE: ecdhCurve } = env;
  return {
    ...(ciphers && { ciphers }),
    ...(ecdhCurve && { ecdhCurve }),
    ...(!has12 && { minVersion: 'TLSv1.3' }),
    ...(!has13 && { maxVersion: 'TLSv1.2' }),
  };
}

/** `undefined` if they leave TLS off. `isOn` is for where something else has turned it on. */
export function readSslVariables(env: NodeJS.ProcessEnv, isOn = false): TlsFiles | undefined {
  const names = sslVariablesIn(env);
  const isEnabled = sslSwitch(env, 'ENABLED');
  if (isEnabled === false && isOn) throw refusal('ENABLED', 'it turns off the TLS that is configured here');
  if (!isEnabled && !isOn) {
    if (isEnabled === false || names[0] === undefined) return undefined;
    throw refusal(names[0], 'TLS is not turned on', `Set ${SSL_PREFIX}ENABLED to true, or to false for plain text.`);
  }
  for (const name of names) checkHonoured(name, env[SSL_PREFIX + name] ?? '');
  const path = (name: string): string | undefined =>
    names.includes(name) ? resolve(env[SSL_PREFIX + name] ?? '') : undefined;
  // On if either name says so, off if one says so, and otherwise not given.
  const either = (name: string, older: string): boolean | undefined =>
    sslSwitch(env, name) || (sslSwitch(env, older) ?? sslSwitch(env, name));
  const isMutual = either('REQUIRE_CLIENT_CERT', 'REQUIRE_CERT') ?? false;
  return {
    cert: path('CERT_FILE'),
    key: path('KEY_FILE'),
    ca: path('CA_FILE'),
    caDirectory: path('CA_DIR'),
    isMutual,
    verifies: isMutual || either('VERIFY_SERVER_CERT', 'VERIFY_CERT'),
    tuning: tuningOf(env),
  };
}
