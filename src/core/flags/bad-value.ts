import { ResourceSyntaxError } from '../resources/syntax-error.js';
import { UsageError, UserError } from '../runtime/errors.js';

/** A value that is not of the form its flag takes. Whoever knows the flag's name adds it. */
export function badValue(problem: string, rightForm: string): UsageError {
  return new UsageError(problem, { code: 'BAD_VALUE', nextStep: rightForm });
}

/** Flags that are malformed, or do not go together. */
export function badUsage(problem: string, nextStep: string): UsageError {
  return new UsageError(problem, { code: 'BAD_USAGE', nextStep });
}

/** Runs `parse`, and says in any complaint that the value came from `source`, such as `--port`. */
export function parsedFrom<T>(source: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ResourceSyntaxError) throw badValue(`${source}: ${error.message}`, error.hint);
    if (!(error instanceof UserError)) throw error;
    throw new UsageError(`${source}: ${error.message}`, { code: error.code, nextStep: error.nextStep });
  }
}
