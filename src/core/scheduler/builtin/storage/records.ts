// What the built-in scheduler stores, as JSON. Every later release must be able to read these shapes.
import type { ExitStatus } from '../../../protocol/exit-status.js';
import type { TaskState, TaskStatus } from '../../../protocol/messages.js';
import type { HealthRules, JsonObject } from '../../apps/deployable.js';
import type { Site } from '../../matching/needs.js';

export interface Note {
  readonly at: number;
  readonly text: string;
}

export interface FrameworkRecord {
  readonly id: 'framework';
  frameworkId?: string;
  /** The roles that the master has made offers to, and so is known to allow. */
  provenRoles: string[];
}

export interface AppRecord {
  readonly id: string;
  /** The version that should run. */
  target: number;
  instances: number;
  isPaused: boolean;
  /** What a failed deployment goes back to. */
  lastGood?: { readonly version: number; readonly instances: number };
  /** In a row, of the target version. */
  failures: number;
  delayedUntil?: number;
  lastFailedTaskId?: string;
  nextRunAt?: number;
  readonly notes: Note[];
}

export interface VersionRecord {
  readonly id: string;
  readonly appId: string;
  /** From 1, within its app. */
  readonly number: number;
  readonly createdAt: number;
  readonly document: JsonObject;
  wasGood: boolean;
}

export type DeploymentAction = 'deploy' | 'scale' | 'restart' | 'rollback' | 'pause' | 'resume' | 'destroy';

export interface DeploymentRecord {
  readonly id: string;
  readonly appId: string;
  /** From 1, within its app. */
  readonly number: number;
  readonly action: DeploymentAction;
  /** While `reverting` it has failed, and is bringing the last good version back. */
  state: 'running' | 'reverting' | 'succeeded' | 'failed' | 'superseded';
  readonly version: number;
  readonly instances: number;
  readonly startedAt: number;
  endedAt?: number;
  cause?: string;
  failedTaskId?: string;
  /** The latest of the `noteCount` that there have been. */
  readonly notes: Note[];
  noteCount: number;
}

/** Work that is done once: a submitted task, or one run of a job. Each attempt at it is a task. */
export interface RunRecord {
  readonly id: string;
  /** Orders all runs. */
  readonly sequence: number;
  readonly document: JsonObject;
  /** Of a submitted task, in place of the one that its definition gives it. */
  readonly name?: string;
  /** Absent for a submitted task. */
  readonly appId?: string;
  readonly version?: { readonly number: number; readonly createdAt: number };
  readonly trigger: 'submit' | 'schedule' | 'demand' | 'deploy';
  /** The runs that must succeed first. */
  readonly after: readonly string[];
  /** Those of `after` that have not yet. */
  blockedBy: string[];
  state: 'blocked' | 'queued' | 'running' | 'succeeded' | 'failed' | 'killed';
  readonly createdAt: number;
  dueAt: number;
  endedAt?: number;
  attempts: number;
  failures: number;
  /** Of the latest attempts. */
  readonly taskIds: string[];
  /** Why it is being killed, or why it did not succeed. */
  cause?: string;
  isBeingKilled?: boolean;
}

export interface TaskEvent {
  readonly at: number;
  /** Absent for what is not a status update, such as a kill or a framework message. */
  readonly state?: TaskState;
  readonly reason?: TaskStatus.Reason;
  readonly message?: string;
  readonly healthy?: boolean;
}

/**
 * `stopped`: we had no more use for it. `displaced`: its agent was drained. `unstarted`: its launch came to nothing.
 * `lost`: it went with its agent, and may have done anything.
 */
export type TaskOutcome = 'finished' | 'failed' | 'stopped' | 'displaced' | 'unstarted' | 'lost';

/** From the task's definition, which a task that is unreachable may outlive. */
export interface TaskLimits extends HealthRules {
  readonly timeLimit?: number;
  readonly memMib: number;
  readonly diskMib: number;
}

export interface TaskRecord {
  readonly id: string;
  readonly appId?: string;
  readonly version?: number;
  /** Absent for an instance of a service or a worker. */
  readonly runId?: string;
  readonly instance: number;
  readonly site: Site & { readonly agentId: string };
  readonly ports: readonly number[];
  readonly limits: TaskLimits;
  /** A custom one, with the task's own id. */
  readonly hasExecutor?: boolean;
  readonly launchedAt: number;
  state: TaskState;
  healthy?: boolean;
  runningAt?: number;
  readyAt?: number;
  unreachableAt?: number;
  /** It has been unreachable for too long, and nothing counts on it any more. */
  isWrittenOff?: boolean;
  /** `cause` completes "The task ...". */
  kill?: { readonly cause: string; readonly isFailure: boolean };
  end?: { readonly at: number; readonly outcome: TaskOutcome; readonly cause: string; readonly exit?: ExitStatus };
  readonly history: TaskEvent[];
}

/** Appends, and drops the oldest beyond `most`. */
export function keepLatest<T>(list: T[], item: T, most: number): T[] {
  list.push(item);
  return list.splice(0, Math.max(list.length - most, 0));
}
