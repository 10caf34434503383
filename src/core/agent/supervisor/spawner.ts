// What every way of starting a process must do, and how a program is found.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import type { Command, Exit, Rlimit } from '../launcher.js';
import type { Trees } from './process-trees.js';

export interface Stdio {
  readonly stdin: 'null' | 'pipe';
  /** Open files for stdout and stderr, which stay the caller's to close, or pipes. */
  readonly output: readonly [number, number] | 'pipe';
  /** Whether it also gets a pipe to read as descriptor 3. */
  readonly hasGate?: boolean;
}

export interface Pipes {
  readonly stdin?: Writable;
  readonly stdout?: Readable;
  readonly stderr?: Readable;
}

export interface Child extends Pipes {
  readonly pid: number;
  readonly gate?: Writable;
}

/** Starts a process as the leader of a new session, with default signal handling and only the three standard files. */
export interface Spawner {
  /** Whether the tasks' orphans become our children. */
  readonly adoptsOrphans: boolean;
  /** Where the system itself keeps a task's processes together. */
  readonly trees?: Trees;
  /** A failure is thrown, or comes as a promise where Node tells its cause only later. */
  spawn(command: Command, stdio: Stdio): Child | Promise<never>;
  limit?(pid: number, rlimit: Rlimit): void;
}

/** Told of each child that is reaped, adopted ones included. */
export type ExitListener = (pid: number, exit: Exit) => void;

/** What a shell exits with when it cannot run a program. */
export const NOT_FOUND = 127;
export const NOT_EXECUTABLE = 126;
/** Errors that say the machine is short of something, where any other says that the program is wrong. */
const SHORTAGES = new Set(['EAGAIN', 'ENOMEM', 'EMFILE', 'ENFILE']);

export class SpawnError extends Error {
  /** What a shell would exit with, if the program is to blame. */
  readonly exitCode: number | undefined;

  constructor(program: string, errorName: string) {
    const description = [...getSystemErrorMap().values()].find(([name]) => name === errorName)?.[1];
    super(`Failed to execute '${program}': ${description ?? errorName}`);
    if (!SHORTAGES.has(errorName)) this.exitCode = errorName === 'ENOENT' ? NOT_FOUND : NOT_EXECUTABLE;
  }
}

function inspect(path: string): 'missing' | 'unfit' | 'executable' {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    accessSync(path, constants.X_OK);
    return stats.isFile() ? 'executable' : 'unfit';
  } catch {
    return 'unfit';
  }
}

/** The path that `execvp` would run, given the command's own PATH and directory. */
export function findProgram({ program, environment, directory }: Omit<Command, 'argv'>): string {
  const folders = program.includes('/') ? [''] : (environment.PATH ?? '').split(delimiter);
  let errorName = 'ENOENT';
  for (const folder of program === '' ? [] : folders) {
    const path = resolve(directory, folder, program);
    const verdict = inspect(path);
    if (verdict === 'executable') return path;
    if (verdict === 'unfit') errorName = 'EACCES';
  }
  throw new SpawnError(program, errorName);
}
