import type { TaskState, TaskStatus } from '../../protocol/messages.js';
import { isMishap } from '../../protocol/task-states.js';
import { SECOND } from '../../runtime/clock.js';
import { BoundedMap } from '../../runtime/collections.js';
import { taskKey } from '../reports/tasks.js';
import { instant } from '../reports/values.js';
import type { Failure } from './report.js';

export const FAILURES_MAX = 100;

export type FailedTask = Omit<Failure, 'state' | 'ended_at' | 'reason' | 'message'>;

/** A task that was killed has failed only if its health check was the cause. */
export function isFailure(state: TaskState, status: TaskStatus | undefined): boolean {
  return isMishap(state) || (state === 'TASK_KILLED' && status?.healthy === false);
}

/** A task's state can be ahead of its latest status, which then says nothing of the failure but roughly when it was. */
export function failureOf(task: FailedTask, state: TaskState, status: TaskStatus | undefined): Failure {
  const { reason = null, message = null } = status?.state === state ? status : {};
  return { ...task, state, ended_at: instant((status?.timestamp ?? 0) * SECOND), reason, message };
}

function byEnd({ ended_at: a }: Failure, { ended_at: b }: Failure): number {
  return Number((a ?? '') > (b ?? '')) - Number((a ?? '') < (b ?? ''));
}

/** The latest failures, one for each task. */
export class RecentFailures {
  readonly #failures = new BoundedMap<string, Failure>(FAILURES_MAX);

  add(failure: Failure): void {
    this.#failures.set(taskKey(failure), failure);
  }

  /** Adds a master's history, which is in no order. A new master has little, so what is known already stays. */
  merge(history: readonly Failure[]): void {
    for (const failure of [...this.#failures.values(), ...history].sort(byEnd)) this.add(failure);
  }

  /** For a status that comes after its task's state has told of the failure. */
  explain(key: string, status: TaskStatus): void {
    const known = this.#failures.get(key);
    if (known?.state === status.state) this.add(failureOf(known, status.state, status));
  }

  /** A task that was out of reach, and is back, has not failed after all. */
  pardon(key: string): void {
    if (this.#failures.get(key)?.state === 'TASK_UNREACHABLE') this.#failures.delete(key);
  }

  newestFirst(): Failure[] {
    return [...this.#failures.values()].sort(byEnd).reverse();
  }
}
