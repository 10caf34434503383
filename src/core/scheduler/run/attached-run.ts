// One task, run as if it were a local process: the work behind `mesosctl run`.
import { type AgentStreams, AttachUnsupportedError, type TaskStdio } from '../../client/agents/agent-streams.js';
import { stdinRefused } from '../../client/agents/apache-mesos.js';
import { AttachMode } from '../../net/attach-frames.js';
import type { TaskStatus } from '../../protocol/messages.js';
import { SECOND, type Timer } from '../../runtime/clock.js';
import { ExitCode } from '../../runtime/errors.js';
import type { Objector } from '../agent-vetting.js';
import { AttachedFramework, type AttachedFrameworkOptions } from '../attached-framework.js';
import { CLOSED_PIPE_EXIT_CODE, exitCodeOf, KILL_PATIENCE, needsExplaining } from '../attached.js';
import type { Launch } from '../launch-queue.js';
import type { TaskHandle } from '../task-runner.js';
import { describeEnd } from '../task-updates.js';
import { couldNotRun } from './failures.js';
import { hasInput, objectingToInput } from './sandbox-input.js';

/** When one source tells of a failure, another that knows its cause gets this long to speak. */
const EXPLANATION_PATIENCE = 2 * SECOND;

export interface RunOptions extends AttachedFrameworkOptions {
  readonly stdio: TaskStdio;
  /** `redirected`: a pipe or a file, which may hold input that must not be lost. */
  readonly stdinKind: 'terminal' | 'redirected' | 'device';
  /** Counted from the start, so it includes any wait for resources. */
  readonly timeout: number | undefined;
}

export class AttachedRun {
  /** Settles once the framework is torn down. Rejects with a `UserError` if the cluster could not run the task. */
  readonly exitCode: Promise<number>;

  readonly #framework: AttachedFramework;
  readonly #task: TaskHandle;
  readonly #ended = new AbortController();
  readonly #abandoned = new AbortController();
  readonly #timers: { deadline?: Timer; explanation?: Timer } = {};
  #settle: (outcome: Promise<number>) => void = () => {};
  #isFinished = false;
  #launch: Launch | undefined;
  /** Settles, and never rejects, once the files are on the agent or have failed the run. */
  #delivery: Promise<void> | undefined;
  #streams: AgentStreams | undefined;
  #output: Promise<void> | undefined;
  #outputLoss: unknown;
  /** Set once we have chosen to end the task. */
  #chosenExitCode: number | undefined;

  constructor(private readonly options: RunOptions) {
    const { spec, stdio, timeout, clock } = options;
    this.exitCode = new Promise((resolve) => (this.#settle = resolve));
    this.#framework = new AttachedFramework(options, {
      name: 'run',
      attachMode: stdio.stdin ? AttachMode.stdio : AttachMode.output,
      objector: objectorFor(options),
      onFailure: (error) => this.#fail(error),
    });
    this.#framework.setStalled(true);
    this.#task = this.#framework.submit(spec, {
      onLaunched: (launch) => this.#onLaunched(launch),
      onRequeued: () => this.#onRequeued(),
      onStarted: (launch) => this.#onStarted(launch),
      onEnded: (status) => this.#onEnded(status),
    });
    if (timeout) this.#timers.deadline = clock.after(timeout, () => this.#onTimeout());
  }

  /** Whether it was stopped, by `stop` or by the timeout. */
  get wasStopped(): boolean {
    return this.#chosenExitCode !== undefined;
  }

  /** Kills the task, passes on its last output, and ends with `exitCode`. Called again, it waits no longer. */
  stop(exitCode: number): void {
    if (this.#isFinished) return;
    if (this.#chosenExitCode !== undefined || !this.#framework.isConnected)
      return this.#finish(this.#chosenExitCode ?? exitCode);
    this.#chosenExitCode = exitCode;
    this.#timers.deadline?.cancel();
    this.#timers.deadline = this.options.clock.after(KILL_PATIENCE, () => this.#finish(exitCode));
    this.#task.kill();
  }

  #onTimeout(): void {
    if (!this.#launch) this.options.remark('The task never started: --timeout passed while it waited for resources.');
    this.stop(ExitCode.timedOut);
  }

  /** The connection to the agent is made while the task is on its way there. */
  #onLaunched(launch: Launch): void {
    this.#launch = launch;
    this.#framework.setStalled(false);
    const { agents } = this.#framework.subscription;
    this.#streams = agents.streamsOf(launch);
    this.#delivery = agents.onLaunched(launch).catch((error: unknown) => {
      if (this.#launch === launch) this.#fail(error);
    });
  }

  #onRequeued(): void {
    this.#launch = undefined;
    this.#framework.setStalled(true);
  }

  /** Only now is stdin read, so that none of it goes to a launch that comes to nothing. */
  #onStarted(launch: Launch): void {
    this.#output = this.#streams
      ?.attach(launch.taskId, this.options.stdio)
      .catch((error: unknown) =>
        error instanceof AttachUnsupportedError ? this.#readSandbox(launch) : Promise.reject(error),
      )
      .catch((error: unknown) => this.#onOutputLost(error));
  }

  /** The streams also break when the agent leaves, so the master is given a moment to report that as the cause. */
  #onOutputLost(error: unknown): void {
    this.#outputLoss = error;
    if (this.#chosenExitCode !== undefined) this.#fail(error);
    else this.#failSoon(() => this.#fail(error));
  }

  #failSoon(fail: () => void): void {
    if (!this.#isFinished) this.#timers.explanation ??= this.options.clock.after(EXPLANATION_PATIENCE, fail);
  }

  async #readSandbox(launch: Launch): Promise<void> {
    const { operator, stdio, stdinKind, clock, remark } = this.options;
    let isStdinSilent = stdio.stdin !== undefined && stdinKind !== 'terminal';
    if (stdinKind === 'terminal') remark('This agent cannot pass stdin to a task, so what you type will not reach it.');
    else if (stdio.stdin) {
      void hasInput(stdio.stdin).then((isLost) => {
        isStdinSilent = false;
        if (isLost) this.#fail(stdinRefused(launch.host, 'Input came after the task had started, so it was killed.'));
      });
    }
    const { copySandboxOutput } = await import('../sandbox-output.js');
    const onClosed = (): void => this.stop(CLOSED_PIPE_EXIT_CODE);
    const { frameworkId } = this.#framework.subscription;
    const [ended, abandoned] = [this.#ended.signal, this.#abandoned.signal];
    await copySandboxOutput({ launch, frameworkId, access: operator.access, stdio, clock, ended, abandoned, onClosed });
    if (isStdinSilent && stdinKind === 'redirected' && !this.#isFinished)
      remark('This agent cannot pass stdin to a task, so the task got none. If it needs none, add < /dev/null.');
  }

  #onEnded(status: TaskStatus | undefined): void {
    this.#ended.abort();
    const ownExitCode = status && exitCodeOf(status);
    const exitCode = this.#chosenExitCode ?? ownExitCode;
    if (exitCode === undefined) return this.#failAfter(status);
    if (!status || ownExitCode === undefined) return this.#finish(exitCode);
    void this.#output?.then(() => {
      if (this.#outputLoss) return this.#fail(this.#outputLoss);
      if (this.#chosenExitCode === undefined && needsExplaining(status)) this.options.remark(describeEnd(status));
      this.#finish(this.#chosenExitCode ?? exitCode);
    });
  }

  /** An agent that cannot take files fails the task. The upload's error says why, so it is given a moment to come. */
  #failAfter(status: TaskStatus | undefined): void {
    // TASK_STARTING comes before the agent has tried to make the process or the container.
    const hasStarted = this.#output !== undefined && status?.reason !== 'REASON_CONTAINER_LAUNCH_FAILED';
    const fail = (): void => this.#fail(couldNotRun(status, this.#launch, hasStarted));
    if (status?.state !== 'TASK_FAILED') return fail();
    this.#failSoon(fail);
    void this.#delivery?.then(fail);
  }

  #finish(exitCode: number): void {
    if (!this.#isFinished) this.#settle(this.#cleanUp().then(() => exitCode));
  }

  #fail(error: unknown): void {
    if (this.#chosenExitCode !== undefined) return this.#finish(this.#chosenExitCode);
    if (!this.#isFinished) this.#settle(this.#cleanUp().then(() => Promise.reject(error)));
  }

  #cleanUp(): Promise<void> {
    this.#isFinished = true;
    this.#abandoned.abort();
    this.#ended.abort();
    for (const timer of Object.values(this.#timers)) timer.cancel();
    return this.#framework.close();
  }
}

/** A run without input suits any agent, and is spared the question. */
function objectorFor({ stdio: { stdin }, stdinKind, operator, clock }: RunOptions): Objector | undefined {
  return stdin && stdinKind === 'redirected' ? objectingToInput(stdin, () => operator.access, clock) : undefined;
}
