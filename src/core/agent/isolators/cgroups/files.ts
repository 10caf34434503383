// A cgroup is a directory of small files that the kernel answers from memory, so they are read and written in place.
import { closeSync, constants, openSync, readdirSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../runtime/errors.js';

export const PROCS = 'cgroup.procs';

/** Empty if this kernel has no such file, or the cgroup is gone. */
export function readControl(directory: string, name: string): string {
  try {
    return readFileSync(join(directory, name), 'utf8').trim();
  } catch {
    return '';
  }
}

/** `undefined` for `max`, and for a file that is not there. */
export function readNumber(directory: string, name: string): number | undefined {
  const value = Number.parseInt(readControl(directory, name), 10);
  return Number.isNaN(value) ? undefined : value;
}

/** A file of lines that each hold a name and a number. */
export function readTable(directory: string, name: string): Partial<Record<string, number>> {
  const rows = readControl(directory, name).matchAll(/^(\w+) (\d+)$/gm);
  return Object.fromEntries(Array.from(rows, ([, key = '', value]) => [key, Number(value)]));
}

export function writeControl(directory: string, name: string, value: string | number): void {
  const path = join(directory, name);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_WRONLY | constants.O_TRUNC);
    writeSync(descriptor, String(value));
  } catch (cause) {
    throw new Error(`Cannot write '${value}' to ${path}: ${messageOf(cause).split(',')[0]}`, { cause });
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** For what only some kernels have, or what may have gone already. */
export function tryControl(directory: string, name: string, value: string | number): boolean {
  try {
    writeControl(directory, name, value);
    return true;
  } catch {
    return false;
  }
}

/** One that is outside our pid namespace is listed as 0, and left out. */
export function pidsIn(directory: string): number[] {
  return readControl(directory, PROCS).split('\n').map(Number).filter(Boolean);
}

export function childrenOf(directory: string): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  } catch {
    return [];
  }
}

/** Deepest first. A task that is root can make cgroups beneath its own. */
export function subtreeOf(directory: string): string[] {
  return [...childrenOf(directory).flatMap((name) => subtreeOf(join(directory, name))), directory];
}
