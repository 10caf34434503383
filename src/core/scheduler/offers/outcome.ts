// How a task that a person launched went, with the end of its output.
import type { Operator } from '../../client/operator.js';
import { TaskOutput, type OutputName } from '../../client/tasks/task-output.js';
import { pickTasks } from '../../client/tasks/task-queries.js';
import type { TaskStatus } from '../../protocol/messages.js';
import { messageOf } from '../../runtime/errors.js';
import { showsAStart } from '../task-updates.js';
import type { AcceptedTask } from './accepted-tasks.js';

export interface Tail {
  readonly name: OutputName;
  readonly lines: readonly string[];
  readonly isWhole: boolean;
}

export interface Outcome {
  readonly taskId: string;
  readonly status: TaskStatus;
  readonly tails: readonly Tail[];
  /** Why the output could not be read. */
  readonly problem?: string;
}

/** Waits for the task to end. Never rejects. */
export async function outcomeOf({ taskId, frameworkId, ended }: AcceptedTask, operator: Operator): Promise<Outcome> {
  const status = await ended;
  if (!showsAStart(status)) return { taskId, status, tails: [] };
  try {
    const cluster = await operator.read('get_state');
    const tails = pickTasks(cluster, [taskId], frameworkId).flatMap((task) =>
      (['stdout', 'stderr'] as const).map((name) => tailOf(name, new TaskOutput(cluster, operator.access, task, name))),
    );
    return { taskId, status, tails: await Promise.all(tails) };
  } catch (error) {
    return { taskId, status, tails: [], problem: messageOf(error) };
  }
}

async function tailOf(name: OutputName, output: TaskOutput): Promise<Tail> {
  return { name, ...(await output.lastLines()) };
}
