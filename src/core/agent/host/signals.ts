// Finding the processes that a signal is meant for, and sending it.
import { childFinder } from '../../runtime/procfs.js';

export function withDescendants(pids: readonly number[]): Set<number> {
  const found = new Set(pids);
  if (found.size === 0) return found;
  const childrenOf = childFinder();
  for (const pid of found) for (const child of childrenOf(pid)) found.add(child);
  return found;
}

export function trySignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended by itself, or belongs to a user whom we may not signal.
  }
}
