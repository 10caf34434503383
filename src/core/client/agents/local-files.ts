// The files on this machine that `--file` names.
import { randomUUID } from 'node:crypto';
import { accessSync, constants, lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { ENTRIES_MAX, type Entry, MODE_BITS, RESERVED_NAMES } from '../../net/file-set.js';
import { codeOf, messageOf, UsageError } from '../../runtime/errors.js';

export interface LocalEntry {
  /** As the user would write it. */
  readonly source: string;
  readonly entry: Entry;
}

export interface TaskFiles {
  readonly id: string;
  readonly entries: readonly LocalEntry[];
}

/** Lists what `paths` hold, and throws a `UsageError` for anything that could not be copied into a sandbox. */
export async function checkFiles(paths: readonly string[] = []): Promise<TaskFiles | undefined> {
  const sources = new Map<string, string>();
  const entries: LocalEntry[] = [];
  for (const path of new Set(paths)) {
    const isContents = /(?:^|\/)\.\.?\/*$/.test(path.replaceAll(sep, '/')) || basename(resolve(path)) === '';
    for (const source of isContents ? childrenOf(path).map((name) => join(path, name)) : [path]) {
      const name = basename(source);
      claim(name, source, sources);
      collect(source, name, !isContents, entries);
    }
  }
  return entries.length > 0 ? { id: randomUUID(), entries } : undefined;
}

export function unreadableFile(source: string, cause: unknown): UsageError {
  const why = [...getSystemErrorMap().values()].find(([name]) => name === codeOf(cause))?.[1] ?? messageOf(cause);
  return new UsageError(`--file: Cannot read '${source}': ${why}.`, {
    code: 'FILE_UNREADABLE',
    nextStep: 'Give files and directories that exist on this machine, and that you may read.',
    cause,
  });
}

function claim(name: string, source: string, sources: Map<string, string>): void {
  const rival = RESERVED_NAMES.includes(name) ? `the task's own ${name}` : sources.get(name);
  sources.set(name, `'${source}'`);
  if (rival === undefined) return;
  throw new UsageError(`--file: ${rival} and '${source}' would both be '${name}' in the sandbox.`, {
    code: 'FILE_NAME_TAKEN',
    nextStep: 'Rename it, or give the directory that holds it.',
  });
}

function collect(source: string, path: string, followsLink: boolean, entries: LocalEntry[]): void {
  const entry = reading(source, () => describe(source, path, followsLink));
  if (entries.push({ source, entry }) > ENTRIES_MAX) {
    throw new UsageError(`--file: With '${source}' there are over ${ENTRIES_MAX} files.`, {
      code: 'TOO_MANY_FILES',
      nextStep: 'Pack them with tar, and have the task unpack them.',
    });
  }
  if (entry.type !== 'directory') return;
  for (const name of childrenOf(source)) collect(join(source, name), `${path}/${name}`, false, entries);
}

function describe(source: string, path: string, followsLink: boolean): Entry {
  const stats = followsLink ? statSync(source) : lstatSync(source);
  const mode = stats.mode & MODE_BITS;
  if (stats.isSymbolicLink()) return { type: 'link', path, target: readlinkSync(source) };
  if (stats.isDirectory()) return { type: 'directory', path, mode };
  if (!stats.isFile()) throw new Error('it is a pipe, a socket or a device');
  accessSync(source, constants.R_OK);
  return { type: 'file', path, mode, size: stats.size };
}

function childrenOf(directory: string): string[] {
  return reading(directory, () => readdirSync(directory));
}

function reading<T>(source: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw unreadableFile(source, error);
  }
}
