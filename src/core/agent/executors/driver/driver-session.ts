// One custom executor, as seen by the v0 driver that it may turn out to have.
import type { Pid } from '../../../net/libprocess/pid.js';
import type { Actor, Sender } from '../../../net/libprocess/transport.js';
import { MalformedError } from '../../../protocol/malformed.js';
import type { AgentID, executor, internal, TaskStatus } from '../../../protocol/messages.js';
import { isTerminal } from '../../../protocol/task-states.js';
import { every, type Timer } from '../../../runtime/clock.js';
import type { FrameworkMessages } from '../../framework-messages.js';
import type { MasterLink } from '../../master-link.js';
import type { CustomExecutor } from '../custom-executor.js';
import type { ExecutorRun } from '../executor-run.js';
import { dataProblem, statusProblem } from '../executor-updates.js';
import type { ExecutorParts } from '../executor.js';
import { DriverConnection } from './connection.js';
import { type DriverSecurity, exposureOf, isLoopbackPid } from './security.js';
import { statusOf } from './translation.js';

export interface DriverSessionOptions extends Pick<ExecutorParts, 'clock' | 'log' | 'metrics'> {
  readonly master: Pick<MasterLink, 'agentId'>;
  readonly messages: Pick<FrameworkMessages, 'tellFramework'>;
  readonly security?: DriverSecurity;
  /** Between requests to reconnect. Without it there is one request. */
  readonly retryInterval: number | undefined;
}

const LOOPBACK_ONLY =
  'A secured agent takes an executor with the v0 driver only if it listens on 127.0.0.1 of the same machine. ' +
  'Bind it to LIBPROCESS_IP and, in Docker, use the HOST network; or use the v1 executor API';

export class DriverSession {
  #retries: Timer | undefined;

  /** `actor` is the agent, as this executor knows it. */
  constructor(
    readonly run: ExecutorRun,
    private readonly executor: CustomExecutor,
    private readonly actor: Actor,
    private readonly options: DriverSessionOptions,
  ) {}

  /** Whether the sender is this executor's driver, from now on or already. */
  register(from: Pid, sender: Sender | undefined): boolean {
    const { run, executor } = this;
    const { log, security } = this.options;
    if (run.progress.pid === from) return true;
    if (!executor.isLaunched || run.isRegistered || run.progress.hasSubscribed) return false;
    log.info(`Got registration for ${run.toString()} from ${from}`);
    const exposure = exposureOf(from, sender, security);
    if (exposure) executor.dismiss(`it was refused, as ${exposure}. ${LOOPBACK_ONLY}`);
    else this.#subscribe(from, {});
    return true;
  }

  /** A driver waits to be asked after a restart, where an HTTP executor keeps trying. */
  reconnect(): void {
    const { run, actor } = this;
    const { clock, log, retryInterval, security } = this.options;
    const { pid } = run.progress;
    if (pid === undefined || run.isRegistered) return;
    if (security && !isLoopbackPid(pid))
      return this.executor.dismiss(`it was refused, as it listens at ${pid}. ${LOOPBACK_ONLY}`);
    log.info(`Sending reconnect request to ${run.toString()} at ${pid}`);
    const ask = (): void => actor.send(pid, 'mesos.internal.ReconnectExecutorMessage', { slave_id: this.#agentId });
    if (retryInterval !== undefined)
      this.#retries = every(clock, retryInterval, () => (run.isRegistered ? this.close() : ask()));
    ask();
  }

  /** A repeat is the answer to a repeated request. */
  reregister({ tasks, updates = [] }: internal.ReregisterExecutorMessage, from: Pid): void {
    if (this.run.isRegistered) return;
    this.options.log.info(`Received re-registration message from ${this.run.toString()}`);
    const framework_id = { value: this.run.framework.id };
    // mesos-go lists them in no order, and nothing is taken after a task's end.
    const unacknowledged_updates = updates
      .flatMap((update) => this.#checked(update) ?? [])
      .toSorted((a, b) => Number(isTerminal(a.state)) - Number(isTerminal(b.state)))
      .map((status) => ({ framework_id, status }));
    this.#subscribe(from, { unacknowledged_tasks: tasks, unacknowledged_updates });
  }

  /**
   * Until the driver has reregistered, an update is dropped, as it would overtake those that the reregistration lists.
   * A terminal one is taken anyway, since the executor may be about to exit.
   */
  update(update: internal.StatusUpdate): void {
    const status = this.#checked(update);
    if (!status || !(this.run.isRegistered || isTerminal(status.state))) return;
    if (!this.executor.update(status)) this.#ignore(update, 'too many of its updates are waiting for the scheduler');
  }

  tellFramework({ framework_id, executor_id, data }: internal.ExecutorToFrameworkMessage): void {
    const { messages, metrics } = this.options;
    const problem = dataProblem(data) ?? (this.executor.allowance.spend(data.length) ? undefined : 'it sends too fast');
    if (!problem) return messages.tellFramework({ framework_id, executor_id, data });
    metrics.counter('slave/invalid_framework_messages').increment();
    throw new MalformedError(problem);
  }

  isSentBy(from: Pid, sender: Sender | undefined): boolean {
    return from === this.run.progress.pid && !exposureOf(from, sender, this.options.security);
  }

  close(): void {
    this.#retries?.cancel();
  }

  get #agentId(): AgentID {
    return this.options.master.agentId ?? { value: '' };
  }

  #subscribe(pid: Pid, call: executor.Call.Subscribe): void {
    const { run, actor, executor } = this;
    const route = { actor, pid, run, agentId: this.#agentId, isReturning: run.progress.hasSubscribed ?? false };
    const connection: DriverConnection = new DriverConnection(route, this.options.clock, () =>
      executor.disconnected(connection),
    );
    executor.subscribe(connection, call);
  }

  /** A driver cannot be told that an update is wrong, and its task would never end, so the executor is ended. */
  #checked(update: internal.StatusUpdate): TaskStatus | undefined {
    const status = statusOf(update, this.run);
    const problem = statusProblem(status, this.run.id);
    if (!problem) return status;
    this.#ignore(update, problem);
    this.executor.dismiss(`it sent an invalid status update: ${problem}`);
    return undefined;
  }

  #ignore({ status: { state, task_id } }: internal.StatusUpdate, why: string): void {
    const { log, metrics } = this.options;
    log.warning(`Ignoring status update ${state} for task ${task_id.value} from ${this.run.toString()}: ${why}`);
    metrics.counter('slave/invalid_status_updates').increment();
  }
}
