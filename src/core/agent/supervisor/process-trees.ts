// Finds and signals all of a task's processes. A task leads its own session, and the supervisor adopts orphans, so each
// process of a task descends either from its main process or from one of the supervisor's adopted children.
import { allProcesses, childFinder, type ProcessStat, sandboxOf, statOf } from '../../runtime/procfs.js';
import { trySignal, withDescendants } from '../host/signals.js';

/** A task's main process, which may have exited. */
export interface TreeRoot {
  readonly pid: number;
  readonly startTicks?: number;
  readonly directory: string;
}

interface Orphan extends ProcessStat {
  readonly sandbox: string | undefined;
}

/** A tree that forks while it is being killed is searched again, up to this many times. */
const KILL_ROUNDS_MAX = 16;

/** The public methods of `ProcessTrees`, which Job Objects provide on Windows. */
export type Trees = Pick<ProcessTrees, keyof ProcessTrees>;

export class ProcessTrees {
  /** The main processes that are not yet reaped. */
  readonly #living = new Set<number>();
  #orphans = new Map<number, Orphan>();
  #hasJustLooked = false;

  constructor(private readonly adoptsOrphans: boolean) {}

  /** Begins to track the tree of a process that has just been started. */
  plant(pid: number, directory: string): TreeRoot {
    this.#living.add(pid);
    return { pid, directory, startTicks: statOf(pid)?.startTicks };
  }

  reaped({ pid }: TreeRoot): void {
    this.#living.delete(pid);
    if (!this.adoptsOrphans) trySignal(-pid, 'SIGKILL');
  }

  /** One small read when tasks leave nothing behind. */
  findOrphans(): void {
    if (!this.adoptsOrphans) return;
    const known = this.#orphans;
    this.#orphans = new Map();
    for (const pid of childFinder()(process.pid)) {
      const stat = this.#living.has(pid) ? undefined : statOf(pid);
      if (!stat) continue;
      const earlier = known.get(pid);
      this.#orphans.set(pid, earlier?.startTicks === stat.startTicks ? earlier : { ...stat, sandbox: sandboxOf(pid) });
    }
  }

  /** As of the last `findOrphans`. */
  orphansOf({ pid, directory }: TreeRoot): number[] {
    return [...this.#orphans.values()]
      .filter(({ session, sandbox }) => session === pid || sandbox === directory)
      .map((orphan) => orphan.pid);
  }

  /** Sends each process of the tree one SIGTERM. */
  terminate(root: TreeRoot): void {
    // One look serves all the kills that arrive together, as when a framework with a thousand tasks is shut down.
    if (!this.#hasJustLooked) {
      this.findOrphans();
      this.#hasJustLooked = true;
      queueMicrotask(() => (this.#hasJustLooked = false));
    }
    // Listed first, since a parent's death moves its children.
    const outsiders = [...this.#members(root)].filter((pid) => statOf(pid)?.group !== root.pid);
    for (const pid of [-root.pid, ...outsiders]) trySignal(pid, 'SIGTERM');
  }

  kill(root: TreeRoot): void {
    const killed = new Set<number>();
    for (let round = 0; round < KILL_ROUNDS_MAX; round++) {
      this.findOrphans();
      const fresh = [...this.#members(root)].filter((pid) => !killed.has(pid));
      if (fresh.length === 0) return;
      if (this.#living.has(root.pid)) trySignal(-root.pid, 'SIGKILL');
      for (const pid of fresh) {
        trySignal(pid, 'SIGKILL');
        killed.add(pid);
      }
    }
  }

  /** An orphan that left both its session and its environment is killed once no task that could have made it is left. */
  killStrays(remaining: () => Iterable<TreeRoot>): void {
    if (this.#orphans.size === 0) return;
    let oldest = Infinity;
    for (const { startTicks = 0 } of remaining()) oldest = Math.min(oldest, startTicks);
    const strays = [...this.#orphans.values()].filter(({ startTicks }) => startTicks < oldest);
    for (const pid of withDescendants(strays.map((stray) => stray.pid))) trySignal(pid, 'SIGKILL');
  }

  #members(root: TreeRoot): Set<number> {
    const orphans = this.orphansOf(root);
    return withDescendants(this.#living.has(root.pid) ? [root.pid, ...orphans] : orphans);
  }
}

/** Kills what a dead supervisor left running. Its pids may have been reused since, so none is taken on trust. */
export function killAbandoned(roots: readonly Partial<TreeRoot>[]): void {
  if (roots.length === 0) return;
  const sandboxes = new Set(roots.flatMap(({ directory }) => directory ?? []));
  const sessions = new Set(
    roots.flatMap(({ pid, startTicks }) => (pid && startTicks && statOf(pid)?.startTicks === startTicks ? pid : [])),
  );
  const found = allProcesses().filter(
    ({ pid, session }) => sessions.has(session) || sandboxes.has(sandboxOf(pid) ?? ''),
  );
  const groups = [...sessions].map((pid) => -pid);
  for (const pid of [...groups, ...withDescendants(found.map((stat) => stat.pid))]) trySignal(pid, 'SIGKILL');
}
