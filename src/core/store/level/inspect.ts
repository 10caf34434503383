// Reads a store's files without changing them. LevelDB would skip what is damaged, say nothing, and delete the evidence.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../runtime/errors.js';
import { type Entry, Unreadable } from './bytes.js';
import { entriesOfBatch, readLog, spanOf } from './log-file.js';
import { type Manifest, readManifest } from './manifest.js';
import { owedBy, RECEIPT_FILE } from './receipt.js';
import { checkTable, dataBlocksOf, entriesOfBlock } from './table-file.js';

const LOG_NAME = /^\d+\.log$/;
const TABLE_NAME = /^\d+\.ldb$/;

const fileName = (number: number, extension: string): string => `${String(number).padStart(6, '0')}.${extension}`;
const numberOf = (name: string): number => Number.parseInt(name, 10);

class Damage extends Error {}

function inFile<Value>(directory: string, name: string, read: (file: Buffer) => Value): Value {
  try {
    return read(readFileSync(join(directory, name)));
  } catch (error) {
    if (error instanceof Unreadable) throw new Damage(`${name} ${error.message}`);
    if (codeOf(error) === 'ENOENT') throw new Damage(`${name} is missing`);
    if (codeOf(error) === 'EIO') throw new Damage(`${name} cannot be read from the disk`);
    throw error;
  }
}

function manifestIn(directory: string): Manifest {
  const name = inFile(directory, 'CURRENT', (file) => {
    if (!/^MANIFEST-\d{1,20}\n$/.test(file.toString())) throw new Unreadable('names no manifest');
    return file.toString().trim();
  });
  return inFile(directory, name, readManifest);
}

/** The last change in the logs, if they hold any. */
function checkLogs(directory: string, logs: readonly string[]): number | undefined {
  let reached: number | undefined;
  for (const name of logs) {
    inFile(directory, name, (file) => {
      const { records, damagedAt } = readLog(file);
      if (damagedAt !== undefined) throw new Unreadable(`fails its checksum at byte ${damagedAt}`);
      for (const { first, last } of records.map(spanOf)) {
        if (reached !== undefined && first !== reached + 1)
          throw new Unreadable(`goes on with change ${first}, but the one before that is ${reached}`);
        reached = last;
      }
    });
  }
  return reached;
}

function check(directory: string): void {
  const names = readdirSync(directory);
  const owed = owedBy(names.includes(RECEIPT_FILE) ? readFileSync(join(directory, RECEIPT_FILE)) : undefined);
  const isUsed = owed.sequence > 0 || names.some((name) => LOG_NAME.test(name) || TABLE_NAME.test(name));
  if (!isUsed && !names.includes('CURRENT')) return;
  const { log, sequences, tables } = manifestIn(directory);
  for (const [number, size] of tables) {
    inFile(directory, fileName(number, 'ldb'), (file) => {
      if (file.length !== size) throw new Unreadable(`has ${file.length} bytes, and should have ${size}`);
      checkTable(file);
    });
  }
  const later = names.filter((name) => LOG_NAME.test(name) && numberOf(name) > log);
  const logs = [...(log > 0 ? [fileName(log, 'log')] : []), ...later.sort((a, b) => numberOf(a) - numberOf(b))];
  // Later edits also count what was in the log at the time, so they cannot vouch for a log that is now empty.
  const reached = checkLogs(directory, logs) ?? sequences.at(owed.mayHaveRebooted ? -1 : 0) ?? 0;
  if (reached < owed.sequence) {
    const last = logs.at(-1) ?? 'the manifest';
    throw new Damage(
      `${last} is cut short, or a later log is missing: change ${owed.sequence} was stored, and is gone`,
    );
  }
}

/** Names the first damage in a store that no process has open. A tail that a crash has torn is not damage. */
export function damageIn(directory: string): string | undefined {
  try {
    check(directory);
    return undefined;
  } catch (error) {
    if (error instanceof Damage) return error.message;
    throw error;
  }
}

/** The last change in a store that has just been opened. */
export const openingSequence = (directory: string): number => manifestIn(directory).sequences[0] ?? 0;

/** The latest value that can still be read for each key. It may be outdated, or have been deleted since. */
export function readableRecords(directory: string): Map<string, Uint8Array> {
  const latest = new Map<string, Entry>();
  const keep = (entries: Iterable<Entry>): void => {
    for (const entry of entries)
      if (entry.sequence > (latest.get(entry.key)?.sequence ?? 0)) latest.set(entry.key, entry);
  };
  const fromLog = (file: Buffer): void => {
    for (const record of readLog(file).records) unlessDamaged(() => keep(entriesOfBatch(record)));
  };
  const fromTable = (file: Buffer): void => {
    for (const block of dataBlocksOf(file)) unlessDamaged(() => keep(entriesOfBlock(file, block)));
  };
  for (const name of readdirSync(directory)) {
    if (LOG_NAME.test(name)) unlessDamaged(() => inFile(directory, name, fromLog));
    if (TABLE_NAME.test(name)) unlessDamaged(() => inFile(directory, name, fromTable));
  }
  return new Map([...latest].flatMap(([key, { value }]) => (value ? [[key, value]] : [])));
}

function unlessDamaged(read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof Unreadable || error instanceof Damage)) throw error;
  }
}
