// posix/cpu and posix/mem: they add up a container's processes when asked, and otherwise cost nothing.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Clock } from '../../runtime/clock.js';
import { groupBy } from '../../runtime/collections.js';
import { allProcesses, residentBytesOf, sandboxOf } from '../../runtime/procfs.js';
import { type Container, type ContainerDirectory, isDocker, type Usage } from '../containers/container.js';
import type { Aspect, Isolator, IsolatorContext } from './isolator.js';

const PS_OUTPUT_BYTES_MAX = 16 * 1024 * 1024;
const ASPECTS: Readonly<Record<string, Aspect>> = { 'posix/cpu': 'cpus', 'posix/mem': 'mem' };

export interface Sample {
  readonly pid: number;
  readonly parent: number;
  readonly session: number;
  readonly userSeconds: number;
  readonly systemSeconds: number;
  readonly threads?: number;
  /** Absent where it is cheaper to look up for the few processes that matter. */
  readonly residentBytes?: number;
}

/** For systems without /proc. It has one figure for CPU time, as `[[dd-]hh:]mm:ss`, and groups in place of sessions. */
function samplesInPs(output: string): Sample[] {
  return Array.from(output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+) +(?:(\d+)-)?([\d:.]+)$/gm), (match) => {
    const [, pid, parent, group, kilobytes, days = 0, time = ''] = match;
    const seconds = time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
    return {
      pid: Number(pid),
      parent: Number(parent),
      session: Number(group),
      userSeconds: Number(days) * 86_400 + seconds,
      systemSeconds: 0,
      residentBytes: Number(kilobytes) * 1024,
    };
  });
}

async function sampleAll(): Promise<readonly Sample[]> {
  if (process.platform === 'linux') return allProcesses();
  const columns = ['pid', 'ppid', 'pgid', 'rss', 'time'].flatMap((name) => ['-o', `${name}=`]);
  return samplesInPs((await promisify(execFile)('ps', ['-A', ...columns], { maxBuffer: PS_OUTPUT_BYTES_MAX })).stdout);
}

/** Every process of the machine at one moment. */
class Census {
  readonly #bySession: Map<number, Sample[]>;
  readonly #byParent: Map<number, Sample[]>;
  /** Those that the supervisor has adopted. */
  readonly #orphansBySandbox: Map<string | undefined, Sample[]>;

  constructor(samples: readonly Sample[], mainPids: ReadonlySet<number | undefined>) {
    this.#bySession = groupBy(samples, ({ session }) => session);
    this.#byParent = groupBy(samples, ({ parent }) => parent);
    const supervisors = new Set(samples.filter(({ pid }) => mainPids.has(pid)).map(({ parent }) => parent));
    const orphans = samples.filter(({ pid, parent }) => supervisors.has(parent) && !mainPids.has(pid));
    this.#orphansBySandbox = groupBy(orphans, ({ pid }) => sandboxOf(pid));
  }

  treeOf(mainPid: number, sandbox: string): Sample[] {
    const found = new Set([...(this.#bySession.get(mainPid) ?? []), ...(this.#orphansBySandbox.get(sandbox) ?? [])]);
    for (const { pid } of found) for (const child of this.#byParent.get(pid) ?? []) found.add(child);
    return [...found];
  }
}

class PosixIsolator implements Isolator {
  readonly name = 'posix';
  readonly enforces = [];
  #containers: ContainerDirectory | undefined;
  #census: Promise<Census> | undefined;

  constructor(
    readonly measures: readonly Aspect[],
    private readonly clock: Clock,
  ) {}

  open(containers: ContainerDirectory): void {
    this.#containers = containers;
  }

  async usageOf(container: Container): Promise<Usage | undefined> {
    const containers = this.#containers;
    const mainPid = containers?.pidOf(container);
    if (!containers || mainPid === undefined || isDocker(container) || this.measures.length === 0) return undefined;
    const tree = (await this.#takeCensus(containers)).treeOf(mainPid, container.directory);
    const total = (of: (sample: Sample) => number): number => tree.reduce((sum, sample) => sum + of(sample), 0);
    return {
      processes: tree.length,
      threads: total(({ threads = 1 }) => threads),
      ...(this.measures.includes('cpus') && {
        cpus_user_time_secs: total(({ userSeconds }) => userSeconds),
        cpus_system_time_secs: total(({ systemSeconds }) => systemSeconds),
      }),
      ...(this.measures.includes('mem') && {
        mem_rss_bytes: total(({ pid, residentBytes }) => residentBytes ?? residentBytesOf(pid)),
      }),
    };
  }

  /** One serves all the containers that are asked about together. */
  #takeCensus(containers: ContainerDirectory): Promise<Census> {
    if (this.#census) return this.#census;
    this.clock.soon(() => (this.#census = undefined));
    const mainPids = new Set(containers.all.map((container) => containers.pidOf(container)));
    return (this.#census = sampleAll().then((samples) => new Census(samples, mainPids)));
  }
}

export function posixIsolator({ names, clock }: IsolatorContext): Isolator {
  return new PosixIsolator(process.platform === 'win32' ? [] : names.flatMap((name) => ASPECTS[name] ?? []), clock);
}
