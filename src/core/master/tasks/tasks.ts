import type { Task as TaskMessage, TaskInfo, TaskState, TaskStatus } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import { Resources } from '../../resources/resources.js';
import { SECOND } from '../../runtime/clock.js';
import { changed } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import { Task, type TaskSnapshot } from '../model/task.js';
import { askerOf } from '../observation/refusals.js';

/** A task that flaps between states keeps only its latest ones. */
const STATUSES_PER_TASK_MAX = 32;

/** What the master itself has to say about a task. */
export type Ruling = Pick<TaskStatus, 'state' | 'reason' | 'message'> & Partial<TaskStatus>;
type Subject = Pick<TaskStatus, 'task_id' | 'agent_id' | 'executor_id'>;

/** What an update is, beyond what its status says. */
interface Provenance {
  /** The task that it changes, if the master has one. */
  readonly task?: Task;
  /** The agent's newest state for the task, when later updates are queued behind this one. */
  readonly latestState?: TaskState;
  /** It ends a task that is on no agent that we know: one that was never launched, or is out of reach. */
  readonly endsUntracked?: boolean;
}

function holdsResources(state: TaskState): boolean {
  return !isTerminal(state) && state !== 'TASK_UNREACHABLE';
}

/** A status replaces the last one of the same state, and is kept without its `data`, which can be large. */
function withStatus(record: TaskMessage, status: TaskStatus, state: TaskState): TaskMessage {
  const earlier = record.statuses ?? [];
  const kept = earlier.slice(1 - STATUSES_PER_TASK_MAX, earlier.at(-1)?.state === status.state ? -1 : undefined);
  const statuses = kept.concat(status.data ? changed(status, { data: undefined }) : status);
  if (!status.uuid) return changed(record, { state, statuses });
  return changed(record, { state, statuses, status_update_state: status.state, status_update_uuid: status.uuid });
}

/** The tasks that the master knows, from launch to history. */
export class Tasks {
  constructor(private readonly context: MasterContext) {}

  /** The allocator must already count its resources as held, unless it has ended. */
  add(framework: Framework, agent: Agent, record: TaskMessage, resources: Resources): Task {
    const task = new Task(framework, agent, record, resources);
    framework.willChangeTasks();
    framework.tasks.set(task.id, task);
    framework.recordWorkOn(agent);
    agent.tasks.add(task);
    this.#count(framework, task.state, 1);
    if (holdsResources(task.state)) this.#hold(task);
    this.context.events.emit('taskAdded', task);
    return task;
  }

  /** For tasks that an agent reports as already there. */
  adopt(framework: Framework, agent: Agent, found: readonly TaskSnapshot[]): void {
    const held = found.filter(({ record }) => holdsResources(record.state)).map(({ resources }) => resources);
    this.context.allocator.charge(framework.id, agent.id, Resources.sum(held));
    for (const { record, resources } of found) {
      framework.unreachableTasks.delete(record.task_id.value);
      this.add(framework, agent, record, resources);
    }
  }

  /** Every task update passes here, whoever made it: it is stored, counted and forwarded. */
  update(
    framework: Framework,
    status: TaskStatus,
    { task, latestState = status.state, endsUntracked }: Provenance,
  ): void {
    const { counters } = this.context;
    const isRepeat = task?.record.statuses?.at(-1)?.state === status.state;
    if (task) {
      task.unconfirmed = undefined;
      const earlier = task.state;
      const state = holdsResources(earlier) ? latestState : earlier;
      if (state !== earlier) this.#leaveState(task, state);
      framework.willChangeTasks();
      task.record = withStatus(task.record, status, state);
      this.context.events.emit('taskUpdated', task, status, isRepeat);
    }
    if (endsUntracked) counters.countEndedTask(framework, status.state);
    if (isTerminal(status.state) && !isRepeat) counters.countOutcome(status);
    framework.send({ type: 'UPDATE', update: { status } });
  }

  /** Ends a task on the master's own authority, and forgets it. `keptAs` says in which history. */
  end(task: Task, ruling: Ruling, keptAs: 'completed' | 'unreachable' = 'completed'): void {
    const { framework, record } = task;
    // A task that its agent had already reported as ended keeps that ending.
    const hasEnded = isTerminal(task.state);
    if (record.status_update_state === undefined || !isTerminal(record.status_update_state)) {
      const status = this.#byMaster(
        record,
        hasEnded ? { ...ruling, state: task.state, unreachable_time: undefined } : ruling,
      );
      this.#logRuling(framework, status);
      this.update(framework, status, { task });
    }
    this.forget(task, hasEnded ? 'completed' : keptAs);
  }

  /** Tells a framework that tasks it asked for were not launched. */
  refuse(framework: Framework, asked: readonly TaskInfo[], ruling: Ruling): void {
    for (const { task_id, agent_id } of asked) {
      const status = this.#byMaster({ task_id, agent_id }, ruling);
      this.#logRuling(framework, status);
      this.context.refusals.record('launch', askerOf(framework), task_id.value, ruling.message ?? ruling.state);
      this.update(framework, status, { endsUntracked: true });
    }
  }

  /** Tells a framework what the master knows of a task, which changes nothing. */
  inform(framework: Framework, subject: Subject, ruling: Ruling): void {
    this.update(framework, this.#byMaster(subject, ruling), {});
  }

  /** Gives the state that is on its way to the framework, not a later one, so that it never sees time run backwards. */
  informOfLatest(framework: Framework, record: TaskMessage, reason: TaskStatus.Reason, message: string): void {
    const { healthy, check_status, container_status } = record.statuses?.at(-1) ?? {};
    const state = record.status_update_state ?? record.state;
    this.inform(framework, record, { state, reason, message, healthy, check_status, container_status });
  }

  /** Moves a task that has ended, or is out of reach, into its framework's history. */
  forget(task: Task, keptAs: 'completed' | 'unreachable' = 'completed'): void {
    const { framework, agent } = task;
    if (holdsResources(task.state)) this.#release(task);
    framework.willChangeTasks();
    framework.tasks.delete(task.id);
    agent.tasks.delete(task);
    this.#count(framework, task.state, -1);
    if (keptAs === 'completed') framework.completedTasks.add(task.snapshot());
    else framework.unreachableTasks.set(task.id, task.snapshot());
    this.context.events.emit('taskForgotten', task);
  }

  /** Ends the unreachable tasks of a framework: all of them, or those of one agent. */
  abandonUnreachable(framework: Framework, ruling: Ruling, agentId?: string): void {
    for (const [id, { record, resources }] of framework.unreachableTasks) {
      if (agentId !== undefined && record.agent_id.value !== agentId) continue;
      framework.unreachableTasks.delete(id);
      if (isTerminal(record.state)) {
        framework.completedTasks.add({ record, resources });
        continue;
      }
      const status = this.#byMaster(record, ruling);
      this.update(framework, status, { endsUntracked: true });
      framework.completedTasks.add({ record: withStatus(record, status, status.state), resources });
    }
  }

  #count(framework: Framework, state: TaskState, change: 1 | -1): void {
    this.context.tally.countTask(state, change);
    framework.counts.tasks.add(state, change);
  }

  #leaveState(task: Task, state: TaskState): void {
    this.#count(task.framework, task.state, -1);
    this.#count(task.framework, state, 1);
    if (holdsResources(state)) return;
    this.context.counters.countEndedTask(task.framework, state);
    this.#release(task);
  }

  #hold({ agent, resources }: Task): void {
    agent.usedByTasks = agent.usedByTasks.plus(resources);
    this.context.tally.countUsed(agent.id, resources, 1);
  }

  #release({ framework, agent, resources }: Task): void {
    agent.usedByTasks = agent.usedByTasks.minus(resources);
    this.context.tally.countUsed(agent.id, resources, -1);
    this.context.allocator.release(framework.id, agent.id, resources);
  }

  /** A status of the master's own has no uuid, so it is never acknowledged or retried. */
  #byMaster({ task_id, agent_id, executor_id }: Subject, ruling: Ruling): TaskStatus {
    return {
      task_id,
      agent_id,
      executor_id,
      source: 'SOURCE_MASTER',
      timestamp: this.context.clock.now() / SECOND,
      ...ruling,
    };
  }

  #logRuling(framework: Framework, { state, task_id, message }: TaskStatus): void {
    this.context.log.info(
      `Sending status update ${state} for task ${task_id.value} of framework ${framework.id} '${message}'`,
    );
  }
}
