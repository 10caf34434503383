// Puts the writes that wait together into one batch, so that they share one trip to the disk or the network.
import type { Change, Durability } from './store.js';

export interface Batch {
  /** The last change to each key. */
  readonly changes: Map<string, Change['value']>;
  /** The most that any of its writes asked for. */
  durability: Durability;
}

/** Commits one batch at a time, while the next one fills. After a batch has failed, no later one is tried. */
export class GroupCommit {
  #filling: Batch | undefined;
  #lastCommit: Promise<void> = Promise.resolve();

  /** `gather` is a wait before each commit, during which more writes may join the batch. */
  constructor(
    private readonly commit: (batch: Batch) => Promise<void>,
    private readonly gather?: () => Promise<void>,
  ) {}

  /** Resolves once every write so far is committed, and rejects if one has failed. */
  get committed(): Promise<void> {
    return this.#lastCommit;
  }

  write(changes: readonly Change[], durability: Durability): Promise<void> {
    const batch = (this.#filling ??= this.#nextBatch());
    for (const { key, value } of changes) batch.changes.set(key, value);
    if (durability === 'machine') batch.durability = durability;
    return this.#lastCommit;
  }

  /** Waits for every write so far. It never rejects, since a failure has been reported to whoever made the write. */
  settled(): Promise<void> {
    return this.#lastCommit.catch(() => {});
  }

  #nextBatch(): Batch {
    const batch: Batch = { changes: new Map(), durability: 'process' };
    this.#lastCommit = this.#lastCommit.then(async () => {
      if (this.gather) await this.gather();
      this.#filling = undefined;
      return this.commit(batch);
    });
    return batch;
  }
}
