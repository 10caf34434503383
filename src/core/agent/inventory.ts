// What an agent tells a master of its frameworks, executors and tasks when it reregisters.
import { downgrade } from '../protocol/compatibility.js';
import { isCliFramework } from '../protocol/extensions.js';
import type { internal } from '../protocol/messages.js';
import type { ExecutorRun } from './executors/executor-run.js';
import { completedExecutorsOf } from './executors/listing.js';
import type { TaskTable } from './task-table.js';

export type Inventory = Pick<
  internal.ReregisterSlaveMessage,
  'frameworks' | 'executor_infos' | 'tasks' | 'completed_frameworks'
>;

export function inventoryOf(table: TaskTable, runs: readonly ExecutorRun[]): Inventory {
  const tasks = table.tasks.filter((task) => !task.isAbandoned);
  const completed = table.completedFrameworks.filter(({ info }) => !isCliFramework(info));
  return {
    frameworks: [...new Set([...tasks, ...runs].map(({ framework }) => framework.info))],
    executor_infos: runs.map(({ info }) => downgrade(info, 'pre')),
    tasks: tasks.map((task) => downgrade(task.view().task, 'pre')),
    completed_frameworks: completed.map((framework) => ({
      framework_info: framework.info,
      pid: framework.pid,
      tasks: completedExecutorsOf(framework)
        .flatMap((executor) => executor.completed)
        .map(({ task }) => downgrade(task, 'pre')),
    })),
  };
}
