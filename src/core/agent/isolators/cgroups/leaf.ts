// In version 2 a cgroup that holds processes cannot hand controllers down, so the agent steps aside into a leaf.
import { existsSync, mkdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { withDescendants } from '../../host/signals.js';
import { removeIfEmpty } from './cgroup.js';
import { childrenOf, pidsIn, PROCS, readControl, tryControl, writeControl } from './files.js';

/** An agent that is started in a cgroup of this name, as by systemd's DelegateSubgroup, has been given its parent. */
export const LEAF = 'mesosctl-agent';
const HANDED_DOWN = 'cgroup.subtree_control';

export function baseOf(own: string): string {
  return basename(own) === LEAF ? dirname(own) : own;
}

export function handDown(directory: string, controllers: readonly string[]): void {
  const available = readControl(directory, 'cgroup.controllers').split(' ');
  const missing = controllers.find((name) => !available.includes(name));
  if (missing) throw new Error(`The controller '${missing}' is not delegated to ${directory}`);
  writeControl(directory, HANDED_DOWN, controllers.map((name) => `+${name}`).join(' '));
}

function worksIn(pid: number, directory: string): boolean {
  try {
    return readlinkSync(`/proc/${pid}/cwd`) === realpathSync(directory);
  } catch {
    return false;
  }
}

/** The agent, any supervisor from before a restart, and their descendants. */
function oursAmong(pids: readonly number[], supervisorDirectory: string): Set<number> {
  return withDescendants(pids.filter((pid) => pid === process.pid || worksIn(pid, supervisorDirectory)));
}

/** Empties `base` of processes, and says whether that took a move. The top of the hierarchy may keep its own. */
export function stepAside(base: string, supervisorDirectory: string): boolean {
  const pids = existsSync(join(base, 'cgroup.type')) ? pidsIn(base) : [];
  if (pids.length === 0) return false;
  const ours = oursAmong(pids, supervisorDirectory);
  const stranger = pids.find((pid) => !ours.has(pid));
  if (stranger) throw new Error(`The agent shares its cgroup ${base} with other processes, such as pid ${stranger}`);
  mkdirSync(join(base, LEAF), { recursive: true });
  writeControl(join(base, LEAF), PROCS, process.pid);
  for (const pid of pids) tryControl(join(base, LEAF), PROCS, pid);
  return true;
}

/** Leaves `base` as it was found, unless something else has come to depend on it. */
export function stepBack(base: string): void {
  if (childrenOf(base).some((name) => name !== LEAF)) return;
  for (const name of readControl(base, HANDED_DOWN).split(' ').filter(Boolean))
    tryControl(base, HANDED_DOWN, `-${name}`);
  for (const pid of pidsIn(join(base, LEAF))) tryControl(base, PROCS, pid);
  removeIfEmpty(join(base, LEAF));
}
