// Each detached daemon leaves a file in the state directory, by which later commands find it and stop it.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateDirectory } from '../flags/state-directory.js';
import { SECOND } from '../runtime/clock.js';
import { UserError } from '../runtime/errors.js';
import { IS_WINDOWS } from '../runtime/platform.js';
import { processIdentity } from '../runtime/process-identity.js';
import { receiveSignals, sendSignal, type StopSignal } from './signals.js';

const FORMAT = 1;
const STOP_TIMEOUT = 60 * SECOND;
const STOP_POLL_INTERVAL = 20;

export type DaemonKind = 'master' | 'agent' | 'scheduler';

/** Both what is stored and what `--json` prints. */
export interface DetachedDaemon {
  readonly kind: DaemonKind;
  readonly pid: number;
  /** `host:port`, as this machine reaches it. */
  readonly address: string;
  /** Of an agent or a scheduler: the master that it joins. */
  readonly master?: string;
  readonly work_dir: string;
  readonly log_file: string;
}

interface StoredRecord {
  readonly format: number;
  readonly identity: string | undefined;
  readonly daemon: DetachedDaemon;
}

export class DetachedRecords {
  readonly #directory: string;

  constructor(env: NodeJS.ProcessEnv) {
    this.#directory = join(stateDirectory(env), 'detached');
  }

  /** For the daemon's own process. */
  add(daemon: DetachedDaemon): void {
    const record: StoredRecord = { format: FORMAT, identity: processIdentity(daemon.pid), daemon };
    const path = this.#pathOf(daemon);
    mkdirSync(dirname(path), { recursive: true });
    receiveSignals(pipeBeside(path));
    writeFileSync(`${path}.new`, JSON.stringify(record));
    renameSync(`${path}.new`, path);
  }

  remove(daemon: DetachedDaemon): void {
    removeRecord(this.#pathOf(daemon));
  }

  /** Masters come before agents. A record whose process has gone is removed, even if another process now has its id. */
  running(): DetachedDaemon[] {
    const names = existsSync(this.#directory) ? readdirSync(this.#directory) : [];
    return names
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readLiveRecord(join(this.#directory, name))?.daemon ?? [])
      .sort((a, b) => b.kind.localeCompare(a.kind) || a.work_dir.localeCompare(b.work_dir, 'en', { numeric: true }));
  }

  /** Resolves once the process has ended. SIGUSR1 has an agent kill its tasks first. */
  async stop(daemon: DetachedDaemon, signal: StopSignal): Promise<void> {
    const record = readLiveRecord(this.#pathOf(daemon));
    if (!record) return;
    await sendSignal(signal, daemon.pid, pipeBeside(this.#pathOf(daemon)));
    for (const deadline = Date.now() + STOP_TIMEOUT; processIdentity(daemon.pid) === record.identity;) {
      if (Date.now() > deadline) throw stillRunning(daemon);
      await sleep(STOP_POLL_INTERVAL);
    }
    this.remove(daemon);
  }

  #pathOf({ kind, pid }: DetachedDaemon): string {
    return join(this.#directory, `${kind}-${pid}.json`);
  }
}

const pipeBeside = (path: string): string => `${path}.pipe`;

function removeRecord(path: string): void {
  for (const file of [path, pipeBeside(path)]) rmSync(file, { force: true });
}

function readRecord(path: string): Partial<StoredRecord> | undefined {
  try {
    return { ...(JSON.parse(readFileSync(path, 'utf8')) as StoredRecord) };
  } catch {
    // It was removed meanwhile, or damaged by a crash. Either way it names no process that is safe to signal.
    return undefined;
  }
}

function readLiveRecord(path: string): StoredRecord | undefined {
  const { format = 0, identity, daemon } = readRecord(path) ?? {};
  if (format > FORMAT) refuseIfRunning(path, format);
  if (format !== FORMAT || !identity || !daemon || !Number.isInteger(daemon.pid)) return undefined;
  if (processIdentity(daemon.pid) === identity) return { format, identity, daemon };
  removeRecord(path);
  return undefined;
}

/** To pass over a newer release's daemon would be to say that none runs. Only the file's name can be relied on. */
function refuseIfRunning(path: string, format: number): void {
  const [, kind, pid] = /^(\w+)-(\d+)\.json$/.exec(basename(path)) ?? [];
  if (pid === undefined || processIdentity(Number(pid)) === undefined) return;
  throw new UserError(
    `The record of the detached ${kind} has the format ${format}, and this release reads ${FORMAT}.`,
    {
      code: 'STORE_FORMAT_UNKNOWN',
      nextStep: `Use the release that started it, or a later one. If process ${pid} is not that ${kind}, remove ${path}.`,
    },
  );
}

function stillRunning({ kind, pid, log_file }: DetachedDaemon): UserError {
  return new UserError(
    `The ${kind} (pid ${pid}) was told to stop ${STOP_TIMEOUT / SECOND} s ago, and is still running.`,
    {
      code: 'STOP_TIMED_OUT',
      nextStep: `See what it is doing in ${log_file}, or end it with '${IS_WINDOWS ? 'taskkill /f /pid' : 'kill -9'} ${pid}'.`,
    },
  );
}
