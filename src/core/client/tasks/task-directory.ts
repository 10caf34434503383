// Every task that the `task` commands know of. Of a task that the built-in scheduler launched, its own report is used,
// as that has the runs and attempts. Of any other, the master's is.
import { TASK_QUERY_PATH } from '../../net/scheduler-paths.js';
import { UserError } from '../../runtime/errors.js';
import type { Target } from '../contexts/target.js';
import { Operator } from '../operator.js';
import type { KeptTask, ListedTask, TaskQuery, TaskQueryAnswer } from '../reports/kept-tasks.js';
import { SchedulerApi } from '../scheduler-api.js';
import { listTasks, pickListedTasks, type TaskFilter } from './task-queries.js';

/** How a master says, to a path that it does not have, that it is not ours. */
const NO_SCHEDULER_CODES = ['NO_SCHEDULER', 'FORBIDDEN'];

export class TaskDirectory {
  readonly scheduler: SchedulerApi;
  #operator: Operator;
  readonly isSchedulerNamed: boolean;

  constructor(private readonly target: Target) {
    this.isSchedulerNamed = target.scheduler !== undefined;
    this.scheduler = SchedulerApi.of(target);
    this.#operator = this.isSchedulerNamed ? Operator.of(target) : new Operator(this.scheduler.endpoint);
  }

  /** Unless a master was named, it is the one that the scheduler last said it works for. */
  get operator(): Operator {
    return this.#operator;
  }

  async query(query: TaskQuery): Promise<readonly KeptTask[]> {
    const { master, tasks } = await this.scheduler.request<Partial<TaskQueryAnswer>>('POST', TASK_QUERY_PATH, query);
    const { scheduler, followsScheduler } = this.target;
    if (master !== undefined && followsScheduler)
      this.#operator = Operator.of({
        master: { address: master, source: 'the scheduler', credential: scheduler?.credential },
      });
    return tasks ?? [];
  }

  async list(filter: TaskFilter): Promise<ListedTask[]> {
    const kept = await this.#queryIfAny({ active: !filter.all && !filter.state });
    return listTasks(await this.operator.read('get_state'), filter, kept);
  }

  /** In the order of `words`, each once. The master is not asked if they are all ids that the scheduler has. */
  async pick(words: readonly string[], framework?: string): Promise<ListedTask[]> {
    const kept = await this.#queryIfAny({ matching: words });
    const byId = new Map(kept.map((task) => [task.id, task]));
    if (framework === undefined && words.every((word) => byId.has(word)))
      return [...new Set(words)].flatMap((word) => byId.get(word) ?? []);
    return pickListedTasks(await this.operator.read('get_state'), words, framework, kept);
  }

  #queryIfAny(query: TaskQuery): Promise<readonly KeptTask[]> {
    return this.query(query).catch((error: unknown) => {
      if (error instanceof UserError && NO_SCHEDULER_CODES.includes(error.code) && !this.isSchedulerNamed) return [];
      throw error;
    });
  }
}
