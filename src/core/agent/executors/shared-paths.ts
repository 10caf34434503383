// SANDBOX_PATH volumes of the type PARENT: directories in a default executor's sandbox that its tasks share.
import { posix } from 'node:path';
import type { ContainerInfo, ExecutorInfo, TaskInfo, Volume } from '../../protocol/messages.js';
import { firstProblem, idProblem, type Problem } from '../../protocol/problems.js';
import { GROUP_CONTAINERS, GROUP_TASKS, isLinkName, linkNameOf } from '../sandbox-paths.js';

export interface SharedPath {
  /** In the task's sandbox. */
  readonly name: string;
  /** From the executor's sandbox. */
  readonly segments: readonly string[];
  readonly isReadOnly: boolean;
}

const isShared = ({ source }: Volume): boolean =>
  source?.type === 'SANDBOX_PATH' && source.sandbox_path?.type === 'PARENT';

export function sharedPathsOf(container: ContainerInfo | undefined): SharedPath[] {
  return (container?.volumes ?? []).filter(isShared).map(({ container_path, source, mode }) => ({
    name: posix.join(container_path, '.'),
    segments: posix.join(source?.sandbox_path?.path ?? '', '.').split('/'),
    isReadOnly: mode === 'RO',
  }));
}

export function withoutSharedPaths(container: ContainerInfo | undefined): ContainerInfo | undefined {
  if (!container?.volumes?.some(isShared)) return container;
  return { ...container, volumes: container.volumes.filter((volume) => !isShared(volume)) };
}

function sharedPathProblem({ name, segments, isReadOnly }: SharedPath): Problem {
  if (!isLinkName(name))
    return `The container_path '${name}' of a SANDBOX_PATH volume must be a plain name in the sandbox, other than stdout and stderr`;
  if (firstProblem(segments, idProblem) || segments[0] === GROUP_TASKS || segments[0] === GROUP_CONTAINERS)
    return `The path '${segments.join('/')}' of volume '${name}' must lie inside the executor's sandbox, and outside its ${GROUP_TASKS} and ${GROUP_CONTAINERS}`;
  return isReadOnly ? `The volume '${name}' is a symbolic link, so it cannot be read-only` : undefined;
}

function persistentNamesOf({ resources = [] }: TaskInfo | ExecutorInfo): string[] {
  return resources.flatMap(({ disk }) => (disk?.persistence ? linkNameOf(disk.volume) : []));
}

/** One link would silently take the place of another. */
function clashProblem(task: TaskInfo, executor: ExecutorInfo): Problem {
  const names = [...persistentNamesOf(task), ...sharedPathsOf(task.container).map(({ name }) => name)];
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) return `Two volumes have the container_path '${repeated}'`;
  const taken = persistentNamesOf(executor).find((name) => name === GROUP_TASKS || name === GROUP_CONTAINERS);
  return taken && `A default executor's volume cannot have the container_path '${taken}', which the agent uses`;
}

export function groupVolumesProblem(task: TaskInfo, executor: ExecutorInfo): Problem {
  return firstProblem(sharedPathsOf(task.container), sharedPathProblem) ?? clashProblem(task, executor);
}
