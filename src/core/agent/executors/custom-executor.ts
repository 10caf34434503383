// The agent's side of a framework's own executor. It knows events and calls, and nothing of how they travel.
import { formatDuration } from '../../flags/units.js';
import { downgrade, downgradeTask, type ResourceFormat } from '../../protocol/compatibility.js';
import { hasCapability } from '../../protocol/frameworks.js';
import { toNanoseconds } from '../../protocol/int64.js';
import type { executor, TaskStatus } from '../../protocol/messages.js';
import { coalesced, type Timer } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { MasterLink } from '../master-link.js';
import type { AgentTask } from '../task.js';
import { launchFailure, type Verdict } from '../verdict.js';
import { GROUP_FOR_DRIVER, KILLED_DURING_LAUNCH, terminated, unregistered, withTlsHint } from './endings.js';
import { ExecutorProcess, type ExecutorProcessOptions } from './executor-process.js';
import type { ExecutorRun } from './executor-run.js';
import { isBacklogged, isRepeat } from './executor-updates.js';
import type { Executor, ExecutorConnection } from './executor.js';
import { MessageAllowance } from './message-allowance.js';

export interface CustomExecutorOptions extends ExecutorProcessOptions {
  readonly master: Pick<MasterLink, 'info'>;
  readonly registrationTimeout: number;
  /** Links the task's persistent volumes into the executor's sandbox. */
  attachVolumes(task: AgentTask): Promise<void>;
  /** Its process has started, or has been found again. */
  onRunning(): void;
  onTaskEnded(task: AgentTask): void;
  onEnded(status: number, onStored?: () => void): void;
}

export class CustomExecutor implements Executor {
  readonly allowance: MessageAllowance;
  readonly #process: ExecutorProcess;
  /** Tasks that are on their way to the store, or to their volumes. */
  readonly #preparing = new Set<AgentTask>();
  /** Tasks that may have been sent before a restart. Only the executor's next subscription can tell. */
  readonly #inDoubt = new Set<AgentTask>();
  readonly #resize: () => void;
  #connection: ExecutorConnection | undefined;
  /** Until it must have subscribed or, once it is shut down, must have exited. */
  #deadline: Timer | undefined;
  #isRunning = false;
  #isStopped = false;

  constructor(
    private readonly run: ExecutorRun,
    private readonly options: CustomExecutorOptions,
  ) {
    this.allowance = new MessageAllowance(options.clock);
    this.#process = new ExecutorProcess(run, options, {
      running: () => this.#noticeRunning(),
      ended: (verdict, status, onStored) => this.#end(verdict, status, onStored),
    });
    this.#resize = coalesced(options.clock, () => (this.#isStopped ? undefined : this.#process.resized()));
  }

  /** Whether there may be a process to hear from. */
  get isLaunched(): boolean {
    return this.#process.isOrdered;
  }

  get containerId(): string {
    return this.run.placement.containerId;
  }

  get isRegistered(): boolean {
    return this.run.isRegistered;
  }

  start(): void {
    this.#process.start();
  }

  adopt(): void {
    const { liveTasks, queued, progress } = this.run;
    this.run.hasHadWork = progress.hasSubscribed ?? false;
    for (const task of liveTasks.filter(({ state }) => state === 'TASK_STAGING')) {
      queued.add(task);
      if (progress.hasSubscribed) this.#inDoubt.add(task);
    }
    for (const task of liveTasks) this.kill(task);
  }

  launch(tasks: readonly AgentTask[]): void {
    for (const task of tasks) this.run.queued.add(task);
    if (this.#connection) this.#deliver(tasks);
    else this.#expectSubscription();
  }

  kill(task: AgentTask): void {
    const { kill } = task.progress;
    if (!kill || task.hasEnded) return;
    if (this.run.queued.has(task) && !this.#inDoubt.has(task)) return this.#withdraw(task, KILLED_DURING_LAUNCH);
    if (this.run.progress.kill) return;
    const kill_policy = kill.isOverride ? { grace_period: toNanoseconds(kill.grace) } : undefined;
    this.#connection?.send({ type: 'KILL', kill: { task_id: task.info.task_id, kill_policy } });
    this.#expectSubscription();
  }

  /** Tasks that it leaves behind end with `verdict`, if there is one. */
  shutDown(verdict?: Verdict): void {
    const { run } = this;
    if (run.progress.kill) return;
    if (!this.isLaunched) return this.#process.kill();
    run.progress.kill = { grace: this.options.settings.shutdownGrace, verdict };
    this.options.checkpoints.saveRun(run);
    this.#connection?.send({ type: 'SHUTDOWN' });
    this.#expectExit(run.progress.kill.grace);
  }

  /** Shuts it down for a fault of its own. */
  dismiss(why: string): void {
    if (!this.run.progress.kill) this.options.log.error(`Shutting down ${this.run.toString()} because ${why}`);
    this.shutDown(terminated(why));
  }

  stop(): void {
    this.#isStopped = true;
    this.#clearDeadline();
    this.#connection?.close();
    this.#connection = undefined;
  }

  /** A second subscription takes the place of the first. */
  subscribe(connection: ExecutorConnection, call: executor.Call.Subscribe): void {
    const { run } = this;
    this.options.log.info(`Received Subscribe request for ${run.toString()}`);
    this.#connection?.close();
    this.#connection = connection;
    run.isRegistered = true;
    run.progress.pid = connection.pid;
    if (!run.progress.kill) this.#welcome(connection);
    for (const { status } of call.unacknowledged_updates ?? []) this.update(status);
    if (run.progress.kill) return connection.send({ type: 'SHUTDOWN' });
    this.#requeueAllBut(new Set(call.unacknowledged_tasks?.map(({ task_id }) => task_id.value)));
    for (const task of run.liveTasks) this.kill(task);
    for (const task of run.queued) if (!this.#preparing.has(task)) this.#deliver(run.groupOf(task));
  }

  disconnected(connection: ExecutorConnection): void {
    if (connection !== this.#connection) return;
    this.options.log.warning(`Lost the connection to ${this.run.toString()}`);
    this.#connection = undefined;
    const isAwaited = ({ state, progress }: AgentTask): boolean => state === 'TASK_STAGING' || !!progress.kill;
    if (this.run.liveTasks.some(isAwaited)) this.#expectSubscription();
  }

  /** Acknowledges the update once it is stored. Gives false if the executor must send it again later. */
  update(status: TaskStatus): boolean {
    const { checkpoints } = this.options;
    const { task_id, uuid = new Uint8Array() } = status;
    const acknowledge = (): void => this.#connection?.send({ type: 'ACKNOWLEDGED', acknowledged: { task_id, uuid } });
    const task = this.run.framework.tasks.get(task_id.value);
    if (task?.run !== this.run) this.#discard(status, 'it has no such task', acknowledge);
    else if (isRepeat(task, status)) checkpoints.saveProgress(task, acknowledge);
    else if (task.hasEnded) this.#discard(status, `the task is already ${task.state}`, acknowledge);
    else if (isBacklogged(task, status)) return false;
    else this.#report(task, status, acknowledge);
    return true;
  }

  /** Whether it could be sent. */
  tell(data: Uint8Array): boolean {
    if (!this.#connection || this.run.progress.kill) return false;
    this.#connection.send({ type: 'MESSAGE', message: { data } });
    return true;
  }

  /** An executor may be built with the same old library as its scheduler. */
  get #format(): ResourceFormat {
    return hasCapability(this.run.framework.info, 'RESERVATION_REFINEMENT') ? 'post' : 'pre';
  }

  #welcome(connection: ExecutorConnection): void {
    const { run } = this;
    this.#clearDeadline();
    run.progress.hasSubscribed = true;
    this.options.checkpoints.saveRun(run);
    const subscribed = {
      executor_info: downgrade(run.info, this.#format),
      framework_info: run.framework.info,
      agent_info: downgrade(this.options.master.info, this.#format),
      container_id: { value: run.placement.containerId },
    };
    connection.send({ type: 'SUBSCRIBED', subscribed });
  }

  /** An executor lists each task until an update of it is acknowledged, so one with no trace never reached it. */
  #requeueAllBut(listed: ReadonlySet<string>): void {
    const { queued, liveTasks } = this.run;
    const isReceived = ({ id, state }: AgentTask): boolean => listed.has(id) || state !== 'TASK_STAGING';
    queued.clear();
    this.#inDoubt.clear();
    for (const task of liveTasks) if (!isReceived(task) && !this.run.groupOf(task).some(isReceived)) queued.add(task);
  }

  /** Only what is stored is sent, as a restarted agent would not know the rest. */
  #deliver(tasks: readonly AgentTask[]): void {
    const { options } = this;
    for (const task of tasks) this.#preparing.add(task);
    const stored = new Promise<void>((then) => options.checkpoints.saveRun(this.run, then));
    this.#resize();
    void Promise.all([stored, ...tasks.map((task) => options.attachVolumes(task))])
      .then(
        () => this.#send(tasks),
        (error: unknown) => tasks.forEach((task) => this.#withdraw(task, launchFailure(messageOf(error)))),
      )
      .finally(() => tasks.forEach((task) => this.#preparing.delete(task)));
  }

  #send(tasks: readonly AgentTask[]): void {
    const { run } = this;
    if (!this.#connection || run.progress.kill || !tasks.every((task) => run.queued.has(task))) return;
    const grouped = tasks.find(({ membership }) => membership?.group !== undefined);
    if (grouped && this.#connection.pid) return this.#withdraw(grouped, GROUP_FOR_DRIVER);
    for (const task of tasks) run.queued.delete(task);
    run.hasHadWork = true;
    const infos = tasks.map(({ info }) => downgradeTask(info, this.#format));
    if (grouped) this.#connection.send({ type: 'LAUNCH_GROUP', launch_group: { task_group: { tasks: infos } } });
    else for (const task of infos) this.#connection.send({ type: 'LAUNCH', launch: { task } });
  }

  /** Ends a task that was never sent, and its group. An executor that never gets a task might never exit. */
  #withdraw(task: AgentTask, verdict: Verdict): void {
    const { run } = this;
    if (this.#isStopped) return;
    for (const each of run.groupOf(task)) if (run.queued.has(each)) this.#report(each, verdict);
    if (run.liveTasks.length === 0 && !run.hasHadWork) this.shutDown();
  }

  /** It is acknowledged all the same, or the executor would send it for ever. */
  #discard({ state, task_id }: TaskStatus, why: string, acknowledge: () => void): void {
    const { log, metrics, checkpoints } = this.options;
    log.warning(`Ignoring status update ${state} for task ${task_id.value} from ${this.run.toString()}, as ${why}`);
    metrics.counter('slave/invalid_status_updates').increment();
    checkpoints.saveRun(this.run, acknowledge);
  }

  #report(task: AgentTask, verdict: Verdict, onStored?: () => void): void {
    this.run.queued.delete(task);
    this.#inDoubt.delete(task);
    this.options.updates.report(task, verdict, onStored);
    if (!task.hasEnded) return;
    this.options.onTaskEnded(task);
    this.#resize();
  }

  #noticeRunning(): void {
    const { kill } = this.run.progress;
    if (this.#isRunning) return;
    this.#isRunning = true;
    if (kill) this.#expectExit(kill.grace);
    else this.#expectSubscription();
    this.options.onRunning();
  }

  /** The wait starts with the process, so a slow download or image does not count against it. */
  #expectSubscription(): void {
    const { run } = this;
    const { clock, log, registrationTimeout, settings } = this.options;
    if (!this.#isRunning || this.#connection || this.#deadline) return;
    const isAgain = run.progress.hasSubscribed ?? false;
    const timeout = isAgain && !run.isRegistered ? settings.reregistrationTimeout : registrationTimeout;
    const deafPid = run.isRegistered ? run.progress.pid : undefined;
    const fault = deafPid ? `took no connection at ${deafPid}` : `did not ${isAgain ? 'reregister' : 'register'}`;
    const failure = `${fault} within ${formatDuration(timeout)}`;
    this.#deadline = clock.after(timeout, () => {
      log.warning(`Terminating ${run.toString()} because it ${failure}`);
      this.#process.kill(unregistered(run, `Executor ${failure}`));
    });
  }

  #expectExit(grace: number): void {
    this.#clearDeadline();
    this.#deadline = this.options.clock.after(grace, () => {
      this.options.log.info(`Killing ${this.run.toString()}`);
      this.#process.kill();
    });
  }

  #clearDeadline(): void {
    this.#deadline?.cancel();
    this.#deadline = undefined;
  }

  #end(verdict: Verdict, status: number, onStored?: () => void): void {
    this.stop();
    const { hasSubscribed, kill } = this.run.progress;
    const mayLackTls = this.options.settings.tlsVariables && !hasSubscribed && (!kill || kill.verdict);
    for (const task of this.run.liveTasks) this.#report(task, mayLackTls ? withTlsHint(verdict) : verdict);
    this.options.onEnded(status, onStored);
  }
}
