// Reads the log of batches. The `log` node holds the number of the last one, and is set with that batch's last node.
import { UserError } from '../../runtime/errors.js';
import { Turns } from '../../runtime/turns.js';
import { formatText, type StoreFormat, unknownFormat } from '../formats.js';
import type { Change } from '../store.js';
import { changesIn, listBatches, type ListedBatch } from './batches.js';
import type { Layout } from './layout.js';
import type { Session } from './session.js';

const LAYOUT_VERSION = 1;
/** Few enough that the session's probes do not queue behind them for long. */
const READS_AT_ONCE_MAX = 32;

export interface StoredLog {
  readonly last: number;
  /** From the latest snapshot on. */
  readonly batches: readonly (ListedBatch & { readonly changes: readonly Change[]; readonly bytes: number })[];
  /** Nodes that a writer left when it was cut short: part of a batch, or what a snapshot had replaced. */
  readonly litter: readonly string[];
}

/** What the `state` node holds: the format of the records, and the version of how they are laid out in nodes. */
export function formatMark(format: StoreFormat): string {
  return `${formatText(format)}, layout ${LAYOUT_VERSION}`;
}

async function readText(session: Session, path: string): Promise<string> {
  return Buffer.from((await session.read(path))?.data ?? []).toString();
}

export async function checkFormat(session: Session, { state }: Layout, format: StoreFormat): Promise<void> {
  const [known, found] = [formatMark(format), await readText(session, state)];
  if (found === '' || found === known) return;
  throw unknownFormat(`The store in ZooKeeper at ${state}`, { found, known, alternative: 'give --zk another path' });
}

/** 0 if nothing has ever been stored. */
export async function lastBatchNumber(session: Session, { log }: Layout): Promise<number> {
  return Number(await readText(session, log));
}

function damaged({ state, log }: Layout, problem: string): UserError {
  return new UserError(`The store in ZooKeeper is damaged: under ${log}, ${problem}.`, {
    code: 'STORE_DAMAGED',
    nextStep: `Stop every master, delete ${state} in ZooKeeper, and restore a backup with \`mesosctl store restore\`.`,
  });
}

/** The batches that are needed to rebuild the records. */
function liveBatches(layout: Layout, listed: readonly ListedBatch[], last: number): ListedBatch[] {
  const counted = listed.filter(({ number }) => number <= last);
  const first = counted.findLast(({ kind }) => kind === 'snapshot')?.number ?? 1;
  const live = counted.filter(({ number }) => number >= first);
  for (let number = first; number <= last; number++) {
    const batch = live[number - first];
    if (batch?.number !== number || !batch.isWhole) throw damaged(layout, `batch ${number} of ${last} lacks a node`);
  }
  // Only one batch is ever under way.
  if (!Number.isSafeInteger(last) || listed.some(({ number }) => number > last + 1))
    throw damaged(layout, 'the number of the last batch is wrong');
  return live;
}

export async function readLog(session: Session, layout: Layout): Promise<StoredLog> {
  const [last, names] = await Promise.all([lastBatchNumber(session, layout), session.children(layout.log)]);
  const listed = listBatches(names);
  const live = new Set(liveBatches(layout, listed, last));
  const turns = new Turns(READS_AT_ONCE_MAX);
  const readPart = async (name: string): Promise<Uint8Array> =>
    (await turns.take(() => session.read(`${layout.log}/${name}`)))?.data ?? Buffer.alloc(0);
  const readBatch = async (batch: ListedBatch): Promise<StoredLog['batches'][number]> => {
    const parts = await Promise.all(batch.names.map(readPart));
    const changes = changesIn(parts);
    if (!changes) throw damaged(layout, `batch ${batch.number} fails its checksum`);
    return { ...batch, changes, bytes: parts.reduce((sum, part) => sum + part.length, 0) };
  };
  const litter = listed.filter((batch) => !live.has(batch)).flatMap((batch) => batch.names);
  return { last, batches: await Promise.all([...live].map(readBatch)), litter };
}
