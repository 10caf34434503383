// A task and its framework as the agent holds them, and what can be read from a task's definition.
import { FILES_LABEL } from '../net/file-set.js';
import type { Pid } from '../net/libprocess/pid.js';
import { labelValue } from '../protocol/extensions.js';
import { toMilliseconds } from '../protocol/int64.js';
import type {
  Environment,
  FrameworkInfo,
  KillPolicy,
  Resource,
  Task,
  TaskInfo,
  TaskState,
  TaskStatus,
} from '../protocol/messages.js';
import { isTerminal } from '../protocol/task-states.js';
import type { Resources } from '../resources/resources.js';
import { SECOND } from '../runtime/clock.js';
import type { History } from '../runtime/collections.js';
import type { ExecutorRun } from './executors/executor-run.js';
import type { Backlog } from './recovery/backlog.js';

const KILL_GRACE_DEFAULT = 3 * SECOND;

export interface Framework {
  readonly id: string;
  info: FrameworkInfo;
  /** Of its scheduler, if that has the v0 driver. */
  pid?: Pid;
  /** Until its terminal update is acknowledged. */
  readonly tasks: Map<string, AgentTask>;
  /** Each until it has ended and has no task left. */
  readonly runs: Set<ExecutorRun>;
  /** A command task stands for its own executor. */
  readonly completed: History<TaskView | ExecutorRun>;
}

/** A limit that a container went over. */
export interface Limitation {
  readonly reason: TaskStatus.Reason;
  readonly message: string;
  /** What it ran out of. */
  readonly resources?: readonly Resource[];
}

export interface KillOrder {
  readonly grace: number;
  /** `grace` was asked for, in place of the task's own. */
  readonly isOverride?: boolean;
  readonly because: 'asked' | 'overtime' | 'limit';
  readonly limitation?: Limitation;
  /** Why its health check failed, if that is the reason for the kill. */
  readonly illness?: string;
}

/** What is fixed when a task arrives. */
export interface Placement {
  readonly containerId: string;
  /** Its sandbox. */
  readonly directory: string;
}

/** A task's place under an executor that its framework named. */
export interface Membership<Run = ExecutorRun> {
  readonly run: Run;
  /** Among all the tasks that the run has been given. */
  readonly position: number;
  /** If it came in a group, the position of the group's first task. */
  readonly group?: number;
}

/** A task as `/state` and the master are told of it, which is all that history keeps. */
export interface TaskView extends Placement {
  readonly task: Task;
  readonly resources: Resources;
}

/** What changes as a task runs, and is stored with each change. */
export interface Progress {
  /** The latest few, and all that are unacknowledged, oldest first. */
  readonly statuses: TaskStatus[];
  /** Oldest first. Only the first is ever in flight. */
  readonly unacknowledged: TaskStatus[];
  /** Present while the unacknowledged statuses have records of their own. It mirrors those records. */
  backlog?: Backlog;
  /** The launcher's epoch in which the launch was ordered. */
  epoch?: string;
  kill?: KillOrder;
}

/** An executor's `data` can be large, and is only for its scheduler. */
export function withoutData(status: TaskStatus): TaskStatus {
  return status.data ? { ...status, data: undefined } : status;
}

export class AgentTask {
  /** Its framework or the agent is shutting down: it is killed, and nobody is told how it ends. */
  isAbandoned = false;

  constructor(
    readonly framework: Framework,
    readonly info: TaskInfo,
    readonly resources: Resources,
    readonly placement: Placement,
    readonly progress: Progress = { statuses: [], unacknowledged: [] },
    /** Absent for a command task, and for one that was refused. */
    readonly membership?: Membership,
  ) {}

  get run(): ExecutorRun | undefined {
    return this.membership?.run;
  }

  /** Unique on the agent. The tasks of a custom executor share its container. */
  get key(): string {
    const { containerId } = this.placement;
    return this.membership ? `${containerId}.${this.membership.position}` : containerId;
  }

  get id(): string {
    return this.info.task_id.value;
  }

  /** A command task is its own executor. */
  get executorId(): string {
    return this.info.executor?.executor_id.value ?? this.id;
  }

  get state(): TaskState {
    return this.progress.statuses.at(-1)?.state ?? 'TASK_STAGING';
  }

  get hasEnded(): boolean {
    return isTerminal(this.state);
  }

  get user(): string {
    return this.info.command?.user ?? this.run?.user ?? this.framework.info.user;
  }

  view(): TaskView {
    const { name, task_id, agent_id, labels, discovery, container, health_check, kill_policy, limits } = this.info;
    const [inFlight] = this.progress.unacknowledged;
    const forwarded = inFlight ?? this.progress.statuses.at(-1);
    const task: Task = {
      name,
      task_id,
      framework_id: { value: this.framework.id },
      executor_id: this.info.executor?.executor_id,
      agent_id,
      state: this.state,
      // Resources that could not be read or allocated would abort a master that was told of them.
      resources: this.resources.isEmpty ? [] : this.info.resources,
      statuses: this.progress.statuses.map(withoutData),
      status_update_state: forwarded?.state,
      status_update_uuid: forwarded?.uuid,
      labels,
      discovery,
      container,
      user: this.info.command?.user ?? this.info.executor?.command?.user,
      health_check,
      kill_policy,
      limits,
    };
    const { containerId, directory } = this.placement;
    return { containerId, directory, task, resources: this.resources };
  }

  toString(): string {
    return `task '${this.id}' of framework ${this.framework.id}`;
  }
}

/** When it was first known to run. */
export function startOf(task: AgentTask): number | undefined {
  const running = task.progress.statuses.find(({ state }) => state === 'TASK_RUNNING');
  return running && (running.timestamp ?? 0) * SECOND;
}

export function graceOf(task: AgentTask, override?: KillPolicy, dockerGrace = 0): number {
  const period = override?.grace_period ?? task.info.kill_policy?.grace_period;
  if (period) return Math.max(toMilliseconds(period), 0);
  return Math.max(KILL_GRACE_DEFAULT, task.info.container?.type === 'DOCKER' ? dockerGrace : 0);
}

/** A task's own kill policy outranks the agent's setting, even when it is longer. */
export function shutdownGraceOf(task: AgentTask, agentsGrace: number): number {
  return task.info.kill_policy?.grace_period ? graceOf(task) : agentsGrace;
}

/** The id of the set of uploaded files that the task wants in its sandbox. */
export function fileSetOf({ labels }: TaskInfo): string | undefined {
  return labelValue(labels, FILES_LABEL);
}

/** `undefined` for a secret that is given only by reference. */
export function variableValue({ type, value, secret }: Environment.Variable): string | undefined {
  if (type !== 'SECRET') return value ?? '';
  return secret?.value && Buffer.from(secret.value.data).toString();
}
