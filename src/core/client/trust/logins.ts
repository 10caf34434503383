// The certificates with which this user reaches secure clusters, by their masters' addresses.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatHostPort, hostPortOf } from '../../flags/addresses.js';
import { parseMasters } from '../../flags/masters.js';
import { formatZooKeeperUrl } from '../../flags/zookeeper-url.js';
import { IdentityFolder } from '../../net/tls/files.js';
import { ConfigFile, type Login } from '../contexts/config-file.js';

/** What reaches a login's cluster. One that has several masters may have been logged in to at each. */
export const clusterOf = ({ zk, master }: Login): string => zk ?? master;

/** Whether `address`, as `--master` takes it, leads to the login's cluster. */
export function isLoginFor(address: string, { master, zk }: Login): boolean {
  const masters = parseMasters(address);
  if ('servers' in masters) return formatZooKeeperUrl(masters) === zk;
  return masters.some((url) => formatHostPort(hostPortOf(url)).replace(/^localhost:/, '127.0.0.1:') === master);
}

export class Logins {
  readonly #file: ConfigFile;

  constructor(env: NodeJS.ProcessEnv) {
    this.#file = new ConfigFile(env);
  }

  all(): readonly Login[] {
    return this.#file.read().logins;
  }

  /** The latest, if there are several. */
  find(address: string): Login | undefined {
    return this.all().findLast((login) => isLoginFor(address, login));
  }

  folderOf(master: string): IdentityFolder {
    return new IdentityFolder(this.#pathOf(master));
  }

  /** Call it once the login's folder is complete. */
  add(login: Login): void {
    this.#file.update(({ logins }) => ({ logins: [...logins.filter(({ master }) => master !== login.master), login] }));
  }

  /** With every other login to its cluster. */
  remove(login: Login): void {
    const removed = this.all().filter((each) => clusterOf(each) === clusterOf(login));
    this.#file.update(({ logins }) => ({ logins: logins.filter((each) => clusterOf(each) !== clusterOf(login)) }));
    for (const { master } of removed) rmSync(this.#pathOf(master), { recursive: true, force: true });
  }

  #pathOf(master: string): string {
    return join(this.#file.directory, 'logins', master.replaceAll(/[^\w.-]/g, '_'));
  }
}
