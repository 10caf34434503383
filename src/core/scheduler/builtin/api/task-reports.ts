// What the API tells of the scheduler's tasks and runs. `--json` prints these, so their keys are a promise to scripts.
import type { HistoryReport } from '../../../client/reports/tasks.js';
import { instant } from '../../../client/reports/values.js';
import { shellExitCode } from '../../../protocol/exit-status.js';
import type { TaskState } from '../../../protocol/messages.js';
import type { SchedulerParts } from '../parts.js';
import type { RunRecord, TaskEvent, TaskOutcome, TaskRecord } from '../storage/records.js';

/** An instance of an app, or one attempt at a run. */
export interface OwnTaskReport {
  readonly id: string;
  readonly state: TaskState;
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
  readonly outcome: TaskOutcome | null;
  /** Why it ended or is being killed. It completes "The task ...". */
  readonly cause: string | null;
  /** As a shell would report it. `null` if no command was seen to end. */
  readonly exit_code: number | null;
  readonly history: readonly HistoryReport[];
}

/** A submitted task, or one run of a job. */
export interface RunReport {
  readonly id: string;
  readonly state: RunRecord['state'];
  readonly app_id: string | null;
  readonly version: number | null;
  readonly trigger: RunRecord['trigger'];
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

export function reportEvent(taskId: string, { at, state, reason, message, healthy }: TaskEvent): HistoryReport {
  return {
    at: instant(at),
    task_id: taskId,
    state: state ?? null,
    reason: reason ?? null,
    message: message ?? null,
    healthy: healthy ?? null,
  };
}

export function reportTask({ subscription }: SchedulerParts, record: TaskRecord): OwnTaskReport {
  const { id, site, end } = record;
  return {
    id,
    state: record.state,
    host: site.hostname,
    agent_id: site.agentId,
    framework_id: subscription.frameworkId ?? null,
    ports: record.ports,
    healthy: record.healthy ?? null,
    app_id: record.appId ?? null,
    version: record.version ?? null,
    run_id: record.runId ?? null,
    instance: record.instance,
    launched_at: instant(record.launchedAt),
    started_at: instant(record.runningAt),
    ended_at: instant(end?.at),
    outcome: end?.outcome ?? null,
    cause: (end ?? record.kill)?.cause ?? null,
    exit_code: end?.exit ? shellExitCode(end.exit) : null,
    history: record.history.map((event) => reportEvent(id, event)),
  };
}

export function attemptsOf({ tasks }: SchedulerParts, { taskIds }: RunRecord): TaskRecord[] {
  return taskIds.flatMap((id) => tasks.record(id) ?? []);
}

export function reportRun(parts: SchedulerParts, record: RunRecord): RunReport {
  const tasks = attemptsOf(parts, record).map((task) => reportTask(parts, task));
  return {
    id: record.id,
    state: record.state,
    app_id: record.appId ?? null,
    version: record.version?.number ?? null,
    trigger: record.trigger,
    after: record.after,
    blocked_by: record.blockedBy,
    created_at: instant(record.createdAt),
    ended_at: instant(record.endedAt),
    attempts: record.attempts,
    cause: record.cause ?? null,
    exit_code: tasks.at(-1)?.exit_code ?? null,
    tasks,
  };
}
