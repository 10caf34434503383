// Executors and their tasks as plain data, for `/state`, the operator API and the master.
import type { ExecutorInfo } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import { Resources } from '../../resources/resources.js';
import type { Framework, Placement, TaskView } from '../task.js';
import { ExecutorRun } from './executor-run.js';

export interface ExecutorView extends Placement {
  readonly info: ExecutorInfo;
  /** Its own and its tasks', while each lasts. */
  readonly resources: Resources;
  readonly role: string | undefined;
  /** Not yet sent to it. */
  readonly queued: readonly TaskView[];
  readonly launched: readonly TaskView[];
  /** Ended, with the update not yet acknowledged. */
  readonly terminated: readonly TaskView[];
  readonly completed: readonly TaskView[];
}

/** The lists of tasks in an `ExecutorView`. */
export const TASK_STAGES = ['queued', 'launched', 'terminated', 'completed'] as const;

const hasEnded = ({ task }: TaskView): boolean => isTerminal(task.state);
const roleOf = ({ items }: Resources): string | undefined => items[0]?.kind.allocationRole;

/** A command task has no executor here, but tools find its sandbox through the one that Mesos would have made. */
function commandExecutorView(view: TaskView, isComplete: boolean): ExecutorView {
  const { task, resources, containerId, directory } = view;
  const { task_id, executor_id = task_id, framework_id, labels } = task;
  const name = `Command Executor (Task: ${task_id.value})`;
  return {
    info: { executor_id, framework_id, name, source: task_id.value, labels },
    containerId,
    directory,
    resources: hasEnded(view) ? Resources.EMPTY : resources,
    role: roleOf(resources),
    queued: [],
    launched: hasEnded(view) ? [] : [view],
    terminated: hasEnded(view) && !isComplete ? [view] : [],
    completed: isComplete ? [view] : [],
  };
}

function runView(run: ExecutorRun): ExecutorView {
  const held = run.heldResources;
  const sent = [...run.tasks].filter((task) => !run.queued.has(task)).map((task) => task.view());
  return {
    ...run.placement,
    info: run.info,
    resources: run.hasEnded ? Resources.EMPTY : held,
    role: roleOf(held),
    queued: [...run.queued].map((task) => task.view()),
    launched: sent.filter((view) => !hasEnded(view)),
    terminated: sent.filter(hasEnded),
    completed: [...run.completed],
  };
}

/** Each is listed until it has ended, and the end of its last task has been acknowledged. */
export function executorsOf({ tasks, runs }: Framework): ExecutorView[] {
  const alone = [...tasks.values()].filter((task) => !task.run);
  return [...alone.map((task) => commandExecutorView(task.view(), false)), ...Array.from(runs, runView)];
}

export function completedExecutorsOf({ completed }: Framework): ExecutorView[] {
  return Array.from(completed, (each) =>
    each instanceof ExecutorRun ? runView(each) : commandExecutorView(each, true),
  );
}
