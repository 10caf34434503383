// What `run` and `map` have in common, as commands that stay with their tasks.
import { exitOf, shellExitCode } from '../protocol/exit-status.js';
import type { TaskStatus } from '../protocol/messages.js';
import { SECOND } from '../runtime/clock.js';
import { ExitCode } from '../runtime/errors.js';

/** An agent gives a task 3 s between SIGTERM and SIGKILL. After this long, the teardown is left to finish the job. */
export const KILL_PATIENCE = 8 * SECOND;
/** As for a process that SIGPIPE ended. */
export const CLOSED_PIPE_EXIT_CODE = 141;

/** The command was killed or could not be executed, and so had no chance to explain itself. */
export function needsExplaining({ state, reason }: TaskStatus): boolean {
  return state === 'TASK_KILLED' || (state === 'TASK_FAILED' && reason !== undefined);
}

/** `undefined` if no command was seen to end. One can exit 0 and yet have failed, as when its child ran out of memory. */
export function exitCodeOf(status: TaskStatus): number | undefined {
  const exit = exitOf(status);
  return exit && (shellExitCode(exit) || (status.state === 'TASK_FAILED' ? ExitCode.failed : ExitCode.done));
}
