import { expiryOf, type IdentityFolder } from '../../net/tls/files.js';
import { UserError } from '../../runtime/errors.js';
import type { Context, Login } from '../contexts/config-file.js';
import { Contexts } from '../contexts/contexts.js';
import { loginOf } from '../contexts/login-contexts.js';
import { Logins } from '../trust/logins.js';
import { instant } from './values.js';

export interface LoginReport {
  readonly master: string;
  readonly principal: string;
  /** `null` if the certificate cannot be read. */
  readonly expires_at: string | null;
  /** Paths, for other programs. */
  readonly ca_file: string;
  readonly cert_file: string;
  readonly key_file: string;
}

export interface ContextReport {
  readonly name: string;
  readonly current: boolean;
  readonly master: string;
  readonly scheduler: string | null;
  readonly credential_file: string | null;
  readonly login: LoginReport | null;
}

function expiryIn(folder: IdentityFolder): string | null {
  try {
    return instant(expiryOf(folder.read().cert));
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

export function reportLogin({ master, principal }: Login, env: NodeJS.ProcessEnv): LoginReport {
  const folder = new Logins(env).folderOf(master);
  const { ca, cert, key } = folder.paths;
  return { master, principal, expires_at: expiryIn(folder), ca_file: ca, cert_file: cert, key_file: key };
}

export function reportContext(context: Context, env: NodeJS.ProcessEnv): ContextReport {
  const { name, master, scheduler = null, credential_file = null } = context;
  const login = loginOf(context, env);
  const current = name === new Contexts(env).currentName();
  return { name, current, master, scheduler, credential_file, login: login ? reportLogin(login, env) : null };
}
