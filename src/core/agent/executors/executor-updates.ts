// What the agent takes from a custom executor as a status update.
import type { TaskStatus } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { encode } from '../../protocol/protobuf.js';
import { isForMasterToSay, isTerminal } from '../../protocol/task-states.js';
import { UUID_BYTES } from '../../runtime/random.js';
import { type AgentTask, withoutData } from '../task.js';

/** For each task. An executor must not fill the agent while its scheduler is away. */
export const UNACKNOWLEDGED_UPDATES_MAX = 1000;
const UNACKNOWLEDGED_BYTES_MAX = 16 * 1024 * 1024;
/** Of an update or a message. Well under what a master takes, as one that it refused would cost the agent its link. */
export const DATA_BYTES_MAX = 16 * 1024 * 1024;
/** Of the rest of a status, which is kept long after its data. */
export const STATUS_BYTES_MAX = 256 * 1024;

const sizes = new WeakMap<TaskStatus, number>();

function bytesBesideData(status: TaskStatus): number {
  let bytes = sizes.get(status);
  if (bytes === undefined) sizes.set(status, (bytes = encode('mesos.v1.TaskStatus', withoutData(status)).length));
  return bytes;
}

export function dataProblem(data: Uint8Array | undefined): Problem {
  return data && data.length > DATA_BYTES_MAX ? `'data' may have at most ${DATA_BYTES_MAX} bytes` : undefined;
}

export function statusProblem(status: TaskStatus, executorId: string): Problem {
  const { uuid, executor_id, source, state, timestamp = 0, data } = status;
  if (!uuid) return "Expecting 'uuid' to be present";
  if (uuid.length !== UUID_BYTES) return `Not a valid UUID: it must have ${UUID_BYTES} bytes`;
  if (executor_id && executor_id.value !== executorId)
    return `ExecutorID in Call: ${executorId} does not match ExecutorID in TaskStatus: ${executor_id.value}`;
  if (source !== 'SOURCE_EXECUTOR') return "The update has an invalid source, expecting 'SOURCE_EXECUTOR'";
  if (state === 'TASK_STAGING' || isForMasterToSay(state)) return `An executor may not send ${state}`;
  if (!Number.isFinite(timestamp)) return "'timestamp' must be a finite number";
  if (bytesBesideData(status) > STATUS_BYTES_MAX)
    return `A status may have at most ${STATUS_BYTES_MAX} bytes beside its 'data'`;
  return dataProblem(data);
}

export function isRepeat({ progress }: AgentTask, { uuid }: TaskStatus): boolean {
  return progress.statuses.some((known) => known.uuid && uuid && Buffer.compare(known.uuid, uuid) === 0);
}

/** A task's end is always taken. */
export function isBacklogged(task: AgentTask, { state }: TaskStatus): boolean {
  const { unacknowledged } = task.progress;
  const bytes = unacknowledged.reduce((sum, each) => sum + bytesBesideData(each) + (each.data?.length ?? 0), 0);
  const isFull = unacknowledged.length >= UNACKNOWLEDGED_UPDATES_MAX || bytes >= UNACKNOWLEDGED_BYTES_MAX;
  return isFull && !isTerminal(state);
}
