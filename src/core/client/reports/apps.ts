// What the built-in scheduler says of its apps. Its API sends these, and `--json` prints them.
import type { TaskState } from '../../protocol/messages.js';
import type { Naming } from '../pick.js';
import type { HistoryReport } from './tasks.js';

export type AppState =
  'running' | 'deploying' | 'waiting' | 'degraded' | 'failing' | 'scheduled' | 'idle' | 'paused' | 'destroying';

export interface AppSummary {
  readonly id: string;
  readonly kind: string;
  readonly state: AppState;
  /** The version that should run. */
  readonly version: number;
  /** How many should run now, and how many of any version are ready. Both are `null` for a job. */
  readonly instances: number | null;
  readonly ready: number | null;
  /** Of its instances and its runs, those that have not ended. */
  readonly active_tasks: number;
  readonly schedule: string | null;
  readonly time_zone: string | null;
  readonly next_run_at: string | null;
  readonly changed_at: string | null;
  /** When its latest deployment or run failed, unless the version that failed has come up since. */
  readonly failed_at: string | null;
}

/** An instance of an app, or one attempt at a run. */
export interface OwnTaskReport {
  readonly id: string;
  readonly state: TaskState;
  readonly hostname: string;
  /** The same, under the name that Marathon's users know. */
  readonly host: string;
  readonly agent_id: string;
  readonly framework_id: string | null;
  readonly ports: readonly number[];
  /** `null` without a health check, or before its first result. */
  readonly healthy: boolean | null;
  readonly app_id: string | null;
  readonly version: number | null;
  readonly run_id: string | null;
  /** From 1. For a run, the number of the attempt. */
  readonly instance: number;
  readonly launched_at: string | null;
  readonly started_at: string | null;
  readonly ended_at: string | null;
  readonly outcome: 'finished' | 'failed' | 'stopped' | 'displaced' | 'unstarted' | 'lost' | null;
  /** Why it ended or is being killed. It completes "The task ...". */
  readonly cause: string | null;
  /** As a shell would report it. `null` if no command was seen to end. */
  readonly exit_code: number | null;
  readonly history: readonly HistoryReport[];
}

/** A submitted task, or one run of a job. */
export interface RunReport {
  readonly id: string;
  readonly state: 'blocked' | 'queued' | 'running' | 'succeeded' | 'failed' | 'killed';
  readonly app_id: string | null;
  readonly version: number | null;
  readonly trigger: 'submit' | 'schedule' | 'demand' | 'deploy';
  readonly after: readonly string[];
  readonly blocked_by: readonly string[];
  readonly created_at: string | null;
  readonly ended_at: string | null;
  readonly attempts: number;
  /** Why it did not succeed, or is to be tried again. It completes "The task ...". */
  readonly cause: string | null;
  /** Of its last attempt. */
  readonly exit_code: number | null;
  /** Its latest attempts, the oldest first. */
  readonly tasks: readonly OwnTaskReport[];
}

export interface AppTaskReport extends OwnTaskReport {
  readonly ready: boolean;
}

export interface FailureReport {
  readonly task_id: string;
  readonly hostname: string;
  readonly agent_id: string;
  readonly version: number | null;
  readonly at: string | null;
  /** Completes "The task ...". */
  readonly cause: string;
  /** Its last status, as the agent or the master worded it. */
  readonly message: string | null;
}

export interface NoteReport {
  readonly at: string | null;
  readonly text: string;
}

export interface DeploymentReport {
  readonly id: string;
  readonly app_id: string;
  readonly action: string;
  readonly state: 'running' | 'reverting' | 'succeeded' | 'failed' | 'superseded';
  readonly version: number;
  readonly instances: number;
  readonly started_at: string | null;
  readonly ended_at: string | null;
  readonly cause: string | null;
  readonly failed_task_id: string | null;
  /** The latest of the `note_count` steps that it has taken. */
  readonly notes: readonly NoteReport[];
  readonly note_count: number;
}

/** Tasks that are due, and have not been launched. */
export interface WaitReport {
  readonly count: number;
  readonly duration_seconds: number;
  readonly reason: string;
  /** Whether an agent could take one now, so that only an offer is lacking. */
  readonly has_room: boolean;
}

export interface ServingReport {
  readonly version: number;
  readonly ready: number;
}

export interface AppReport extends AppSummary {
  readonly framework_id: string | null;
  readonly role: string;
  readonly tasks: readonly AppTaskReport[];
  readonly serving: readonly ServingReport[];
  /** The latest, whether or not it has ended. */
  readonly deployment: DeploymentReport | null;
  readonly last_failure: FailureReport | null;
  /** While its tasks keep failing. Nothing is launched before `until`. */
  readonly backoff: { readonly failures: number; readonly until: string | null } | null;
  readonly waiting: WaitReport | null;
  /** The most recent, oldest first. */
  readonly runs: readonly RunReport[];
  readonly definition: object;
}

export interface FieldChangeReport {
  readonly field: string;
  readonly before: unknown;
  readonly after: unknown;
}

export interface VersionReport {
  readonly version: number;
  readonly created_at: string | null;
  /** Whether it has ever been up. */
  readonly good: boolean;
  readonly current: boolean;
  /** From the version before it. `null` for the oldest that is kept. */
  readonly changes: readonly FieldChangeReport[] | null;
  readonly definition: object;
}

/** Each list has the oldest first. */
export interface AppHistoryReport {
  readonly id: string;
  readonly deployments: readonly DeploymentReport[];
  readonly versions: readonly VersionReport[];
  readonly runs: readonly RunReport[];
  readonly notes: readonly NoteReport[];
}

/** A deployment, and how its app stands. */
export interface ProgressReport extends DeploymentReport {
  /** False if the app was as asked already, and this is the earlier deployment that saw to it. */
  readonly changed?: boolean;
  readonly app: AppSummary;
  readonly serving: readonly ServingReport[];
  readonly waiting: WaitReport | null;
}

/** What a change would do. */
export interface PlanReport {
  readonly app_id: string;
  readonly action: string;
  readonly new: boolean;
  readonly changed: boolean;
  readonly changes: readonly FieldChangeReport[];
  /** How many tasks would be launched, with those that take the place of `restarts`. */
  readonly start_count: number;
  /** The ids of the tasks that would be replaced, and of those that would only be stopped. */
  readonly restarts: readonly string[];
  readonly stops: readonly string[];
  readonly fits: boolean;
  /** Whether the change itself would be refused, as no agent could ever hold one instance. */
  readonly refused: boolean;
  /** Why it does not fit. */
  readonly reason: string | null;
}

export const APP_NAMING: Naming<Pick<AppSummary, 'id'>> = {
  noun: 'app',
  listCommand: 'mesosctl app list',
  idOf: ({ id }) => id,
  namesOf: ({ id }) => [id.replace(/^\//, '')],
  describe: ({ id }) => id,
};
