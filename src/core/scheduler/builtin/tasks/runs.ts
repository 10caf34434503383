// Work that is done once: submitted tasks and the runs of jobs, with their retries and dependencies.
import { SECOND, type Timer } from '../../../runtime/clock.js';
import { ensure } from '../../../runtime/collections.js';
import { UserError } from '../../../runtime/errors.js';
import { taskPrefixOf } from '../../apps/app.js';
import { delayAfter, type Deployable } from '../../apps/deployable.js';
import { dependsOnSiblings } from '../../matching/needs.js';
import type { Waiter } from '../launching/due-queue.js';
import { planLaunch, siblingsAmong } from '../launching/launches.js';
import { OUTLOOKS } from '../launching/unavailability.js';
import { counterOf } from '../metrics.js';
import type { SchedulerParts } from '../parts.js';
import { keepLatest, type RunRecord, type TaskRecord } from '../storage/records.js';
import type { Task } from './task.js';
import type { TaskNews } from './tasks.js';

const UNFINISHED_RUNS_MAX = 500_000;
const FINISHED_SUBMISSIONS_MAX = 10_000;
const FINISHED_RUNS_PER_APP_MAX = 100;
const ATTEMPTS_KEPT_MAX = 20;
const RELAUNCH_DELAY = SECOND;
const ID_HEX_DIGITS = 12;
/** Submitted tasks belong to no app, and are filed under this. */
const NO_APP = '';

export interface Run {
  readonly record: RunRecord;
  readonly definition: Deployable;
  waiter?: Waiter;
  timer?: Timer;
}

export interface RunRequest extends Pick<RunRecord, 'trigger' | 'name' | 'appId' | 'version'> {
  readonly definition: Deployable;
  /** Given by a caller that may have to ask twice. A run with this id is not added again. */
  readonly id?: string;
  readonly after?: readonly string[];
}

export class Runs {
  /** In the order in which they were added. */
  readonly all = new Map<string, Run>();
  readonly #unfinished = new Map<string, Set<Run>>();
  readonly #finished = new Map<string, string[]>();
  readonly #dependents = new Map<string, Run[]>();
  #sequence = 0;

  constructor(private readonly parts: SchedulerParts) {}

  get(id: string): Run {
    const run = this.all.get(id);
    if (run) return run;
    const nextStep = "'mesosctl task list --all' shows the tasks that are remembered.";
    throw new UserError(`No task or run has the id '${id}'.`, { code: 'NOT_FOUND', nextStep });
  }

  unfinishedOf(appId: string): RunRecord[] {
    return [...(this.#unfinished.get(appId) ?? [])].map(({ record }) => record);
  }

  oldestUnfinishedOf(appId: string): RunRecord | undefined {
    return this.#unfinished.get(appId)?.values().next().value?.record;
  }

  /** In the order in which they ended. */
  finishedOf(appId: string): RunRecord[] {
    return (this.#finished.get(appId) ?? []).map((id) => this.get(id).record);
  }

  recover(runs: readonly Run[]): void {
    for (const run of runs.toSorted((a, b) => a.record.sequence - b.record.sequence)) this.#adopt(run);
    const endOf = (id: string): number => this.get(id).record.endedAt ?? 0;
    for (const ids of this.#finished.values()) ids.sort((a, b) => endOf(a) - endOf(b));
  }

  add({ definition, id = this.#newId(definition), after = [], ...origin }: RunRequest): RunRecord {
    const known = this.all.get(id);
    if (known) return known.record;
    const { clock, ledger } = this.parts.context;
    const blockedBy = [...new Set(after)].filter((other) => !this.#hasSucceeded(other));
    if ((this.#unfinished.get(origin.appId ?? NO_APP)?.size ?? 0) >= UNFINISHED_RUNS_MAX) {
      const nextStep = 'Wait for some to end, or kill some.';
      throw new UserError(`${UNFINISHED_RUNS_MAX} tasks are queued already.`, { code: 'SCHEDULER_FULL', nextStep });
    }
    const record: RunRecord = {
      id,
      ...origin,
      sequence: this.#sequence + 1,
      document: definition.document,
      after,
      blockedBy,
      state: blockedBy.length > 0 ? 'blocked' : 'queued',
      createdAt: clock.now(),
      dueAt: clock.now(),
      attempts: 0,
      failures: 0,
      taskIds: [],
    };
    ledger.put('run', record);
    this.#adopt({ record, definition });
    return record;
  }

  /** It is not tried again. `cause` completes "The task ...". */
  kill(id: string, cause: string): void {
    const run = this.get(id);
    const { record } = run;
    if (record.endedAt !== undefined) return;
    const task = record.state === 'running' ? this.parts.tasks.live.get(record.taskIds.at(-1) ?? '') : undefined;
    if (!task) return this.#finish(run, 'killed', cause);
    this.#change(run, { isBeingKilled: true, cause });
    this.parts.tasks.kill(task, cause);
  }

  forgetAllOf(appId: string): void {
    for (const id of this.#finished.get(appId) ?? []) this.#forget(id);
    this.#finished.delete(appId);
    this.#unfinished.delete(appId);
  }

  onNews(task: Task, news: TaskNews): void {
    const { tasks, offers } = this.parts;
    const { record } = task;
    const run = this.all.get(record.runId ?? '');
    if (news === 'ended' && !run?.record.taskIds.includes(record.id)) return tasks.forget(record.id);
    if (run?.record.state !== 'running' || run.record.taskIds.at(-1) !== record.id) return;
    if (news === 'written off') {
      tasks.kill(task, 'was given up on while its agent was unreachable');
      this.#conclude(run, { outcome: 'lost', cause: 'was lost: its agent stayed unreachable' });
    } else if (record.end) this.#conclude(run, record.end);
    if (record.end && dependsOnSiblings(run.definition.needs)) offers.revive();
  }

  #adopt(run: Run): void {
    const { id, appId = NO_APP, sequence, blockedBy, state, endedAt } = run.record;
    this.all.set(id, run);
    this.#sequence = sequence;
    if (endedAt !== undefined) return void ensure(this.#finished, appId, () => []).push(id);
    ensure(this.#unfinished, appId, () => new Set()).add(run);
    for (const other of blockedBy) ensure(this.#dependents, other, () => []).push(run);
    if (state === 'queued') this.#queueWhenDue(run);
  }

  #newId({ id }: Deployable): string {
    return `${taskPrefixOf(id)}-${this.parts.context.random.uuid().slice(-ID_HEX_DIGITS)}`;
  }

  /** Throws if it has ended in any other way. */
  #hasSucceeded(id: string): boolean {
    const { state, cause, endedAt } = this.get(id).record;
    if (endedAt === undefined || state === 'succeeded') return state === 'succeeded';
    throw new UserError(`Task ${id} ${cause}, so nothing that comes after it can run.`, {
      code: 'DEPENDENCY_FAILED',
      nextStep: 'Submit that task again, and name the new one.',
    });
  }

  #change({ record }: Run, changes: Partial<RunRecord>): void {
    this.parts.context.ledger.put('run', Object.assign(record, changes));
  }

  #conclude(run: Run, { outcome, cause }: Pick<NonNullable<TaskRecord['end']>, 'outcome' | 'cause'>): void {
    const { record, definition } = run;
    if (outcome === 'finished') return this.#finish(run, 'succeeded', undefined);
    if (record.isBeingKilled) return this.#finish(run, 'killed', record.cause);
    const isItsOwnFault = outcome !== 'unstarted' && outcome !== 'displaced';
    if (isItsOwnFault && ++record.failures > definition.job.retries) return this.#finish(run, 'failed', cause);
    const delay = isItsOwnFault ? delayAfter(record.failures, definition.backoff) : RELAUNCH_DELAY;
    this.#change(run, { state: 'queued', cause, dueAt: this.parts.context.clock.now() + delay });
    this.#queueWhenDue(run);
  }

  /** Also unblocks or fails what comes after it. It loops, as a chain of dependents could overflow the stack. */
  #finish(first: Run, state: RunRecord['state'], cause: string | undefined): void {
    const endings = [{ run: first, state, cause }];
    for (const { run, ...ending } of endings) {
      if (run.record.endedAt !== undefined) continue;
      const { id } = run.record;
      this.#retire(run, ending);
      for (const dependent of this.#dependents.get(id) ?? []) {
        if (ending.state === 'succeeded') this.#unblock(dependent, id);
        else endings.push({ run: dependent, state: 'failed', cause: `did not run, because ${id} did not succeed` });
      }
      this.#dependents.delete(id);
    }
  }

  #retire(run: Run, ending: Partial<RunRecord>): void {
    const { id, appId = NO_APP } = run.record;
    run.timer?.cancel();
    if (run.waiter) this.parts.offers.queue.remove(run.waiter);
    run.waiter = undefined;
    this.#change(run, { ...ending, endedAt: this.parts.context.clock.now() });
    this.#unfinished.get(appId)?.delete(run);
    if (ending.state === 'succeeded' || ending.state === 'failed')
      counterOf(this.parts.context, `runs_${ending.state}`).increment();
    const finished = ensure(this.#finished, appId, () => []);
    const most = appId === NO_APP ? FINISHED_SUBMISSIONS_MAX : FINISHED_RUNS_PER_APP_MAX;
    for (const old of keepLatest(finished, id, most)) this.#forget(old);
    this.parts.apps.find(appId)?.lookSoon();
  }

  #unblock(run: Run, succeeded: string): void {
    if (run.record.state !== 'blocked') return;
    this.#change(run, { blockedBy: run.record.blockedBy.filter((id) => id !== succeeded) });
    if (run.record.blockedBy.length > 0) return;
    this.#change(run, { state: 'queued', dueAt: this.parts.context.clock.now() });
    this.#queueWhenDue(run);
  }

  #forget(id: string): void {
    this.#forgetTasks(this.get(id).record.taskIds);
    this.all.delete(id);
    this.parts.context.ledger.remove('run', id);
  }

  /** One that is unreachable is forgotten when it ends. */
  #forgetTasks(ids: readonly string[]): void {
    for (const id of ids) if (this.parts.tasks.ended.has(id)) this.parts.tasks.forget(id);
  }

  #queueWhenDue(run: Run): void {
    const { context, offers, subscription } = this.parts;
    const queue = (): void => {
      offers.queue.add((run.waiter = this.#waiter(run)));
      subscription.needRole(run.definition.needs.role);
    };
    const delay = run.record.dueAt - context.clock.now();
    if (delay > 0) run.timer = context.clock.after(delay, queue);
    else queue();
  }

  /** The first attempt has the id of the run itself. */
  #waiter(run: Run): Waiter {
    const [{ record, definition }, { context, tasks }] = [run, this.parts];
    const [{ id: runId, name, appId, version, dueAt }, { needs, priority }] = [record, definition];
    const instance = record.attempts + 1;
    const taskId = instance === 1 ? runId : `${runId}.${instance}`;
    const launch = (task: Task): void => {
      run.waiter = undefined;
      this.#forgetTasks(keepLatest(record.taskIds, taskId, ATTEMPTS_KEPT_MAX));
      this.#change(run, { state: 'running', attempts: instance, cause: undefined });
      tasks.add(task);
    };
    const line = JSON.stringify([priority, needs, dependsOnSiblings(needs) && (appId ?? runId)]);
    return {
      line,
      family: line,
      needs,
      priority,
      dueAt,
      outlooks: OUTLOOKS,
      siblings: () => siblingsAmong(needs, () => tasks.ofApp(appId ?? NO_APP)),
      plan: (placed) =>
        planLaunch(
          { definition, name, appId, taskId, runId, instance, version, now: context.clock.now() },
          placed,
          launch,
        ),
    };
  }
}
