// Waits for tasks to end, says how they did, and exits as `run` would.
import { isKept, type ListedTask } from '../../core/client/reports/kept-tasks.js';
import type { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { exitCodeOf, waitForTasks } from '../../core/client/tasks/task-waiting.js';
import { printable } from '../../core/flags/printable.js';
import { SECOND } from '../../core/runtime/clock.js';
import { ExitCode } from '../../core/runtime/errors.js';
import { systemClock } from '../../core/runtime/system.js';
import { counted } from '../format.js';
import type { Presenter } from '../presenter.js';
import { Spinner } from '../spinner.js';

const WAIT_WORTH_TELLING = 2 * SECOND;

interface EndOptions {
  readonly json: boolean;
  readonly timeout?: number;
  /** Says, once, why a task has not been launched. */
  readonly explainsWaits?: boolean;
}

function describeEnd(task: ListedTask): string {
  const { id, state, message, reason } = task;
  if (isKept(task) && task.cause) return printable(`The task ${id} ${task.cause}.`);
  return printable(`The task ${id} ended as ${state}: ${message ?? reason ?? 'no reason was given'}`);
}

export async function presentEnds(
  presenter: Presenter,
  directory: TaskDirectory,
  tasks: readonly ListedTask[],
  { json, timeout, explainsWaits }: EndOptions,
): Promise<void> {
  const spinner = new Spinner(`Waiting for ${counted(tasks.length, 'task')}`);
  let explainsFrom = explainsWaits ? systemClock.now() + WAIT_WORTH_TELLING : Infinity;
  function onPending(pending: readonly ListedTask[]): void {
    const task =
      systemClock.now() < explainsFrom
        ? undefined
        : pending.filter(isKept).find(({ waiting_reason }) => waiting_reason);
    if (!task) return;
    explainsFrom = Infinity;
    spinner.aside(() => presenter.remark(`${task.id} cannot start yet. ${task.waiting_reason}`));
  }
  const waiting = waitForTasks(directory, tasks, { clock: systemClock, timeout, onPending });
  const ended = await waiting.finally(() => spinner.stop());
  for (const task of ended) {
    if (json || task.exit_code !== exitCodeOf(task)) presenter.outcome(task, describeEnd(task));
    else if (task.exit_code !== 0) presenter.hint(describeEnd(task));
  }
  process.exitCode = ended.map(exitCodeOf).find(Boolean) ?? ExitCode.done;
}
