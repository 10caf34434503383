// Reads a daemon's secrets, and builds its gate as its flags say.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { badFile } from '../documents/tree.js';
import type { Metrics } from '../metrics/metrics.js';
import { readCredential, readCredentials } from '../net/auth/credential-files.js';
import { ExecutorTokens } from '../net/auth/executor-tokens.js';
import { Gate } from '../net/auth/gate.js';
import { type Credential, Keyring } from '../net/auth/keyring.js';
import type { Realm } from '../net/http/router.js';
import { messageOf } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';
import { IS_WINDOWS } from '../runtime/platform.js';
import type { DaemonKind } from './detached-records.js';

export interface GateFlags {
  readonly work_dir: string;
  readonly credentials?: string;
  readonly http_credentials?: string;
  readonly jwt_secret_key?: string;
  readonly authenticate_http_readonly: boolean;
  readonly authenticate_http_readwrite: boolean;
  readonly authenticate_http_frameworks?: boolean;
  readonly authenticate_http_executors?: boolean;
}

const OTHERS_MAY_USE = 0o007;
const KEY_BYTES = 32;

async function warnIfExposed(path: string, log: Logger): Promise<void> {
  if (IS_WINDOWS || ((await stat(path)).mode & OTHERS_MAY_USE) === 0) return;
  log.warning(`Permissions on '${path}' are too open: other users, and their tasks, can read it. Run chmod o= on it`);
}

export async function openCredential(path: string, log: Logger): Promise<Credential> {
  const credential = await readCredential(path);
  await warnIfExposed(path, log);
  return credential;
}

async function openKeyring(path: string, log: Logger): Promise<Keyring> {
  log.info(`Loading credentials for authentication from '${path}'`);
  const keyring = new Keyring(await readCredentials(path));
  await warnIfExposed(path, log);
  return keyring;
}

/** Kept, so that the executors that outlive an agent can subscribe to the next. */
async function ownKey(workDirectory: string): Promise<string> {
  const path = join(workDirectory, 'meta', 'executor-token-key');
  if (existsSync(path)) return path;
  await writeFile(`${path}.new`, randomBytes(KEY_BYTES), { mode: 0o600, flush: true });
  await rename(`${path}.new`, path);
  return path;
}

async function openTokens({ jwt_secret_key, work_dir }: GateFlags, log: Logger): Promise<ExecutorTokens> {
  const path = jwt_secret_key ?? (await ownKey(work_dir));
  const nextStep = `Give --jwt_secret_key a readable file of ${KEY_BYTES} random bytes, or leave it out to have one made.`;
  const key = await readFile(path).catch((error: unknown) =>
    Promise.reject(badFile(path, `${messageOf(error)}.`, nextStep)),
  );
  if (key.length === 0) throw badFile(path, 'It is empty.', nextStep);
  await warnIfExposed(path, log);
  return new ExecutorTokens(key);
}

function guardedRealms(flags: GateFlags, isMutualTls: boolean): Set<Realm> {
  const asked: [Realm, boolean | undefined][] = [
    ['readonly', flags.authenticate_http_readonly],
    ['readwrite', flags.authenticate_http_readwrite],
    ['scheduler', flags.authenticate_http_frameworks],
    ['executor', flags.authenticate_http_executors],
  ];
  return new Set(asked.filter(([, isOn]) => isMutualTls || isOn).map(([realm]) => realm));
}

export async function openGate(
  daemon: DaemonKind,
  flags: GateFlags,
  { isMutualTls, log, metrics }: { readonly isMutualTls: boolean; readonly log: Logger; readonly metrics: Metrics },
): Promise<Gate> {
  const path = flags.credentials ?? flags.http_credentials;
  const keyring = path === undefined ? undefined : await openKeyring(path, log);
  const guarded = guardedRealms(flags, isMutualTls);
  const hasTokens = daemon === 'agent' && (guarded.has('executor') || flags.jwt_secret_key !== undefined);
  const tokens = hasTokens ? await openTokens(flags, log) : undefined;
  return new Gate({ daemon, guarded, keyring, tokens, requiresCertificate: isMutualTls, metrics });
}
