import { groupBy } from '../../../runtime/collections.js';
import type { Conclusion } from '../../finding.js';

interface Told {
  readonly taskId?: string;
  readonly evidence: readonly string[];
  readonly count: number;
}

export interface Refusal<Fact> {
  /** The telling that says most: one that names a task, if any does. */
  readonly fact: Fact;
  /** The tasks that were refused alike. */
  readonly taskIds: readonly string[];
  readonly from: Conclusion['from'];
}

/** The master and the scheduler each tell of one refusal, and only some of their lines name the task. It counts once. */
export function refusalsIn<Fact extends Told>(facts: readonly Fact[], alike: (fact: Fact) => string): Refusal<Fact>[] {
  return [...groupBy(facts, alike).values()].flatMap((tellings) => {
    const byTask = groupBy(tellings, ({ taskId }) => taskId);
    const timesOf = (taskId?: string): number => Math.max(0, ...(byTask.get(taskId) ?? []).map(({ count }) => count));
    const taskIds = [...byTask.keys()].filter((taskId) => taskId !== undefined);
    const count = Math.max(
      timesOf(undefined),
      taskIds.reduce((sum, taskId) => sum + timesOf(taskId), 0),
    );
    const fact = tellings.find(({ taskId }) => taskId !== undefined) ?? tellings[0];
    return fact ? [{ fact, taskIds, from: [{ ...fact, count }, ...tellings] }] : [];
  });
}
