// Puts a container's URIs in its sandbox. The work is done elsewhere, by a process with the rights of its user.
import { MEBIBYTE } from '../../flags/units.js';
import type { Counter, Metrics } from '../../metrics/metrics.js';
import { FILES_GUARD_URI } from '../../net/file-set.js';
import type { CommandInfo } from '../../protocol/messages.js';
import { fromMilli } from '../../resources/scalar.js';
import type { Logger } from '../../runtime/logger.js';
import type { Container, ContainerService } from '../containers/container.js';
import { sharedPathsOf } from '../executors/shared-paths.js';
import type { Account, Launch } from '../launcher.js';
import { linkNameOf, OUTPUT_NAMES } from '../sandbox-paths.js';
import { fileSetOf } from '../task.js';
import { CacheUnavailable, type Download, type FetchCache, type Lease } from './cache.js';
import type { Item, RunJob, SandboxJob } from './jobs.js';
import { itemOf } from './uris.js';

export interface FetcherOptions {
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Absent if it is turned off. */
  readonly cache: FetchCache | undefined;
  readonly run: RunJob;
  readonly frameworksHome: string | undefined;
  readonly stallTimeout: number;
}

/** The guard is there to fail on an agent that has not delivered the task's files. This one has. */
function urisOf({ command: { uris = [] }, task }: Container): readonly CommandInfo.URI[] {
  return uris.filter(({ value }) => value !== FILES_GUARD_URI || !task || fileSetOf(task.info) === undefined);
}

function boundsOf({ resources, task }: Container): Pick<SandboxJob, 'reserved' | 'bytesMax'> {
  const volumes = resources.items.flatMap(({ kind }) => kind.disk?.volume ?? []);
  const disk = fromMilli(resources.filter(({ kind }) => !kind.disk?.volume).scalar('disk'));
  const shared = sharedPathsOf(task?.info.container).map(({ name }) => name);
  return {
    reserved: [...OUTPUT_NAMES, ...volumes.map(linkNameOf), ...shared],
    bytesMax: disk > 0 ? disk * MEBIBYTE : undefined,
  };
}

export class Fetcher implements ContainerService {
  readonly #succeeded: Counter;
  readonly #failed: Counter;

  constructor(private readonly options: FetcherOptions) {
    this.#succeeded = options.metrics.counter('containerizer/fetcher/task_fetches_succeeded');
    this.#failed = options.metrics.counter('containerizer/fetcher/task_fetches_failed');
  }

  open(): void {
    this.options.cache?.clear();
  }

  prepare(container: Container, launch: Launch, signal: AbortSignal): Launch | Promise<Launch> {
    const uris = urisOf(container);
    if (uris.length === 0) return launch;
    return this.#fetch(container, uris, launch.command.account, signal).then(
      () => {
        this.#succeeded.increment();
        return launch;
      },
      (error: unknown) => {
        if (!signal.aborted) this.#failed.increment();
        throw error;
      },
    );
  }

  async #fetch(
    container: Container,
    uris: readonly CommandInfo.URI[],
    account: Account | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { log, run, frameworksHome, stallTimeout } = this.options;
    const { id, directory, user } = container;
    const wanted = uris.map((uri) => ({ item: itemOf(uri, frameworksHome), mayCache: uri.cache }));
    const items: Item[] = [];
    const leases: Lease[] = [];
    try {
      for (const { item, mayCache } of wanted) {
        log.info(`Fetching URI '${item.shown}' for container ${id}`);
        const lease = mayCache ? await this.#lease(item, user, account, signal) : undefined;
        if (lease) leases.push(lease);
        items.push({ ...item, cached: lease?.file });
      }
      await run({ kind: 'sandbox', account, stallTimeout, directory, items, ...boundsOf(container) }, signal);
    } finally {
      for (const lease of leases) lease.release();
    }
  }

  async #lease(
    item: Item,
    user: string,
    account: Account | undefined,
    signal: AbortSignal,
  ): Promise<Lease | undefined> {
    const { cache, log, run, stallTimeout } = this.options;
    const download: Download = (file, ...rest) => run({ kind: 'cache', account, stallTimeout, item, file }, ...rest);
    try {
      return await cache?.lease(JSON.stringify([user, item.source]), download, signal);
    } catch (error) {
      if (!(error instanceof CacheUnavailable)) throw error;
      log.warning(`Fetching '${item.shown}' without the cache: ${error.message}`);
      return undefined;
    }
  }
}
