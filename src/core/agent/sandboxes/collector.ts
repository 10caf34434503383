// Removes the sandboxes of ended containers, the oldest first, and the sooner the fuller the disk is.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentFlags } from '../../flags/agent-flags.js';
import { formatDuration } from '../../flags/units.js';
import type { Counter, Metrics } from '../../metrics/metrics.js';
import { type Clock, every, SECOND, type Timer } from '../../runtime/clock.js';
import { ensure } from '../../runtime/collections.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import type { Container, ContainerDirectory, ContainerService } from '../containers/container.js';
import type { ExecutorRun } from '../executors/executor-run.js';
import type { Launch } from '../launcher.js';
import { runOf } from '../sandbox-paths.js';
import { type EndedRun, Ledger } from './ledger.js';
import { findRuns, runRemover } from './runs.js';

/** So that a stream of ending tasks is collected in rounds, and not one by one. */
const PAUSE_MIN = SECOND;
const SORTED_AT_ONCE_MAX = 65_536;

export interface CollectorOptions {
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly settings: Pick<AgentFlags, 'work_dir' | 'gc_delay' | 'gc_disk_headroom' | 'disk_watch_interval'>;
  /** From 0 to 1, if it can be told. */
  diskUsage(): Promise<number | undefined>;
}

export class SandboxCollector implements ContainerService {
  /** The ids of the containers in each run. A task group's share one. */
  readonly #inUse = new Map<string, Set<string>>();
  readonly #directory: string;
  readonly #ledger: Ledger;
  readonly #removed: Counter;
  readonly #failed: Counter;
  #containers: ContainerDirectory | undefined;
  #usage = 0;
  #watch: Timer | undefined;
  #nextRound: Timer | undefined;
  #isBusy = false;
  #isStopped = false;

  constructor(private readonly options: CollectorOptions) {
    const { log, metrics, settings } = options;
    const directory = (this.#directory = join(settings.work_dir, 'meta', 'gc'));
    this.#ledger = new Ledger({ log, directory, inUse: () => this.#inUse.keys() });
    this.#removed = metrics.counter('gc/path_removals_succeeded');
    this.#failed = metrics.counter('gc/path_removals_failed');
    metrics.gauge('gc/path_removals_pending', () => this.#ledger.size);
    metrics.gauge('slave/executor_directory_max_allowed_age_secs', () => Math.round(this.#ageMax) / SECOND);
  }

  open(containers: ContainerDirectory): void {
    const { clock, settings } = this.options;
    this.#containers = containers;
    for (const container of containers.all) this.#hold(container);
    this.#ledger.open(Math.floor(clock.now()));
    this.#watch = every(clock, settings.disk_watch_interval, () => void this.#watchDisk());
    void this.#inTurn(() => this.#adoptUnlisted()).then(() => this.#watchDisk());
  }

  prepare(container: Container, launch: Launch): Launch {
    const run = this.#hold(container);
    if (run !== undefined) this.#ledger.noteUse(run);
    return launch;
  }

  ended(container: Container): void {
    const { id, directory } = container;
    const run = runOf(this.options.settings.work_dir, directory);
    if (run === undefined || this.#isStopped) return;
    if (container.run?.isDefault) this.#holdRestOf(container.run);
    const users = this.#inUse.get(run);
    users?.delete(id);
    if (users?.size) return;
    this.#inUse.delete(run);
    this.#ledger.push({ run, endedAt: Math.floor(this.options.clock.now()) });
    if (!this.#nextRound && !this.#isBusy) this.#planRound();
  }

  stop(): void {
    this.#isStopped = true;
    this.#watch?.cancel();
    this.#nextRound?.cancel();
    this.#ledger.close();
  }

  /** Mesos's formula. */
  get #ageMax(): number {
    const { gc_delay, gc_disk_headroom } = this.options.settings;
    return gc_delay * Math.max(0, 1 - gc_disk_headroom - this.#usage);
  }

  #hold({ id, directory }: Container): string | undefined {
    const run = runOf(this.options.settings.work_dir, directory);
    if (run !== undefined) ensure(this.#inUse, run, () => new Set()).add(id);
    return run;
  }

  /** A task that still waits for its files or its volume has not come to `prepare`, but needs its executor's sandbox. */
  #holdRestOf(executor: ExecutorRun): void {
    for (const container of this.#containers?.all ?? []) if (container.run === executor) this.#hold(container);
  }

  async #watchDisk(): Promise<void> {
    const before = Math.round(100 * this.#usage);
    this.#usage = (await this.options.diskUsage()) ?? this.#usage;
    if (this.#isStopped) return;
    if (Math.round(100 * this.#usage) !== before) {
      const percent = (100 * this.#usage).toFixed(2);
      this.options.log.info(
        `Current disk usage ${percent}%. Max allowed age: ${formatDuration(Math.round(this.#ageMax))}`,
      );
    }
    this.#ledger.repair();
    await this.#inTurn(() => this.#collect(this.#ageMax));
  }

  #planRound(): void {
    const { clock, settings } = this.options;
    const oldest = this.#ledger.oldest();
    if (!oldest) return;
    const wait = Math.max(oldest.endedAt + settings.gc_delay - clock.now(), PAUSE_MIN);
    this.#nextRound = clock.after(wait, () => void this.#inTurn(() => this.#collect(settings.gc_delay)));
  }

  async #inTurn(work: () => Promise<void>): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.#nextRound?.cancel();
    this.#nextRound = undefined;
    await work().catch((error: unknown) => this.options.log.warning(`Cannot collect sandboxes: ${messageOf(error)}`));
    this.#isBusy = false;
    if (!this.#isStopped) this.#planRound();
  }

  async #collect(age: number): Promise<void> {
    const { clock, settings } = this.options;
    const cutOff = clock.now() - age;
    const due = (): EndedRun | undefined => {
      const oldest = this.#isStopped ? undefined : this.#ledger.oldest();
      // An end that lies in the future, as after the clock was set back, must not hold up the rest.
      return oldest && (oldest.endedAt <= cutOff || oldest.endedAt > clock.now() + age) ? oldest : undefined;
    };
    if (!due()) return;
    const remove = await runRemover(settings.work_dir);
    for (let entry = due(); entry; entry = due()) {
      await this.#remove(entry.run, remove);
      if (this.#isStopped) return;
      this.#ledger.dropOldest();
    }
    if (!this.#isStopped) this.#ledger.save();
  }

  async #remove(run: string, remove: (run: string) => Promise<void>): Promise<void> {
    const { log, settings } = this.options;
    const path = join(settings.work_dir, run);
    // One that is in use again will be listed again, and a damaged list must not lead anywhere else.
    if (this.#inUse.has(run) || runOf(settings.work_dir, path) !== run) return;
    try {
      await remove(run);
      this.#removed.increment();
      log.info(`Deleted '${path}'`);
    } catch (error) {
      this.#failed.increment();
      log.warning(`Failed to delete '${path}': ${messageOf(error)}`);
    }
  }

  /** Once in a work directory's life, for the sandboxes that were there before the list was. */
  async #adoptUnlisted(): Promise<void> {
    const { clock, settings } = this.options;
    const mark = join(this.#directory, 'searched');
    if (existsSync(mark)) return;
    const begun = clock.now();
    const found: EndedRun[] = [];
    const list = (): void => {
      for (const entry of found.splice(0).sort((a, b) => a.endedAt - b.endedAt)) this.#ledger.push(entry);
    };
    for await (const { run, endedAt } of findRuns(settings.work_dir)) {
      if (this.#isStopped) return;
      if (!this.#inUse.has(run)) found.push({ run, endedAt: Math.min(endedAt, Math.floor(begun)) });
      if (found.length === SORTED_AT_ONCE_MAX) list();
    }
    if (this.#isStopped) return;
    list();
    writeFileSync(mark, '');
  }
}
