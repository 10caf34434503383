// Making and destroying one cgroup, in either version.
import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../../runtime/errors.js';
import { trySignal } from '../../host/signals.js';
import { pidsIn, tryControl, subtreeOf } from './files.js';

export type Controller = 'cpu' | 'cpuacct' | 'memory' | 'pids' | 'freezer';

/** Version 1 has a directory in each controller's hierarchy. In version 2 they are all the same one. */
export interface Cgroup {
  readonly version: 1 | 2;
  readonly paths: Readonly<Partial<Record<Controller, string>>>;
}

export function directoriesOf({ paths }: Cgroup): string[] {
  return [...new Set(Object.values(paths))];
}

export function childOf({ version, paths }: Cgroup, name: string): Cgroup {
  return { version, paths: Object.fromEntries(Object.entries(paths).map(([key, path]) => [key, join(path, name)])) };
}

/** Safe to repeat. */
export function create(cgroup: Cgroup): void {
  for (const directory of directoriesOf(cgroup)) mkdirSync(directory, { recursive: true });
}

/** Whether it is gone. The kernel refuses while it holds a process or another cgroup. */
export function removeIfEmpty(directory: string): boolean {
  try {
    rmdirSync(directory);
    return true;
  } catch (error) {
    return codeOf(error) === 'ENOENT';
  }
}

function kill(directories: readonly string[], { paths: { freezer, pids } }: Cgroup): void {
  // So that nothing forks between the listing and the signal.
  if (pids) tryControl(pids, 'pids.max', 0);
  if (freezer) tryControl(freezer, 'freezer.state', 'FROZEN');
  const unkilled = directories.filter((directory) => !tryControl(directory, 'cgroup.kill', 1));
  for (const pid of new Set(unkilled.flatMap(subtreeOf).flatMap(pidsIn))) trySignal(pid, 'SIGKILL');
  if (freezer) tryControl(freezer, 'freezer.state', 'THAWED');
}

/** Whether it is gone. If not, whatever was in it has been killed, and it is worth trying again once they have died. */
export function destroy(cgroup: Cgroup): boolean {
  const left = directoriesOf(cgroup).filter((top) => !removeIfEmpty(top) && !subtreeOf(top).every(removeIfEmpty));
  if (left.length > 0) kill(left, cgroup);
  return left.length === 0;
}
