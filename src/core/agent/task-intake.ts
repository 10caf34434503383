// How tasks come to the agent: from the master, alone or as a group, or from the store after a restart.
import { Guard, launchDemands } from '../access/guard.js';
import type { Metrics } from '../metrics/metrics.js';
import { lacksAllocation, soleRole, upgradeTask } from '../protocol/compatibility.js';
import { isHostedFrameworkId } from '../protocol/extensions.js';
import { MalformedError } from '../protocol/malformed.js';
import type { FrameworkInfo, internal, TaskInfo } from '../protocol/messages.js';
import { idProblem, within } from '../protocol/problems.js';
import { fromWire } from '../protocol/resources.js';
import { changed } from '../runtime/collections.js';
import type { Logger } from '../runtime/logger.js';
import type { Random } from '../runtime/random.js';
import { refusalOf, resourcesOf } from './admission.js';
import { containerizerRefusal, type Containerizers } from './docker/containerizers.js';
import type { Checkpoints } from './checkpoints.js';
import { launchRefusalOf } from './executors/admission.js';
import { ExecutorRun } from './executors/executor-run.js';
import { STATUS_UNKNOWN } from './executors/executor.js';
import type { Executors } from './executors/executors.js';
import type { MasterLink } from './master-link.js';
import type { StoredRun, StoredTask } from './recovery/stored-work.js';
import type { Stored } from './recovery/stored.js';
import { nestedSandboxPath, sandboxPath } from './sandbox-paths.js';
import type { StatusUpdates } from './status-updates.js';
import type { TaskTable } from './task-table.js';
import { AgentTask, type Framework, type Placement } from './task.js';
import { dropped, launchFailure, type Verdict } from './verdict.js';

/** For each custom executor. */
const QUEUED_TASKS_MAX = 10_000;

type Versions = readonly internal.ResourceVersionUUID[];

export interface TaskIntakeOptions {
  readonly random: Random;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly master: MasterLink;
  readonly table: TaskTable;
  readonly checkpoints: Checkpoints;
  readonly updates: StatusUpdates;
  readonly executors: Executors;
  readonly guard: Guard;
  readonly workDir: string;
  readonly containerizers: Containerizers;
  /** The verdict on a valid task that cannot run here just now, as during a drain or on a full disk. */
  obstacleTo(holder: Pick<AgentTask, 'framework' | 'resources'>, versions: Versions): Verdict | undefined;
}

/** Tasks that are launched or refused together. */
interface Order extends Pick<internal.RunTaskMessage, 'pid' | 'launch_executor' | 'resource_version_uuids'> {
  readonly framework: FrameworkInfo;
  readonly tasks: readonly TaskInfo[];
  readonly isGroup: boolean;
}

/** Refuses a launch if the master's idea of the executor is out of date, or the executor cannot take more. */
function executorRefusal({ framework, launch_executor }: Order, run: ExecutorRun | undefined): Verdict | undefined {
  const drop = (message: string): Verdict => dropped(framework, 'REASON_EXECUTOR_TERMINATED', message);
  if (!run)
    return launch_executor === false ? drop('No executor is expected to launch and there is none running') : undefined;
  if (launch_executor) return drop('Master wants to launch executor, but one already exists');
  if (run.progress.kill) return drop('Executor terminating');
  if (run.queued.size < QUEUED_TASKS_MAX) return undefined;
  return launchFailure(`${QUEUED_TASKS_MAX} tasks are already waiting for ${run.toString()} to subscribe`);
}

export class TaskIntake {
  constructor(private readonly options: TaskIntakeOptions) {}

  /** The executors take them up when the launcher has surveyed what is still running. */
  restore(stored: Stored): void {
    const { table, executors } = this.options;
    const runs = new Map(stored.runs.map((run) => [run.placement.containerId, this.#restoreRun(run)]));
    const positionOf = ({ membership }: StoredTask): number => membership?.position ?? 0;
    for (const task of stored.tasks.toSorted((a, b) => positionOf(a) - positionOf(b))) this.#restoreTask(task, runs);
    for (const run of runs.values()) {
      if (run.hasEnded) table.retireIfDone(run);
      else executors.adoptRun(run);
    }
  }

  run(message: internal.RunTaskMessage): void {
    const { task, pid, launch_executor, resource_version_uuids } = message;
    const framework = message.framework.id
      ? message.framework
      : changed(message.framework, { id: message.framework_id });
    this.#receive({ framework, tasks: [task], isGroup: false, pid, launch_executor, resource_version_uuids });
  }

  runGroup({ executor, task_group: { tasks = [] }, mesosctl_pid: pid, ...rest }: internal.RunTaskGroupMessage): void {
    if (new Set(tasks.map(({ task_id }) => task_id.value)).size < Math.max(tasks.length, 1))
      throw new MalformedError('a task group needs at least one task, and each needs an ID of its own');
    this.#receive({ ...rest, pid, tasks: tasks.map((task) => ({ ...task, executor })), isGroup: true });
  }

  #restoreRun({ frameworkId, framework, schedulerPid, info, placement, progress }: StoredRun): ExecutorRun {
    const { table, checkpoints, log } = this.options;
    const owner = table.admit(frameworkId, framework, schedulerPid);
    const run = new ExecutorRun(owner, info, fromWire(info.resources), placement, progress);
    log.info(`Recovering ${run.toString()}`);
    table.addRun(run);
    checkpoints.adopt(run);
    return run;
  }

  #restoreTask(stored: StoredTask, runs: ReadonlyMap<string, ExecutorRun>): void {
    const { table, checkpoints, updates, executors, log } = this.options;
    const { frameworkId, framework, schedulerPid, info, placement, progress } = stored;
    const run = stored.membership && runs.get(stored.membership.run);
    const membership = run && stored.membership && { ...stored.membership, run };
    const owner = table.admit(frameworkId, framework, schedulerPid);
    const task = new AgentTask(owner, info, resourcesOf(info, framework), placement, progress, membership);
    table.add(task);
    checkpoints.adopt(task);
    updates.restore(task);
    if (run) return;
    log.info(`Recovering executor '${task.executorId}' of framework ${frameworkId}`);
    if (task.hasEnded) return;
    // A task that names an executor and has none was being refused.
    const refusal = info.executor
      ? dropped(framework, 'REASON_AGENT_RESTARTED', 'The agent restarted while it was refusing the task')
      : task.state === 'TASK_STAGING' && refusalOf(info, framework);
    if (refusal) executors.refuse(task, refusal);
    else executors.adopt(task);
  }

  #receive(given: Order): void {
    const { table, checkpoints, executors, log } = this.options;
    const frameworkId = given.framework.id?.value ?? '';
    const problem = within('Framework ID is invalid', idProblem(frameworkId));
    if (problem) throw new MalformedError(problem);
    if (!given.tasks.every((task) => this.#isNew(frameworkId, task))) return;

    const order = { ...given, tasks: given.tasks.map((task) => this.#upgraded(task, given.framework)) };
    const framework = table.admit(frameworkId, order.framework, order.pid);
    const executor = order.tasks[0]?.executor;
    const known = executor && table.findRun(frameworkId, executor.executor_id.value);
    const refusal =
      this.#denialOf(order, framework) ??
      this.#refusalOf(order, framework) ??
      (executor && executorRefusal(order, known));
    const run = refusal ? undefined : (known ?? this.#newRun(order, framework));
    const tasks = this.#newTasks(order, framework, run);
    checkpoints.add(tasks, run);
    if (!refusal) return executors.launch(tasks, run);
    for (const task of tasks) {
      if (refusal.reason === 'REASON_TASK_INVALID')
        log.warning(`Refusing to run ${task.toString()}: ${refusal.message}`);
      executors.refuse(task, refusal);
    }
    if (executor && !known && order.launch_executor !== false)
      executors.reportExit(frameworkId, executor.executor_id, STATUS_UNKNOWN);
  }

  #isNew(frameworkId: string, { agent_id: { value: agentId }, task_id: { value: taskId } }: TaskInfo): boolean {
    const { master, table, updates, log } = this.options;
    if (agentId !== master.agentId?.value) throw new MalformedError(`it was intended for agent ${agentId}`);
    if (!master.isInTouch) {
      // The master will see that our reregistration lacks it, and then resend it or reconcile it as lost.
      log.warning(
        `Ignoring task '${taskId}' of framework ${frameworkId}, which was sent before the agent (re)registered`,
      );
      return false;
    }
    log.info(`Got assigned task '${taskId}' for framework ${frameworkId}`);
    const earlier = table.find(frameworkId, taskId);
    if (updates.isDisowned(frameworkId, taskId) || (earlier && !earlier.hasEnded)) {
      log.warning(`Ignoring task '${taskId}' of framework ${frameworkId}, as this agent already answers for that ID`);
      return false;
    }
    // The master reuses an id only once it has seen the acknowledgement, which must have been lost on its way here.
    if (earlier) updates.abandon(earlier);
    return true;
  }

  #upgraded(task: TaskInfo, framework: FrameworkInfo): TaskInfo {
    if (lacksAllocation(task)) this.options.metrics.counter('slave/tasks_without_allocation_info').increment();
    return upgradeTask(task, soleRole(framework));
  }

  /** The hosted scheduler works for many callers and names none, so its task needs only that one of them may run it. */
  #denialOf({ tasks, isGroup }: Order, { id, info }: Framework): Verdict | undefined {
    const { guard } = this.options;
    if (guard === Guard.OPEN) return undefined;
    const permit = isHostedFrameworkId(id) ? guard.permitOfSomeone() : guard.permitOf({ principal: info.principal });
    const message = permit.denial(launchDemands(tasks, info));
    const reason = isGroup ? 'REASON_TASK_GROUP_UNAUTHORIZED' : 'REASON_TASK_UNAUTHORIZED';
    return message === undefined ? undefined : { state: 'TASK_ERROR', source: 'SOURCE_AGENT', reason, message };
  }

  /** A group has the fate of the first of its tasks that cannot run. */
  #refusalOf(
    { tasks, isGroup, resource_version_uuids: versions = [] }: Order,
    framework: Framework,
  ): Verdict | undefined {
    const obstacleTo = ({ resources }: Pick<TaskInfo, 'resources'>): Verdict | undefined =>
      this.options.obstacleTo({ framework, resources: fromWire(resources) }, versions);
    for (const task of tasks) {
      const refusal =
        launchRefusalOf(task, framework.info, isGroup) ??
        containerizerRefusal(task, this.options.containerizers) ??
        obstacleTo(task) ??
        (task.executor && obstacleTo(task.executor));
      if (!refusal) continue;
      return isGroup
        ? { ...refusal, message: `${refusal.message} (task '${task.task_id.value}' of the group)` }
        : refusal;
    }
    return undefined;
  }

  #newRun({ tasks: [first] }: Order, framework: Framework): ExecutorRun | undefined {
    if (!first?.executor) return undefined;
    const info = { ...first.executor, framework_id: { value: framework.id } };
    const placement = this.#newPlacement(first, framework, info.executor_id.value);
    const run = new ExecutorRun(framework, info, fromWire(info.resources), placement);
    this.options.table.addRun(run);
    return run;
  }

  #newTasks({ tasks, isGroup }: Order, framework: Framework, run: ExecutorRun | undefined): AgentTask[] {
    const { table, log } = this.options;
    const group = isGroup ? run?.nextPosition : undefined;
    return tasks.map((info) => {
      const placement = run ? this.#placementUnder(run) : this.#newPlacement(info, framework, info.task_id.value);
      const membership = run && { run, group, position: run.nextPosition };
      const task = new AgentTask(framework, info, resourcesOf(info, framework.info), placement, undefined, membership);
      table.add(task);
      log.info(`Launching task '${task.id}' for framework ${framework.id}`);
      if (run) log.info(`Queued task '${task.id}' for ${run.toString()}`);
      return task;
    });
  }

  #newPlacement({ agent_id }: TaskInfo, { id: frameworkId }: Framework, executorId: string): Placement {
    const { random, workDir } = this.options;
    const containerId = random.uuid();
    const directory = sandboxPath(workDir, { agentId: agent_id.value, frameworkId, executorId, containerId });
    return { containerId, directory };
  }

  #placementUnder({ isDefault, placement }: ExecutorRun): Placement {
    if (!isDefault) return placement;
    const containerId = this.options.random.uuid();
    return { containerId, directory: nestedSandboxPath(placement.directory, containerId) };
  }
}
