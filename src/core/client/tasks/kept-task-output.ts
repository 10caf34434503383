// The output of one of the built-in scheduler's tasks, which may not have started, and may be tried again.
import type { Clock } from '../../runtime/clock.js';
import { UserError } from '../../runtime/errors.js';
import { ABSENCE_MAX, polling, ridingOutRestarts } from '../polling.js';
import { reportAgents } from '../reports/agents.js';
import { type AttemptReport, hasEnded, type KeptTask } from '../reports/kept-tasks.js';
import type { TaskDirectory } from './task-directory.js';
import { type OutputName, TaskOutput } from './task-output.js';
import { KeptTaskWatch } from './task-waiting.js';

export interface KeptOutputOptions {
  readonly name: OutputName;
  readonly clock: Clock;
  readonly onDropped: (bytes: number) => void;
  readonly remark: (text: string) => void;
}

export class KeptTaskOutput {
  readonly #watch: KeptTaskWatch;

  constructor(
    private readonly directory: Pick<TaskDirectory, 'query' | 'operator'>,
    private readonly first: KeptTask,
    private readonly options: KeptOutputOptions,
  ) {
    this.#watch = new KeptTaskWatch(directory, [first], options.clock);
  }

  /** All that its latest attempt has written so far. */
  async *read(): AsyncGenerator<Uint8Array, void> {
    const { id, latest_attempts: attempts, waiting_reason: waiting } = this.#task;
    const attempt = attempts.at(-1);
    if (!attempt && hasEnded(this.#task)) throw this.#neverRan();
    if (attempt && (attempt.started_at !== null || hasEnded(attempt))) yield* (await this.#open(attempt)).read();
    else this.options.remark(`The task ${id} has not started yet. ${waiting ?? 'Its agent is preparing it.'}`);
  }

  /** Its latest attempt and each one after it, until it has ended. */
  async *follow(): AsyncGenerator<Uint8Array, void> {
    const { clock, remark } = this.options;
    const passed = new Set(this.#task.latest_attempts.slice(0, -1).map(({ id }) => id));
    let previous: AttemptReport | undefined;
    if (this.#task.waiting_reason) remark(`The task ${this.#task.id} is not running yet. ${this.#task.waiting_reason}`);
    for (let pauses = polling(clock); ;) {
      const attempt = this.#task.latest_attempts.find(({ id }) => !passed.has(id));
      if (attempt) {
        if (previous)
          remark(`The task ${previous.id} ${previous.cause ?? 'was given up on'}. Following ${attempt.id}.`);
        passed.add(attempt.id);
        yield* this.#followAttempt(attempt);
        previous = this.#latestOf(attempt);
        pauses = polling(clock);
      } else if (hasEnded(this.#task)) break;
      else await pauses.next().then(() => this.#watch.refresh());
    }
    if (!previous) throw this.#neverRan();
  }

  get #task(): KeptTask {
    return this.#watch.tasks[0] ?? this.first;
  }

  #latestOf(attempt: AttemptReport): AttemptReport | undefined {
    return this.#task.latest_attempts.find(({ id }) => id === attempt.id);
  }

  /** An attempt whose output cannot be had does not stand in the way of the next. */
  async *#followAttempt(attempt: AttemptReport): AsyncGenerator<Uint8Array, void> {
    const isLast = (): boolean => this.#task.latest_attempts.at(-1)?.id === attempt.id;
    const hasFinished = (): boolean =>
      !isLast() || hasEnded(this.#task) || hasEnded(this.#latestOf(attempt) ?? attempt);
    try {
      const output = await this.#open(attempt);
      yield* output.followUntil({ hasEnded: hasFinished, refresh: () => this.#watch.refresh() }, this.options.clock);
    } catch (error) {
      if (!(error instanceof UserError) || !['NO_OUTPUT', 'AGENT_UNREACHABLE'].includes(error.code)) throw error;
      await this.#watch.refresh();
      if (!hasFinished() || (isLast() && hasEnded(this.#task))) throw error;
      this.options.remark(error.message);
    }
  }

  /** A master that has just restarted has no address for an agent until the agent is back. */
  async #open(attempt: AttemptReport): Promise<TaskOutput> {
    const { name, clock, onDropped } = this.options;
    const task = { ...attempt, framework_id: this.#task.framework_id ?? '' };
    for (const pauses = polling(clock, clock.now() + ABSENCE_MAX); ;) {
      const get_agents = await ridingOutRestarts(clock, () => this.directory.operator.read('get_agents'));
      const isAway = reportAgents(get_agents).some(({ id, state }) => id === task.agent_id && state === 'recovered');
      if (!isAway || (await pauses.next()).done)
        return new TaskOutput({ get_agents }, this.directory.operator.access, task, name, onDropped);
    }
  }

  #neverRan(): UserError {
    const { id, cause } = this.#task;
    return new UserError(`There is no output to show for the task ${id}: it ${cause}, and never started.`, {
      code: 'NO_OUTPUT',
      nextStep: `'mesosctl task show ${id}' says how it went.`,
    });
  }
}
