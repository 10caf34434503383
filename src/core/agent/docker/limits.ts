// A container's share of the machine, under the Engine API's names.
import type Docker from 'dockerode';
import type { Container } from '../containers/container.js';
import { cpuQuotaOf, cpusOf, MEMORY_BYTES_MIN, memoryOf } from '../isolators/allowance.js';

// Mesos's figures.
const SHARES_PER_CPU = 1024;
const SHARES_MIN = 2;

export interface LimitSettings {
  /** Whether a container without a CPU limit is held to its request. */
  readonly capsCpu: boolean;
  readonly limitsSwap: boolean;
}

export type Limits = Pick<Docker.HostConfig, 'CpuShares' | 'CpuQuota' | 'Memory' | 'MemorySwap' | 'MemoryReservation'>;

const isBound = (amount: number): boolean => amount > 0 && Number.isFinite(amount);

export function limitsOf(container: Pick<Container, 'resources' | 'limits'>, settings: LimitSettings): Limits {
  const [cpus, memory] = [cpusOf(container, { cgroups_enable_cfs: settings.capsCpu }), memoryOf(container)];
  const bytes = Math.max(memory.limit, MEMORY_BYTES_MIN);
  const mayBurst = memory.request > 0 && memory.limit > memory.request;
  return {
    ...(cpus.request > 0 && { CpuShares: Math.max(Math.floor(cpus.request * SHARES_PER_CPU), SHARES_MIN) }),
    ...(isBound(cpus.limit) && { CpuQuota: cpuQuotaOf(cpus) }),
    // Twice the memory is Docker's default, but an update would not raise it along with the memory.
    ...(isBound(memory.limit) && { Memory: bytes, MemorySwap: bytes * (settings.limitsSwap ? 1 : 2) }),
    ...(mayBurst && { MemoryReservation: Math.max(memory.request, MEMORY_BYTES_MIN) }),
  };
}

/** The memory limit of a running container is never lowered, as that could kill it. */
export function updateOf(wanted: Limits, { Memory: held = 0 }: Limits): Limits {
  const { Memory = 0, MemorySwap, ...others } = wanted;
  return held > 0 && Memory > held ? { ...others, Memory, MemorySwap } : others;
}
