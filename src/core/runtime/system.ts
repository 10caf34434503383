// The real clock and real randomness. Only commands and `daemon/` hand these out; cores receive them.
import { randomUUID } from 'node:crypto';
import type { Clock, Timer } from './clock.js';
import type { Random } from './random.js';

/** Node fires any longer timeout at once, so a longer wait is made of several. */
const TIMEOUT_MS_MAX = 2 ** 31 - 1;

function after(delay: number, action: () => void): Timer {
  const wait = (left: number): NodeJS.Timeout =>
    left > TIMEOUT_MS_MAX
      ? setTimeout(() => (timeout = wait(left - TIMEOUT_MS_MAX)), TIMEOUT_MS_MAX)
      : setTimeout(action, Math.max(left, 0));
  let timeout = wait(delay);
  return { cancel: () => clearTimeout(timeout) };
}

/** Time is read from the monotonic clock, which is more precise, and corrected when it drifts from the wall clock. */
let origin = performance.timeOrigin;
const DRIFT_MS_MAX = 50;

function now(): number {
  const elapsed = performance.now();
  const drift = Date.now() - (origin + elapsed);
  if (Math.abs(drift) > DRIFT_MS_MAX) origin += drift;
  return origin + elapsed;
}

export const systemClock: Clock = { now, after, soon: (action) => void setImmediate(action) };

export const systemRandom: Random = { fraction: Math.random, uuid: randomUUID };
