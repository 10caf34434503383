// The resources that an agent offers where `--resources` is silent.
import { statfsSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { MEBIBYTE } from '../../flags/units.js';
import { type DeclaredResources, parseResourcesFlag } from '../../resources/flag-syntax.js';
import type { Resources } from '../../resources/resources.js';

const MEMORY_KEPT_BACK_MIB = 1024;
const DISK_KEPT_BACK_MIB = 5 * 1024;

export interface Machine {
  readonly cpus: number;
  readonly memoryBytes: number;
  readonly diskBytes: number;
}

export function measureMachine(workDir: string): Machine {
  const { blocks, bsize } = statfsSync(workDir);
  return { cpus: availableParallelism(), memoryBytes: totalmem(), diskBytes: blocks * bsize };
}

/** Some is left for the system, but never more than half. */
function offeredMib(bytes: number, keptBack: number): number {
  const total = Math.floor(bytes / MEBIBYTE);
  return total >= 2 * keptBack ? total - keptBack : Math.floor(total / 2);
}

/** What `--resources` declares, and what the machine has of each resource that the flag does not name. */
export function agentResources(declared: DeclaredResources, machine: Machine, defaultRole: string): Resources {
  const detected = {
    cpus: machine.cpus,
    mem: offeredMib(machine.memoryBytes, MEMORY_KEPT_BACK_MIB),
    disk: offeredMib(machine.diskBytes, DISK_KEPT_BACK_MIB),
    ports: '[31000-32000]',
  };
  const missing = Object.entries(detected).filter(([name]) => !declared.names.has(name));
  const flag = missing.map(([name, amount]) => `${name}:${amount}`).join(';');
  return declared.resources.plus(parseResourcesFlag(flag, defaultRole).resources);
}
