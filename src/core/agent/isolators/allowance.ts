// What a container was given, and what is said when it takes more.
import type { AgentFlags } from '../../flags/agent-flags.js';
import { MEBIBYTE } from '../../flags/units.js';
import { fromMilli } from '../../resources/scalar.js';
import type { Container, Usage } from '../containers/container.js';
import type { Limitation } from '../task.js';

/** Mesos's floor under a memory limit, so that a small task can at least start. */
export const MEMORY_BYTES_MIN = 32 * MEBIBYTE;
export const CPU_PERIOD_MICROSECONDS = 100_000;
const CPU_QUOTA_MICROSECONDS_MIN = 1000;

export interface Allowance {
  /** What it can count on. */
  readonly request: number;
  /** What it can never pass, which may be `Infinity`. */
  readonly limit: number;
}

type Given = Pick<Container, 'resources' | 'limits'>;

export function cpusOf({ resources, limits }: Given, flags: Pick<AgentFlags, 'cgroups_enable_cfs'>): Allowance {
  const request = fromMilli(resources.scalar('cpus'));
  return { request, limit: limits?.cpus?.value ?? (flags.cgroups_enable_cfs ? request : Infinity) };
}

/** How many microseconds of CPU time its limit comes to in each period. */
export function cpuQuotaOf({ limit }: Allowance): number {
  return Math.max(Math.round(limit * CPU_PERIOD_MICROSECONDS), CPU_QUOTA_MICROSECONDS_MIN);
}

/** In bytes. */
export function memoryOf({ resources, limits }: Given): Allowance {
  const request = fromMilli(resources.scalar('mem'));
  return { request: Math.floor(request * MEBIBYTE), limit: Math.floor((limits?.mem?.value ?? request) * MEBIBYTE) };
}

/** The statistics that need no measuring. An infinite limit is left out. */
export function allowedUsage(container: Given, flags: Pick<AgentFlags, 'cgroups_enable_cfs'>): Usage {
  const [cpus, memory] = [cpusOf(container, flags), memoryOf(container)];
  return {
    cpus_soft_limit: cpus.request,
    ...(Number.isFinite(cpus.limit) && { cpus_limit: cpus.limit }),
    mem_soft_limit_bytes: memory.request,
    ...(Number.isFinite(memory.limit) && { mem_limit_bytes: memory.limit }),
  };
}

/** Rounded up, so that what is over a limit never reads as equal to it. */
export function megabytes(bytes: number): number {
  return Math.ceil((bytes / MEBIBYTE) * 10) / 10;
}

/** In Mesos's words, which tools match on. Both amounts are in bytes. */
export function memoryExceeded(limit: number, peak: number): Limitation {
  const message = `Memory limit exceeded: Requested: ${megabytes(limit)}MB Maximum Used: ${megabytes(peak)}MB`;
  return { reason: 'REASON_CONTAINER_LIMITATION_MEMORY', message };
}
