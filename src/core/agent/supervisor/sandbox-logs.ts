// A sandbox's `stdout` and `stderr` files.
import { closeSync, fchownSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Command } from '../launcher.js';

/** How much of an attached stream is also kept in the sandbox. */
export const COPIED_BYTES_MAX = 8 * 1024 * 1024;

/** Creates both files. They must be new: the sandbox is its user's, who could have put a link in their place. */
export function createLogs({ directory, account }: Command): [number, number] {
  const files: number[] = [];
  const create = (name: string): number => {
    const file = openSync(join(directory, name), 'ax', 0o644);
    files.push(file);
    if (account) fchownSync(file, account.uid, account.gid);
    return file;
  };
  try {
    return [create('stdout'), create('stderr')];
  } catch (error) {
    for (const file of files) closeSync(file);
    throw error;
  }
}

/** Copies the start of a stream to `file`, and closes the file after. */
export function copyStart(source: Readable, file: number, bytesMax = COPIED_BYTES_MAX): void {
  let room = bytesMax;
  const stop = (): void => {
    source.off('data', copy).off('close', stop);
    closeSync(file);
  };
  const copy = (chunk: Buffer): void => {
    try {
      room -= writeSync(file, chunk, 0, Math.min(room, chunk.length));
    } catch {
      // On a full disk the copy ends, and the stream goes on. An unbounded copy is the task's only log, so it keeps trying.
      if (room < Infinity) room = 0;
    }
    if (room === 0) stop();
  };
  source.on('data', copy).on('close', stop);
}
