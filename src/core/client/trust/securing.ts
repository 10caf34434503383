// Whether a client speaks TLS to a master, and with which certificates.
import { readSslVariables } from '../../flags/ssl-variables.js';
import { readTlsFiles } from '../../net/tls/files.js';
import type { TlsSettings } from '../../net/tls/settings.js';
import { Logins } from './logins.js';

/** LIBPROCESS_SSL_* come before a login. `undefined` means plain text, unless the address says https. */
export function tlsFor(master: string, env: NodeJS.ProcessEnv): TlsSettings | undefined {
  const files = readSslVariables(env, /^https:/i.test(master) && !env.LIBPROCESS_SSL_ENABLED);
  const hasFiles = files && (files.cert ?? files.key ?? files.ca ?? files.caDirectory) !== undefined;
  const logins = new Logins(env);
  const login = hasFiles ? undefined : logins.find(master);
  if (login) return { ...logins.folderOf(login.master).read(), tuning: files?.tuning };
  return files && readTlsFiles(files);
}
