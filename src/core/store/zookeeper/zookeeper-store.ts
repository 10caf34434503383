// The store in ZooKeeper: a log of batches, which a snapshot replaces from time to time.
import type { StoreFormat } from '../formats.js';
import { GroupCommit } from '../group-commit.js';
import { MemoryStore } from '../memory-store.js';
import { type Change, type Durability, type Store, toChanges } from '../store.js';
import { type BatchKind, NODE_BYTES_MAX, nodesOf } from './batches.js';
import type { Operation } from './connection.js';
import { Fence } from './fence.js';
import type { Layout } from './layout.js';
import type { Session } from './session.js';
import { checkFormat, formatMark, readLog, type StoredLog } from './stored-log.js';

/** A new leader reads every node since the last snapshot, and ZooKeeper lists only about 20,000 in one reply. */
const LOG_NODES = { least: 250, perSnapshotNode: 50, most: 5000 };
const LOG_BYTES_LEAST = 4 * NODE_BYTES_MAX;
const REMOVALS_PER_COMMIT_MAX = 500;

export async function recordsIn({ batches }: StoredLog): Promise<MemoryStore> {
  const records = new MemoryStore();
  await records.write(batches.flatMap(({ changes }) => changes));
  return records;
}

/** The nodes that are in use: a snapshot, and the changes since. */
class Footprint {
  readonly names: string[] = [];
  readonly #nodes = { snapshot: 0, changes: 0 };
  readonly #bytes = { snapshot: 0, changes: 0 };

  add(kind: BatchKind, names: readonly string[], bytes: number): void {
    this.names.push(...names);
    this.#nodes[kind] += names.length;
    this.#bytes[kind] += bytes;
  }

  /** A larger snapshot is rewritten less often, so that what it costs for each change stays level. */
  get isSnapshotDue(): boolean {
    const { least, perSnapshotNode, most } = LOG_NODES;
    const nodesMax = Math.min(Math.max(least, this.#nodes.snapshot * perSnapshotNode), most);
    return this.#nodes.changes >= nodesMax || this.#bytes.changes >= Math.max(LOG_BYTES_LEAST, this.#bytes.snapshot);
  }
}

/**
 * Reads come from memory. Writes made while one batch is on its way go together in the next. A write that resolves is
 * on a quorum's disks; one that fails has landed whole or not at all, and only the next writer can tell which.
 */
class ZooKeeperStore implements Store {
  #last: number;
  #footprint = new Footprint();
  #litter: readonly string[];
  readonly #writes = new GroupCommit(({ changes }) => this.#commit(toChanges(changes)));

  constructor(
    private readonly fence: Fence,
    private readonly layout: Layout,
    private readonly records: MemoryStore,
    { last, batches, litter }: StoredLog,
  ) {
    [this.#last, this.#litter] = [last, litter];
    for (const { kind, names, bytes } of batches) this.#footprint.add(kind, names, bytes);
  }

  async read(prefix: string): Promise<Map<string, Uint8Array>> {
    await this.#writes.committed;
    return this.records.read(prefix);
  }

  write(changes: readonly Change[], durability: Durability): Promise<void> {
    return this.#writes.write(changes, durability);
  }

  close(): Promise<void> {
    return this.#writes.settled();
  }

  async #commit(changes: readonly Change[]): Promise<void> {
    // First, since a torn batch has the names that this one is about to take.
    await this.#removeLitter();
    await this.records.write(changes);
    if (!this.#footprint.isSnapshotDue) return this.#append('changes', changes);
    const everything = toChanges(await this.records.read(''));
    [this.#litter, this.#footprint] = [this.#footprint.names, new Footprint()];
    await this.#append('snapshot', everything);
  }

  async #append(kind: BatchKind, changes: readonly Change[]): Promise<void> {
    const { log } = this.layout;
    const nodes = nodesOf(++this.#last, kind, changes);
    const count: Operation = { kind: 'set', path: log, data: Buffer.from(String(this.#last)), version: -1 };
    for (const [index, { name, data }] of nodes.entries()) {
      const create: Operation = {
        kind: 'create',
        path: `${log}/${name}`,
        data,
        mode: 'persistent',
        readers: 'creator',
      };
      await this.fence.commit(index === nodes.length - 1 ? [create, count] : [create]);
      this.#footprint.add(kind, [name], data.length);
    }
  }

  async #removeLitter(): Promise<void> {
    while (this.#litter.length > 0) {
      const names = this.#litter.slice(0, REMOVALS_PER_COMMIT_MAX);
      await this.fence.commit(names.map((name) => ({ kind: 'remove', path: `${this.layout.log}/${name}` })));
      this.#litter = this.#litter.slice(names.length);
    }
  }
}

/** Shuts out every earlier writer, and only then reads. `writer` is a name that no other has used. The layout must exist. */
export async function takeOverStore(
  session: Session,
  layout: Layout,
  format: StoreFormat,
  writer: string,
): Promise<Store> {
  await checkFormat(session, layout, format);
  const fence = await Fence.raise(session, layout, writer);
  const stored = await readLog(session, layout);
  if (stored.last === 0)
    await fence.commit([{ kind: 'set', path: layout.state, data: Buffer.from(formatMark(format)), version: -1 }]);
  return new ZooKeeperStore(fence, layout, await recordsIn(stored), stored);
}
