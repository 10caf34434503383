// /v2/tasks, and the tasks of one app.
import type { HttpRequest, Reply } from '../../../../net/http/exchange.js';
import { jsonReply, textReply } from '../../../../net/http/replies.js';
import { groupBy } from '../../../../runtime/collections.js';
import { taskPrefixOf } from '../../../apps/app.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { SchedulerParts } from '../../parts.js';
import type { TaskRecord } from '../../storage/records.js';
import { isEnding, type Task } from '../../tasks/task.js';
import type { Endpoint } from '../api.js';
import { Clearance } from '../clearance.js';
import { deploymentReply } from './deployments.js';
import {
  jsonIn,
  changeableApp,
  flagOf,
  isShown,
  malformed,
  objectIn,
  Refusal,
  shownApp,
  shownApps,
  unlessLocked,
} from './requests.js';
import { isRunning, isStaged, servicePortsOf, taskJson, tasksOf } from './task-json.js';

const OF_APP = /^\/apps\/(?<id>.+)\/tasks$/;

interface Victim {
  readonly keeper: Keeper;
  readonly task: Task;
}

/** What scripts that configure a proxy read: for each port, the app, its service port and its running addresses. */
function endpointLines(keeper: Keeper): string[] {
  const running = tasksOf(keeper).filter(isRunning);
  const line = (port: number | string, addresses: string[]): string =>
    [taskPrefixOf(keeper.app.id), port, ...addresses, '\n'].join('\t');
  const addressesAt = (index: number): string[] =>
    running.flatMap(({ site, ports }) => (ports[index] ? `${site.hostname}:${ports[index]}` : []));
  const lines = servicePortsOf(keeper.app).map((port, index) => line(port, addressesAt(index)));
  const hosts = running.map(({ site }) => site.hostname);
  return lines.length > 0 ? lines : [line(' ', hosts)];
}

function list(keepers: readonly Keeper[], { headers: { accept = '' }, query }: HttpRequest): Reply {
  if (accept.includes('text/plain') && !accept.includes('application/json'))
    return textReply(200, keepers.flatMap(endpointLines).join(''));
  const statuses = new Set([...query.getAll('status'), ...query.getAll('status[]')].map((word) => word.toLowerCase()));
  const isWanted = (task: TaskRecord): boolean =>
    statuses.size === 0 || (statuses.has('running') && isRunning(task)) || (statuses.has('staging') && isStaged(task));
  const reportsOf = (keeper: Keeper): object[] =>
    tasksOf(keeper)
      .filter(isWanted)
      .map((task) => taskJson(keeper.app, task));
  return jsonReply({ tasks: keepers.flatMap(reportsOf) });
}

/** With `scale` they are not replaced, and the reply is that of a deployment. */
function kill(parts: SchedulerParts, request: HttpRequest, victims: Victim[], shape: 'task' | 'tasks'): Reply {
  const clearance = new Clearance(parts, request);
  for (const { keeper } of victims) clearance.demandApp(keeper.app.id);
  const [scales, force] = [flagOf(request, 'scale'), flagOf(request, 'force')];
  if (scales && flagOf(request, 'wipe')) throw new Refusal(400, 'You cannot use scale and wipe at the same time.');
  const proposals = [...groupBy(scales ? victims : [], ({ keeper }) => keeper.app)].map(([app, its]) => {
    const left = Math.max(app.record.instances - its.filter(({ task }) => !isEnding(task)).length, 0);
    return unlessLocked(app, () => parts.apps.scale(app.id, left, { force }));
  });
  for (const { keeper, task } of victims) {
    parts.tasks.kill(task, "was killed through Marathon's API");
    keeper.lookSoon();
  }
  const [deployment] = proposals.map((proposal) => parts.apps.apply(proposal));
  if (deployment) return deploymentReply(parts, deployment);
  const tasks = victims.map(({ keeper, task }) => taskJson(keeper.app, task.record));
  return jsonReply(shape === 'task' ? { task: tasks[0] } : { tasks });
}

function victimsAmong(keepers: readonly Keeper[], isChosen: (task: TaskRecord) => boolean): Victim[] {
  return keepers.flatMap((keeper) =>
    keeper.instances.tasks
      .filter(({ record }) => !record.isWrittenOff && isChosen(record))
      .map((task) => ({ keeper, task })),
  );
}

function killNamed(parts: SchedulerParts, request: HttpRequest): Reply {
  const { ids } = objectIn(jsonIn(request));
  if (!Array.isArray(ids) || ids.some((id) => typeof id !== 'string'))
    throw malformed('Expected {"ids": [...]}, with the ids of tasks.');
  const named = new Set<unknown>(ids);
  const victims = victimsAmong(parts.apps.all().filter(isShown), ({ id }) => named.has(id));
  return kill(parts, request, victims, 'tasks');
}

export const taskEndpoints: readonly Endpoint[] = [
  { method: 'GET', path: /^\/tasks$/, handle: (parts, request) => list(shownApps(parts, request), request) },
  { method: 'POST', path: /^\/tasks\/delete$/, handle: killNamed },
  { method: 'GET', path: OF_APP, handle: (parts, request, { id }) => list([shownApp(parts, request, id)], request) },
  {
    method: 'DELETE',
    path: OF_APP,
    handle(parts, request, { id }) {
      const host = request.query.get('host') || '*';
      const victims = victimsAmong(
        [changeableApp(parts, request, id)],
        ({ site }) => host === '*' || site.hostname === host,
      );
      return kill(parts, request, victims, 'tasks');
    },
  },
  {
    method: 'DELETE',
    path: /^\/apps\/(?<id>.+)\/tasks\/(?<taskId>[^/]+)$/,
    handle(parts, request, { id, taskId }) {
      const victims = victimsAmong([changeableApp(parts, request, id)], (task) => task.id === taskId);
      if (victims.length === 0) throw new Refusal(404, `Task '${taskId}' does not exist`);
      return kill(parts, request, victims, 'task');
    },
  },
];
