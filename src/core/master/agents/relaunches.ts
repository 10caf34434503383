// A launch can die with the agent that it was sent to. One of ours stores a task before it runs it, so a task that it
// does not list after a restart never ran, and can be sent again. Apache Mesos's agent names no incarnation.
import { ensure } from '../../runtime/collections.js';
import type { Agent, Introduction } from '../model/agent.js';
import type { Executor } from '../model/executor.js';
import type { Framework } from '../model/framework.js';
import type { Dispatch, Task } from '../model/task.js';

export interface Relaunch {
  readonly framework: Framework;
  readonly dispatch: Dispatch;
  readonly tasks: Task[];
  readonly executor: Executor | undefined;
}

export function isSameProcess(known: Agent, { incarnation }: Introduction): boolean {
  return known.incarnation?.process === incarnation?.process;
}

/** Whether it is a new process that has all the records and all the resources of the last. */
function hasRestartedIntact(known: Agent, now: Introduction): boolean {
  const boot = now.incarnation?.boot;
  const isSameBoot = boot !== undefined && boot === known.incarnation?.boot;
  return isSameBoot && !isSameProcess(known, now) && now.total.contains(known.total);
}

/** Those of the `missing` tasks' launches that can be repeated whole, oldest first. */
export function relaunchesOf(known: Agent, now: Introduction, missing: readonly Task[]): Relaunch[] {
  if (!hasRestartedIntact(known, now)) return [];
  const relaunches = new Map<Dispatch, Relaunch>();
  for (const task of missing) {
    const { framework, unconfirmed: dispatch, kill } = task;
    if (!dispatch || kill) continue;
    const executor = dispatch.executor && known.frameworks.get(framework)?.get(dispatch.executor.executor_id.value);
    // The resources of an executor that has exited may have gone to another.
    if (dispatch.executor && !executor) continue;
    ensure(relaunches, dispatch, () => ({ framework, dispatch, executor, tasks: [] })).tasks.push(task);
  }
  return [...relaunches.values()].filter(({ tasks, dispatch }) => tasks.length === dispatch.tasks.length);
}
