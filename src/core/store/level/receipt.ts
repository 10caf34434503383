// A log that has lost its end looks like one that a crash has torn. This file beside it says how far it must reach.
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { bootIdentity } from '../../runtime/process-identity.js';
import { checksumOf } from './bytes.js';

export const RECEIPT_FILE = 'RECEIPT';

const VERSION = 1;
/** Where each field starts. The checksum is of all that follows it. */
const AT = { checksum: 0, version: 4, boot: 8, synced: 12, written: 20, end: 28 } as const;
const UNKNOWN_BOOT = 0;

/** Cached, as finding it out starts a process on some systems. */
let boot: string | undefined;

function thisBoot(): number {
  boot ??= bootIdentity();
  return boot === undefined ? UNKNOWN_BOOT : checksumOf(Buffer.from(boot));
}

export interface Owed {
  /** The last change that the store must still have. */
  readonly sequence: number;
  /** If so, writes that were not synced may be gone without any damage to the files. */
  readonly mayHaveRebooted: boolean;
}

/** The receipt is never synced itself, so one that is absent or unreadable is no damage, and asks for nothing. */
export function owedBy(receipt: Buffer | undefined): Owed {
  const isSound =
    receipt?.length === AT.end &&
    receipt.readUInt32LE(AT.checksum) === checksumOf(receipt.subarray(AT.version)) &&
    receipt.readUInt32LE(AT.version) === VERSION;
  if (!isSound) return { sequence: 0, mayHaveRebooted: true };
  const mayHaveRebooted = thisBoot() === UNKNOWN_BOOT || receipt.readUInt32LE(AT.boot) !== thisBoot();
  return { sequence: receipt.readDoubleLE(mayHaveRebooted ? AT.synced : AT.written), mayHaveRebooted };
}

export class Receipt {
  readonly #bytes = Buffer.alloc(AT.end);
  readonly #path: string;
  #descriptor: number | undefined;
  #sequence = 0;

  constructor(directory: string) {
    this.#path = join(directory, RECEIPT_FILE);
    this.#bytes.writeUInt32LE(VERSION, AT.version);
    this.#bytes.writeUInt32LE(thisBoot(), AT.boot);
  }

  /** LevelDB has just opened, which syncs all that it has. */
  startAt(sequence: number): void {
    this.#sequence = sequence;
    this.add(0, true);
  }

  /** Overwrites a few cached bytes, which costs less than handing the job to another thread. */
  add(changes: number, isSynced: boolean): void {
    const bytes = this.#bytes;
    bytes.writeDoubleLE((this.#sequence += changes), AT.written);
    if (isSynced) bytes.writeDoubleLE(this.#sequence, AT.synced);
    bytes.writeUInt32LE(checksumOf(bytes.subarray(AT.version)), AT.checksum);
    try {
      this.#descriptor ??= openSync(this.#path, constants.O_WRONLY | constants.O_CREAT);
      writeSync(this.#descriptor, bytes, 0, bytes.length, 0);
    } catch {
      // As on a full disk. A receipt that lags asks for less, and the changes themselves are stored.
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
