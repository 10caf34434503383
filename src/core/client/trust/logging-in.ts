// The work behind `mesosctl cluster login` and `logout`.
import { isZooKeeperUrl } from '../../flags/zookeeper-url.js';
import type { JoinToken } from '../../net/tls/joining.js';
import { UsageError, UserError } from '../../runtime/errors.js';
import type { Login } from '../contexts/config-file.js';
import { Contexts } from '../contexts/contexts.js';
import { addLogin, reaches, removeLogin } from '../contexts/login-contexts.js';
import { type Destination, locateMaster, type TargetFlags } from '../contexts/target.js';
import { masterEndpointOf } from '../master-endpoint.js';
import { type LoginReport, reportLogin } from '../reports/contexts.js';
import { Logins } from './logins.js';
import { join, pinMaster, renew, requireRole } from './trust-api.js';

export interface LoginOutcome extends LoginReport {
  /** `null` for a login that was picked by its address. */
  readonly context: string | null;
}

function loginAt({ address, source = 'the local cluster' }: Destination, env: NodeJS.ProcessEnv): Login {
  const login = new Logins(env).find(address);
  if (login) return login;
  throw new UserError(`This user has no login for ${source}.`, {
    code: 'NOT_FOUND',
    nextStep: "'mesosctl context list' shows the logins, and 'mesosctl cluster login TOKEN' makes one.",
  });
}

/** A token does not say where its cluster's masters are elected, so a context with a zk:// URL may well be its own. */
function requireFree(contexts: Contexts, name: string | undefined, { master }: JoinToken): void {
  const taken = contexts.added().find((context) => context.name === name);
  if (!taken || isZooKeeperUrl(taken.master) || reaches(taken, { master, principal: '' })) return;
  throw new UsageError(`The context '${name}' is for ${taken.master}, and the token is for ${master}.`, {
    code: 'CONTEXT_EXISTS',
    nextStep: `Choose another name, or first run 'mesosctl context remove ${name}'. The token has not been used.`,
  });
}

/** The login's context becomes the current one. */
export async function logIn(token: JoinToken, env: NodeJS.ProcessEnv, contextName?: string): Promise<LoginOutcome> {
  // Whatever could keep the login from being saved, such as a damaged file, must show before the token is spent.
  requireRole(token, 'operator');
  const contexts = new Contexts(env);
  requireFree(contexts, contextName, token);
  const { ca } = await pinMaster(token);
  const folder = new Logins(env).folderOf(token.master);
  const { name: principal, certificate, zk } = await join(token, ca, folder.key());
  folder.save({ ca, cert: certificate });
  const login = { master: token.master, principal, zk };
  const context = addLogin(login, env, contextName);
  contexts.use(context);
  return { context: context.name, ...reportLogin(login, env) };
}

export async function renewLogin(flags: TargetFlags, env: NodeJS.ProcessEnv): Promise<LoginOutcome> {
  const master = locateMaster(flags, env);
  const login = loginAt(master, env);
  const folder = new Logins(env).folderOf(login.master);
  folder.save({ cert: (await renew(masterEndpointOf(master, env), folder.key())).certificate });
  return { context: master.context ?? null, ...reportLogin(login, env) };
}

/** `agree` throws to keep the login. */
export async function logOut(
  flags: TargetFlags,
  env: NodeJS.ProcessEnv,
  agree: (login: Login) => Promise<void>,
): Promise<Login> {
  const login = loginAt(locateMaster(flags, env), env);
  await agree(login);
  removeLogin(login, env);
  return login;
}
