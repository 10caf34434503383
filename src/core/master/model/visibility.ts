// The part of the cluster that a caller may see.
import type { Permit } from '../../access/guard.js';
import type { FrameworkInfo } from '../../protocol/messages.js';
import type { Executor } from './executor.js';
import type { Framework } from './framework.js';
import type { FrameworkSnapshot } from './snapshots.js';
import type { TaskSnapshot } from './task.js';

export function frameworksSeen(permit: Permit, frameworks: Iterable<Framework>): Framework[] {
  return [...frameworks].filter(({ info }) => permit.seesFramework(info));
}

function* permitted(permit: Permit, framework: FrameworkInfo, tasks: Iterable<TaskSnapshot>): Generator<TaskSnapshot> {
  for (const task of tasks) if (permit.seesTask(task.record, framework)) yield task;
}

/** Can be read once. */
export function tasksSeen(
  permit: Permit,
  { info }: FrameworkSnapshot,
  tasks: Iterable<TaskSnapshot>,
): Iterable<TaskSnapshot> {
  return permit.isUnlimited ? tasks : permitted(permit, info, tasks);
}

export function executorsSeen(permit: Permit, { info, executors }: FrameworkSnapshot): Executor[] {
  return executors.filter((executor) => permit.seesExecutor(executor.info, info));
}
