// cgroups/cpu, cgroups/mem and cgroups/pids: one cgroup for each container, from before its command until after its end.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { formatDuration } from '../../../flags/units.js';
import { every, type Timer } from '../../../runtime/clock.js';
import { messageOf, UserError } from '../../../runtime/errors.js';
import { type Container, type ContainerDirectory, isDocker, type Usage } from '../../containers/container.js';
import { confined, type Launch } from '../../launcher.js';
import type { Limitation } from '../../task.js';
import { cpusOf, megabytes, MEMORY_BYTES_MIN, memoryExceeded, memoryOf } from '../allowance.js';
import { type Aspect, DESTROY_ERRORS, type Isolator, type IsolatorContext } from '../isolator.js';
import { type Cgroup, childOf, type Controller, create, destroy, directoriesOf } from './cgroup.js';
import { applyLimits, type Limits, outOfMemoryIn, usageIn } from './controls.js';
import { PROCS, readTable } from './files.js';
import { Home } from './home.js';
import { LEAF } from './leaf.js';

const KINDS: Readonly<Record<string, { controller: Controller; aspect: Aspect }>> = {
  'cgroups/cpu': { controller: 'cpu', aspect: 'cpus' },
  'cgroups/mem': { controller: 'memory', aspect: 'mem' },
  'cgroups/pids': { controller: 'pids', aspect: 'pids' },
};

/** Mesos's figure. */
const REVOCABLE_CPU_WEIGHT = 10 / 1024;

const OOM_WATCH_INTERVAL = 500;
const DESTROY_RETRY_DELAY_MIN = 5;
const DESTROY_RETRY_DELAY_MAX = 1000;
/** How long a stopping agent waits for cgroups to empty. The next start removes the rest. */
const CLOSE_PATIENCE = 3000;

export function limitsOf(container: Container, flags: IsolatorContext['flags']): Limits {
  const [cpus, memory] = [cpusOf(container, flags), memoryOf(container)];
  const isRevocable = container.resources.items.some(({ kind }) => kind.name === 'cpus' && kind.revocable);
  const weight = isRevocable && flags.revocable_cpu_low_priority ? REVOCABLE_CPU_WEIGHT : 1;
  return {
    cpus: { ...cpus, request: cpus.request * weight },
    memory: { request: Math.max(memory.request, MEMORY_BYTES_MIN), limit: Math.max(memory.limit, MEMORY_BYTES_MIN) },
    limitsSwap: flags.cgroups_limit_swap,
    pids: flags.cgroups_pids_limit,
  };
}

class CgroupsIsolator implements Isolator {
  readonly name = 'cgroups';
  readonly enforces: readonly Aspect[];
  readonly caveat: string | undefined;
  /** By container id. */
  readonly #cgroups = new Map<string, Cgroup>();
  readonly #removals = new Set<Promise<void>>();
  #oomWatch: Timer | undefined;
  #giveUpAt = Infinity;

  constructor(
    private readonly context: IsolatorContext,
    private readonly home: Home,
    readonly measures: readonly Aspect[],
  ) {
    const { cgroups_pids_limit, cgroups_enable_cfs } = context.flags;
    this.enforces = measures.filter((aspect) => aspect !== 'pids' || cgroups_pids_limit > 0);
    if (measures.includes('cpus') && !cgroups_enable_cfs)
      this.caveat = 'Without --cgroups_enable_cfs, cpus is a share of a busy machine and not a cap';
  }

  open(containers: ContainerDirectory): void {
    const known = new Set(containers.all.map(({ id }) => id));
    for (const [id, cgroup] of this.home.survey()) {
      if (known.has(id)) {
        this.#cgroups.set(id, cgroup);
      } else {
        this.context.log.info(`Cleaning up orphan container ${id}`);
        this.#remove(id, cgroup);
      }
    }
    if (this.measures.includes('mem')) this.#watchForOom(containers);
  }

  prepare(container: Container, launch: Launch): Launch {
    if (isDocker(container)) return launch;
    const cgroup = childOf(this.home.current, container.id);
    this.#cgroups.set(container.id, cgroup);
    try {
      create(cgroup);
      applyLimits(cgroup, limitsOf(container, this.context.flags));
    } catch (cause) {
      throw new Error(`Failed to create the cgroup at '${directoriesOf(cgroup)[0]}': ${messageOf(cause)}`, { cause });
    }
    return confined(launch, { cgroups: directoriesOf(cgroup).map((directory) => join(directory, PROCS)) });
  }

  resized(container: Container): void {
    const cgroup = this.#cgroups.get(container.id);
    try {
      if (cgroup) applyLimits(cgroup, limitsOf(container, this.context.flags));
    } catch (error) {
      this.context.log.warning(`Container ${container.id} keeps an earlier limit: ${messageOf(error)}`);
    }
  }

  usageOf({ id }: Container): Usage | undefined {
    const cgroup = this.#cgroups.get(id);
    return cgroup && usageIn(cgroup);
  }

  limitationOf({ id }: Container): Limitation | undefined {
    const cgroup = this.#cgroups.get(id);
    const oom = cgroup && outOfMemoryIn(cgroup);
    if (!oom) return undefined;
    const { reason, message } = memoryExceeded(oom.limit, oom.peak);
    this.context.log.warning(`OOM detected for container ${id}: ${message}`);
    const resources = [{ name: 'mem', type: 'SCALAR', scalar: { value: megabytes(oom.peak) } } as const];
    return { reason, message, resources };
  }

  ended({ id }: Container): void {
    const cgroup = this.#cgroups.get(id);
    this.#cgroups.delete(id);
    if (cgroup) this.#remove(id, cgroup);
  }

  async close(): Promise<void> {
    this.#oomWatch?.cancel();
    this.#giveUpAt = this.context.clock.now() + CLOSE_PATIENCE;
    await Promise.all(this.#removals);
    this.home.close();
  }

  /** The kernel may kill a child and leave the rest. Its count of kills says when the cgroups are worth reading. */
  #watchForOom(containers: ContainerDirectory): void {
    let kills: number | undefined;
    this.#oomWatch = every(this.context.clock, OOM_WATCH_INTERVAL, () => {
      if (this.#cgroups.size === 0) return;
      const earlier = kills;
      kills = readTable('/proc', 'vmstat').oom_kill;
      if (kills !== undefined && kills === earlier) return;
      for (const container of containers.all) {
        const limitation = this.limitationOf(container);
        if (limitation) containers.endFor(container, limitation);
      }
    });
  }

  /** Whatever is still in it is killed before this returns. */
  #remove(id: string, cgroup: Cgroup): void {
    if (destroy(cgroup)) return;
    const removal = this.#keepRemoving(id, cgroup).finally(() => this.#removals.delete(removal));
    this.#removals.add(removal);
  }

  async #keepRemoving(id: string, cgroup: Cgroup): Promise<void> {
    const { clock, flags, log, metrics } = this.context;
    const start = clock.now();
    let delay = DESTROY_RETRY_DELAY_MIN;
    while (clock.now() < Math.min(start + flags.cgroups_destroy_timeout, this.#giveUpAt)) {
      await new Promise<void>((then) => clock.after(delay, then));
      if (destroy(cgroup)) return;
      delay = Math.min(delay * 2, DESTROY_RETRY_DELAY_MAX);
    }
    metrics.counter(DESTROY_ERRORS).increment();
    const [left, waited] = [directoriesOf(cgroup).join(', '), formatDuration(Math.round(clock.now() - start))];
    log.error(
      `Failed to destroy container ${id}: after ${waited}, a process that cannot be killed is still in ${left}`,
    );
  }
}

function checkSwapAccounting({ version, paths }: Cgroup): void {
  const file = version === 1 ? 'memory.memsw.limit_in_bytes' : 'memory.swap.max';
  if (paths.memory !== undefined && !existsSync(join(paths.memory, file)))
    throw new Error(`--cgroups_limit_swap needs ${file}, which this kernel lacks unless booted with swapaccount=1`);
}

export function cgroupsIsolator(context: IsolatorContext): Isolator {
  const { names, flags, log } = context;
  const kinds = [...new Set(names)].flatMap((name) => KINDS[name] ?? []);
  const [controllers, aspects] = [kinds.map(({ controller }) => controller), kinds.map(({ aspect }) => aspect)];
  let home: Home | undefined;
  try {
    home = new Home(controllers, flags);
    home.open();
    if (flags.cgroups_limit_swap) checkSwapAccounting(home.current);
    log.info(`Using cgroups v${home.current.version} in ${directoriesOf(home.current).join(', ')}`);
    return new CgroupsIsolator(context, home, aspects);
  } catch (cause) {
    home?.close();
    if (cause instanceof UserError) throw cause;
    throw new UserError(`Failed to create root cgroup: ${messageOf(cause)}.`, {
      code: 'CGROUPS_UNAVAILABLE',
      nextStep: `Run the agent as root with cgroups mounted for writing. On cgroups v2 it needs one to itself, as from a systemd unit with Delegate=yes and DelegateSubgroup=${LEAF}, or 'systemd-run --scope -p Delegate=yes'. To do without limits, use --isolation=posix/cpu,posix/mem.`,
      cause,
    });
  }
}
