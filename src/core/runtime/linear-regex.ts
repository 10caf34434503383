import { createRequire } from 'node:module';
import { types } from 'node:util';
import { runInNewContext } from 'node:vm';
import type * as Re2 from 're2js';

export type LinearRegex = Re2.RE2JS;

/** Multiples of the timeout. A pattern is not to blame if a busy machine gave it little of that time. */
const PATIENCE = [1, 2, 4, 8];

/** Few processes need it, and loading it is slow. */
const loadEngine = (): typeof Re2.RE2JS => (createRequire(import.meta.url)('re2js') as typeof Re2).RE2JS;

/** RE2 cannot be made to backtrack. */
export function compileLinearRegex(pattern: string): LinearRegex {
  return loadEngine().compile(pattern);
}

function interrupted<T>(timeout: number, work: () => T): T | undefined {
  try {
    return runInNewContext('work()', { work }, { timeout }) as T;
  } catch (error) {
    // The error belongs to the other context, so it is no instance of our `Error`.
    if (types.isNativeError(error) && 'code' in error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      return undefined;
    throw error;
  }
}

/**
 * Matching is linear, but compiling is not: a short pattern that folds the case of wide ranges takes most of a second.
 * Interrupts `compile` after `timeout`, and then gives `undefined`.
 */
export function compileWithin<T>(timeout: number, compile: () => T): T | undefined {
  // A module that was interrupted while loading would stay half made.
  loadEngine();
  for (const patience of PATIENCE) {
    const before = process.cpuUsage();
    const compiled = interrupted(patience * timeout, compile);
    const { user, system } = process.cpuUsage(before);
    const hadItsTime = (user + system) / 1000 > timeout / 2;
    if (compiled !== undefined || hadItsTime) return compiled;
  }
  return undefined;
}
