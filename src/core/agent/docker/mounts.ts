// What of the machine a container sees: its sandbox, its persistent volumes, and the volumes of its ContainerInfo.
import { isAbsolute, join, normalize, posix, sep } from 'node:path';
import type Docker from 'dockerode';
import type { Volume } from '../../protocol/messages.js';
import type { Container } from '../containers/container.js';
import { placeOf } from '../operations/volumes.js';
import { linkNameOf } from '../sandbox-paths.js';

export interface MountSettings {
  readonly workDir: string;
  /** Where the sandbox is in the container. */
  readonly sandboxDirectory: string;
}

/** A path that a task gave, which must not lead out of `root`. */
export interface Confined {
  readonly root: string;
  readonly path: string;
}

export interface Mounts {
  /** Docker creates these on the machine if they are missing, but cannot take a path with a colon this way. */
  readonly binds: string[];
  readonly mounts: Docker.MountSettings[];
  readonly confined: Confined[];
}

interface Persistent {
  readonly name: string;
  readonly path: string;
  readonly isReadOnly: boolean;
}

const bind = (Source: string, Target: string, ReadOnly = false): Docker.MountSettings => ({
  Type: 'bind',
  Source,
  Target,
  ReadOnly,
});

function persistentVolumesOf({ resources }: Container, workDir: string): Persistent[] {
  return resources.items
    .filter(({ kind }) => kind.disk?.persistence)
    .map(({ kind }) => ({
      name: linkNameOf(kind.disk?.volume),
      path: placeOf(kind, workDir).path,
      isReadOnly: kind.disk?.volume?.mode === 'RO',
    }));
}

function named(volume: Volume.Source.DockerVolume, Target: string, ReadOnly: boolean): Docker.MountSettings {
  const Options = Object.fromEntries(volume.driver_options?.parameter?.map(({ key, value }) => [key, value]) ?? []);
  const VolumeOptions = { NoCopy: false, Labels: {}, DriverConfig: { Name: volume.driver ?? '', Options } };
  return { Type: 'volume', Source: volume.name, Target, ReadOnly, VolumeOptions };
}

function hostPathOf({ host_path, source, container_path }: Volume): string {
  const path = host_path ?? (source?.host_path?.mount_propagation ? undefined : source?.host_path?.path);
  if (path !== undefined) return path;
  throw new Error(
    `The volume at '${container_path}' needs a host_path or a DOCKER_VOLUME source: Docker containers take no other kind`,
  );
}

/** A relative path is in the sandbox, unless it starts with the name of a persistent volume. */
function locate(path: string, sandbox: string, persistent: readonly Persistent[]): Confined & { isReadOnly?: boolean } {
  const [first, ...rest] = normalize(path).split(sep);
  if (first === '..') throw new Error(`The host_path '${path}' of a volume leads outside the sandbox`);
  const volume = persistent.find(({ name }) => name === first);
  if (!volume) return { root: sandbox, path: join(sandbox, path) };
  return { root: volume.path, path: join(volume.path, ...rest), isReadOnly: volume.isReadOnly };
}

function targetOf({ container_path: path }: Volume, sandboxDirectory: string): string {
  if (isAbsolute(path)) return path;
  if (normalize(path).split(sep)[0] === '..')
    throw new Error(`The container_path '${path}' of a volume leads outside the sandbox`);
  return posix.join(sandboxDirectory, path);
}

export function mountsOf(container: Container, { workDir, sandboxDirectory }: MountSettings): Mounts {
  const { directory, info } = container;
  const persistent = persistentVolumesOf(container, workDir);
  // The sandbox links to a persistent volume by its path on the machine, so it has that path in the container too.
  const mounts = [
    bind(directory, sandboxDirectory),
    ...persistent.map(({ path, isReadOnly }) => bind(path, path, isReadOnly)),
  ];
  const all: Mounts = { binds: [], mounts, confined: [] };
  const driver = info?.docker?.volume_driver;
  for (const volume of info?.volumes ?? []) {
    const [target, isReadOnly] = [targetOf(volume, sandboxDirectory), volume.mode === 'RO'];
    const source = volume.source?.docker_volume;
    const path = source?.name ?? hostPathOf(volume);
    if (source || (driver && !isAbsolute(path))) {
      mounts.push(named({ ...source, name: path, driver: source?.driver ?? driver }, target, isReadOnly));
    } else if (!isAbsolute(path)) {
      if (!isAbsolute(volume.container_path))
        throw new Error(
          `Both host_path '${path}' and container_path '${volume.container_path}' of a volume are relative`,
        );
      const place = locate(path, directory, persistent);
      all.confined.push({ root: place.root, path: place.path });
      mounts.push(bind(place.path, target, isReadOnly || place.isReadOnly));
    } else if (`${path}${target}`.includes(':')) {
      mounts.push(bind(path, target, isReadOnly));
    } else {
      all.binds.push(`${path}:${target}:${isReadOnly ? 'ro' : 'rw'}`);
    }
  }
  return all;
}
