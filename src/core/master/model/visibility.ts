// The part of the cluster that a caller may see.
import type { Permit } from '../../access/guard.js';
import type { Executor } from './executor.js';
import type { Framework } from './framework.js';
import type { FrameworkSnapshot } from './snapshots.js';
import type { TaskSnapshot } from './task.js';

export function frameworksSeen(permit: Permit, frameworks: Iterable<Framework>): Framework[] {
  return [...frameworks].filter(({ info }) => permit.seesFramework(info));
}

export function tasksSeen(permit: Permit, { info }: FrameworkSnapshot, tasks: TaskSnapshot[]): TaskSnapshot[] {
  return permit.isUnlimited ? tasks : tasks.filter(({ record }) => permit.seesTask(record, info));
}

export function executorsSeen(permit: Permit, { info, executors }: FrameworkSnapshot): Executor[] {
  return executors.filter((executor) => permit.seesExecutor(executor.info, info));
}
