// The pids that the engine gives are this machine's, unless the engine runs in a virtual machine.
import { readFileSync } from 'node:fs';
import { statOf } from '../../runtime/procfs.js';

/** When the process started, if it can be seen to be in the container with this engine id. */
export function startTicksIn(dockerId: string, pid: number): number | undefined {
  try {
    return readFileSync(`/proc/${pid}/cgroup`, 'utf8').includes(dockerId) ? statOf(pid)?.startTicks : undefined;
  } catch {
    return undefined;
  }
}
