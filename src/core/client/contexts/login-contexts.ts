// Keeps contexts and logins in step: a login has a context, and goes with the last context that uses it.
import { hostPortOf } from '../../flags/addresses.js';
import { UserError } from '../../runtime/errors.js';
import { clusterOf, isLoginFor, Logins } from '../trust/logins.js';
import type { Context, Login } from './config-file.js';
import { Contexts, NAME_LENGTH_MAX } from './contexts.js';
import { readAddress } from './target.js';

/** Leaves room for a number after it. */
const HOST_LENGTH_MAX = NAME_LENGTH_MAX - 8;

/** A context whose address cannot be read reaches nothing, so that it can still be listed and removed. */
export function reaches({ name, master }: Context, login: Login): boolean {
  try {
    return isLoginFor(readAddress(master, name), login);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

export function loginOf(context: Context, env: NodeJS.ProcessEnv): Login | undefined {
  return new Logins(env).all().findLast((login) => reaches(context, login));
}

function freeName(contexts: Contexts, { master }: Login): string {
  const { host } = hostPortOf(new URL(`https://${master}`));
  const base = host.replaceAll(/[^\w.-]/g, '_').slice(0, HOST_LENGTH_MAX);
  let name = base;
  for (let number = 2; contexts.find(name); number++) name = `${base}-${number}`;
  return name;
}

/** Stores the login, and gives its context. Unless `name` is given, a new one is called after the master's host. */
export function addLogin(login: Login, env: NodeJS.ProcessEnv, name?: string): Context {
  const contexts = new Contexts(env);
  new Logins(env).add(login);
  const known = contexts.added().find((each) => each.name === (name ?? each.name) && reaches(each, login));
  if (known) return known;
  const context = { name: name ?? freeName(contexts, login), master: clusterOf(login) };
  contexts.add(context);
  return context;
}

/** A context that has a credential or a scheduler of its own is more than its login, and stays. */
export function removeLogin(login: Login, env: NodeJS.ProcessEnv): void {
  const contexts = new Contexts(env);
  for (const context of contexts.added())
    if (reaches(context, login) && !context.credential_file && !context.scheduler) contexts.remove(context);
  new Logins(env).remove(login);
}

/** The logins that no context would use once `removed` are gone. */
export function loginsLeftBy(removed: readonly Context[], env: NodeJS.ProcessEnv): Login[] {
  const others = new Contexts(env).added().filter((context) => removed.every(({ name }) => name !== context.name));
  const logins = new Logins(env).all();
  const isUsedBy = (contexts: readonly Context[], cluster: string): boolean =>
    logins.some((login) => clusterOf(login) === cluster && contexts.some((context) => reaches(context, login)));
  return logins.filter((login) => isUsedBy(removed, clusterOf(login)) && !isUsedBy(others, clusterOf(login)));
}
