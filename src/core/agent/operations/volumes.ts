// Persistent volumes: where each one lives, who may use it, and erasing it once it is destroyed.
import { join, resolve } from 'node:path';
import { MalformedError } from '../../protocol/malformed.js';
import { idProblem, within } from '../../protocol/problems.js';
import type { Kind } from '../../resources/kind.js';
import type { Resources } from '../../resources/resources.js';
import { messageOf } from '../../runtime/errors.js';
import { fileNameFor } from '../../runtime/file-names.js';
import type { Logger } from '../../runtime/logger.js';
import type { Checkpoints } from '../checkpoints.js';
import type { ExecutorRun } from '../executors/executor-run.js';
import type { Disks, VolumePlace } from '../host.js';
import type { Account } from '../launcher.js';
import { linkNameOf } from '../sandbox-paths.js';
import type { TaskTable } from '../task-table.js';
import type { AgentTask } from '../task.js';

export type VolumeUser = AgentTask | ExecutorRun;

export interface VolumesOptions {
  readonly log: Logger;
  readonly disks: Disks;
  readonly table: TaskTable;
  readonly checkpoints: Checkpoints;
  readonly workDir: string;
  readonly declared: Resources;
}

/** Mesos's layout. Throws a `MalformedError` for a volume that can have no directory. */
export function placeOf({ disk, reservedRole }: Kind, workDir: string): VolumePlace {
  const id = disk?.persistence?.id ?? '';
  const problem = within('Persistence ID is invalid', idProblem(id));
  if (problem) throw new MalformedError(problem);
  if (reservedRole === undefined) throw new MalformedError(`Volume '${id}' is not on reserved disk`);
  const under = (root: string): VolumePlace => ({
    path: join(
      resolve(workDir, root),
      'volumes',
      'roles',
      fileNameFor(reservedRole.replaceAll('/', ' ')),
      fileNameFor(id),
    ),
    isMount: false,
  });
  const source = disk?.source;
  if (!source) return under(workDir);
  if (source.type === 'PATH' && source.path?.root) return under(source.path.root);
  if (source.type === 'MOUNT' && source.mount?.root)
    return { path: resolve(workDir, source.mount.root), isMount: true };
  throw new MalformedError(`Volume '${id}' needs a PATH or MOUNT disk that has a root, or the agent's own disk`);
}

function volumesIn({ items }: Resources): Kind[] {
  return items.map(({ kind }) => kind).filter(({ disk }) => disk?.persistence);
}

/** The directories of the volumes among a container's resources. */
export function volumePathsIn(resources: Resources, workDir: string): string[] {
  return volumesIn(resources).map((kind) => placeOf(kind, workDir).path);
}

export class Volumes {
  /** By path, those that exist. */
  #places = new Map<string, VolumePlace>();
  /** By path. One that failed stays, so that its data reaches no task. */
  readonly #erasures = new Map<string, Promise<void>>();
  readonly #awaitingEnds = new Set<() => void>();

  constructor(private readonly options: VolumesOptions) {}

  /** Takes up what was stored, and finishes the erasures that a crash or a failure cut short. */
  restore(checkpointed: Resources, erasures: readonly VolumePlace[]): void {
    this.#places = this.#placesIn(checkpointed);
    const { declared, workDir, log, checkpoints } = this.options;
    const mounts = declared.items
      .flatMap(({ kind }) => kind.disk?.source?.mount?.root ?? [])
      .map((root) => resolve(workDir, root));
    for (const place of erasures) {
      if (!place.isMount || mounts.includes(place.path)) {
        void this.erase(place, Promise.resolve());
      } else {
        // The operator may have put the disk to another use.
        log.warning(
          `Leaving what remains of a destroyed volume in '${place.path}', which is no longer a MOUNT disk of this agent`,
        );
        checkpoints.removeErasure(place);
      }
    }
  }

  /** Makes the directories that `next` adds, and gives those that it drops. If it throws, no volume has changed. */
  changeTo(next: Resources, { mayDestroy }: { readonly mayDestroy: boolean }): VolumePlace[] {
    const places = this.#placesIn(next);
    const dropped = [...this.#places.values()].filter(({ path }) => !places.has(path));
    for (const { path } of dropped) {
      if (!mayDestroy) throw new MalformedError(`The volume at '${path}' would be lost`);
      const user = this.#usersOf(path).find(({ progress }) => !progress.kill);
      if (user) throw new MalformedError(`The volume at '${path}' is in use by ${user.toString()}`);
    }
    for (const place of places.values()) if (!this.#places.has(place.path)) this.options.disks.create(place);
    this.#places = places;
    return dropped;
  }

  /** Begins once the destruction is `stored`, and any task that is dying on the volume is dead. A failure is logged. */
  erase(place: VolumePlace, stored: Promise<void>): Promise<void> {
    const { log, disks, checkpoints } = this.options;
    const { path } = place;
    const dying = this.#usersOf(path).filter(({ progress }) => progress.kill);
    const isLatest = (): boolean => this.#erasures.get(path) === erasure;
    const erasure: Promise<void> = Promise.allSettled([this.#erasures.get(path), stored, this.#endOf(dying)]).then(
      async () => {
        log.info(`Deleting persistent volume at '${path}'`);
        await disks.empty(place);
        if (!isLatest()) return;
        if (!this.#places.has(path)) disks.remove(place);
        // Until this is stored, a restart would erase whatever a new volume at the same path had been given.
        await new Promise<void>((then) => checkpoints.removeErasure(place, then));
        if (isLatest()) this.#erasures.delete(path);
      },
    );
    this.#erasures.set(path, erasure);
    erasure.catch((error: unknown) => log.error(`${messageOf(error)}. The agent will try again when it next starts`));
    return erasure;
  }

  noticeEnds(): void {
    for (const check of this.#awaitingEnds) check();
  }

  /** Links the task's volumes into its sandbox. Safe to repeat. */
  async attach(task: VolumeUser, account: Account | undefined): Promise<void> {
    const { disks, workDir } = this.options;
    for (const kind of volumesIn(task.resources)) {
      const place = placeOf(kind, workDir);
      await this.#erasures.get(place.path);
      if (!this.#places.has(place.path)) throw new Error(`The volume at '${place.path}' has been destroyed`);
      const [first = task] = kind.shared ? this.#usersOf(place.path) : [];
      const link = join(task.placement.directory, linkNameOf(kind.disk?.volume));
      // A shared volume is not taken away from the user of a task that is already on it.
      disks.link(place, link, first === task && account?.uid !== 0 ? account : undefined);
    }
  }

  /** For a task that has ended in a sandbox that lives on. A link that another there still uses stays. */
  detach({ resources, placement, run }: AgentTask): void {
    const namesIn = (held: Resources): string[] => volumesIn(held).map(({ disk }) => linkNameOf(disk?.volume));
    const names = namesIn(resources);
    if (!run || names.length === 0) return;
    const used = new Set([run, ...run.liveTasks].flatMap((user) => namesIn(user.resources)));
    try {
      for (const name of names) if (!used.has(name)) this.options.disks.unlink(join(placement.directory, name));
    } catch (error) {
      this.options.log.warning(`Failed to unlink a volume from '${placement.directory}': ${messageOf(error)}`);
    }
  }

  #placesIn(resources: Resources): Map<string, VolumePlace> {
    const places = new Map<string, VolumePlace>();
    for (const item of resources.items.filter(({ kind }) => kind.disk?.persistence)) {
      const place = placeOf(item.kind, this.options.workDir);
      if (places.has(place.path) || (item.type === 'WHOLE' && item.copies > 1)) {
        throw new MalformedError(`Two volumes would be at '${place.path}'`);
      }
      places.set(place.path, place);
    }
    return places;
  }

  /** Oldest first. */
  #usersOf(path: string): VolumeUser[] {
    const { table, workDir } = this.options;
    const isThere = (kind: Kind): boolean => placeOf(kind, workDir).path === path;
    return [...table.runs, ...table.tasks].filter((task) => !task.hasEnded && volumesIn(task.resources).some(isThere));
  }

  #endOf(tasks: readonly VolumeUser[]): Promise<void> {
    return new Promise((then) => {
      const check = (): void => {
        if (!tasks.every((task) => task.hasEnded)) return;
        this.#awaitingEnds.delete(check);
        then();
      };
      this.#awaitingEnds.add(check);
      check();
    });
  }
}
