import type { SchedulerLink } from '../client/framework/scheduler-connection.js';
import { SECOND, type Clock, type Timer } from '../runtime/clock.js';
import type { TaskIds } from './task-spec.js';

const RETRY_DELAY_MIN = SECOND;
const RETRY_DELAY_MAX = 16 * SECOND;

/** Asks the master about tasks until each is settled. It says nothing of a task whose agent it is still waiting for. */
export class Reconciler {
  readonly #agentsByTask = new Map<string, string>();
  #timer: Timer | undefined;

  constructor(
    private readonly link: Pick<SchedulerLink, 'send'>,
    private readonly clock: Clock,
  ) {}

  ask(tasks: readonly TaskIds[]): void {
    for (const { taskId, agentId } of tasks) this.#agentsByTask.set(taskId, agentId);
    this.#askAndRepeat(RETRY_DELAY_MIN);
  }

  settle(taskId: string): void {
    this.#agentsByTask.delete(taskId);
  }

  stop(): void {
    this.#timer?.cancel();
  }

  #askAndRepeat(delay: number): void {
    this.stop();
    // An empty list would ask about every task.
    if (this.#agentsByTask.size === 0) return;
    const tasks = [...this.#agentsByTask].map(([task, agent]) => ({
      task_id: { value: task },
      agent_id: { value: agent },
    }));
    this.link.send({ type: 'RECONCILE', reconcile: { tasks } });
    this.#timer = this.clock.after(delay, () => this.#askAndRepeat(Math.min(2 * delay, RETRY_DELAY_MAX)));
  }
}
