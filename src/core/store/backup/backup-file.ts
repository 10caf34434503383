// A backup is JSON Lines: a header, each record as [key, base64], and the SHA-256 of all the lines before the last.
import { createHash, randomUUID } from 'node:crypto';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, UsageError, UserError } from '../../runtime/errors.js';
import { syncDirectory } from '../../runtime/sync-directory.js';
import { MASTER_STORE, SCHEDULER_STORE, type StoreKind, unknownFormat } from '../formats.js';

const VERSION = 1;
const OPENING = /^\{"mesosctl_backup":(\d{1,9})[,}]/;
const OPENING_BYTES_MAX = 32;
const NEWLINE = 0x0a;

export interface Contents {
  readonly kind: StoreKind;
  readonly records: ReadonlyMap<string, Uint8Array>;
}

interface Header {
  readonly owner: string;
  readonly version: number;
}

const lineOf = (value: unknown): Buffer => Buffer.from(`${JSON.stringify(value)}\n`);
const closingOf = (body: Buffer): Buffer => lineOf({ sha256: createHash('sha256').update(body).digest('hex') });

export function encodeBackup({ kind, records }: Contents, now: number): Buffer {
  const header = { mesosctl_backup: VERSION, ...kind.format, created: new Date(now).toISOString() };
  const lines = [...records].map(([key, value]) => lineOf([key, Buffer.from(value).toString('base64')]));
  const body = Buffer.concat([lineOf(header), ...lines]);
  return Buffer.concat([body, closingOf(body)]);
}

function* linesOf(body: Buffer): Generator {
  for (let start = 0, end; (end = body.indexOf(NEWLINE, start)) >= 0; start = end + 1)
    yield JSON.parse(body.toString('utf8', start, end));
}

function unusable(message: string): UserError {
  return new UsageError(message, {
    code: 'BAD_BACKUP',
    nextStep: 'Give a file that `mesosctl store backup` wrote, copied byte for byte. Nothing was changed.',
  });
}

export function decodeBackup(bytes: Buffer, name: string): Contents {
  const version = OPENING.exec(bytes.toString('latin1', 0, OPENING_BYTES_MAX))?.[1];
  if (version === undefined) throw unusable(`${name} is not a backup.`);
  if (Number(version) !== VERSION) throw unknownFormat(name, { found: `backup ${version}` });
  const body = bytes.subarray(0, bytes.lastIndexOf(NEWLINE, -2) + 1);
  if (!bytes.subarray(body.length).equals(closingOf(body)))
    throw unusable(`${name} fails its checksum: it is damaged or cut short.`);
  const [header, ...rows] = [...linesOf(body)] as [Header, ...[key: string, base64: string][]];
  const kind = [MASTER_STORE, SCHEDULER_STORE].find(({ format }) => format.owner === header.owner);
  if (kind?.format.version !== header.version)
    throw unknownFormat(name, { found: `${header.owner} ${header.version}` });
  return { kind, records: new Map(rows.map(([key, value]) => [key, Buffer.from(value, 'base64')])) };
}

/** Private, as definitions hold secrets. A file that is already there stays until the new one is whole and synced. */
export async function saveBackup(path: string, bytes: Buffer): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    const file = await open(draft, 'wx', 0o600);
    await file
      .writeFile(bytes)
      .then(() => file.sync())
      .finally(() => file.close());
    await rename(draft, path);
    syncDirectory(dirname(path));
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    throw new UserError(`Cannot write ${path}: ${messageOf(cause).replaceAll(draft, path)}`, {
      code: 'BACKUP_FAILED',
      nextStep: 'Check that its directory exists, that this user may write there, and that the disk has room.',
      cause,
    });
  }
}
