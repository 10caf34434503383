// What the API tells of the scheduler's tasks and runs. `--json` prints these, so their keys are a promise to scripts.
import type { OwnTaskReport, RunReport } from '../../../client/reports/apps.js';
import type { HistoryReport } from '../../../client/reports/tasks.js';
import { instant } from '../../../client/reports/values.js';
import { shellExitCode } from '../../../protocol/exit-status.js';
import type { SchedulerParts } from '../parts.js';
import type { RunRecord, TaskEvent, TaskRecord } from '../storage/records.js';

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
    hostname: site.hostname,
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
