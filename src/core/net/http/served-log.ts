// A daemon's own log, as `/files/*` and the operator API serve it.
import { open, stat } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Caller, Guard } from '../../access/guard.js';
import { codeOf, messageOf } from '../../runtime/errors.js';
import { authorize } from './authorization.js';
import { HttpError } from './exchange.js';
import type { FileSource } from './files.js';

const LOG_PATHS = { master: '/master/log', agent: '/slave/log' } as const;

const normalized = (path: string): string => posix.resolve('/', path);

/** The path that a caller gives is only compared with the log's, and never opened. */
export class ServedLog {
  readonly #path: string;

  /** There is no `file` without `--log_dir`. */
  constructor(
    private readonly daemon: keyof typeof LOG_PATHS,
    private readonly file: string | undefined,
    private readonly guard: Guard,
  ) {
    this.#path = LOG_PATHS[daemon];
  }

  /** Its part of `/files/debug`. */
  get roots(): Record<string, string> {
    return this.file === undefined ? {} : { [this.#path]: this.file };
  }

  /** Whether the path names the log, or the directory that it appears in. */
  covers(path: string): boolean {
    return [this.#path, posix.dirname(this.#path)].includes(normalized(path));
  }

  sourceFor(caller: Caller): FileSource {
    authorize(this.guard, caller, ['access_mesos_logs']);
    return {
      open: (path) => this.#use(path, async (log) => ({ path: log, stats: await stat(log), handle: await open(log) })),
      list: (path) =>
        this.#use(this.covers(path) ? this.#path : path, async (log) => [{ path: this.#path, stats: await stat(log) }]),
    };
  }

  async #use<T>(path: string, use: (file: string) => Promise<T>): Promise<T> {
    const { daemon, file } = this;
    if (file === undefined) throw new HttpError(404, `This ${daemon} serves no log, as it has no --log_dir.\n`);
    if (normalized(path) !== this.#path)
      throw new HttpError(404, `There is no file at '${path}'. The ${daemon}'s log is at ${this.#path}.\n`);
    try {
      return await use(file);
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      throw new HttpError(404, `The ${daemon}'s log cannot be read: ${messageOf(error)}.\n`);
    }
  }
}
