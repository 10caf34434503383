// Runs command tasks, and those of task groups. It is a module, not a process: each task is one process of the launcher's.
import { hasCapability } from '../../protocol/frameworks.js';
import { toMilliseconds } from '../../protocol/int64.js';
import type { Timer } from '../../runtime/clock.js';
import type { Checks } from '../checks/checks.js';
import type { Container } from '../containers/container.js';
import type { Containers } from '../containers/containers.js';
import { attachModeOf, type CommandSettings, launchOf } from '../containers/launch.js';
import type { Launcher, ProcessReport } from '../launcher.js';
import { type AgentTask, type KillOrder, startOf } from '../task.js';
import { launchFailure, type Verdict } from '../verdict.js';
import { KILLED_DURING_LAUNCH, overLimit, vanished, verdictOf } from './endings.js';
import { type ExecutorParts, noteLaunchFailure } from './executor.js';
import { withoutSharedPaths } from './shared-paths.js';

export interface CommandExecutorOptions extends ExecutorParts {
  readonly launcher: Launcher;
  readonly containers: Containers;
  readonly checks: Checks;
  readonly settings: CommandSettings;
  /** A task's process is gone. */
  onEnded(task: AgentTask): void;
}

function containerOf(task: AgentTask): Container {
  const { info, placement, framework, executorId, user, resources } = task;
  const { containerId: id, directory } = placement;
  const { command = {}, limits } = info;
  const container = task.run ? withoutSharedPaths(info.container) : info.container;
  return {
    id,
    directory,
    framework,
    executorId,
    task,
    run: task.run,
    user,
    command,
    info: container,
    resources,
    limits,
  };
}

export class CommandExecutor {
  readonly #deadlines = new Map<AgentTask, Timer>();

  constructor(private readonly options: CommandExecutorOptions) {}

  adopt(task: AgentTask): void {
    this.#add(task);
  }

  launch(task: AgentTask): void {
    this.#start(this.#add(task));
  }

  refuse(task: AgentTask, verdict: Verdict): void {
    if (attachModeOf(task) && !task.isAbandoned) this.options.launcher.endStreams(task.framework.id, task.id);
    this.#end(task, verdict);
  }

  kill(task: AgentTask): void {
    const { containers, launcher, updates } = this.options;
    const { kill, epoch } = task.progress;
    if (!kill || task.hasEnded) return;
    this.options.checks.unwatch(task);
    if (epoch === undefined || containers.isPreparing(task.placement.containerId))
      return this.refuse(task, KILLED_DURING_LAUNCH);
    const isAnnounced = kill.because === 'asked' && hasCapability(task.framework.info, 'TASK_KILLING_STATE');
    if (isAnnounced && task.state !== 'TASK_KILLING')
      updates.report(task, { state: 'TASK_KILLING', source: 'SOURCE_EXECUTOR' });
    launcher.kill(task.placement.containerId, kill.grace);
  }

  stop(): void {
    this.options.checks.stop();
    for (const timer of this.#deadlines.values()) timer.cancel();
  }

  #add(task: AgentTask): Container {
    const container = containerOf(task);
    this.options.containers.add(container, {
      prepared: (order) => this.#storeLaunch(task, order),
      unprepared: (cause) => this.refuse(task, launchFailure(cause)),
      reported: (report) => this.#follow(task, container, report),
      resumed: () => this.kill(task),
      missed: () => this.#miss(task, container),
      exceeded: (limitation) => this.#order(task, { because: 'limit', limitation, grace: 0 }),
    });
    return container;
  }

  #start(container: Container): void {
    this.options.containers.start(launchOf(container, this.options.settings));
  }

  #storeLaunch(task: AgentTask, order: () => void): void {
    const { containers, updates, checkpoints } = this.options;
    task.progress.epoch = containers.epoch;
    if (task.state === 'TASK_STAGING')
      updates.report(task, { state: 'TASK_STARTING', source: 'SOURCE_EXECUTOR' }, order);
    else checkpoints.saveProgress(task, order);
  }

  #follow(task: AgentTask, container: Container, { id, pid, ending }: ProcessReport): void {
    const { containers, updates, launcher } = this.options;
    if (pid !== undefined && task.state === 'TASK_STARTING') {
      updates.report(task, { state: 'TASK_RUNNING', source: 'SOURCE_EXECUTOR' });
    }
    if (!ending && pid !== undefined) this.options.checks.watch(task, container, (why) => this.#order(task, why));
    if (!ending) return this.#watchDeadline(task);
    const limitation = task.progress.kill?.limitation ?? containers.limitationOf(container, ending);
    // The launcher's record is the only proof that the task ran, until ours says how it ended.
    this.#end(task, limitation ? overLimit(limitation, ending) : verdictOf(task, ending), () => launcher.forget(id));
  }

  #miss(task: AgentTask, container: Container): void {
    const { epoch: now } = this.options.containers;
    const { epoch = now, kill } = task.progress;
    if (epoch !== now || startOf(task) !== undefined) this.refuse(task, vanished(task));
    else if (kill) this.refuse(task, KILLED_DURING_LAUNCH);
    else this.#start(container);
  }

  #order(task: AgentTask, kill: KillOrder): void {
    task.progress.kill ??= kill;
    this.options.checks.unwatch(task);
    this.options.checkpoints.saveProgressIfRoom(task, () => this.kill(task));
  }

  #watchDeadline(task: AgentTask): void {
    const { clock } = this.options;
    const { max_completion_time: limit } = task.info;
    if (!limit || toMilliseconds(limit) <= 0 || this.#deadlines.has(task)) return;
    const left = (startOf(task) ?? clock.now()) + toMilliseconds(limit) - clock.now();
    const expire = (): void => this.#order(task, { because: 'overtime', grace: 0 });
    this.#deadlines.set(task, clock.after(left, expire));
  }

  #end(task: AgentTask, verdict: Verdict, onStored?: () => void): void {
    const { containers, metrics, updates } = this.options;
    containers.remove(task.placement.containerId);
    this.options.checks.unwatch(task);
    this.#deadlines.get(task)?.cancel();
    this.#deadlines.delete(task);
    if (!task.run) metrics.counter('slave/executors_terminated').increment();
    noteLaunchFailure(this.options, task, task.executorId, verdict);
    updates.report(task, verdict, onStored);
    this.options.onEnded(task);
  }
}
