// Asking again at growing intervals, and waiting out a master that is away.
import { type Clock, MINUTE, SECOND } from '../runtime/clock.js';
import { UserError } from '../runtime/errors.js';

const POLL_INTERVAL_MIN = 25;
const POLL_INTERVAL_MAX = SECOND;

/** A master that restarts is away for a while, and then knows of no task until the agents are back. */
export const ABSENCE_MAX = MINUTE;

/** Nothing that the scheduler keeps is lost while it is away, so it is worth a longer wait. */
export const SCHEDULER_ABSENCE_MAX = 10 * MINUTE;

export interface WaitOptions {
  readonly clock: Clock;
  readonly timeout?: number;
}

/** Resolves after `duration`, or as soon as `until` aborts. */
export function pause(clock: Clock, duration: number, until?: AbortSignal): Promise<void> {
  if (until?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      timer.cancel();
      until?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = clock.after(duration, wake);
    until?.addEventListener('abort', wake);
  });
}

/** Yields after each pause. The pauses start short, so that a quick answer is seen quickly. */
export async function* polling(clock: Clock, deadline = Infinity): AsyncGenerator<void> {
  for (
    let interval = POLL_INTERVAL_MIN;
    clock.now() < deadline;
    interval = Math.min(interval * 1.5, POLL_INTERVAL_MAX)
  ) {
    await pause(clock, Math.min(interval, deadline - clock.now()));
    yield;
  }
}

export function isOutage(error: unknown): error is UserError {
  return error instanceof UserError && error.code === 'MASTER_UNREACHABLE';
}

/** For a request that is safe to repeat. */
export async function ridingOutRestarts<T>(clock: Clock, ask: () => Promise<T>, timeout = Infinity): Promise<T> {
  for (const pauses = polling(clock, clock.now() + Math.min(timeout, ABSENCE_MAX)); ;) {
    try {
      return await ask();
    } catch (error) {
      if (!isOutage(error) || (await pauses.next()).done) throw error;
    }
  }
}
