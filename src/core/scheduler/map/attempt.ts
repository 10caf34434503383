// One task for one line, from its submission until it has ended and its output is held whole.
import { AttachUnsupportedError, type AgentStreams } from '../../client/agents/agent-streams.js';
import type { Operator } from '../../client/operator.js';
import type { TaskStatus } from '../../protocol/messages.js';
import type { Clock, Timer } from '../../runtime/clock.js';
import { ExitCode, messageOf } from '../../runtime/errors.js';
import type { Subscription } from '../attached-framework.js';
import { exitCodeOf, needsExplaining } from '../attached.js';
import type { Launch } from '../launch-queue.js';
import type { TaskHandle, TaskObserver } from '../task-runner.js';
import type { TaskSpec } from '../task-spec.js';
import { describeEnd } from '../task-updates.js';
import type { HeldOutput, LineState } from './line-result.js';

export interface AttemptContext {
  readonly clock: Clock;
  readonly operator: Operator;
  /** Counted from the task's start. */
  readonly timeout: number | undefined;
  submit(spec: TaskSpec, observer: TaskObserver): TaskHandle;
  subscription(): Subscription;
  /** A task has left the queue for an agent (1), or is no longer on one (-1). */
  onPlacement(change: 1 | -1): void;
  /** No other line would fare better. */
  onFailure(error: unknown): void;
}

export interface Ending {
  readonly state: LineState;
  readonly exitCode: number;
  readonly message?: string;
  /** The cluster, not the command, is why it has no result. */
  readonly deservesRerun?: boolean;
}

export class Attempt implements TaskObserver {
  launch: Launch | undefined;
  startedAt: number | undefined;
  endedAt: number | undefined;
  readonly #task: TaskHandle;
  #streams: AgentStreams | undefined;
  #collected: Promise<void> | undefined;
  #deadline: Timer | undefined;
  /** Set once we have chosen to end the task. */
  #verdict: Ending | undefined;
  #undelivered: unknown;
  #isInSandbox = false;
  #isOver = false;

  constructor(
    private readonly context: AttemptContext,
    spec: TaskSpec,
    readonly output: HeldOutput,
    private readonly onOver: (ending: Ending) => void,
  ) {
    this.#task = context.submit(spec, this);
  }

  kill(): void {
    this.#deadline?.cancel();
    this.#task.kill();
  }

  /** The task may have ended well, but the rest of its output will never come. */
  onAgentLost(agentId: string): void {
    if (this.launch?.agentId !== agentId || this.endedAt === undefined) return;
    this.#finish(lost("The agent was lost before it had sent the task's output."));
  }

  onLaunched(launch: Launch): void {
    const { agents } = this.context.subscription();
    this.launch = launch;
    this.context.onPlacement(1);
    this.#streams = agents.streamsOf(launch);
    this.#collected = this.#streams.attach(launch.taskId, this.output).catch((error: unknown) => {
      if (error instanceof AttachUnsupportedError) this.#isInSandbox = true;
      else this.#condemn(lost(messageOf(error)));
    });
    agents.onLaunched(launch).catch((error: unknown) => {
      if (this.launch !== launch || this.#isOver) return;
      this.#undelivered = error;
      this.kill();
    });
  }

  onRequeued(): void {
    this.#detach();
    this.launch = undefined;
    this.context.onPlacement(-1);
  }

  onStarted(): void {
    const { clock, timeout } = this.context;
    this.startedAt = clock.now();
    if (!timeout) return;
    this.#deadline = clock.after(timeout, () => this.#condemn({ state: 'timed_out', exitCode: ExitCode.timedOut }));
  }

  onEnded(status: TaskStatus | undefined): void {
    this.endedAt = this.context.clock.now();
    this.#deadline?.cancel();
    if (this.launch) this.context.onPlacement(-1);
    const ending = endingOf(status);
    // A delivery also fails when its agent dies, which another agent can make good.
    if (this.#undelivered && !ending.deservesRerun) this.context.onFailure(this.#undelivered);
    if (ending.state === 'lost') return this.#finish(this.#verdict ?? ending);
    this.#collect().then(
      () => this.#finish(this.#verdict ?? ending),
      (error: unknown) => this.#finish(lost(messageOf(error))),
    );
  }

  async #collect(): Promise<void> {
    await this.#collected;
    if (!this.#isInSandbox || !this.launch) return;
    const { operator, clock } = this.context;
    const { frameworkId } = this.context.subscription();
    const { copySandboxOutput } = await import('../sandbox-output.js');
    const { launch, output: stdio } = this;
    await copySandboxOutput({ launch, frameworkId, access: operator.access, stdio, clock, ended: AbortSignal.abort() });
  }

  #condemn(verdict: Ending): void {
    this.#verdict ??= verdict;
    this.kill();
  }

  #detach(): void {
    if (this.launch) this.#streams?.detach(this.launch.taskId);
  }

  #finish(ending: Ending): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#detach();
    this.onOver(ending);
  }
}

function lost(message: string, deservesRerun = true): Ending {
  return { state: 'lost', exitCode: ExitCode.couldNotRun, message, deservesRerun };
}

function endingOf(status: TaskStatus | undefined): Ending {
  if (status === undefined) return lost('The task was never launched.', false);
  if (wentWithItsAgent(status)) return lost(describeEnd(status));
  const exitCode = exitCodeOf(status);
  if (exitCode === undefined) return lost(describeEnd(status), false);
  const message = needsExplaining(status) ? describeEnd(status) : undefined;
  return { state: status.state === 'TASK_FINISHED' ? 'succeeded' : 'failed', exitCode, message };
}

function wentWithItsAgent({ state, reason }: TaskStatus): boolean {
  const isItsOwnEnd = ['TASK_FINISHED', 'TASK_FAILED', 'TASK_KILLED', 'TASK_ERROR'].includes(state);
  return !isItsOwnEnd || (state !== 'TASK_FINISHED' && reason?.startsWith('REASON_AGENT_') === true);
}
