// Writes the agent's records. recovery/stored.ts reads them.
import { labelValue, SYNCS_LAUNCHES_LABEL } from '../protocol/extensions.js';
import type { AgentInfo, DrainConfig, Operation } from '../protocol/messages.js';
import { encode } from '../protocol/protobuf.js';
import { ensure } from '../runtime/collections.js';
import type { Change, Durability, Store } from '../store/store.js';
import {
  BOOT,
  DRAIN,
  erasureChange,
  ERASURES,
  EXECUTORS,
  frameworkChange,
  FRAMEWORKS,
  IDENTITY,
  operationChange,
  operationKey,
  PROGRESS,
  progressChanges,
  resourcesChange,
  runChange,
  RUNS,
  SALVAGED,
  TASKS,
} from './checkpoint-records.js';
import { ExecutorRun } from './executors/executor-run.js';
import type { DiskRoom, VolumePlace } from './host.js';
import { backlogKeys } from './recovery/backlog.js';
import type { Stored, StoredResources } from './recovery/stored.js';
import type { AgentTask, Framework } from './task.js';

export interface ResourcesChange extends Omit<StoredResources, 'operations'> {
  readonly operation: Operation | undefined;
}

/** Each `then` runs once its change is stored, in order, and never after a failure or `close`. */
export class Checkpoints {
  /** By framework, the tasks and runs that have records. */
  readonly #stored = new Map<Framework, Set<AgentTask | ExecutorRun>>();
  /** Callbacks that wait for their write, but that run at once if the disk fills up. */
  readonly #impatient = new Set<() => void>();
  #isClosed = false;

  constructor(
    private readonly store: Store,
    private readonly room: Pick<DiskRoom, 'isStalled'>,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** With no `identity`, the next start is that of a new agent. */
  saveIdentity(identity: AgentInfo | undefined, then: () => void): void {
    this.#write([{ key: IDENTITY, value: identity && encode('mesos.v1.AgentInfo', identity) }], then, 'machine');
  }

  /** Ends recovery, once the master is being told of the damaged tasks: deletes their records, and notes this boot. */
  saveRecovery({ boot: before, damage, isRepaired }: Stored, boot: string | undefined): void {
    const changes: Change[] = damage.flatMap(({ keys }) => keys.map((key) => ({ key })));
    if (isRepaired) changes.push({ key: SALVAGED });
    if (boot !== undefined && boot !== before) changes.push({ key: BOOT, value: Buffer.from(boot) });
    if (changes.length > 0) this.#write(changes);
  }

  saveDrain(config: DrainConfig | undefined): void {
    this.#write([{ key: DRAIN, value: config && encode('mesos.v1.DrainConfig', config) }], undefined, 'machine');
  }

  /** In one write, so that no crash can part a change from its status or from the erasing that it calls for. */
  saveResources({ checkpointed, erasures, operation }: ResourcesChange, then: () => void): void {
    const records = [...erasures.map(erasureChange), ...(operation ? [operationChange(operation)] : [])];
    this.#write([resourcesChange(checkpointed), ...records], then, 'machine');
  }

  saveOperation(operation: Operation, then: () => void): void {
    this.#write([operationChange(operation)], then, 'machine');
  }

  removeOperation(operation: Operation): void {
    this.#write([{ key: operationKey(operation) }]);
  }

  removeErasure({ path }: VolumePlace, then?: () => void): void {
    this.#write([{ key: ERASURES + path }], then, 'machine');
  }

  /** Notes that it has records, so that its changes are stored too. */
  adopt(holder: AgentTask | ExecutorRun): void {
    ensure(this.#stored, holder.framework, () => new Set()).add(holder);
  }

  /** In one write, so that a group and its executor are stored whole. Only a checkpointing framework's are stored. */
  add(tasks: readonly AgentTask[], run: ExecutorRun | undefined): void {
    const framework = tasks[0]?.framework;
    // What comes while the disk is full is refused, and must not pile up behind the write that is waiting.
    if (!framework?.info.checkpoint || this.room.isStalled) return;
    const changes = [frameworkChange(framework)];
    if (run && !this.#stored.get(framework)?.has(run)) {
      this.adopt(run);
      const value = encode('mesos.v1.ExecutorInfo', run.info);
      changes.push({ key: EXECUTORS + run.placement.containerId, value }, runChange(run));
    }
    for (const task of tasks) {
      this.adopt(task);
      changes.push({ key: TASKS + task.key, value: encode('mesos.v1.TaskInfo', task.info) }, ...progressChanges(task));
    }
    const mustSync = labelValue(framework.info.labels, SYNCS_LAUNCHES_LABEL) !== undefined;
    this.#write(changes, undefined, mustSync ? 'machine' : 'process');
  }

  saveRun(run: ExecutorRun, then?: () => void): void {
    if (this.#stored.get(run.framework)?.has(run)) this.#write([runChange(run)], then);
    else if (!this.#isClosed) then?.();
  }

  saveProgress(task: AgentTask, then?: () => void): void {
    if (this.#stored.get(task.framework)?.has(task)) this.#write(progressChanges(task), then);
    else if (!this.#isClosed) then?.();
  }

  saveAll(): void {
    for (const holders of this.#stored.values()) for (const holder of holders) this.#save(holder);
  }

  /** `then` runs after the write, or at once if the disk is full, since updates and kills must go on. `onStored` always waits. */
  saveProgressIfRoom(holder: AgentTask | ExecutorRun, then: () => void, onStored?: () => void): void {
    const once = (): void => (this.#impatient.delete(once) ? then() : undefined);
    this.#impatient.add(once);
    this.#save(holder, () => {
      onStored?.();
      once();
    });
    if (this.room.isStalled) this.noticeStall();
  }

  noticeStall(): void {
    if (!this.#isClosed) for (const once of this.#impatient) once();
  }

  saveFramework(framework: Framework): void {
    if (this.#stored.has(framework)) this.#write([frameworkChange(framework)]);
  }

  remove(holder: AgentTask | ExecutorRun): void {
    const { framework, placement } = holder;
    const holders = this.#stored.get(framework);
    if (!holders?.delete(holder)) return;
    const keys =
      holder instanceof ExecutorRun
        ? [EXECUTORS + placement.containerId, RUNS + placement.containerId]
        : [TASKS + holder.key, PROGRESS + holder.key, ...backlogKeys(holder.key, holder.progress.backlog)];
    if (holders.size === 0) {
      this.#stored.delete(framework);
      keys.push(FRAMEWORKS + framework.id);
    }
    this.#write(keys.map((key) => ({ key })));
  }

  close(): void {
    this.#isClosed = true;
  }

  #save(holder: AgentTask | ExecutorRun, then?: () => void): void {
    if (holder instanceof ExecutorRun) this.saveRun(holder, then);
    else this.saveProgress(holder, then);
  }

  #write(changes: readonly Change[], then?: () => void, durability: Durability = 'process'): void {
    if (this.#isClosed) return;
    this.store
      .write(changes, durability)
      .then(() => (this.#isClosed ? undefined : then?.()))
      .catch(this.onFailure);
  }
}
