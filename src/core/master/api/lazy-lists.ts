// Lists that take far more work than their size shows. They give an empty batch for each step of that work, so that the
// master serves other requests in between.
import type { Permit } from '../../access/guard.js';
import { Resources } from '../../resources/resources.js';
import { inBatches, LazyList } from '../../runtime/slices.js';
import type { FrameworkSnapshot } from '../model/snapshots.js';
import type { TaskSnapshot } from '../model/task.js';
import { sharedOnce, sumOf, usedBy } from '../model/usage.js';
import { tasksSeen } from '../model/visibility.js';

const TASKS_WRITTEN_AT_ONCE = 64;
/** For tasks that are only counted, added up or sifted. */
export const TASKS_VISITED_AT_ONCE = 256;

export type TasksOf = (framework: FrameworkSnapshot) => Iterable<TaskSnapshot>;

/** The tasks of these frameworks that the caller may see. */
export function taskList<View>(
  frameworks: readonly FrameworkSnapshot[],
  tasksOf: TasksOf,
  permit: Permit,
  view: (task: TaskSnapshot) => View,
): LazyList<View> {
  function* batches(): Generator<View[]> {
    for (const framework of frameworks)
      for (const tasks of inBatches(tasksOf(framework), TASKS_WRITTEN_AT_ONCE))
        yield tasksSeen(permit, framework, tasks).map((task) => view(task));
  }
  return new LazyList(batches());
}

/** `view` is given each framework with the sum of what its tasks and executors use. */
export function frameworkList<View>(
  frameworks: readonly FrameworkSnapshot[],
  view: (framework: FrameworkSnapshot, used: Resources) => View,
): LazyList<View> {
  function* batches(): Generator<View[]> {
    for (const framework of frameworks) {
      let used = Resources.EMPTY;
      for (const tasks of inBatches(framework.tasks, TASKS_VISITED_AT_ONCE)) {
        used = used.plus(usedBy(tasks, []));
        yield [];
      }
      yield [view(framework, sharedOnce(used.plus(sumOf(framework.executors))))];
    }
  }
  return new LazyList(batches());
}
