// Whoever starts a secure master can read its CA's key, and so is logged in without a token.
import type { Context } from '../../client/contexts/config-file.js';
import { addLogin } from '../../client/contexts/login-contexts.js';
import { Logins } from '../../client/trust/logins.js';
import { FIRST_OPERATOR } from '../../net/tls/joining.js';
import { systemClock } from '../../runtime/system.js';
import type { DaemonFlags } from '../hosting.js';
import { authorityIn, folderIn, isDueForRenewal } from './cluster-keys.js';

/** `master` is the master's `ip:port`. A login to it that is still good is left alone. Gives the login's context. */
export async function logInFirstOperator(flags: DaemonFlags, master: string, env: NodeJS.ProcessEnv): Promise<Context> {
  const logins = new Logins(env);
  const [own, folder] = [folderIn(flags.work_dir), logins.folderOf(master)];
  const known = folder.has('cert') && folder.has('key') && folder.has('ca') ? logins.find(master) : undefined;
  const isGood = known !== undefined && folder.ca() === own.ca() && !isDueForRenewal(folder.read().cert);
  if (!isGood) {
    const holder = { role: 'operator', name: FIRST_OPERATOR, publicKey: folder.key(), addresses: [] } as const;
    folder.save({ ca: own.ca(), cert: await (await authorityIn(own)).issue(holder, systemClock.now()) });
  }
  return addLogin({ master, principal: isGood ? known.principal : FIRST_OPERATOR, zk: flags.texts.zk }, env);
}
