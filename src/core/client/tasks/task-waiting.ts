// Waits for any framework's tasks to end, by asking the master or the built-in scheduler at growing intervals.
import { isTerminal } from '../../protocol/task-states.js';
import { MINUTE, SECOND, type Clock } from '../../runtime/clock.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import type { Operator } from '../operator.js';
import {
  ABSENCE_MAX,
  isOutage,
  polling,
  ridingOutRestarts,
  SCHEDULER_ABSENCE_MAX,
  type WaitOptions,
} from '../polling.js';
import { hasEnded, isKept, isMasters, type KeptTask, type ListedTask } from '../reports/kept-tasks.js';
import { latestOfEachId, reportTasks, taskKey, type TaskReport } from '../reports/tasks.js';
import type { TaskDirectory } from './task-directory.js';

/** Without ZooKeeper, Apache Mesos's agents notice a restarted master only after 75 s without a ping. */
const AGENT_ABSENCE_MAX = 2.5 * MINUTE;

/** A task's last status, which has its exit code, waits at the agent until its framework has acknowledged the rest. */
const LAST_STATUS_WAIT = 15 * SECOND;

/** A lone master that is silent from the start is likely a wrong address. Among several, it is likely an election. */
export function pickToWaitFor(
  directory: TaskDirectory,
  words: readonly string[],
  { clock, timeout, framework }: WaitOptions & { readonly framework?: string },
): Promise<ListedTask[]> {
  const patience = directory.scheduler.endpoint.hasStandbys ? timeout : 0;
  return ridingOutRestarts(clock, () => directory.pick(words, framework), patience);
}

/** Follows some tasks from one look at the master to the next. */
export class TaskWatch {
  readonly #watched: { task: TaskReport; seenAt: number; activeAt: number }[];

  constructor(
    private readonly operator: Pick<Operator, 'read'>,
    tasks: readonly TaskReport[],
    private readonly clock: Clock,
  ) {
    this.#watched = tasks.map((task) => ({ task, seenAt: clock.now(), activeAt: clock.now() }));
  }

  get tasks(): TaskReport[] {
    return this.#watched.map(({ task }) => task);
  }

  get pending(): TaskReport[] {
    return this.#pending().map(({ task }) => task);
  }

  async refresh(): Promise<void> {
    let failure: UserError | undefined;
    const get_tasks = await this.operator.read('get_tasks').catch((error: unknown) => {
      if (!isOutage(error)) throw error;
      failure = error;
      return undefined;
    });
    const latest = latestOfEachId(reportTasks({ get_tasks }));
    const now = this.clock.now();
    for (const watched of this.#pending()) {
      const { hostname, framework_name } = watched.task;
      const task = latest.get(taskKey(watched.task));
      if (task) Object.assign(watched, { task: { ...task, hostname, framework_name }, seenAt: now });
      else if (now - watched.seenAt > (failure ? ABSENCE_MAX : AGENT_ABSENCE_MAX))
        throw failure ?? forgotten(watched.task);
      if (!isTerminal(watched.task.state)) watched.activeAt = now;
    }
  }

  #pending(): { task: TaskReport; seenAt: number; activeAt: number }[] {
    const now = this.clock.now();
    return this.#watched.filter(
      ({ task, activeAt }) => !isTerminal(task.state) || (task.ended_at === null && now - activeAt < LAST_STATUS_WAIT),
    );
  }
}

/** As `TaskWatch`, for what the built-in scheduler keeps. A run is pending through all of its attempts. */
export class KeptTaskWatch {
  readonly #tasks: Map<string, KeptTask>;
  #answeredAt: number;

  constructor(
    private readonly directory: Pick<TaskDirectory, 'query'>,
    tasks: readonly KeptTask[],
    private readonly clock: Clock,
  ) {
    this.#tasks = new Map(tasks.map((task) => [task.id, task]));
    this.#answeredAt = clock.now();
  }

  get tasks(): KeptTask[] {
    return [...this.#tasks.values()];
  }

  get pending(): KeptTask[] {
    return this.tasks.filter((task) => !hasEnded(task));
  }

  async refresh(): Promise<void> {
    const matching = this.pending.map(({ id }) => id);
    try {
      const latest = new Map((await this.directory.query({ matching })).map((task) => [task.id, task]));
      this.#answeredAt = this.clock.now();
      for (const id of matching) this.#tasks.set(id, latest.get(id) ?? throwNotKept(id));
    } catch (error) {
      if (!isOutage(error) || this.clock.now() - this.#answeredAt > SCHEDULER_ABSENCE_MAX) throw error;
    }
  }
}

function throwNotKept(id: string): never {
  throw new UserError(`The scheduler no longer knows of the task ${id}, so how it ended cannot be told.`, {
    code: 'TASK_FORGOTTEN',
    nextStep: "It forgets a destroyed app's tasks, and everything if its master restarts with --registry=in_memory.",
    exitCode: ExitCode.couldNotRun,
  });
}

function forgotten({ id }: TaskReport): UserError {
  return new UserError(`The master no longer knows of the task ${id}, so how it ended cannot be told.`, {
    code: 'TASK_FORGOTTEN',
    nextStep: 'A master forgets ended tasks when it restarts, and beyond --max_completed_tasks_per_framework.',
    exitCode: ExitCode.couldNotRun,
  });
}

/** Gives the tasks as they ended, in the same order. */
export async function waitForTasks(
  directory: Pick<TaskDirectory, 'query'> & { readonly operator: Pick<Operator, 'read'> },
  tasks: readonly ListedTask[],
  { clock, timeout = Infinity, onPending }: WaitOptions & { readonly onPending?: (tasks: ListedTask[]) => void },
): Promise<ListedTask[]> {
  const masters = new TaskWatch(directory.operator, tasks.filter(isMasters), clock);
  const kept = new KeptTaskWatch(directory, tasks.filter(isKept), clock);
  const pauses = polling(clock, clock.now() + timeout);
  while (masters.pending.length + kept.pending.length > 0) {
    if ((await pauses.next()).done) throw timedOut([...masters.pending, ...kept.pending]);
    for (const watch of [masters, kept]) if (watch.pending.length > 0) await watch.refresh();
    onPending?.([...masters.pending, ...kept.pending]);
  }
  const [ofMaster, ofScheduler] = [masters.tasks.reverse(), kept.tasks.reverse()];
  return tasks.flatMap((task) => (isKept(task) ? ofScheduler : ofMaster).pop() ?? []);
}

/** As `run` would exit for a task that has ended. */
export function exitCodeOf(task: ListedTask): number {
  if (!isKept(task)) return task.exit_code ?? ExitCode.couldNotRun;
  if (task.state === 'TASK_FINISHED') return ExitCode.done;
  if (task.reason === 'REASON_MAX_COMPLETION_TIME_REACHED') return ExitCode.timedOut;
  // A command that is killed may exit with 0, which is not a success.
  return task.exit_code || ExitCode.couldNotRun;
}

function timedOut([first, ...others]: readonly ListedTask[]): UserError {
  const more = others.length > 0 ? `, and ${others.length} more have not ended` : '';
  return new UserError(`Timed out: the task ${first?.id} is still ${first?.state}${more}.`, {
    code: 'TIMED_OUT',
    nextStep: 'Nothing was killed. Wait again, or give a longer --timeout.',
    exitCode: ExitCode.timedOut,
  });
}
