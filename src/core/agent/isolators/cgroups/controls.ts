// Limits and measurements, in the words of each version of cgroups.
import { TICKS_PER_SECOND } from '../../../runtime/procfs.js';
import type { Usage } from '../../containers/container.js';
import { type Allowance, CPU_PERIOD_MICROSECONDS, cpuQuotaOf } from '../allowance.js';
import type { Cgroup } from './cgroup.js';
import { pidsIn, readNumber, readTable, tryControl, writeControl } from './files.js';

/** Beyond these the kernel refuses a value, and no machine could tell it from infinity. */
const QUOTA_MICROSECONDS_MAX = 2 ** 40;
const BYTES_MAX = Number.MAX_SAFE_INTEGER;

export interface Limits {
  readonly cpus: Allowance;
  /** In bytes. */
  readonly memory: Allowance;
  readonly limitsSwap: boolean;
  readonly pids: number;
}

/** In bytes. */
export interface OutOfMemory {
  readonly limit: number;
  readonly peak: number;
}

interface Dialect {
  limitCpu(directory: string, request: number, quota: number | undefined): void;
  limitMemory(directory: string, request: number, limit: number | undefined, limitsSwap: boolean): void;
  cpuUsage(directory: string, accounting: string): Usage;
  memoryUsage(directory: string): Usage;
  outOfMemory(directory: string): OutOfMemory | undefined;
}

const clamped = (least: number, value: number, most: number): number =>
  Math.min(Math.max(Math.round(value), least), most);
const per = (value: number | undefined, unit: number): number | undefined => value && value / unit;

const V1: Dialect = {
  limitCpu(directory, request, quota) {
    writeControl(directory, 'cpu.shares', clamped(2, request * 1024, 262_144));
    if (quota === undefined) return void tryControl(directory, 'cpu.cfs_quota_us', -1);
    writeControl(directory, 'cpu.cfs_period_us', CPU_PERIOD_MICROSECONDS);
    writeControl(directory, 'cpu.cfs_quota_us', quota);
  },
  limitMemory(directory, request, limit = -1, limitsSwap) {
    writeControl(directory, 'memory.soft_limit_in_bytes', request);
    // The limit with swap may never be below the one without.
    tryControl(directory, 'memory.memsw.limit_in_bytes', -1);
    writeControl(directory, 'memory.limit_in_bytes', limit);
    if (limitsSwap) writeControl(directory, 'memory.memsw.limit_in_bytes', limit);
  },
  cpuUsage(directory, accounting) {
    const [times, throttling] = [readTable(accounting, 'cpuacct.stat'), readTable(directory, 'cpu.stat')];
    return {
      cpus_user_time_secs: per(times.user, TICKS_PER_SECOND),
      cpus_system_time_secs: per(times.system, TICKS_PER_SECOND),
      cpus_nr_periods: throttling.nr_periods,
      cpus_nr_throttled: throttling.nr_throttled,
      cpus_throttled_time_secs: per(throttling.throttled_time, 1e9),
    };
  },
  memoryUsage(directory) {
    const stat = readTable(directory, 'memory.stat');
    return {
      mem_total_bytes: readNumber(directory, 'memory.usage_in_bytes'),
      mem_rss_bytes: stat.total_rss,
      mem_anon_bytes: stat.total_rss,
      mem_cache_bytes: stat.total_cache,
      mem_file_bytes: stat.total_cache,
      mem_mapped_file_bytes: stat.total_mapped_file,
      mem_swap_bytes: stat.total_swap,
      mem_unevictable_bytes: stat.total_unevictable,
    };
  },
  outOfMemory(directory) {
    if (!readTable(directory, 'memory.oom_control').oom_kill) return undefined;
    const read = (name: string): number => readNumber(directory, `memory.${name}`) ?? 0;
    const [limit, peak] = [read('limit_in_bytes'), read('max_usage_in_bytes')];
    return peak >= limit || read('failcnt') + read('memsw.failcnt') > 0 ? { limit, peak } : undefined;
  },
};

const V2: Dialect = {
  limitCpu(directory, request, quota) {
    writeControl(directory, 'cpu.weight', clamped(1, request * 100, 10_000));
    if (quota === undefined) tryControl(directory, 'cpu.max', 'max');
    else writeControl(directory, 'cpu.max', `${quota} ${CPU_PERIOD_MICROSECONDS}`);
  },
  limitMemory(directory, request, limit, limitsSwap) {
    writeControl(directory, 'memory.low', request);
    // Version 1 refuses such a limit. Version 2 would kill for it, though the container did nothing wrong.
    const held = readTable(directory, 'memory.stat').anon ?? 0;
    if (limit !== undefined && held > limit) throw new Error(`It holds ${held} bytes, which is above its new limit`);
    writeControl(directory, 'memory.max', limit ?? 'max');
    if (limitsSwap) writeControl(directory, 'memory.swap.max', limit === undefined ? 'max' : 0);
    tryControl(directory, 'memory.oom.group', 1);
  },
  cpuUsage(directory) {
    const stat = readTable(directory, 'cpu.stat');
    return {
      cpus_user_time_secs: per(stat.user_usec, 1e6),
      cpus_system_time_secs: per(stat.system_usec, 1e6),
      cpus_nr_periods: stat.nr_periods,
      cpus_nr_throttled: stat.nr_throttled,
      cpus_throttled_time_secs: per(stat.throttled_usec, 1e6),
    };
  },
  memoryUsage(directory) {
    const stat = readTable(directory, 'memory.stat');
    return {
      mem_total_bytes: readNumber(directory, 'memory.current'),
      mem_rss_bytes: stat.anon,
      mem_anon_bytes: stat.anon,
      mem_cache_bytes: stat.file,
      mem_file_bytes: stat.file,
      mem_mapped_file_bytes: stat.file_mapped,
      mem_swap_bytes: readNumber(directory, 'memory.swap.current'),
      mem_unevictable_bytes: stat.unevictable,
    };
  },
  outOfMemory(directory) {
    const { oom, oom_kill } = readTable(directory, 'memory.events');
    const limit = oom && oom_kill ? readNumber(directory, 'memory.max') : undefined;
    // Before Linux 5.19 no peak is kept, but it must have been the limit.
    return limit === undefined ? undefined : { limit, peak: readNumber(directory, 'memory.peak') ?? limit };
  },
};

const DIALECTS = { 1: V1, 2: V2 } as const;

export function applyLimits({ version, paths }: Cgroup, { cpus, memory, limitsSwap, pids }: Limits): void {
  const dialect = DIALECTS[version];
  const quota = cpuQuotaOf(cpus);
  const bytes = memory.limit > BYTES_MAX ? undefined : memory.limit;
  if (paths.pids) writeControl(paths.pids, 'pids.max', pids || 'max');
  if (paths.cpu) dialect.limitCpu(paths.cpu, cpus.request, quota > QUOTA_MICROSECONDS_MAX ? undefined : quota);
  if (paths.memory) dialect.limitMemory(paths.memory, memory.request, bytes, limitsSwap);
}

export function usageIn({ version, paths }: Cgroup): Usage {
  const dialect = DIALECTS[version];
  const [any] = Object.values(paths);
  const usage = {
    processes: any === undefined ? undefined : pidsIn(any).length,
    threads: paths.pids === undefined ? undefined : readNumber(paths.pids, 'pids.current'),
    ...(paths.cpu && dialect.cpuUsage(paths.cpu, paths.cpuacct ?? paths.cpu)),
    ...(paths.memory && dialect.memoryUsage(paths.memory)),
  };
  return Object.fromEntries(Object.entries(usage).filter(([, value]) => value !== undefined));
}

/** Only if the kernel killed for this cgroup's own limit, and not because the whole machine ran short. */
export function outOfMemoryIn({ version, paths }: Cgroup): OutOfMemory | undefined {
  return paths.memory === undefined ? undefined : DIALECTS[version].outOfMemory(paths.memory);
}
