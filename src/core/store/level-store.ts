// The embedded store: LevelDB, with a check for damage and of the format before it is used.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ClassicLevel } from 'classic-level';
import { codeOf, messageOf, UserError } from '../runtime/errors.js';
import { syncDirectory } from '../runtime/sync-directory.js';
import { formatText, type StoreFormat, unknownFormat } from './formats.js';
import { type Batch, GroupCommit } from './group-commit.js';
import { FORMAT_KEY } from './keys.js';
import { damageIn, openingSequence, readableRecords } from './level/inspect.js';
import { Receipt } from './level/receipt.js';
import { type Change, type Durability, type Patience, readRecord, type Store, toChanges } from './store.js';

/** Sorts after any character that a key can hold. */
const AFTER_ALL = '\u{10ffff}';

/** LevelDB gives no errno, only its text. */
const DISK_FULL = /no space left|quota exceeded|not enough space/i;

function isDiskFull(error: unknown): boolean {
  return error instanceof Error && (DISK_FULL.test(error.message) || isDiskFull(error.cause));
}

const causeOf = (error: unknown): unknown => (error instanceof Error && error.cause ? error.cause : error);
const isLocked = (error: unknown): boolean => codeOf(causeOf(error)) === 'LEVEL_LOCKED';

/** The library spreads each operation over a copy of these options. They list its keys, as adding keys is ten times slower. */
function batchOptions(sync: boolean): { sync: boolean } {
  const options = { sync, type: 'put', key: '', value: undefined, keyEncoding: 'utf8', valueEncoding: 'view' };
  return options;
}

/** The embedded store. Writes go together if made in one turn of the event loop, or while a batch is on its way. */
class LevelStore implements Store {
  readonly #database: ClassicLevel<string, Uint8Array>;
  readonly #receipt: Receipt;
  readonly #writes = new GroupCommit((batch) => this.#commit(batch), nextTurn);

  constructor(
    private readonly directory: string,
    private readonly patience: Patience | undefined,
  ) {
    // Uncompressed, so that level/table-file.ts can check it.
    this.#database = new ClassicLevel(directory, { valueEncoding: 'view', compression: false });
    this.#receipt = new Receipt(directory);
  }

  open(): Promise<void> {
    return this.#patiently(() => this.#open());
  }

  async read(prefix: string): Promise<Map<string, Uint8Array>> {
    await this.#writes.committed;
    const records = await this.#database.iterator({ gte: prefix, lt: prefix + AFTER_ALL }).all();
    return new Map(records.map(([key, value]) => [key.slice(prefix.length), value]));
  }

  write(changes: readonly Change[], durability: Durability): Promise<void> {
    return this.#writes.write(changes, durability);
  }

  async close(): Promise<void> {
    await this.#writes.settled();
    this.#receipt.close();
    await this.#database.close();
  }

  #commit({ changes, durability }: Batch): Promise<void> {
    const sync = durability === 'machine';
    const operations = Array.from(changes, ([key, value]) =>
      value === undefined ? { type: 'del' as const, key } : { type: 'put' as const, key, value },
    );
    return this.#patiently(async () => {
      await this.#database.batch(operations, batchOptions(sync));
      // An empty batch syncs nothing.
      if (operations.length > 0) this.#receipt.add(operations.length, sync);
    });
  }

  async #open(): Promise<void> {
    await this.#database.open();
    this.#receipt.startAt(openingSequence(this.directory));
  }

  /** After a failed write LevelDB's log ends in a torn record, which would hide later ones, so each retry reopens it. */
  async #patiently(work: () => Promise<void>): Promise<void> {
    const { patience } = this;
    for (let failures = 0; ; failures++) {
      try {
        if (failures > 0) await this.#database.close().then(() => this.#open());
        await work();
        return failures > 0 ? patience?.foundRoom() : undefined;
      } catch (error) {
        if (!patience || !isDiskFull(error)) throw error;
        await patience.waitForRoom(causeOf(error));
      }
    }
  }
}

function cannotOpen(directory: string, { owner }: StoreFormat, error: unknown): UserError {
  const cause = causeOf(error);
  if (isLocked(error)) {
    return new UserError(`The work directory is locked: another ${owner} is using ${directory}.`, {
      code: 'WORK_DIR_LOCKED',
      nextStep: `Stop that ${owner}, or give this one its own --work_dir.`,
    });
  }
  return new UserError(`Cannot open the store in ${directory}: ${messageOf(cause)}`, {
    code: 'STORE_UNUSABLE',
    nextStep: 'Check that this user may write there and that the disk has room, or choose another --work_dir.',
    cause,
  });
}

function damaged(directory: string, { owner }: StoreFormat, damage: string): UserError {
  const where = `--work_dir ${dirname(directory)}`;
  return new UserError(`The store in ${directory} is damaged: ${damage}.`, {
    code: 'STORE_DAMAGED',
    nextStep:
      owner === 'agent'
        ? 'Nothing was changed. Start the agent with --no-strict to keep all that can be read. Tasks whose records are lost will be killed.'
        : `Nothing was changed. Put a backup in its place with \`mesosctl store restore FILE ${where}\`. If you have none, \`mesosctl store backup FILE --salvage ${where}\` makes one of what can still be read.`,
  });
}

function checkFormat(directory: string, format: StoreFormat, stored: Uint8Array): void {
  const [known, found] = [formatText(format), Buffer.from(stored).toString()];
  if (found === known) return;
  throw unknownFormat(`The store in ${directory}`, { found, known, alternative: 'choose another --work_dir' });
}

/** Tests the lock without opening the store: these options make every open fail, but only after LevelDB has tried to lock. */
async function assertUnlocked(directory: string, format: StoreFormat): Promise<void> {
  if (!existsSync(directory)) return;
  await new ClassicLevel(directory, { createIfMissing: false, errorIfExists: true }).open().catch((error: unknown) => {
    if (isLocked(error)) throw cannotOpen(directory, format, error);
  });
}

async function assertSound(directory: string, format: StoreFormat): Promise<void> {
  if (damageIn(directory) === undefined) return;
  // Files that another process was writing may only have looked damaged.
  await assertUnlocked(directory, format);
  const damage = damageIn(directory);
  if (damage !== undefined) throw damaged(directory, format, damage);
}

/** Where `replaceLevelStore` builds the new store. */
const draftOf = (directory: string): string => `${directory}.new`;
/** Where it keeps the old one, until the next time. */
const formerPlaceOf = (directory: string): string => `${directory}.old`;

async function putDraftInPlace(directory: string): Promise<void> {
  await rename(draftOf(directory), directory);
  // Or a power cut could bring the old store back, and lose all that has been written to the new one.
  syncDirectory(dirname(directory));
}

/** A replacement ends with two renames. A crash between them leaves no store in place, which must not pass for a new one. */
async function finishReplacement(directory: string): Promise<void> {
  if (existsSync(directory) || !existsSync(draftOf(directory)) || !existsSync(formerPlaceOf(directory))) return;
  await putDraftInPlace(directory);
}

/** Also locks `directory` against other processes until the store is closed. */
export async function openLevelStore(directory: string, format: StoreFormat, patience?: Patience): Promise<Store> {
  let store: LevelStore | undefined;
  try {
    await finishReplacement(directory);
    // Task definitions can hold secrets, so the store is private. Its parents also lead to sandboxes, so they are not.
    await mkdir(dirname(directory), { recursive: true });
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await assertSound(directory, format);
    store = new LevelStore(directory, patience);
    await store.open();
    const stored = await readRecord(store, FORMAT_KEY);
    if (stored) checkFormat(directory, format, stored);
    else await store.write([{ key: FORMAT_KEY, value: Buffer.from(formatText(format)) }], 'machine');
    return store;
  } catch (error) {
    await store?.close();
    throw error instanceof UserError ? error : cannotOpen(directory, format, error);
  }
}

/** What can still be read of a damaged store, which is left as it is. */
export async function salvageLevelStore(directory: string, format: StoreFormat): Promise<Map<string, Uint8Array>> {
  await assertUnlocked(directory, format);
  const records = readableRecords(directory);
  const stored = records.get(FORMAT_KEY);
  if (stored) checkFormat(directory, format, stored);
  records.delete(FORMAT_KEY);
  return records;
}

/** The new store is whole and synced before it takes the place of the old one, which need not be readable. */
export async function replaceLevelStore(
  directory: string,
  format: StoreFormat,
  records: ReadonlyMap<string, Uint8Array>,
): Promise<void> {
  const draft = draftOf(directory);
  await rm(draft, { recursive: true, force: true });
  try {
    const store = await openLevelStore(draft, format);
    await store.write(toChanges(records), 'machine').finally(() => store.close());
    await assertUnlocked(directory, format);
    if (existsSync(directory)) {
      await rm(formerPlaceOf(directory), { recursive: true, force: true });
      await rename(directory, formerPlaceOf(directory));
    }
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    throw error;
  }
  // If this fails the draft stays, for the next start to finish with.
  await putDraftInPlace(directory);
}
