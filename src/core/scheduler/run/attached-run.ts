// One task, run as if it were a local process: the work behind `mesosctl run`.
import type { Access } from '../../client/access.js';
import { type AgentStreams, AttachUnsupportedError, type TaskStdio } from '../../client/agents/agent-streams.js';
import { stdinRefused } from '../../client/agents/apache-mesos.js';
import type { SchedulerLink } from '../../client/framework/scheduler-connection.js';
import type { Operator } from '../../client/operator.js';
import { ATTACH_LABEL, AttachMode } from '../../net/attach-frames.js';
import { exitOf, shellExitCode } from '../../protocol/exit-status.js';
import type { TaskStatus } from '../../protocol/messages.js';
import { SECOND, type Clock, type Timer } from '../../runtime/clock.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import type { Random } from '../../runtime/random.js';
import { AgentLinks } from '../agent-links.js';
import { AgentVetting, objectingToFiles, type Objector } from '../agent-vetting.js';
import {
  CLOSED_PIPE_EXIT_CODE,
  DISCONNECTION_REMARK,
  KILL_PATIENCE,
  MENTION_DISCONNECTION_AFTER,
  needsExplaining,
} from '../attached.js';
import type { Launch } from '../launch-queue.js';
import { hostsOfAgents } from '../matching/hosts.js';
import type { Host } from '../matching/needs.js';
import { TaskRunner, type TaskHandle } from '../task-runner.js';
import type { TaskSpec } from '../task-spec.js';
import { describeEnd } from '../task-updates.js';
import { watchWait } from '../wait-watcher.js';
import { couldNotRun } from './failures.js';
import { hasInput, objectingToInput } from './sandbox-input.js';

/** When one source tells of a failure, another that knows its cause gets this long to speak. */
const EXPLANATION_PATIENCE = 2 * SECOND;

export interface RunOptions {
  readonly spec: TaskSpec;
  readonly stdio: TaskStdio;
  /** `redirected`: a pipe or a file, which may hold input that must not be lost. */
  readonly stdinKind: 'terminal' | 'redirected' | 'device';
  /** Counted from the start, so it includes any wait for resources. */
  readonly timeout: number | undefined;
  readonly mayQueue: boolean;
  readonly link: SchedulerLink;
  readonly operator: Operator;
  readonly clock: Clock;
  readonly random: Random;
  /** Something that the user should know even in a script. */
  readonly remark: (text: string) => void;
}

export class AttachedRun {
  /** Settles once the framework is torn down. Rejects with a `UserError` if the cluster could not run the task. */
  readonly exitCode: Promise<number>;

  readonly #runner: TaskRunner;
  readonly #task: TaskHandle;
  readonly #vetting: AgentVetting | undefined;
  readonly #ended = new AbortController();
  readonly #abandoned = new AbortController();
  readonly #timers: { deadline?: Timer; wait?: Timer; disconnection?: Timer; explanation?: Timer } = {};
  #settle: (outcome: Promise<number>) => void = () => {};
  #frameworkId = '';
  #isConnected = false;
  #isFinished = false;
  #launch: Launch | undefined;
  #agents: AgentLinks | undefined;
  /** Settles, and never rejects, once the files are on the agent or have failed the run. */
  #delivery: Promise<void> | undefined;
  #streams: AgentStreams | undefined;
  #output: Promise<void> | undefined;
  #outputLoss: unknown;
  /** Set once we have chosen to end the task. */
  #chosenExitCode: number | undefined;

  constructor(private readonly options: RunOptions) {
    const { spec, stdio, timeout, link, clock, random } = options;
    this.exitCode = new Promise((resolve) => (this.#settle = resolve));
    const listener = {
      onConnected: (frameworkId: string) => this.#onConnected(frameworkId),
      onDisconnected: () => this.#onDisconnected(),
      onFailure: (error: unknown) => this.#fail(error),
    };
    const objector = objectorFor(options);
    this.#vetting = objector && new AgentVetting(objector, () => this.#watchWait());
    const [listHosts, vetting] = [this.#listHosts, this.#vetting];
    this.#runner = new TaskRunner({ link, clock, random, idPrefix: 'run', listener, listHosts, vetting });
    const attach = { key: ATTACH_LABEL, value: stdio.stdin ? AttachMode.stdio : AttachMode.output };
    this.#task = this.#runner.submit(
      { ...spec, labels: [...(spec.labels ?? []), attach] },
      {
        onLaunched: (launch) => this.#onLaunched(launch),
        onRequeued: () => this.#onRequeued(),
        onStarted: (launch) => this.#onStarted(launch),
        onEnded: (status) => this.#onEnded(status),
      },
    );
    if (timeout) this.#timers.deadline = clock.after(timeout, () => this.#onTimeout());
    this.#runner.start();
  }

  /** Whether it was stopped, by `stop` or by the timeout. */
  get wasStopped(): boolean {
    return this.#chosenExitCode !== undefined;
  }

  /** Kills the task, passes on its last output, and ends with `exitCode`. Called again, it waits no longer. */
  stop(exitCode: number): void {
    if (this.#isFinished) return;
    if (this.#chosenExitCode !== undefined || !this.#isConnected) return this.#finish(this.#chosenExitCode ?? exitCode);
    this.#chosenExitCode = exitCode;
    this.#timers.deadline?.cancel();
    this.#timers.deadline = this.options.clock.after(KILL_PATIENCE, () => this.#finish(exitCode));
    this.#task.kill();
  }

  #onTimeout(): void {
    if (!this.#launch) this.options.remark('The task never started: --timeout passed while it waited for resources.');
    this.stop(ExitCode.timedOut);
  }

  #onConnected(frameworkId: string): void {
    this.#frameworkId = frameworkId;
    this.#isConnected = true;
    this.#timers.disconnection?.cancel();
    this.#watchWait();
  }

  readonly #listHosts = (): Promise<Host[]> => this.options.operator.read('get_agents').then(hostsOfAgents);

  #watchWait(): void {
    this.#timers.wait?.cancel();
    if (this.#launch || !this.#isConnected || this.#isFinished) return;
    const { spec, mayQueue, clock, remark } = this.options;
    const [listHosts, vetting] = [this.#listHosts, this.#vetting];
    const onHopeless = (error: UserError): void => this.#fail(error);
    this.#timers.wait = watchWait({
      needs: spec.needs,
      mayQueue,
      clock,
      listHosts,
      vetting,
      onWaiting: remark,
      onHopeless,
    });
  }

  #onDisconnected(): void {
    const { clock, remark } = this.options;
    this.#isConnected = false;
    this.#timers.wait?.cancel();
    this.#timers.disconnection = clock.after(MENTION_DISCONNECTION_AFTER, () => remark(DISCONNECTION_REMARK));
  }

  /** The connection to the agent is made while the task is on its way there. */
  #onLaunched(launch: Launch): void {
    this.#launch = launch;
    this.#timers.wait?.cancel();
    const {
      clock,
      spec,
      operator: { access },
    } = this.options;
    const agents = (this.#agents = new AgentLinks({
      frameworkId: this.#frameworkId,
      access,
      clock,
      files: spec.files,
    }));
    this.#streams = agents.streamsOf(launch);
    this.#delivery = agents.onLaunched(launch).catch((error: unknown) => {
      if (this.#launch === launch) this.#fail(error);
    });
  }

  #onRequeued(): void {
    this.#launch = undefined;
    this.#agents?.close();
    this.#watchWait();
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

  /** An agent that leaves drops its streams, and it is the master that can say that it left. */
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
    const [frameworkId, ended, abandoned] = [this.#frameworkId, this.#ended.signal, this.#abandoned.signal];
    await copySandboxOutput({ launch, frameworkId, access: operator.access, stdio, clock, ended, abandoned, onClosed });
    if (isStdinSilent && stdinKind === 'redirected' && !this.#isFinished)
      remark('This agent cannot pass stdin to a task, so the task got none. If it needs none, add < /dev/null.');
  }

  #onEnded(status: TaskStatus | undefined): void {
    this.#ended.abort();
    const exit = status && exitOf(status);
    // A command can exit 0 and yet have failed, as when the kernel killed its child for memory.
    const least = status?.state === 'TASK_FAILED' ? ExitCode.failed : ExitCode.done;
    const exitCode = this.#chosenExitCode ?? (exit && (shellExitCode(exit) || least));
    if (exitCode === undefined) return this.#failAfter(status);
    if (!status || !exit) return this.#finish(exitCode);
    void this.#output?.then(() => {
      if (this.#outputLoss) return this.#fail(this.#outputLoss);
      if (this.#chosenExitCode === undefined && needsExplaining(status)) this.options.remark(describeEnd(status));
      this.#finish(this.#chosenExitCode ?? exitCode);
    });
  }

  /** An agent that cannot take files fails the task, and it is the upload that can say why. */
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
    this.#agents?.close();
    return this.#runner.stop();
  }
}

/** A run with neither files nor input suits any agent, and is spared the question. */
function objectorFor({ spec, stdio: { stdin }, stdinKind, operator, clock }: RunOptions): Objector | undefined {
  const access = (): Access => operator.access;
  if (spec.files) return objectingToFiles(access);
  return stdin && stdinKind === 'redirected' ? objectingToInput(stdin, access, clock) : undefined;
}
