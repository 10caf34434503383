import { launchDemands } from '../../access/guard.js';
import { exclusivePart } from '../../allocator/round.js';
import type { ExecutorInfo, Offer, Task as TaskMessage, TaskInfo, TaskStatus } from '../../protocol/messages.js';
import type { MasterContext } from '../context.js';
import type { Task } from '../model/task.js';
import type { Purse } from '../offers/offers.js';
import {
  type Launch,
  type LaunchSite,
  type Priced,
  validateGroupLaunch,
  validateTaskLaunch,
} from '../validation/launch.js';
import { sendLaunch } from './dispatch.js';
import type { Executors } from './executors.js';
import type { Tasks } from './tasks.js';

function siteOf({ framework, agent, role, left }: Purse): LaunchSite {
  return {
    frameworkId: framework.id,
    agentId: agent.id,
    role,
    available: left,
    agentCapabilities: agent.capabilities,
    taskStanding: (id) =>
      framework.tasks.has(id) ? 'known' : framework.unreachableTasks.has(id) ? 'unreachable' : undefined,
    runningExecutor: (id) => agent.frameworks.get(framework)?.get(id)?.info,
  };
}

function recordOf(task: TaskInfo, { framework, agent }: Purse): TaskMessage {
  return {
    name: task.name,
    task_id: task.task_id,
    framework_id: framework.wireId,
    executor_id: task.executor?.executor_id,
    agent_id: agent.wireId,
    state: 'TASK_STAGING',
    labels: task.labels,
    discovery: task.discovery,
    container: task.container,
    health_check: task.health_check,
    kill_policy: task.kill_policy,
    user: task.command?.user ?? task.executor?.command?.user,
    limits: task.limits,
    statuses: undefined,
    status_update_state: undefined,
    status_update_uuid: undefined,
  };
}

/** Turns part of an offer into tasks on an agent. */
export class Launches {
  constructor(
    private readonly context: MasterContext,
    private readonly tasks: Tasks,
    private readonly executors: Executors,
  ) {}

  launchTask(asked: TaskInfo, purse: Purse): void {
    if (this.#denies([asked], undefined, purse)) return;
    const launch = validateTaskLaunch(asked, siteOf(purse));
    if (typeof launch === 'string') return this.#refuse([asked], purse, 'REASON_TASK_INVALID', launch);
    this.#launch(launch, purse, false);
  }

  launchGroup(asked: Offer.Operation.LaunchGroup, purse: Purse): void {
    if (this.#denies(asked.task_group.tasks ?? [], asked.executor, purse)) return;
    const launch = validateGroupLaunch(asked, siteOf(purse));
    if (typeof launch === 'string')
      return this.#refuse(asked.task_group.tasks ?? [], purse, 'REASON_TASK_GROUP_INVALID', launch);
    this.#launch(launch, purse, true);
  }

  /** `executor` is given only for a group, which is denied as a whole. */
  #denies(tasks: readonly TaskInfo[], executor: ExecutorInfo | undefined, purse: Purse): boolean {
    const permit = this.context.guard.permitOf(purse.framework.caller);
    if (permit.isUnlimited) return false;
    const placed = executor ? tasks.map((task) => ({ ...task, executor })) : tasks;
    const denial = permit.denial(launchDemands(placed, purse.framework.info));
    if (denial)
      this.#refuse(tasks, purse, executor ? 'REASON_TASK_GROUP_UNAUTHORIZED' : 'REASON_TASK_UNAUTHORIZED', denial);
    return denial !== undefined;
  }

  #launch({ tasks, executor, startsExecutor, cost }: Launch, purse: Purse, isGroup: boolean): void {
    const { framework, agent } = purse;
    purse.left = purse.left.minus(exclusivePart(cost));
    if (executor && startsExecutor) this.executors.add({ framework, agent, ...executor });
    const dispatch = { tasks: tasks.map(({ info }) => info), executor: executor?.info, isGroup };
    const isRepeatable = framework.info.checkpoint && agent.incarnation;
    for (const task of tasks) this.#add(task, purse).unconfirmed = isRepeatable ? dispatch : undefined;
    sendLaunch(this.context.actor, purse, dispatch, startsExecutor);
  }

  #add({ info, resources }: Priced<TaskInfo>, purse: Purse): Task {
    const { framework, agent } = purse;
    const task = this.tasks.add(framework, agent, recordOf(info, purse), resources);
    if (!this.context.log.isQuiet)
      this.context.log.info(
        `Launching task ${info.task_id.value} of framework ${framework.toString()} with resources ${resources.toString()} on agent ${agent.toString()}`,
      );
    return task;
  }

  #refuse(tasks: readonly TaskInfo[], { framework }: Purse, reason: TaskStatus.Reason, message: string): void {
    this.tasks.refuse(framework, tasks, { state: 'TASK_ERROR', reason, message });
  }
}
