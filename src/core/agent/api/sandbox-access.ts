// Opens what lies inside a sandbox, and nothing else. The agent is often root, and a task owns its sandbox.
import { constants, type Stats } from 'node:fs';
import { lstat, open, realpath } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import { HttpError } from '../../net/http/exchange.js';
import type { OpenedFile } from '../../net/http/files.js';
import { codeOf } from '../../runtime/errors.js';
import type { Container } from '../containers/container.js';
import { HeldDirectory, OPEN_AS_IT_IS, pathOf } from '../host/held-directory.js';
import { volumePathsIn } from '../operations/volumes.js';
import { isInside, runOf, splitSandboxPath } from '../sandbox-paths.js';

export interface SandboxRoot {
  readonly workDir: string;
  agentId(): string | undefined;
  /** Those that have not ended. */
  containers(): readonly Container[];
}

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'ENXIO', 'ERR_INVALID_ARG_VALUE']);

/** Goes by what the agent granted, as a task can point its links anywhere. */
async function volumeHolding(target: string, sandbox: string, root: SandboxRoot): Promise<string | undefined> {
  const { workDir } = root;
  const isThere = ({ directory }: Container): boolean =>
    basename(runOf(workDir, directory) ?? '') === basename(sandbox);
  const holders = root.containers().flatMap((each) => (isThere(each) ? [each, each.run ?? each] : []));
  const paths = [...new Set(holders)].flatMap(({ resources }) => volumePathsIn(resources, workDir));
  return (await Promise.all(paths.map((path) => realpath(path)))).find((volume) => isInside(target, volume));
}

/** Where the system allows it, a task can make a hard link to a file that it may not read. */
function isBorrowed(stats: Stats, owner: number): boolean {
  return stats.isFile() && stats.nlink > 1 && stats.uid !== owner && owner !== 0 && !(stats.mode & constants.S_IROTH);
}

async function openIn(directory: HeldDirectory, name: string, sandboxOwner: number): Promise<OpenedFile | undefined> {
  // A default executor's sandbox is root's, and the directories of its tasks within it are their own.
  const owner = sandboxOwner || (await directory.stat()).uid;
  const path = directory.at(name).toString();
  const isServed = (stats: Stats): boolean => (stats.isFile() || stats.isDirectory()) && !isBorrowed(stats, owner);
  // Merely opening a device can have an effect.
  if (!isServed(await lstat(path))) return undefined;
  const handle = await open(path, constants.O_RDONLY | OPEN_AS_IT_IS);
  let opened: OpenedFile | undefined;
  try {
    const stats = await handle.stat();
    if (isServed(stats)) opened = { handle, stats, path: pathOf(handle, path) };
    return opened;
  } finally {
    if (!opened) await handle.close();
  }
}

async function openInside(root: SandboxRoot, sandbox: string, rest: string): Promise<OpenedFile | undefined> {
  const real = await realpath(sandbox);
  const target = await realpath(join(real, rest));
  const top = isInside(target, real) ? real : await volumeHolding(target, real, root);
  if (top === undefined) return undefined;
  const { uid } = await lstat(real);
  // The task may have swapped a directory for a link since we looked, so the way down follows none.
  const names = relative(top, target).split(sep);
  return HeldDirectory.visit(top, names.slice(0, -1), (directory) => openIn(directory, names.at(-1) || '.', uid));
}

/** A path outside the sandbox gets the same 404 as one that does not exist. */
export async function openSandboxEntry(root: SandboxRoot, path: string): Promise<OpenedFile> {
  const parts = splitSandboxPath(path, root.workDir, root.agentId());
  try {
    const entry = parts && (await openInside(root, parts.sandbox, parts.rest));
    if (entry) return entry;
  } catch (error) {
    if (codeOf(error) === 'EACCES') throw new HttpError(403, `The agent's user may not read '${path}'.\n`);
    if (!ABSENT.has(codeOf(error) ?? '')) throw error;
  }
  throw new HttpError(404, `No sandbox has a file or directory at '${path}'.\n`);
}
