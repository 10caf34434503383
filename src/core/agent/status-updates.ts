// Every task update passes here, to be stored, counted, and forwarded until it is acknowledged.
import type { Metrics } from '../metrics/metrics.js';
import { outcomeName } from '../metrics/task-outcomes.js';
import type { ContainerID, NetworkInfo, TaskStatus } from '../protocol/messages.js';
import { isCheckUpdate, isTerminal } from '../protocol/task-states.js';
import { type Clock, MINUTE, SECOND, type Timer } from '../runtime/clock.js';
import { ensure } from '../runtime/collections.js';
import type { Logger } from '../runtime/logger.js';
import { type Random, UUID_BYTES, uuidBytes } from '../runtime/random.js';
import type { Checkpoints } from './checkpoints.js';
import type { MasterLink } from './master-link.js';
import type { TaskTable } from './task-table.js';
import { type AgentTask, type Progress, withoutData } from './task.js';
import type { Verdict } from './verdict.js';

export const RETRY_DELAY_MIN = 10 * SECOND;
export const RETRY_DELAY_MAX = 10 * MINUTE;
const STATUSES_KEPT_MAX = 16;
/** The first are kept whatever follows, as they say when the task started. */
const STATUSES_PINNED = 2;
/** Past this many unacknowledged updates, a check's update replaces the last one if that is also a check's. */
const CHECK_BACKLOG_MAX = 8;
/** Of streams for tasks that are not here. Past this many, the master gets no answer until it asks again. */
const STRANGERS_MAX = 100_000;

type Place = Pick<TaskStatus, 'executor_id' | 'container_status'>;

interface Stream {
  readonly frameworkId: string;
  readonly taskId: string;
  readonly unacknowledged: TaskStatus[];
  /** Absent for a task that the master asked about and that is not here. */
  readonly task?: AgentTask;
  /** Nothing is forwarded while a change is on its way to the store. */
  unsaved: number;
  retry?: Timer;
}

export interface StatusUpdatesOptions {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly table: TaskTable;
  readonly checkpoints: Checkpoints;
  readonly master: Pick<MasterLink, 'agentId' | 'isAdmitted' | 'pid' | 'ownPid' | 'send'>;
  /** Where tasks can be reached. */
  readonly ip: string;
  /** Where its container has an address of its own. */
  ipOf(task: AgentTask): string | undefined;
  /** Amends a verdict with what the rest of the agent knows, such as a drain or the latest check. */
  explain(task: AgentTask, verdict: Verdict): Verdict;
  /** A task has been abandoned, or its end has been acknowledged. */
  onSettled(): void;
}

/** A framework id holds no slash. */
const keyOf = (frameworkId: string, taskId: string): string => `${frameworkId}/${taskId}`;

export function uuidText(uuid: Uint8Array = new Uint8Array()): string {
  const hex = Buffer.from(uuid.subarray(0, UUID_BYTES)).toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

function describe({ state, uuid, task_id }: TaskStatus, frameworkId: string): string {
  return `${state} (Status UUID: ${uuidText(uuid)}) for task ${task_id.value} of framework ${frameworkId}`;
}

function containerIdOf({ placement, run }: AgentTask): ContainerID {
  return { value: placement.containerId, ...(run?.isDefault && { parent: { value: run.placement.containerId } }) };
}

function trim({ statuses, unacknowledged }: Progress): void {
  if (statuses.length > STATUSES_KEPT_MAX + unacknowledged.length) statuses.splice(STATUSES_PINNED, 1);
}

export class StatusUpdates {
  /** Those with something unacknowledged. */
  readonly #streams = new Map<string, Stream>();

  constructor(private readonly options: StatusUpdatesOptions) {}

  /** Whether the master is being told that this task is not here. */
  isDisowned(frameworkId: string, taskId: string): boolean {
    const stream = this.#streams.get(keyOf(frameworkId, taskId));
    return stream !== undefined && stream.task === undefined;
  }

  /** Picks up the updates of a task that was read from the store. */
  restore(task: AgentTask): void {
    if (task.progress.unacknowledged.length > 0) this.#streamOf(task);
  }

  /** `onStored` is called once the update would survive a restart. A custom executor gives a whole status. */
  report(task: AgentTask, verdict: Verdict & Partial<TaskStatus>, onStored?: () => void): void {
    const { statuses, unacknowledged } = task.progress;
    const status = this.#record(task.framework.id, task.id, this.options.explain(task, verdict), {
      executor_id: { value: task.executorId },
      container_status: {
        network_infos: this.#networksOf(task),
        ...verdict.container_status,
        container_id: containerIdOf(task),
      },
    });
    if (unacknowledged.length >= CHECK_BACKLOG_MAX && isCheckUpdate(status) && isCheckUpdate(unacknowledged.at(-1))) {
      unacknowledged.pop();
      statuses.pop();
    }
    statuses.push(status);
    trim(task.progress);
    if (task.isAbandoned) {
      if (task.hasEnded) this.options.table.complete(task);
      return onStored?.();
    }
    unacknowledged.push(status);
    this.#save(this.#streamOf(task), task, onStored);
  }

  /** Tells the master how a task ended that the agent does not have. */
  disown(frameworkId: string, taskId: string, verdict: Verdict): void {
    const key = keyOf(frameworkId, taskId);
    if (this.#streams.has(key) || this.#streams.size >= STRANGERS_MAX) return;
    const stream = { frameworkId, taskId, unacknowledged: [this.#record(frameworkId, taskId, verdict)], unsaved: 0 };
    this.#streams.set(key, stream);
    this.#forward(stream);
  }

  acknowledge(frameworkId: string, taskId: string, uuid: Uint8Array): void {
    const { log } = this.options;
    const stream = this.#streams.get(keyOf(frameworkId, taskId));
    const [status] = stream?.unacknowledged ?? [];
    const subject = (): string =>
      `acknowledgement (UUID: ${uuidText(uuid)}) for task ${taskId} of framework ${frameworkId}`;
    if (!stream || !status?.uuid || Buffer.compare(status.uuid, uuid) !== 0) {
      return log.warning(`Ignoring an unexpected or duplicate status update ${subject()}`);
    }
    if (!log.isQuiet) log.info(`Received task status update ${subject()}`);
    stream.unacknowledged.shift();
    this.#hold(stream);
    if (stream.unacknowledged.length === 0) this.#streams.delete(keyOf(frameworkId, taskId));
    if (!stream.task) return;
    const { statuses } = stream.task.progress;
    if (status.data) statuses[statuses.indexOf(status)] = withoutData(status);
    trim(stream.task.progress);
    if (isTerminal(status.state)) this.#complete(stream.task);
    else this.#save(stream, stream.task);
  }

  /** Drops the task's updates and sends no more, as nobody waits for them. It moves to the history once it has ended. */
  abandon(task: AgentTask): void {
    task.isAbandoned = true;
    this.#drop(keyOf(task.framework.id, task.id));
    this.options.checkpoints.remove(task);
    if (task.hasEnded) this.options.table.complete(task);
    this.options.onSettled();
  }

  forgetStrangers(frameworkId: string): void {
    for (const [key, stream] of this.#streams) if (!stream.task && stream.frameworkId === frameworkId) this.#drop(key);
  }

  pause(): void {
    for (const stream of this.#streams.values()) this.#hold(stream);
  }

  /** Sends again, at once, whatever a master may have missed. */
  resume(): void {
    this.pause();
    for (const stream of this.#streams.values()) this.#forward(stream);
  }

  /** For a scheduler that has failed over. */
  resend(frameworkId: string): void {
    for (const stream of this.#streams.values()) {
      if (stream.frameworkId !== frameworkId) continue;
      this.#hold(stream);
      this.#forward(stream);
    }
  }

  #record(frameworkId: string, taskId: string, fields: Omit<TaskStatus, 'task_id'>, place?: Place): TaskStatus {
    const { clock, random, master, metrics, log } = this.options;
    const status: TaskStatus = Object.assign({}, fields, place, {
      task_id: { value: taskId },
      agent_id: master.agentId,
      timestamp: fields.timestamp ?? clock.now() / SECOND,
      uuid: fields.uuid ?? uuidBytes(random),
    });
    if (!log.isQuiet)
      log.info(`Handling status update ${describe(status, frameworkId)}${status.message ? `: ${status.message}` : ''}`);
    metrics.counter('slave/valid_status_updates').increment();
    if (!isTerminal(status.state)) return status;
    metrics.counter(`slave/${status.state.toLowerCase().replace('task_', 'tasks_')}`).increment();
    const outcome = outcomeName(status);
    if (outcome) metrics.counter(`slave/${outcome}`).increment();
    return status;
  }

  /** A container's address stays in its task's statuses once the container is gone. */
  #networksOf(task: AgentTask): readonly NetworkInfo[] {
    const own = this.options.ipOf(task);
    const earlier = own ? undefined : task.progress.statuses.at(-1)?.container_status?.network_infos;
    return earlier ?? [{ ip_addresses: [{ protocol: 'IPv4', ip_address: own ?? this.options.ip }] }];
  }

  #streamOf(task: AgentTask): Stream {
    const {
      framework,
      id: taskId,
      progress: { unacknowledged },
    } = task;
    const make = (): Stream => ({
      frameworkId: framework.id,
      taskId,
      task,
      unacknowledged,
      unsaved: 0,
      retry: undefined,
    });
    return ensure(this.#streams, keyOf(framework.id, taskId), make);
  }

  #save(stream: Stream, task: AgentTask, onStored?: () => void): void {
    stream.unsaved++;
    const release = (): void => {
      stream.unsaved--;
      this.#forward(stream);
    };
    this.options.checkpoints.saveProgressIfRoom(task, release, onStored);
  }

  #forward(stream: Stream, retryDelay = RETRY_DELAY_MIN): void {
    const { master, clock, log } = this.options;
    const { frameworkId, taskId, unacknowledged } = stream;
    const [status] = unacknowledged;
    if (!status || stream.retry || stream.unsaved > 0 || !master.isAdmitted) return;
    if (this.#streams.get(keyOf(frameworkId, taskId)) !== stream) return;
    if (!log.isQuiet) log.info(`Forwarding the update ${describe(status, frameworkId)} to ${master.pid}`);
    const update = {
      framework_id: { value: frameworkId },
      executor_id: status.executor_id,
      slave_id: status.agent_id,
      status,
      timestamp: status.timestamp ?? 0,
      uuid: status.uuid,
      latest_state: unacknowledged.at(-1)?.state,
    };
    master.send('mesos.internal.StatusUpdateMessage', { update, pid: master.ownPid });
    stream.retry = clock.after(retryDelay, () => {
      log.warning(`Resending task status update ${describe(status, frameworkId)}`);
      stream.retry = undefined;
      this.#forward(stream, Math.min(2 * retryDelay, RETRY_DELAY_MAX));
    });
  }

  #hold(stream: Stream): void {
    stream.retry?.cancel();
    stream.retry = undefined;
  }

  #drop(key: string): void {
    this.#streams.get(key)?.retry?.cancel();
    this.#streams.delete(key);
  }

  #complete(task: AgentTask): void {
    this.options.checkpoints.remove(task);
    this.options.table.complete(task);
    this.options.onSettled();
  }
}
