// What the master orders for the tasks, executors and frameworks that are here.
import { reachable } from '../net/libprocess/pid.js';
import type { internal } from '../protocol/messages.js';
import { lostStateFor } from '../protocol/task-states.js';
import type { Logger } from '../runtime/logger.js';
import type { Checkpoints } from './checkpoints.js';
import type { Executors } from './executors/executors.js';
import type { StagedFiles } from './host.js';
import type { Launcher } from './launcher.js';
import type { StatusUpdates } from './status-updates.js';
import type { TaskTable } from './task-table.js';
import { type AgentTask, graceOf, shutdownGraceOf } from './task.js';

export interface TaskOrdersOptions {
  readonly log: Logger;
  readonly table: TaskTable;
  readonly checkpoints: Checkpoints;
  readonly updates: StatusUpdates;
  readonly executors: Executors;
  readonly launcher: Pick<Launcher, 'dropStreams'>;
  readonly files: Pick<StagedFiles, 'drop'>;
  readonly shutdownGrace: number;
}

export class TaskOrders {
  constructor(private readonly options: TaskOrdersOptions) {}

  kill({
    framework_id: { value: frameworkId },
    task_id: { value: taskId },
    kill_policy,
  }: internal.KillTaskMessage): void {
    const { table, updates, executors, log } = this.options;
    log.info(`Asked to kill task ${taskId} of framework ${frameworkId}`);
    const task = table.find(frameworkId, taskId);
    if (task) return executors.kill(task, kill_policy?.grace_period && graceOf(task, kill_policy));
    const framework = table.frameworks.get(frameworkId)?.info;
    updates.disown(frameworkId, taskId, {
      state: framework ? lostStateFor(framework, 'TASK_DROPPED') : 'TASK_LOST',
      source: 'SOURCE_AGENT',
      reason: 'REASON_EXECUTOR_TERMINATED',
      message: 'Cannot find executor',
    });
  }

  reconcile({ framework_id: { value: frameworkId }, framework, statuses = [] }: internal.ReconcileTasksMessage): void {
    const { table, updates, log } = this.options;
    const state = framework ? lostStateFor(framework, 'TASK_DROPPED') : 'TASK_LOST';
    for (const { value: taskId } of statuses.map((status) => status.task_id)) {
      if (table.find(frameworkId, taskId)) continue;
      log.warning(
        `Agent reconciling task ${taskId} of framework ${frameworkId} in state ${state}: task unknown to the agent`,
      );
      const message = 'Reconciliation: task unknown to the agent';
      updates.disown(frameworkId, taskId, { state, source: 'SOURCE_AGENT', reason: 'REASON_RECONCILIATION', message });
    }
  }

  updateFramework({ framework_id: id, framework_info: info, pid }: internal.UpdateFrameworkMessage): void {
    const { table, checkpoints, updates, log } = this.options;
    const framework = table.findFramework(id.value);
    // One in the history may come back with a task group, for which Apache Mesos names no pid.
    if (framework) framework.pid = reachable(pid);
    if (framework && table.frameworks.has(id.value)) {
      log.info(`Updating info for framework ${id.value}`);
      if (info) framework.info = { ...info, id };
      checkpoints.saveFramework(framework);
    }
    updates.resend(id.value);
  }

  shutDownExecutor({ framework_id, executor_id }: internal.ShutdownExecutorMessage): void {
    const { table, executors, log } = this.options;
    if (!framework_id || !executor_id) return;
    const run = table.findRun(framework_id.value, executor_id.value);
    if (run) return executors.shutDown(run);
    const task = table.find(framework_id.value, executor_id.value);
    if (!task || task.run) return;
    log.info(`Shutting down executor '${task.executorId}' of framework ${task.framework.id}`);
    this.#shutDownCommand(task);
  }

  /** A framework with no task left here may still have uncollected output or uploaded files. */
  shutDownFramework(frameworkId: string): void {
    const { table, updates, checkpoints, executors, launcher, files, log } = this.options;
    const framework = table.frameworks.get(frameworkId);
    if (framework) log.info(`Shutting down framework ${frameworkId}`);
    const [tasks, runs] = [[...(framework?.tasks.values() ?? [])], [...(framework?.runs ?? [])]];
    for (const task of tasks) updates.abandon(task);
    for (const task of tasks) if (!task.run) this.#shutDownCommand(task);
    for (const run of runs) {
      run.isAbandoned = true;
      checkpoints.remove(run);
      executors.shutDown(run);
    }
    updates.forgetStrangers(frameworkId);
    launcher.dropStreams(frameworkId);
    files.drop(frameworkId);
  }

  /** Unlike `shutDownFramework`, this keeps the tasks' updates, so that the master hears how they ended. */
  shutDownAll(): void {
    const { table, executors } = this.options;
    for (const task of table.tasks) if (!task.run) this.#shutDownCommand(task);
    for (const run of table.runs) executors.shutDown(run);
  }

  #shutDownCommand(task: AgentTask): void {
    this.options.executors.kill(task, shutdownGraceOf(task, this.options.shutdownGrace));
  }
}
