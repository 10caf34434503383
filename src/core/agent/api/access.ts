// What a caller may see of an agent's work, and whose sandboxes and streams it may open.
import type { Action, Demand } from '../../access/actions.js';
import { type Guard, type Permit, userOfExecutor } from '../../access/guard.js';
import type { Reply, RequestHead } from '../../net/http/exchange.js';
import { textReply } from '../../net/http/replies.js';
import type { UpgradeRoute } from '../../net/http/router.js';
import { completedExecutorsOf, executorsOf, type ExecutorView, TASK_STAGES } from '../executors/listing.js';
import { LATEST_RUN, type RunIds } from '../sandbox-paths.js';
import type { TaskTable } from '../task-table.js';
import type { Framework, TaskView } from '../task.js';

/** An executor that has no command of its own is no more than its tasks, and so has their users. */
function usersOf(view: ExecutorView, { info }: Framework): string[] {
  const tasks = view.info.command ? [] : TASK_STAGES.flatMap((stage) => view[stage]);
  return tasks.length > 0 ? tasks.map(({ task }) => task.user ?? info.user) : [userOfExecutor(view.info, info)];
}

export function mayAct(permit: Permit, action: Action, view: ExecutorView, framework: Framework): boolean {
  return permit.isUnlimited || usersOf(view, framework).every((user) => permit.may(action, user));
}

export function frameworksSeen(permit: Permit, frameworks: Iterable<Framework>): Framework[] {
  return [...frameworks].filter(({ info }) => permit.seesFramework(info));
}

/** Each with only the tasks that may be seen. */
export function executorsSeen(permit: Permit, framework: Framework, views: ExecutorView[]): ExecutorView[] {
  if (permit.isUnlimited) return views;
  const seen = (tasks: readonly TaskView[]): TaskView[] =>
    tasks.filter(({ task }) => permit.seesTask(task, framework.info));
  return views
    .filter((view) => mayAct(permit, 'view_executors', view, framework))
    .map((view) => ({ ...view, ...Object.fromEntries(TASK_STAGES.map((stage) => [stage, seen(view[stage])])) }));
}

/** None if the agent does not remember such an executor. */
function usersIn(table: TaskTable, frameworkId: string, isMeant: (view: ExecutorView) => boolean): string[] {
  const framework = table.findFramework(frameworkId);
  if (!framework) return [];
  const views = [...executorsOf(framework), ...completedExecutorsOf(framework)].filter(isMeant);
  return [...new Set(views.flatMap((view) => usersOf(view, framework)))];
}

/** A sandbox that is not remembered, or a path that names none, is for those who may read anyone's. */
export function demandsToRead(table: TaskTable, ids: RunIds | undefined): Demand[] {
  const isMeant = ({ info, containerId }: ExecutorView): boolean =>
    ids !== undefined &&
    info.executor_id.value === ids.executorId &&
    [containerId, LATEST_RUN].includes(ids.containerId);
  const users = ids ? usersIn(table, ids.frameworkId, isMeant) : [];
  return users.length > 0 ? users.map((user) => ['access_sandboxes', user]) : [['access_sandboxes']];
}

/** Such a connection serves a whole framework, so the caller must be allowed each of the users that it has here. */
export function guardingUpgrade(
  guard: Guard,
  table: TaskTable,
  actions: readonly Action[],
  route: UpgradeRoute,
): UpgradeRoute {
  function refusalOf(request: RequestHead): Reply | undefined {
    const permit = guard.permitOf(request);
    if (permit.isUnlimited) return undefined;
    const users = usersIn(table, request.query.get('framework_id') ?? '', () => true);
    // A client often gets here before its task does, and asks again.
    if (users.length === 0) return textReply(503, 'The agent has no task of that framework yet.');
    const denial = permit.denial(actions.flatMap((action) => users.map((user): Demand => [action, user])));
    return denial === undefined ? undefined : textReply(403, denial);
  }
  return { ...route, handle: (request) => refusalOf(request) ?? route.handle(request) };
}
