// disk/du: walks each container's sandbox and persistent volumes now and then, and ends one that has outgrown its disk.
import { lstat, opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { MEBIBYTE } from '../../flags/units.js';
import type { Resource } from '../../protocol/messages.js';
import { toWire } from '../../protocol/resources.js';
import { Resources } from '../../resources/resources.js';
import { fromMilli } from '../../resources/scalar.js';
import type { Timer } from '../../runtime/clock.js';
import { ensure } from '../../runtime/collections.js';
import type { Container, ContainerDirectory, Usage } from '../containers/container.js';
import type { ExecutorRun } from '../executors/executor-run.js';
import { placeOf } from '../operations/volumes.js';
import { GROUP_CONTAINERS } from '../sandbox-paths.js';
import { megabytes } from './allowance.js';
import type { Aspect, Isolator, IsolatorContext } from './isolator.js';

const BLOCK_BYTES = 512;

/** As `du -x` counts: blocks in use, a hard link once, and nothing behind a symbolic link or on another disk. */
export async function bytesUnder(root: string, signal?: AbortSignal, except?: string): Promise<number> {
  const top = await lstat(root).catch(() => undefined);
  const folders = top?.isDirectory() ? [root] : [];
  const linked = new Set<number>();
  let bytes = 0;
  const count = async (path: string): Promise<void> => {
    const stats = await lstat(path).catch(() => undefined);
    if (!stats || path === except || stats.dev !== top?.dev || linked.has(stats.ino)) return;
    if (stats.isDirectory()) folders.push(path);
    else if (stats.nlink > 1) linked.add(stats.ino);
    bytes += process.platform === 'win32' ? stats.size : stats.blocks * BLOCK_BYTES;
  };
  for (let folder = folders.pop(); folder !== undefined && !signal?.aborted; folder = folders.pop()) {
    try {
      for await (const { name } of await opendir(folder)) await count(join(folder, name));
    } catch {
      // The task has removed it since, or keeps us out.
    }
  }
  return bytes;
}

/** A directory, and the disk that it may fill. */
interface Quota {
  readonly path: string;
  readonly disk: Resources;
  /** For a message. */
  readonly place: string;
  /** A directory within it that others answer for. */
  readonly except?: string;
}

interface Reading extends Quota {
  readonly used: number;
}

const limitOf = ({ disk }: Quota): number => Math.floor(fromMilli(disk.scalar('disk')) * MEBIBYTE);
const detailsOf = ({ disk }: Quota): Resource.DiskInfo | undefined => disk.items[0]?.kind.disk;

const sandboxDiskIn = (resources: Resources): Resources =>
  resources.filter(({ kind }) => kind.name === 'disk' && !kind.disk?.persistence);

/** A volume goes by its own path, as the task can change the link to it. */
function volumeQuotasIn({ items }: Resources, workDir: string): Quota[] {
  return items.flatMap((volume) => {
    const id = volume.kind.disk?.persistence?.id;
    if (id === undefined) return [];
    return { path: placeOf(volume.kind, workDir).path, disk: Resources.of([volume]), place: `the volume '${id}'` };
  });
}

/** The sandbox comes first. */
function quotasOf({ directory, resources }: Container, workDir: string): Quota[] {
  const sandbox = { path: directory, disk: sandboxDiskIn(resources), place: 'its sandbox' };
  return [sandbox, ...volumeQuotasIn(resources, workDir)];
}

/** A default executor has no container. What its tasks share may take their disk too, as in Mesos. */
function sharedQuotasOf({ placement: { directory }, resources, heldResources }: ExecutorRun, workDir: string): Quota[] {
  const disk = sandboxDiskIn(heldResources);
  const except = join(directory, GROUP_CONTAINERS);
  const sandbox = { path: directory, except, disk, place: 'the directories that its group shares' };
  return [sandbox, ...volumeQuotasIn(resources, workDir)];
}

/** As in Mesos, a sandbox that was given no disk has no quota, and a MOUNT disk is its own. */
function isExceeded(reading: Reading): boolean {
  return !reading.disk.isEmpty && detailsOf(reading)?.source?.type !== 'MOUNT' && reading.used > limitOf(reading);
}

class DiskIsolator implements Isolator {
  readonly name = 'disk/du';
  readonly enforces: readonly Aspect[];
  readonly measures = ['disk'] as const;
  readonly #readings = new WeakMap<Container, readonly Reading[]>();
  readonly #stopping = new AbortController();
  #next: Timer | undefined;

  constructor(private readonly context: IsolatorContext) {
    this.enforces = context.flags.enforce_container_disk_quota === false ? [] : ['disk'];
  }

  open(containers: ContainerDirectory): void {
    const { clock, flags } = this.context;
    if (this.#stopping.signal.aborted) return;
    // The wait begins when a sweep ends, so that sweeps never pile up on a slow disk.
    this.#next = clock.after(flags.container_disk_watch_interval, () => {
      void this.#sweep(containers).then(() => this.open(containers));
    });
  }

  usageOf(container: Container): Usage | undefined {
    const readings = this.#readings.get(container) ?? [];
    const [sandbox] = readings;
    if (!sandbox) return undefined;
    const limited = readings.filter(({ disk }) => !disk.isEmpty);
    return {
      disk_used_bytes: sandbox.used,
      ...(limited.includes(sandbox) && { disk_limit_bytes: limitOf(sandbox) }),
      disk_statistics: limited.map((reading) => {
        const { source, persistence } = detailsOf(reading) ?? {};
        return { source, persistence, limit_bytes: limitOf(reading), used_bytes: reading.used };
      }),
    };
  }

  stop(): void {
    this.#stopping.abort();
    this.#next?.cancel();
  }

  async #sweep(containers: ContainerDirectory): Promise<void> {
    const { signal } = this.#stopping;
    const { work_dir } = this.context.flags;
    const ofGroups = new Map<ExecutorRun, Promise<Reading[]>>();
    for (const container of containers.all) {
      if (containers.pidOf(container) === undefined) continue;
      const { run } = container;
      const readings = await this.#read(quotasOf(container, work_dir));
      const shared = run?.isDefault ? await ensure(ofGroups, run, () => this.#read(sharedQuotasOf(run, work_dir))) : [];
      if (signal.aborted) return;
      this.#readings.set(container, readings);
      const excess = this.enforces.length > 0 && [...readings, ...shared].find(isExceeded);
      if (excess) this.#end(container, excess, containers);
    }
  }

  async #read(quotas: readonly Quota[]): Promise<Reading[]> {
    const readings: Reading[] = [];
    for (const quota of quotas)
      readings.push({ ...quota, used: await bytesUnder(quota.path, this.#stopping.signal, quota.except) });
    return readings;
  }

  #end(container: Container, excess: Reading, containers: ContainerDirectory): void {
    const message = `Disk usage (${megabytes(excess.used)}MB) exceeds quota (${megabytes(limitOf(excess))}MB) in ${excess.place}`;
    this.context.log.warning(`Container ${container.id} has reached its limit for resource disk: ${message}`);
    containers.endFor(container, {
      reason: 'REASON_CONTAINER_LIMITATION_DISK',
      message,
      resources: toWire(excess.disk),
    });
  }
}

export const diskIsolator = (context: IsolatorContext): Isolator => new DiskIsolator(context);
