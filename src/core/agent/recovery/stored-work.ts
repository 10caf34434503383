// Reads the stored tasks and executors. Each is spread over several records, any of which may be damaged.
import type { Pid } from '../../net/libprocess/pid.js';
import type { ExecutorInfo, FrameworkInfo, TaskInfo, TaskStatus } from '../../protocol/messages.js';
import { decode } from '../../protocol/protobuf.js';
import { groupBy } from '../../runtime/collections.js';
import type { Store } from '../../store/store.js';
import {
  EXECUTORS,
  FRAMEWORKS,
  PROGRESS,
  type ProgressRecord,
  type RunRecord,
  RUNS,
  statusFrom,
  TASKS,
} from '../checkpoint-records.js';
import type { RunProgress } from '../executors/executor-run.js';
import type { Membership, Placement, Progress } from '../task.js';
import { BACKLOG, type Backlog } from './backlog.js';
import { type Damage, type DamageReport, ifReadable } from './damage.js';

interface StoredOwner {
  readonly frameworkId: string;
  readonly framework: FrameworkInfo;
  readonly schedulerPid?: Pid;
}

export interface StoredRun extends StoredOwner {
  readonly info: ExecutorInfo;
  readonly placement: Placement;
  readonly progress: RunProgress;
}

export interface StoredTask extends StoredOwner {
  readonly membership: Membership<string> | undefined;
  readonly info: TaskInfo;
  readonly placement: Placement;
  readonly progress: Progress;
}

export interface StoredWork {
  readonly tasks: readonly StoredTask[];
  readonly runs: readonly StoredRun[];
}

/** The records under one prefix, by the rest of their keys. */
type Shelf = ReadonlyMap<string, Uint8Array>;

interface Shelves extends Readonly<Record<'frameworks' | 'tasks' | 'progresses' | 'executors' | 'runs', Shelf>> {
  readonly backlog: Shelf;
  /** By task, its keys in `backlog`. */
  readonly backlogKeys: ReadonlyMap<string, readonly string[]>;
}

async function readShelves(store: Store): Promise<Shelves> {
  const [frameworks, tasks, progresses, executors, runs, backlog] = await Promise.all([
    store.read(FRAMEWORKS),
    store.read(TASKS),
    store.read(PROGRESS),
    store.read(EXECUTORS),
    store.read(RUNS),
    store.read(BACKLOG),
  ]);
  const backlogKeys = groupBy(backlog.keys(), (key) => key.split('/', 1).join());
  return { frameworks, tasks, progresses, executors, runs, backlog, backlogKeys };
}

function take(shelf: Shelf, key: string, what: string): Uint8Array {
  const bytes = shelf.get(key);
  if (!bytes) throw new Error(`its ${what} is missing`);
  return bytes;
}

function progressIn(shelf: Shelf, key: string): object {
  const record = JSON.parse(Buffer.from(take(shelf, key, 'progress')).toString()) as { directory?: unknown };
  if (typeof record.directory !== 'string') throw new Error('it names no sandbox');
  return record;
}

const keysOf = (...shelves: ReadonlyMap<string, unknown>[]): string[] => [
  ...new Set(shelves.flatMap((shelf) => [...shelf.keys()])),
];
const containerIdOf = (taskKey: string): string => taskKey.split('.', 1).join();

const taskInfoOf = ({ tasks }: Shelves, key: string): TaskInfo =>
  decode('mesos.v1.TaskInfo', take(tasks, key, 'TaskInfo'));

function frameworkOf({ frameworks }: Shelves, frameworkId: string): StoredOwner {
  const record = decode('mesos.internal.Archive.Framework', take(frameworks, frameworkId, 'FrameworkInfo'));
  return { frameworkId, framework: record.framework_info, schedulerPid: record.pid };
}

function runOf(shelves: Shelves, containerId: string): StoredRun {
  const { framework_id: frameworkId, directory, progress } = progressIn(shelves.runs, containerId) as RunRecord;
  return {
    ...frameworkOf(shelves, frameworkId),
    info: decode('mesos.v1.ExecutorInfo', take(shelves.executors, containerId, 'ExecutorInfo')),
    placement: { containerId, directory },
    progress: { ...progress },
  };
}

function backlogOf(shelves: Shelves, key: string, record: ProgressRecord): Backlog | undefined {
  const { first = 0, count = 0 } = record.backlog ?? {};
  if (count !== (shelves.backlogKeys.get(key)?.length ?? 0)) throw new Error('it does not match its backlog');
  const statusAt = (index: number): TaskStatus =>
    decode('mesos.v1.TaskStatus', take(shelves.backlog, `${key}/${first + index}`, 'backlog'));
  return record.backlog && { first, statuses: Array.from({ length: count }, (_, index) => statusAt(index)) };
}

function taskOf(shelves: Shelves, key: string): StoredTask {
  const record = progressIn(shelves.progresses, key) as ProgressRecord;
  const backlog = backlogOf(shelves, key, record);
  const apart = backlog?.statuses ?? [];
  const statuses = [...record.statuses.map(statusFrom), ...apart];
  return {
    ...frameworkOf(shelves, record.framework_id),
    membership: record.membership,
    info: taskInfoOf(shelves, key),
    placement: { containerId: containerIdOf(key), directory: record.directory },
    progress: {
      statuses,
      unacknowledged: statuses.slice(statuses.length - record.unacknowledged - apart.length),
      backlog,
      epoch: record.epoch,
      kill: record.kill,
    },
  };
}

/** The progress record of a task whose other records may be damaged. */
const remainsOf = ({ progresses }: Shelves, key: string): ProgressRecord | undefined =>
  ifReadable(() => progressIn(progresses, key) as ProgressRecord);

function ownerOf(shelves: Shelves, key: string): Damage['task'] {
  const record = remainsOf(shelves, key);
  const named = ifReadable(() => taskInfoOf(shelves, key)) ?? ifReadable(() => statusFrom(record?.statuses[0] ?? ''));
  return record && named && { frameworkId: record.framework_id, taskId: named.task_id.value };
}

/** For a task whose records cannot all be read. */
function belongsTo(shelves: Shelves, key: string, { placement, info }: StoredRun): boolean {
  if (containerIdOf(key) === placement.containerId) return true;
  const record = remainsOf(shelves, key);
  if (record) return record.membership?.run === placement.containerId;
  const executor = ifReadable(() => taskInfoOf(shelves, key))?.executor;
  return (
    executor?.executor_id.value === info.executor_id.value && executor.framework_id?.value === info.framework_id?.value
  );
}

/** An executor and its tasks stand or fall together, as only the executor could kill one of them. */
function soundRunOf(shelves: Shelves, containerId: string, damagedTasks: readonly string[]): StoredRun {
  const run = runOf(shelves, containerId);
  if (damagedTasks.some((key) => belongsTo(shelves, key, run))) throw new Error('so is that of one of its tasks');
  return run;
}

function requireIdentity(hasIdentity: boolean): void {
  if (!hasIdentity) throw new Error("its agent's identity is missing");
}

/** Leaves out what cannot be read, and adds it to `damage`. Without the agent's identity, that is everything. */
export async function readWork(store: Store, hasIdentity: boolean, damage: DamageReport): Promise<StoredWork> {
  const shelves = await readShelves(store);
  const taskKeys = keysOf(shelves.progresses, shelves.tasks, shelves.backlogKeys);
  const readable = new Map(taskKeys.map((key) => [key, ifReadable(() => taskOf(shelves, key))]));
  const damagedTasks = taskKeys.filter((key) => !readable.get(key));
  const runs = keysOf(shelves.runs, shelves.executors).flatMap((id) => {
    const read = (): StoredRun => {
      requireIdentity(hasIdentity);
      return soundRunOf(shelves, id, damagedTasks);
    };
    return damage.attempt([EXECUTORS + id, RUNS + id], read) ?? [];
  });
  const runIds = new Set(runs.map(({ placement }) => placement.containerId));
  const tasks = taskKeys.flatMap((key) => {
    const read = (): StoredTask => {
      requireIdentity(hasIdentity);
      // A damaged one is read again, to throw its cause.
      const task = readable.get(key) ?? taskOf(shelves, key);
      if (task.membership && !runIds.has(task.membership.run)) throw new Error('so is that of its executor');
      return task;
    };
    const owner = (): Damage['task'] => (hasIdentity ? ownerOf(shelves, key) : undefined);
    const backlog = shelves.backlogKeys.get(key)?.map((each) => BACKLOG + each) ?? [];
    return damage.attempt([TASKS + key, PROGRESS + key, ...backlog], read, owner) ?? [];
  });
  return { tasks, runs };
}
