// Whether a task or a task group may be launched on what is left of an offer, and what it would take.
import { upgradeExecutor, upgradeTask } from '../../protocol/compatibility.js';
import type { ExecutorInfo, Offer, TaskInfo } from '../../protocol/messages.js';
import { firstProblem, type Problem } from '../../protocol/problems.js';
import { Resources } from '../../resources/resources.js';
import { fromMilli, toMilli } from '../../resources/scalar.js';
import { sharedOnce } from '../model/usage.js';
import { combinationProblem, readResources } from './resources.js';
import { describeShortfall } from './shortfall.js';
import { executorDifferences, executorProblem, type LaunchSite, limitsProblem, taskProblem } from './task.js';

export type { LaunchSite };

/** A message in the current format, with every resource allocated, beside those resources as a value. */
export interface Priced<Info> {
  readonly info: Info;
  readonly resources: Resources;
}

export interface Launch {
  readonly tasks: readonly Priced<TaskInfo>[];
  readonly executor?: Priced<ExecutorInfo>;
  readonly startsExecutor: boolean;
  /** The tasks' resources, and the executor's unless it is already running. */
  readonly cost: Resources;
}

const GROUP_EXECUTOR_MINIMUMS = { cpus: toMilli(0.01), mem: toMilli(32), disk: 1 };

function priceTask(task: TaskInfo, executor: ExecutorInfo | undefined, site: LaunchSite): Priced<TaskInfo> | string {
  const problem = taskProblem(task, site);
  if (problem) return problem;
  const resources = readResources(task.resources, site.role);
  if (typeof resources === 'string') return `Task uses invalid resources: ${resources}`;
  if (resources.isEmpty) return 'Task uses no resources';
  return (
    limitsProblem(task, resources, site) ?? {
      info: upgradeTask(executor ? { ...task, executor } : task, site.role),
      resources,
    }
  );
}

function priceExecutor(given: ExecutorInfo, site: LaunchSite): Priced<ExecutorInfo> | string {
  const resources = readResources(given.resources, site.role);
  if (typeof resources === 'string') return `Executor uses invalid resources: ${resources}`;
  const info = upgradeExecutor(
    { ...given, framework_id: given.framework_id ?? { value: site.frameworkId } },
    site.role,
  );
  const problem = executorProblem(info, site);
  if (problem) return problem;
  if (resources.items.some(({ kind }) => kind.shared)) {
    return `Executor resources ${resources.toString()} should not contain any shared resources`;
  }
  const differences = executorDifferences(site.runningExecutor(info.executor_id.value) ?? info, info);
  if (differences.length === 0) return { info, resources };
  return `ExecutorInfo is not compatible with existing ExecutorInfo with same ExecutorID '${info.executor_id.value}'. They differ in: ${differences.join(', ')}`;
}

/** The launch, if what is left of the offers covers it. `requiredBy` completes Mesos's sentence for when it does not. */
function afford(
  tasks: readonly Priced<TaskInfo>[],
  executor: Launch['executor'],
  site: LaunchSite,
  requiredBy: string,
): Launch | string {
  const ofTasks = tasks.map(({ resources }) => resources);
  const problem = combinationProblem(executor ? [...ofTasks, executor.resources] : ofTasks);
  if (problem) return problem;
  const startsExecutor = executor !== undefined && !site.runningExecutor(executor.info.executor_id.value);
  const cost = Resources.sum(startsExecutor ? [...ofTasks, executor.resources] : ofTasks);
  if (site.available.contains(sharedOnce(cost))) return { tasks, executor, startsExecutor, cost };
  const sentence = `Total resources ${cost.toString()} required by ${requiredBy} more than available ${site.available.toString()}`;
  return `${sentence}. ${describeShortfall(cost, site.available, site.role)}`;
}

/** The launch, or why there can be none. */
export function validateTaskLaunch(asked: TaskInfo, site: LaunchSite): Launch | string {
  if (!asked.executor === !asked.command)
    return 'Task should have at least one (but not both) of CommandInfo or ExecutorInfo present';
  if ((asked.executor?.type ?? 'CUSTOM') !== 'CUSTOM') return "'ExecutorInfo.type' must be 'CUSTOM'";
  if (asked.container?.linux_info?.share_cgroups === false)
    return "Only tasks in a task group may have 'share_cgroups' set to 'false'";
  const executor = asked.executor && priceExecutor(asked.executor, site);
  if (typeof executor === 'string') return executor;
  const task = priceTask(asked, executor?.info, site);
  return typeof task === 'string' ? task : afford([task], executor, site, 'task and its executor is');
}

function groupExecutorProblem({ info, resources }: Priced<ExecutorInfo>): Problem {
  if (info.type === undefined || info.type === 'UNKNOWN') return "'ExecutorInfo.type' must be set";
  if (info.container?.type === 'DOCKER') return 'Docker ContainerInfo is not supported on the executor';
  return firstProblem(Object.entries(GROUP_EXECUTOR_MINIMUMS), ([name, least]) => {
    const [has, needs] = [fromMilli(resources.scalar(name)), fromMilli(least)];
    return has < needs
      ? `Executor '${info.executor_id.value}' uses less ${name} (${has}) than the minimum required (${needs})`
      : undefined;
  });
}

function memberProblem(
  task: TaskInfo,
  earlierIds: ReadonlySet<string>,
  executor: ExecutorInfo,
  site: LaunchSite,
): Problem {
  if (earlierIds.has(task.task_id.value)) return `Task has duplicate ID: ${task.task_id.value}`;
  if (task.container?.type === 'DOCKER') return 'Docker ContainerInfo is not supported on the task';
  const own = task.executor && priceExecutor(task.executor, site);
  if (typeof own === 'string') return own;
  const isForeign = own && executorDifferences(own.info, executor).length > 0;
  return isForeign ? `Its \`ExecutorInfo\` is different from executor '${executor.executor_id.value}'` : undefined;
}

export function validateGroupLaunch(
  asked: Offer.Operation.LaunchGroup,
  site: LaunchSite,
): (Launch & { readonly executor: Priced<ExecutorInfo> }) | string {
  const executor = priceExecutor(asked.executor, site);
  if (typeof executor === 'string') return executor;
  const [tasks, ids] = [new Array<Priced<TaskInfo>>(), new Set<string>()];
  for (const member of asked.task_group.tasks ?? []) {
    const task = memberProblem(member, ids, executor.info, site) ?? priceTask(member, executor.info, site);
    if (typeof task === 'string') return `Task '${member.task_id.value}' is invalid: ${task}`;
    tasks.push(task);
    ids.add(member.task_id.value);
  }
  if (tasks.length === 0) return 'A task group needs at least one task';
  const launch = groupExecutorProblem(executor) ?? afford(tasks, executor, site, 'task group and its executor are');
  return typeof launch === 'string' ? launch : { ...launch, executor };
}
