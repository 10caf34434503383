// The master's list of agents, cached briefly. Offers are no substitute: they show only what is free, and come only
// while a task is due.
import { every, SECOND } from '../../../runtime/clock.js';
import { couldHold, matchCluster } from '../../matching/matcher.js';
import type { Host, TaskNeeds } from '../../matching/needs.js';
import { neverFits } from '../../matching/never-fits.js';
import type { SchedulerContext } from '../context.js';

const FRESH_FOR = SECOND;
const WATCH_INTERVAL = 5 * SECOND;

export class Census {
  /** Absent until the master has first answered. */
  hosts: readonly Host[] | undefined;
  readonly #watchers = new Set<() => void>();
  #takenAt = -Infinity;
  #pending: Promise<readonly Host[]> | undefined;

  constructor(private readonly context: SchedulerContext) {
    every(context.clock, WATCH_INTERVAL, () => this.#refreshForWatchers());
  }

  /** Calls `watcher` once, when there is a newer list. */
  onNext(watcher: () => void): void {
    this.#watchers.add(watcher);
    if (!this.hosts) this.#refreshForWatchers();
  }

  recent(): Promise<readonly Host[]> {
    const isFresh = this.context.clock.now() - this.#takenAt < FRESH_FOR;
    return isFresh && this.hosts ? Promise.resolve(this.hosts) : this.fresh();
  }

  fresh(): Promise<readonly Host[]> {
    return (this.#pending ??= this.#take().finally(() => (this.#pending = undefined)));
  }

  /** Throws, with the reason for each agent, unless one could hold the task when idle. */
  async assertCouldHold(what: string, needs: TaskNeeds): Promise<void> {
    const isPossibleOn = (hosts: readonly Host[]): boolean => hosts.some((host) => couldHold(host, needs));
    if (isPossibleOn(await this.recent())) return;
    const hosts = await this.fresh();
    if (!isPossibleOn(hosts)) throw neverFits(what, matchCluster(needs, hosts));
  }

  async #take(): Promise<readonly Host[]> {
    const hosts = (this.hosts = await this.context.listHosts());
    this.#takenAt = this.context.clock.now();
    const watchers = [...this.#watchers];
    this.#watchers.clear();
    for (const watcher of watchers) watcher();
    return hosts;
  }

  /** The subscription reports a master that cannot be reached, and the next interval tries again. */
  #refreshForWatchers(): void {
    if (this.#watchers.size > 0) this.fresh().catch(() => {});
  }
}
