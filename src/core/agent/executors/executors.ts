// Every executor on the agent: which one has a task, what the master says to them, and what it hears of their ends.
import { toMilliseconds } from '../../protocol/int64.js';
import type { ExecutorID } from '../../protocol/messages.js';
import type { MasterLink } from '../master-link.js';
import type { TaskTable } from '../task-table.js';
import { type AgentTask, graceOf } from '../task.js';
import type { Verdict } from '../verdict.js';
import { CommandExecutor, type CommandExecutorOptions } from './command-executor.js';
import { CustomExecutor } from './custom-executor.js';
import { DefaultExecutor } from './default-executor.js';
import type { Drivers } from './driver/drivers.js';
import type { ExecutorRun } from './executor-run.js';
import type { Executor } from './executor.js';

export interface ExecutorsOptions extends Omit<CommandExecutorOptions, 'onEnded'> {
  readonly table: TaskTable;
  readonly master: MasterLink;
  readonly drivers: Drivers;
  readonly registrationTimeout: number;
  /** The least that a Docker task without a kill policy gets when it is asked to end. */
  readonly dockerGrace: number;
  /** For the tasks of custom executors, which come and go while the sandbox stays. */
  attachVolumes(task: AgentTask): Promise<void>;
  detachVolumes(task: AgentTask): void;
  /** A task or an executor is gone. */
  onEnded(): void;
}

export class Executors {
  readonly #commands: CommandExecutor;
  /** Those that have not ended. */
  readonly #executors = new Map<ExecutorRun, Executor>();
  /** The wait statuses of executors that ended while the agent had no master. */
  readonly #unreported = new Map<ExecutorRun, number>();

  constructor(private readonly options: ExecutorsOptions) {
    this.#commands = new CommandExecutor({ ...options, onEnded: (task) => this.#commandEnded(task) });
  }

  /** For a reregistration. An executor whose exit is unreported is listed, or the master would not pass that exit on. */
  get inventory(): ExecutorRun[] {
    return [...this.#executors.keys(), ...this.#unreported.keys()].filter((run) => !run.isAbandoned);
  }

  /** One that may have a process, and so may call. */
  findCustom(frameworkId: string, executorId: string): CustomExecutor | undefined {
    const run = this.options.table.findRun(frameworkId, executorId);
    const executor = run && this.#executors.get(run);
    return executor instanceof CustomExecutor && executor.isLaunched ? executor : undefined;
  }

  /** For a command task that was read from the store, and has not ended. */
  adopt(task: AgentTask): void {
    this.#commands.adopt(task);
  }

  /** For a run that was read from the store with its tasks, and has not ended. */
  adoptRun(run: ExecutorRun): void {
    this.#create(run).adopt();
  }

  /** One task or one group: stored, admitted and in TASK_STAGING. */
  launch(tasks: readonly AgentTask[], run: ExecutorRun | undefined): void {
    if (!run) return tasks.forEach((task) => this.#commands.launch(task));
    const known = this.#executors.get(run);
    const executor = known ?? this.#create(run);
    if (!known) executor.start();
    executor.launch(tasks);
  }

  /** Ends a task that no executor has. */
  refuse(task: AgentTask, verdict: Verdict): void {
    this.#commands.refuse(task, verdict);
  }

  /** With no `grace`, the task has its own. */
  kill(task: AgentTask, grace?: number): void {
    if (task.hasEnded) return;
    const order = {
      grace: grace ?? graceOf(task, undefined, this.options.dockerGrace),
      isOverride: grace !== undefined,
    };
    task.progress.kill = { because: 'asked', ...task.progress.kill, ...order };
    this.options.checkpoints.saveProgress(task);
    (task.run ? this.#executors.get(task.run) : this.#commands)?.kill(task);
  }

  shutDown(run: ExecutorRun): void {
    if (run.hasEnded) return;
    this.options.log.info(`Shutting down ${run.toString()}`);
    this.#executors.get(run)?.shutDown();
  }

  /** The master counts an executor's resources as used until it hears this. */
  reportExit(frameworkId: string, executor_id: ExecutorID, status: number): void {
    const { master } = this.options;
    if (!master.agentId) return;
    const ids = { slave_id: master.agentId, framework_id: { value: frameworkId }, executor_id };
    master.send('mesos.internal.ExitedExecutorMessage', { ...ids, status });
  }

  /** For when a master has admitted the agent. */
  resume(): void {
    for (const [run, status] of this.#unreported) this.reportExit(run.framework.id, run.info.executor_id, status);
    this.#unreported.clear();
  }

  /** Cancels timers, and leaves processes running. */
  stop(): void {
    this.#commands.stop();
    this.options.drivers.stop();
    for (const executor of this.#executors.values()) executor.stop();
  }

  #create(run: ExecutorRun): Executor {
    const { options } = this;
    for (const earlier of this.#unreported.keys())
      if (earlier.id === run.id && earlier.framework.id === run.framework.id) this.#unreported.delete(earlier);
    const own = run.info.shutdown_grace_period;
    const shutdownGrace = own ? Math.max(toMilliseconds(own), 0) : options.settings.shutdownGrace;
    const onEnded = (status: number, onStored?: () => void): void => this.#runEnded(run, status, onStored);
    const executor = run.isDefault
      ? new DefaultExecutor(run, {
          ...options,
          commands: this.#commands,
          shutdownGrace,
          killTask: (task, grace) => this.kill(task, Math.min(grace, task.progress.kill?.grace ?? grace)),
          onEnded,
        })
      : new CustomExecutor(run, {
          ...options,
          settings: { ...options.settings, shutdownGrace },
          onRunning: () => options.drivers.noticeRunning(run),
          onTaskEnded: (task) => {
            options.detachVolumes(task);
            options.onEnded();
          },
          onEnded,
        });
    this.#executors.set(run, executor);
    if (executor instanceof CustomExecutor) options.drivers.add(run, executor);
    return executor;
  }

  #commandEnded(task: AgentTask): void {
    const executor = task.run && this.#executors.get(task.run);
    if (executor instanceof DefaultExecutor) executor.taskEnded(task);
    this.options.onEnded();
  }

  #runEnded(run: ExecutorRun, status: number, onStored?: () => void): void {
    const { table, checkpoints, master, metrics, log } = this.options;
    log.info(`The ${run.toString()} has ended with wait status ${status}`);
    metrics.counter('slave/executors_terminated').increment();
    this.#executors.delete(run);
    this.options.drivers.remove(run);
    run.progress.hasEnded = true;
    checkpoints.saveRun(run, onStored);
    if (!run.isAbandoned) this.#unreported.set(run, status);
    if (master.isAdmitted) this.resume();
    table.retireIfDone(run);
    this.options.onEnded();
  }
}
