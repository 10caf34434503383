// Persistent volumes on this machine's file systems.
import {
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { badValue } from '../../flags/bad-value.js';
import type { Resources } from '../../resources/resources.js';
import { messageOf } from '../../runtime/errors.js';
import { syncDirectory } from '../../runtime/sync-directory.js';
import type { Disks, VolumePlace } from '../host.js';
import { isInside } from '../sandbox-paths.js';
import { removeTree } from './remove-tree.js';

/** At the top of a MOUNT disk, it belongs to the file system. */
const LOST_AND_FOUND = 'lost+found';

function failure(action: string, path: string, cause: unknown): Error {
  return new Error(`Failed to ${action} the persistent volume at '${path}': ${messageOf(cause)}`, { cause });
}

function attempt(action: string, path: string, step: () => void): void {
  try {
    step();
  } catch (cause) {
    throw failure(action, path, cause);
  }
}

function requireDirectory(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error('its directory is missing');
}

async function removeEntries({ path, isMount }: VolumePlace): Promise<void> {
  if (!isMount && !existsSync(path)) return;
  for (const name of await readdir(path)) if (!isMount || name !== LOST_AND_FOUND) await removeTree(join(path, name));
  syncDirectory(path);
}

export const localDisks: Disks = {
  create: ({ path, isMount }) =>
    attempt('create', path, () => {
      if (isMount) return requireDirectory(path);
      mkdirSync(path, { recursive: true });
      syncDirectory(dirname(path));
    }),

  link: ({ path }, link, owner) =>
    attempt('link', path, () => {
      // An empty directory in place of a lost one would pass for the task's data.
      requireDirectory(path);
      if (owner) chownSync(path, owner.uid, owner.gid);
      const isLinked =
        lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && resolve(readlinkSync(link)) === path;
      if (!isLinked) symlinkSync(path, link, 'junction');
    }),

  unlink: (link) => {
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(link);
  },

  empty: (place) =>
    removeEntries(place).catch((cause: unknown) => Promise.reject(failure('remove', place.path, cause))),

  remove: ({ path, isMount }) =>
    attempt('remove', path, () => {
      if (!isMount && existsSync(path)) rmdirSync(path);
    }),
};

/** Destroying a volume empties its MOUNT disk, so nothing else that the agent keeps may be inside one. */
export function checkMountDisks({ items }: Resources, workDir: string): void {
  const real = (root: string): string => {
    const path = resolve(workDir, root);
    return existsSync(path) ? realpathSync(path) : path;
  };
  const sources = items.flatMap(({ kind }) => kind.disk?.source ?? []);
  const own = [workDir, 'meta', 'slaves', 'volumes'].map(real);
  for (const source of sources) {
    if (source.type !== 'MOUNT' || !source.mount?.root) continue;
    const root = real(source.mount.root);
    if (!existsSync(root)) {
      throw badValue(`--resources: the MOUNT disk '${root}' does not exist.`, 'Mount it, or correct its root.');
    }
    const others = sources.filter((each) => each !== source).flatMap(({ path, mount }) => (mount ?? path)?.root ?? []);
    const inside = [...own, ...others.map(real)].find((path) => isInside(path, root));
    if (inside === undefined) continue;
    throw badValue(
      `--resources: the MOUNT disk '${root}' holds '${inside}', which destroying a volume on it would erase.`,
      'Give each MOUNT disk a directory of its own, or declare it as a PATH disk.',
    );
  }
}
