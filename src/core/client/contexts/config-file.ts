// The one file in which a user's contexts and logins are listed. It names files that hold secrets, and holds none.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { readPrivateRecord, whileLocked, writePrivateRecord } from '../../flags/private-files.js';

const FORMAT = 1;
const REPAIR = "Correct it, or remove it and start again with 'mesosctl context add' or 'mesosctl cluster login'.";

/** A cluster that the user has given a name. */
export interface Context {
  readonly name: string;
  /** As `--master` takes it. */
  readonly master: string;
  readonly scheduler?: string;
  readonly credential_file?: string;
}

/** A certificate for a secure cluster. It serves whichever context or `--master` names that cluster. */
export interface Login {
  /** `ip:port`. */
  readonly master: string;
  readonly principal: string;
  /** Where the cluster's masters are elected, if it has several. */
  readonly zk?: string;
}

export interface Config {
  /** A context's name. It is absent until one has been chosen. */
  readonly current?: string;
  readonly contexts: readonly Context[];
  readonly logins: readonly Login[];
}

const isText = (value: unknown): boolean => typeof value === 'string' && value !== '';
const isTextIfAny = (value: unknown): boolean => value === undefined || isText(value);

function isContext(context: Partial<Context> | null): boolean {
  const { name, master, scheduler, credential_file } = context ?? {};
  return [name, master].every(isText) && [scheduler, credential_file].every(isTextIfAny);
}

function isLogin(login: Partial<Login> | null): boolean {
  return isText(login?.master) && isText(login?.principal) && isTextIfAny(login?.zk);
}

function isConfig(config: Partial<Config>): config is Config {
  const { current, contexts, logins } = config;
  const hasLists = Array.isArray(contexts) && Array.isArray(logins);
  return hasLists && isTextIfAny(current) && contexts.every(isContext) && logins.every(isLogin);
}

export class ConfigFile {
  readonly directory: string;
  readonly #path: string;

  constructor(env: NodeJS.ProcessEnv) {
    const home = [env.XDG_CONFIG_HOME, env.APPDATA].find((path) => path && isAbsolute(path));
    this.directory = join(home ?? join(homedir(), '.config'), 'mesosctl');
    this.#path = join(this.directory, 'config.json');
  }

  read(): Config {
    return readPrivateRecord(this.#path, FORMAT, REPAIR, isConfig) ?? { contexts: [], logins: [] };
  }

  /** Keys that `change` does not give are kept, even those that only a later version knows. */
  update(change: (config: Config) => Partial<Config>): void {
    whileLocked(this.#path, () => {
      const config = this.read();
      writePrivateRecord(this.#path, FORMAT, { ...config, ...change(config) });
    });
  }
}
