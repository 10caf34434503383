// One run of an executor that a framework named: a custom one, or the default executor of task groups.
import type { Pid } from '../../net/libprocess/pid.js';
import type { ExecutorInfo } from '../../protocol/messages.js';
import { Resources } from '../../resources/resources.js';
import { History } from '../../runtime/collections.js';
import type { AgentTask, Framework, Placement, TaskView } from '../task.js';
import type { Verdict } from '../verdict.js';

const COMPLETED_TASKS_MAX = 200;

export type ExecutorState = 'registering' | 'running' | 'terminating' | 'terminated';

/** What changes as an executor runs, and is stored with each change. */
export interface RunProgress {
  /** The launcher's epoch in which the launch was ordered. */
  epoch?: string;
  hasSubscribed?: boolean;
  /** Of its driver, if it has subscribed through the v0 one. */
  pid?: Pid;
  /** In the name of the actor by which a secured agent tells its driver from strangers. */
  secret?: string;
  /** It is to be gone within `grace`. Tasks that it leaves behind end with `verdict`, if there is one. */
  kill?: { readonly grace: number; readonly verdict?: Verdict };
  hasEnded?: boolean;
}

export class ExecutorRun {
  /** Oldest first, each until its terminal update is acknowledged. */
  readonly tasks = new Set<AgentTask>();
  /** Those of `tasks` that the executor is not known to have been sent. */
  readonly queued = new Set<AgentTask>();
  readonly completed = new History<TaskView>(COMPLETED_TASKS_MAX);
  /** The place of the next task among all that it has been given. */
  nextPosition = 0;
  /** It has subscribed since the agent last started. */
  isRegistered = false;
  /** It may have been sent a task. */
  hasHadWork = false;
  /** Its framework or the agent is shutting down, so nobody is told how it ends. */
  isAbandoned = false;

  constructor(
    readonly framework: Framework,
    readonly info: ExecutorInfo,
    /** Its own, without those of its tasks. */
    readonly resources: Resources,
    readonly placement: Placement,
    readonly progress: RunProgress = {},
  ) {}

  get id(): string {
    return this.info.executor_id.value;
  }

  get isDefault(): boolean {
    return this.info.type === 'DEFAULT';
  }

  get user(): string {
    return this.info.command?.user ?? this.framework.info.user;
  }

  get hasEnded(): boolean {
    return this.progress.hasEnded ?? false;
  }

  get state(): ExecutorState {
    if (this.hasEnded) return 'terminated';
    if (this.progress.kill) return 'terminating';
    return this.isDefault || this.isRegistered ? 'running' : 'registering';
  }

  get liveTasks(): AgentTask[] {
    return [...this.tasks].filter((task) => !task.hasEnded);
  }

  /** Its own resources, and those of its tasks that have not ended. */
  get heldResources(): Resources {
    return Resources.sum([this.resources, ...this.liveTasks.map(({ resources }) => resources)]);
  }

  /** The task and those that were launched as a group with it. */
  groupOf(task: AgentTask): AgentTask[] {
    const group = task.membership?.group;
    return group === undefined ? [task] : [...this.tasks].filter(({ membership }) => membership?.group === group);
  }

  toString(): string {
    return `executor '${this.id}' of framework ${this.framework.id}`;
  }
}
