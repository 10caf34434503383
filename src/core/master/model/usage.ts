// Sums that are worked out when someone asks.
import { isTerminal } from '../../protocol/task-states.js';
import { Resources } from '../../resources/resources.js';
import type { Executor } from './executor.js';
import type { TaskSnapshot } from './task.js';

export function usedBy(tasks: Iterable<TaskSnapshot>, executors: readonly Executor[]): Resources {
  const held: Resources[] = [];
  for (const { record, resources } of tasks) if (!isTerminal(record.state)) held.push(resources);
  for (const { resources } of executors) held.push(resources);
  return sharedOnce(Resources.sum(held));
}

/** As `usedBy` for all of an agent, from its running total, so that no task is visited. */
export function usedOn(usedByTasks: Resources, executors: readonly Executor[]): Resources {
  return sumOf([{ resources: usedByTasks }, ...executors]);
}

export function sumOf(holders: Iterable<{ readonly resources: Resources }>): Resources {
  const held: Resources[] = [];
  for (const { resources } of holders) held.push(resources);
  return sharedOnce(Resources.sum(held));
}

/** However many tasks or offers have a shared volume, there is one of it. */
export function sharedOnce(resources: Resources): Resources {
  if (!resources.items.some(({ kind }) => kind.shared)) return resources;
  return Resources.of(
    resources.items.map((item) => (item.type === 'WHOLE' && item.kind.shared ? { ...item, copies: 1 } : item)),
  );
}
