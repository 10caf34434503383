// An app as Marathon gives it: its definition, and as much of how it fares as was asked for.
import { instant } from '../../../../client/reports/values.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { SchedulerParts } from '../../parts.js';
import { definitionJson } from './definition-json.js';
import { countTasks, failureJson, taskJson, taskStatsJson, tasksOf, versionName } from './task-json.js';

export function currentDefinitionJson(keeper: Keeper): Record<string, unknown> {
  const { app } = keeper;
  const version = versionName(app);
  const scaledAt = Math.max(app.deployments.at(-1)?.startedAt ?? 0, app.target.record.createdAt);
  const versionInfo = { lastScalingAt: instant(scaledAt), lastConfigChangeAt: version };
  return { ...definitionJson(app.target.definition), instances: keeper.instances.count, version, versionInfo };
}

/** `embeds` are without their `app.` or `apps.`. Counts and deployments are always given. */
export function appJson(parts: SchedulerParts, keeper: Keeper, embeds: readonly string[]): object {
  const [{ app }, tasks] = [keeper, tasksOf(keeper)];
  const { staged, running, healthy, unhealthy } = countTasks(tasks);
  const wants = (...names: string[]): true | undefined => names.some((name) => embeds.includes(name)) || undefined;
  const failed = parts.tasks.record(app.record.lastFailedTaskId ?? '');
  return {
    ...currentDefinitionJson(keeper),
    tasksStaged: staged,
    tasksRunning: running,
    tasksHealthy: healthy,
    tasksUnhealthy: unhealthy,
    deployments: app.deployment ? [{ id: app.deployment.id }] : [],
    tasks: wants('tasks', 'failures') && tasks.map((task) => taskJson(app, task)),
    lastTaskFailure: wants('lastTaskFailure', 'failures') && failed && failureJson(app, failed),
    taskStats: wants('taskStats') && taskStatsJson(app, tasks, parts.context.clock.now()),
    readinessCheckResults: wants('readiness') && [],
  };
}
