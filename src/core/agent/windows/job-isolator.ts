// `windows/cpu` and `windows/mem`: limits on each container's Job Object, and what it has used.
import { availableParallelism } from 'node:os';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { type Container, isDocker, type Usage } from '../containers/container.js';
import { cpusOf, MEMORY_BYTES_MIN, memoryExceeded, memoryOf } from '../isolators/allowance.js';
import type { Aspect, Isolator, IsolatorContext } from '../isolators/isolator.js';
import type { Ending, JobSettings, Launch } from '../launcher.js';
import type { Limitation } from '../task.js';
import { Job, jobNameOf } from './job.js';

const WHOLE_MACHINE = 10_000;

/** A job's CPU rate is always a hard cap. `undefined` if it has no bound. */
function cpuLimitOf(container: Container): number | undefined {
  const { limit } = cpusOf(container, { cgroups_enable_cfs: true });
  return Number.isFinite(limit) ? limit : undefined;
}

function memoryBytesOf(container: Container): number | undefined {
  const { limit } = memoryOf(container);
  return Number.isFinite(limit) ? Math.max(limit, MEMORY_BYTES_MIN) : undefined;
}

function canLimitCpuRate(log: Logger): boolean {
  try {
    Job.create({ cpuRate: WHOLE_MACHINE }).close();
    return true;
  } catch (error) {
    log.warning(`Tasks' use of CPU is measured but not limited. ${messageOf(error)}`);
    return false;
  }
}

export class JobIsolator implements Isolator {
  readonly name = 'windows';
  readonly measures = ['cpus', 'mem'] as const;

  constructor(
    readonly enforces: readonly Aspect[],
    private readonly machineCpus: number,
    private readonly log: Logger,
  ) {}

  prepare(container: Container, launch: Launch): Launch {
    if (isDocker(container)) return launch;
    return { ...launch, command: { ...launch.command, job: this.#settingsOf(container) } };
  }

  /** It may have been resized while it was starting, or while the agent was away. */
  started(container: Container): void {
    if (!container.task) this.resized(container);
  }

  resized(container: Container): void {
    try {
      Job.briefly(jobNameOf(container.id), (job) => job.limit(this.#settingsOf(container)));
    } catch (error) {
      this.log.warning(`Failed to update resources for container ${container.id}: ${messageOf(error)}`);
    }
  }

  limitationOf(container: Container, ending: Ending): Limitation | undefined {
    const peak = ending.kind === 'exited' && 'code' in ending.exit ? ending.exit.memoryPeak : undefined;
    return peak === undefined ? undefined : memoryExceeded(memoryBytesOf(container) ?? peak, peak);
  }

  usageOf(container: Container): Usage | undefined {
    return Job.briefly(jobNameOf(container.id), (job) => {
      const { userSeconds, systemSeconds, processes } = job.accounts();
      const { committedBytes, residentBytes } = job.memory();
      return {
        processes,
        cpus_user_time_secs: userSeconds,
        cpus_system_time_secs: systemSeconds,
        mem_total_bytes: committedBytes,
        mem_rss_bytes: residentBytes,
      };
    });
  }

  #settingsOf(container: Container): JobSettings {
    const cpus = this.enforces.includes('cpus') ? cpuLimitOf(container) : undefined;
    const rateOf = (share: number): number => Math.min(Math.max(Math.round(share * WHOLE_MACHINE), 1), WHOLE_MACHINE);
    return {
      name: jobNameOf(container.id),
      cpuRate: cpus === undefined ? undefined : rateOf(cpus / this.machineCpus),
      memoryBytes: this.enforces.includes('mem') ? memoryBytesOf(container) : undefined,
    };
  }
}

export function createJobIsolator({ names, log }: IsolatorContext): Isolator {
  const enforces: Aspect[] = [];
  if (names.includes('windows/cpu') && canLimitCpuRate(log)) enforces.push('cpus');
  if (names.includes('windows/mem')) enforces.push('mem');
  return new JobIsolator(enforces, availableParallelism(), log);
}
