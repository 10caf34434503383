// Mesos's layout, which log collectors and frameworks rely on.
import { join, posix, sep } from 'node:path';
import { idProblem } from '../protocol/problems.js';
import type { DiskVolume } from '../resources/metadata.js';
import { fileNameFor, idOfFileName, isFileName, isSameName } from '../runtime/file-names.js';

export const LATEST_RUN = 'latest';
export const SANDBOX_MODE = 0o750;
export const OUTPUT_NAMES = ['stdout', 'stderr'] as const;
/** The levels from the work directory down to a sandbox, with `*` for an id. */
export const RUN_LAYOUT = ['slaves', '*', 'frameworks', '*', 'executors', '*', 'runs', '*'] as const;

export interface RunIds {
  readonly agentId: string;
  readonly frameworkId: string;
  readonly executorId: string;
  /** Or `LATEST_RUN`. */
  readonly containerId: string;
}

export function sandboxPath(workDir: string, { agentId, frameworkId, executorId, containerId }: RunIds): string {
  const names = ['slaves', agentId, 'frameworks', frameworkId, 'executors', executorId, 'runs', containerId];
  return join(workDir, ...names.map((name) => fileNameFor(name)));
}

/** In a default executor's sandbox: its tasks' sandboxes by container id, and links to them by task id. */
export const GROUP_CONTAINERS = 'containers';
export const GROUP_TASKS = 'tasks';

export function nestedSandboxPath(parent: string, containerId: string): string {
  return join(parent, GROUP_CONTAINERS, containerId);
}

/** What a volume is called in the sandbox. */
export function linkNameOf(volume: DiskVolume | undefined): string {
  return posix.join(volume?.container_path ?? '', '.');
}

/** Only a name will do, as a longer path could be led out of the sandbox by a link that the task's user had put there. */
export function isLinkName(name: string): boolean {
  return !idProblem(name) && isFileName(name) && !OUTPUT_NAMES.some((own) => isSameName(own, name));
}

/** By the text alone, so links must have been resolved. A folder is inside itself. */
export function isInside(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

/** The outermost sandbox that `directory` is in, as a path within the work directory with `/` between its names. */
export function runOf(workDir: string, directory: string): string | undefined {
  const top = workDir.endsWith(sep) ? workDir : workDir + sep;
  const names = directory.startsWith(top) ? directory.slice(top.length).split(sep, RUN_LAYOUT.length) : [];
  const fits = RUN_LAYOUT.every((level, index) => (level === '*' ? names[index] : names[index] === level));
  return fits ? names.join('/') : undefined;
}

const RUN = /^(?:\/slaves\/([^/]+))?\/frameworks\/([^/]+)\/executors\/([^/]+)\/runs\/([^/]+)(\/.*)?$/s;

const withSlashes = (path: string): string => `/${path}`.replaceAll(sep, '/').replaceAll(/\/+/g, '/');

/** Splits a path into its sandbox and the rest. It is either real, or virtual: one that starts at `/frameworks`. */
export function splitSandboxPath(
  path: string,
  workDir: string,
  ownId: string | undefined,
): { sandbox: string; rest: string; ids: RunIds } | undefined {
  const tidy = withSlashes(path);
  const root = withSlashes(workDir).replace(/\/$/, '');
  const isReal = tidy.startsWith(`${root}/slaves/`);
  const match = RUN.exec(isReal ? tidy.slice(root.length) : tidy) ?? [];
  const idIn = (name: string | undefined): string | undefined => (isReal && name ? idOfFileName(name) : name);
  const [agentId = ownId, frameworkId, executorId, containerId] = match.slice(1, 5).map(idIn);
  const rest = match[5] ?? '';
  if (!agentId || !frameworkId || !executorId || !containerId) return undefined;
  const ids = { agentId, frameworkId, executorId, containerId };
  if (Object.values(ids).some((id) => id === '.' || id === '..')) return undefined;
  return { sandbox: sandboxPath(workDir, ids), rest, ids };
}
