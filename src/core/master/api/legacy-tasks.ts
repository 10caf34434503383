// /tasks: one page of all frameworks' tasks, by the time that each started.
import type { Permit } from '../../access/guard.js';
import { inBatches, lazyList, type Piece, WORKING } from '../../runtime/slices.js';
import type { MasterContext } from '../context.js';
import { allTasksOf, snapshotOfFramework } from '../model/snapshots.js';
import type { TaskSnapshot } from '../model/task.js';
import { tasksSeen } from '../model/visibility.js';
import { jsonPieces } from './json-document.js';
import { TASKS_VISITED_AT_ONCE } from './lazy-lists.js';
import { taskJson } from './legacy-views.js';

const LIMIT_DEFAULT = 100;

/** Whether an id is the one that the query asks for, if it asks for one. */
export function selector(query: URLSearchParams, name: string): (id: string) => boolean {
  const wanted = query.get(name);
  return (id) => wanted === null || id === wanted;
}

/** As in Mesos, what is not a number is ignored, and tools rely on `limit=-1` meaning no limit. */
function countIn(query: URLSearchParams, name: string, byDefault: number): number {
  const text = query.get(name) ?? '';
  return /^\d+$/.test(text) ? Number(text) : /^-\d+$/.test(text) ? Infinity : byDefault;
}

/** A task that has no status yet sorts as the oldest. */
const startOf = ({ record }: TaskSnapshot): number => record.statuses?.[0]?.timestamp ?? -1;

export function taskPage({ cluster }: MasterContext, permit: Permit, query: URLSearchParams): Iterable<Piece> {
  const [isFramework, isTask] = [selector(query, 'framework_id'), selector(query, 'task_id')];
  const offset = countIn(query, 'offset', 0);
  const end = offset + countIn(query, 'limit', LIMIT_DEFAULT);
  const direction = query.get('order') === 'asc' ? 1 : -1;
  const inOrder = (tasks: TaskSnapshot[]): TaskSnapshot[] =>
    tasks.sort((a, b) => direction * (startOf(a) - startOf(b)));
  const frameworks = [...cluster.frameworks.values(), ...cluster.completedFrameworks()]
    .filter(({ id }) => isFramework(id))
    .map(snapshotOfFramework);

  function* pieces(): Generator<Piece> {
    const candidates: TaskSnapshot[] = [];
    for (const framework of frameworks) {
      for (const batch of inBatches(allTasksOf(framework), TASKS_VISITED_AT_ONCE)) {
        for (const task of tasksSeen(permit, framework, batch))
          if (isTask(task.record.task_id.value)) candidates.push(task);
        // What is past the page's end now can never be on it, so a short page needs no long sort.
        if (candidates.length > 2 * end) inOrder(candidates).length = end;
        yield WORKING;
      }
    }
    yield* jsonPieces({ tasks: lazyList(inOrder(candidates).slice(offset, end), taskJson) });
  }
  return pieces();
}
