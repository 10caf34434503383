// Downloads that are kept for the next task. Only the agent's user can reach the files.
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { unlessAborted } from '../containers/unless-aborted.js';

const ENTRIES_MAX = 10_000;
const FILE_NAME = /^[\da-f-]{36}\.cached$/;

/** The cache cannot take this file, so it is to be fetched without. */
export class CacheUnavailable extends Error {}

/** Creates `file`, and reserves its size before it writes that much. */
export type Download = (file: string, signal: AbortSignal, reserve: (bytes: number) => void) => Promise<void>;

/** The file stays until it is released. */
export interface Lease {
  readonly file: string;
  release(): void;
}

interface Entry {
  readonly key: string;
  readonly file: string;
  readonly controller: AbortController;
  /** Absent once the file is whole. */
  download?: Promise<void>;
  bytes: number;
  users: number;
}

export interface FetchCacheOptions {
  readonly log: Logger;
  readonly directory: string;
  readonly capacity: number;
}

export class FetchCache {
  /** The least recently used first. */
  readonly #entries = new Map<string, Entry>();
  #used = 0;

  constructor(private readonly options: FetchCacheOptions) {}

  get used(): number {
    return this.#used;
  }

  /** Removes the files of the agent's last run, and nothing else. */
  clear(): void {
    const { directory, log } = this.options;
    try {
      this.#checkDirectory();
      for (const name of readdirSync(directory)) if (FILE_NAME.test(name)) rmSync(join(directory, name));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') log.warning(`Cannot clear the fetcher's cache: ${messageOf(error)}`);
    }
  }

  /** Callers with one key share one download, which goes on for as long as any of them waits. */
  async lease(key: string, download: Download, signal: AbortSignal): Promise<Lease> {
    signal.throwIfAborted();
    const entry = this.#find(key) ?? this.#begin(key, download);
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    entry.users++;
    try {
      if (entry.download) await unlessAborted(entry.download, signal);
      const release = (): void => {
        entry.users--;
      };
      return { file: entry.file, release };
    } catch (error) {
      if (--entry.users === 0 && entry.download) this.#withdraw(entry);
      throw error;
    }
  }

  #find(key: string): Entry | undefined {
    const entry = this.#entries.get(key);
    if (!entry || entry.download || existsSync(entry.file)) return entry;
    this.#remove(entry);
    return undefined;
  }

  #begin(key: string, download: Download): Entry {
    const { directory } = this.options;
    this.#makeRoom(0, 1);
    try {
      mkdirSync(dirname(directory), { recursive: true });
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      this.#checkDirectory();
    } catch (cause) {
      throw new CacheUnavailable(messageOf(cause), { cause });
    }
    const file = join(directory, `${randomUUID()}.cached`);
    const entry: Entry = { key, file, controller: new AbortController(), bytes: 0, users: 0 };
    entry.download = download(file, entry.controller.signal, (bytes) => this.#reserve(entry, bytes)).then(
      () => {
        entry.download = undefined;
        if (entry.controller.signal.aborted) this.#remove(entry);
      },
      (error: unknown) => {
        this.#remove(entry);
        throw error;
      },
    );
    return entry;
  }

  /** --fetcher_cache_dir may be under /tmp, where anyone could have made this first. */
  #checkDirectory(): void {
    const { directory } = this.options;
    const stats = lstatSync(directory);
    if (!stats.isDirectory() || stats.uid !== (process.geteuid?.() ?? stats.uid))
      throw new Error(`'${directory}' is not a directory of the agent's user`);
  }

  #reserve(entry: Entry, bytes: number): void {
    this.#makeRoom(bytes - entry.bytes, 0);
    this.#used += bytes - entry.bytes;
    entry.bytes = bytes;
  }

  /** Evicts nothing unless that is enough. */
  #makeRoom(bytes: number, entries: number): void {
    let excessBytes = this.#used + bytes - this.options.capacity;
    let excessEntries = this.#entries.size + entries - ENTRIES_MAX;
    const isEnough = (): boolean => excessBytes <= 0 && excessEntries <= 0;
    const victims: Entry[] = [];
    for (const entry of this.#entries.values()) {
      if (isEnough()) break;
      if (entry.users > 0) continue;
      victims.push(entry);
      excessBytes -= entry.bytes;
      excessEntries--;
    }
    if (!isEnough()) throw new CacheUnavailable('there is no room within --fetcher_cache_size');
    for (const victim of victims) this.#remove(victim);
  }

  #withdraw(entry: Entry): void {
    if (this.#entries.get(entry.key) === entry) this.#entries.delete(entry.key);
    entry.controller.abort();
  }

  #remove(entry: Entry): void {
    this.#withdraw(entry);
    this.#used -= entry.bytes;
    entry.bytes = 0;
    try {
      rmSync(entry.file, { force: true });
    } catch (error) {
      this.options.log.warning(`Cannot remove a file of the fetcher's cache: ${messageOf(error)}`);
    }
  }
}
