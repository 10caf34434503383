// Small files that hold keys, or say where keys are. Each is replaced whole or not at all.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { SECOND } from '../runtime/clock.js';
import { codeOf, messageOf, UserError } from '../runtime/errors.js';
import { decodeSavedText } from './saved-text.js';

/** An older lock was left by a process that died. */
const LOCK_AGE_MAX = 10 * SECOND;
const LOCK_POLL_INTERVAL = 10;
const OWNER_ONLY = 0o600;
export const WORLD_READABLE = 0o644;

export function writeWhole(path: string, content: string | Uint8Array, mode = OWNER_ONLY): void {
  writing(path, () => {
    // A link, as into a folder of dotfiles, stays a link.
    const target = existsSync(path) ? realpathSync(path) : path;
    const draft = `${target}.${process.pid}.new`;
    mkdirSync(dirname(path), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, content, { mode: OWNER_ONLY, flag: 'wx', flush: true });
    chmodSync(draft, mode);
    renameSync(draft, target);
  });
}

/** No two processes do `work` on one path at once, so that neither loses the other's change. */
export function whileLocked(path: string, work: () => void): void {
  const lock = `${path}.lock`;
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    while (!takeLock(lock)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_INTERVAL);
  });
  try {
    work();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

function takeLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  if (Math.abs(Date.now() - takenAt) > LOCK_AGE_MAX) rmSync(lock, { recursive: true, force: true });
  return false;
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (cause) {
    throw new UserError(`Cannot write ${path}: ${messageOf(cause)}.`, {
      code: 'DIRECTORY_NOT_WRITABLE',
      nextStep: 'Check that this user may write there, and that the disk has room.',
      cause,
    });
  }
}

export function writePrivateRecord(path: string, format: number, record: object): void {
  writeWhole(path, `${JSON.stringify({ format, ...record }, null, 2)}\n`);
}

/** `undefined` if there is no such file. `repair` is the next step if it is damaged. */
export function readPrivateRecord<T extends object>(
  path: string,
  format: number,
  repair: string,
  isWhole: (record: Partial<T>) => record is T,
): T | undefined {
  const unusable = (why: string, nextStep = repair): UserError =>
    new UserError(`Cannot use ${path}: ${why}.`, { code: 'BAD_FILE', nextStep });
  let record: Partial<T> & { format?: number };
  try {
    record = { ...(JSON.parse(decodeSavedText(readFileSync(path))) as typeof record) };
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    if (codeOf(error) === 'EACCES') throw unusable('this user may not read it', 'Run this as the user who owns it.');
    throw unusable(error instanceof SyntaxError ? 'it is not JSON' : messageOf(error));
  }
  if ((record.format ?? 0) > format) throw unusable('a newer mesosctl wrote it', 'Upgrade mesosctl.');
  if (record.format === format && isWhole(record)) return record;
  throw unusable('it is damaged');
}
