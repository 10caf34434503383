// Keeps the file sets that frameworks upload, and holds back each task that names one until it has come.
import { mkdirSync, mkdtempSync, readdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { encodeLine, type UploadAnswer, UploadReader } from '../../net/file-set.js';
import { type Clock, every, HOUR, MINUTE, SECOND, type Timer } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import type { FileSetId, StagedFiles } from '../host.js';
import type { Account } from '../launcher.js';
import { SetCopier } from './copy-set.js';
import { receiveSet } from './receive.js';

const SETS_MAX = 1024;
export const KEPT_UNUSED_FOR = HOUR;
/** How long an upload may take to begin, or to send more. */
export const UPLOAD_PATIENCE = MINUTE;
const REVIEW_INTERVAL = 5 * SECOND;

interface StagedSet extends FileSetId {
  isStored: boolean;
  /** When it was last asked for, or some of it came. */
  activeAt: number;
  copies: number;
  upload?: Duplex;
  readonly waiters: { resolve(): void; reject(error: Error): void }[];
}

export interface StagingOptions {
  /** This agent's alone. */
  readonly directory: string;
  readonly clock: Clock;
  readonly log: Logger;
}

const keyOf = ({ frameworkId, setId }: FileSetId): string => `${frameworkId}/${setId}`;

export class StagingArea implements StagedFiles {
  readonly #sets = new Map<string, StagedSet>();
  readonly #copier = new SetCopier();
  readonly #stored: string;
  /** What is on its way in or out, and so is rubbish after a restart. */
  readonly #scratch: string;
  readonly #chores = new Set<Promise<void>>();
  #review: Timer | undefined;

  constructor(private readonly options: StagingOptions) {
    this.#stored = join(options.directory, 'sets');
    this.#scratch = join(options.directory, 'scratch');
    for (const directory of [this.#stored, this.#scratch]) mkdirSync(directory, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.#scratch)) this.#erase(join(this.#scratch, name));
    for (const frameworkId of readdirSync(this.#stored)) {
      const setIds = readdirSync(join(this.#stored, frameworkId));
      for (const setId of setIds) this.#track({ frameworkId, setId }).isStored = true;
      if (setIds.length === 0) this.#discard(frameworkId);
    }
  }

  start(): void {
    this.#review = every(this.options.clock, REVIEW_INTERVAL, () => this.#expire());
  }

  /** Serves one upload. A later one of the same set takes its place. */
  accept(id: FileSetId, connection: Duplex): void {
    const reader = new UploadReader(connection);
    const answer = (last: UploadAnswer): Promise<void> => {
      connection.end(encodeLine(last));
      return reader.drain();
    };
    const upload = this.#receive(id, connection, reader);
    this.#attend(upload.catch(() => {}));
    upload
      .then(
        () => answer({ type: 'stored' }),
        (error: unknown) => answer({ type: 'refused', why: messageOf(error) }),
      )
      .catch(() => connection.destroy());
  }

  async copyInto(sandbox: string, id: FileSetId, owner: Account | undefined): Promise<void> {
    const set = this.#use(id);
    if (!set.isStored) await new Promise<void>((resolve, reject) => set.waiters.push({ resolve, reject }));
    set.copies++;
    try {
      await this.#copier.copy(join(this.#stored, keyOf(set)), sandbox, owner);
    } finally {
      set.copies--;
    }
  }

  drop(frameworkId: string): void {
    for (const set of this.#sets.values()) {
      if (set.frameworkId === frameworkId) this.#remove(set, 'its framework was shut down');
    }
  }

  /** Whole sets stay for the next agent. */
  async close(): Promise<void> {
    this.#review?.cancel();
    for (const { upload } of this.#sets.values()) upload?.destroy();
    while (this.#chores.size > 0) await Promise.all(this.#chores);
  }

  async #receive(id: FileSetId, connection: Duplex, reader: UploadReader): Promise<void> {
    const set = this.#use(id);
    if (set.isStored) return;
    set.upload?.destroy();
    set.upload = connection;
    const draft = mkdtempSync(join(this.#scratch, 'in-'));
    try {
      connection.on('readable', () => (set.activeAt = this.options.clock.now()));
      connection.write(encodeLine({ type: 'wanted' }));
      await receiveSet(reader, draft);
      if (set.upload !== connection) throw new Error('the upload was called off');
      mkdirSync(join(this.#stored, set.frameworkId), { recursive: true });
      renameSync(draft, join(this.#stored, keyOf(set)));
    } catch (error) {
      this.options.log.warning(`Failed to receive the files of framework ${set.frameworkId}: ${messageOf(error)}`);
      this.#erase(draft);
      throw error;
    }
    this.options.log.info(`Stored the file set ${set.setId} of framework ${set.frameworkId}`);
    set.isStored = true;
    set.upload = undefined;
    for (const waiter of set.waiters.splice(0)) waiter.resolve();
  }

  #use(id: FileSetId): StagedSet {
    const known = this.#sets.get(keyOf(id));
    if (!known && this.#sets.size >= SETS_MAX) throw new Error(`the agent already holds ${SETS_MAX} sets of files`);
    const set = known ?? this.#track(id);
    set.activeAt = this.options.clock.now();
    return set;
  }

  #track(id: FileSetId): StagedSet {
    const set: StagedSet = { ...id, isStored: false, activeAt: this.options.clock.now(), copies: 0, waiters: [] };
    this.#sets.set(keyOf(id), set);
    return set;
  }

  #expire(): void {
    for (const set of this.#sets.values()) {
      const isIdle = this.options.clock.now() - set.activeAt >= (set.isStored ? KEPT_UNUSED_FOR : UPLOAD_PATIENCE);
      if (isIdle && set.copies === 0) this.#remove(set, `its client sent nothing for ${UPLOAD_PATIENCE / SECOND} s`);
    }
  }

  /** `why` is for the tasks that still wait for it. */
  #remove(set: StagedSet, why: string): void {
    this.#sets.delete(keyOf(set));
    set.upload?.destroy();
    set.upload = undefined;
    for (const waiter of set.waiters.splice(0)) waiter.reject(new Error(why));
    if (!set.isStored) return;
    const hasOthers = [...this.#sets.values()].some((each) => each.isStored && each.frameworkId === set.frameworkId);
    this.#discard(hasOthers ? keyOf(set) : set.frameworkId);
  }

  /** The name is freed at once, so that no half-removed set is ever taken for a whole one. */
  #discard(name: string): void {
    const path = join(this.#stored, name);
    try {
      const bin = mkdtempSync(join(this.#scratch, 'out-'));
      renameSync(path, bin);
      this.#erase(bin);
    } catch {
      this.#erase(path); // A full disk has no room even for the bin.
    }
  }

  #erase(path: string): void {
    const warn = (error: unknown): void => this.options.log.warning(`Failed to remove '${path}': ${messageOf(error)}`);
    this.#attend(rm(path, { recursive: true, force: true }).catch(warn));
  }

  #attend(chore: Promise<void>): void {
    this.#chores.add(chore);
    void chore.then(() => this.#chores.delete(chore));
  }
}
