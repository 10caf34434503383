// Users and sandboxes on this machine.
import { execFile, type ExecFileException } from 'node:child_process';
import { chownSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { type Clock, SECOND } from '../../runtime/clock.js';
import { BoundedMap } from '../../runtime/collections.js';
import { codeOf, messageOf } from '../../runtime/errors.js';
import { ownUserName } from '../../runtime/own-user.js';
import { IS_WINDOWS } from '../../runtime/platform.js';
import { Turns } from '../../runtime/turns.js';
import type { GroupPlace, Host } from '../host.js';
import type { Account } from '../launcher.js';
import { LATEST_RUN, SANDBOX_MODE } from '../sandbox-paths.js';
import { linkIntoGroup } from './group-sandbox.js';

const ACCOUNTS_CACHED_MAX = 256;
const ACCOUNT_CACHED_FOR = 10 * SECOND;
const LOOKUP_TIMEOUT = 30 * SECOND;

/** `id` consults LDAP and the like, where /etc/passwd does not. */
async function lookUp(user: string): Promise<Account> {
  const numbers = async (option: string): Promise<number[]> => {
    const { stdout } = await promisify(execFile)('id', [option, '--', user], { timeout: LOOKUP_TIMEOUT });
    return stdout.trim().split(' ').map(Number);
  };
  try {
    const [[uid = NaN], groups] = await Promise.all([numbers('-u'), numbers('-G')]);
    const [gid = NaN] = groups;
    if ([uid, gid, ...groups].every(Number.isInteger)) return { uid, gid, groups };
  } catch (error) {
    // Only an exit code means that `id` did not find the user. If a directory service hangs, it is killed instead.
    const { code, signal } = error as ExecFileException;
    const cause = signal ? `'id' gave no answer, and was ended by ${signal}` : messageOf(error);
    if (typeof code !== 'number') throw new Error(`Failed to get user information for '${user}': ${cause}`);
  }
  throw new Error(`Failed to get user information for '${user}': No such user on this agent`);
}

/** A junction needs no privilege, but cannot be renamed over another. */
function joinLatest(directory: string, latest: string): void {
  try {
    rmSync(latest, { force: true, recursive: true });
    symlinkSync(directory, latest, 'junction');
  } catch {
    // Not every file system has junctions, and a task runs as well without this one.
  }
}

function linkLatest(directory: string): void {
  const latest = join(dirname(directory), LATEST_RUN);
  if (IS_WINDOWS) return joinLatest(directory, latest);
  try {
    symlinkSync(directory, latest);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    rmSync(`${latest}.new`, { force: true });
    symlinkSync(directory, `${latest}.new`);
    renameSync(`${latest}.new`, latest);
  }
}

export class LocalHost implements Host {
  readonly #ownName = ownUserName();
  /** One at a time, so that no task starts on a shared directory that is yet to be given to its owner. */
  readonly #joins = new Turns(1);
  readonly #accounts = new BoundedMap<string, { until: number; account: Promise<Account> }>(ACCOUNTS_CACHED_MAX);

  constructor(
    private readonly clock: Clock,
    private readonly switchUser: boolean,
  ) {}

  /** For the log, at the start. */
  get userPolicy(): string {
    if (IS_WINDOWS) return `Every task runs as '${this.#ownName}', since users are not switched on Windows`;
    if (!this.switchUser) return `Every task runs as '${this.#ownName}', since --switch_user is off`;
    if (this.#isRoot) return 'Each task runs as its own user';
    return `This agent is not root, so it runs only the tasks of the user '${this.#ownName}'`;
  }

  async accountOf(user: string): Promise<Account | undefined> {
    if (IS_WINDOWS || !this.switchUser || user === this.#ownName || user === '') return undefined;
    if (this.#isRoot) return this.#cachedAccount(user);
    throw new Error(
      `Cannot run as the user '${user}': this agent runs as '${this.#ownName}', not as root. ` +
        'Run the task as that user, or start the agent as root or with --no-switch_user',
    );
  }

  /** Synchronous inside, as these few calls take less time than a trip through the thread pool. */
  async createSandbox(directory: string, owner: Account | undefined): Promise<void> {
    try {
      mkdirSync(dirname(directory), { recursive: true });
      mkdirSync(directory, { recursive: true, mode: SANDBOX_MODE });
      if (owner) chownSync(directory, owner.uid, owner.gid);
      linkLatest(directory);
    } catch (error) {
      throw new Error(`Failed to create executor directory '${directory}': ${messageOf(error)}`);
    }
  }

  async joinGroup(place: GroupPlace, owner: Account | undefined): Promise<void> {
    try {
      linkLatest(place.parent);
      await this.#joins.take(() => linkIntoGroup(place, owner));
    } catch (error) {
      throw new Error(`Failed to link the task into its group's sandbox '${place.parent}': ${messageOf(error)}`);
    }
  }

  get #isRoot(): boolean {
    return process.geteuid?.() === 0;
  }

  #cachedAccount(user: string): Promise<Account> {
    const now = this.clock.now();
    const cached = this.#accounts.get(user);
    if (cached && cached.until > now) return cached.account;
    const account = lookUp(user);
    this.#accounts.set(user, { until: now + ACCOUNT_CACHED_FOR, account });
    account.catch(() => this.#accounts.delete(user));
    return account;
  }
}
