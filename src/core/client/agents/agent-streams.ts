// The client's end of the attach channel: the stdio of one framework's tasks on one agent, over one connection.
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { SendBudget, type StreamEnd, StreamReceiver, StreamSender } from '../../net/attach-flow.js';
import {
  ATTACH_PATH,
  ATTACH_PROTOCOL,
  type Frame,
  FrameLink,
  type StreamName,
  taskFrame,
} from '../../net/attach-frames.js';
import type { Clock } from '../../runtime/clock.js';
import { ExitCode, messageOf, UserError } from '../../runtime/errors.js';
import type { Access } from '../access.js';
import { AFTER_DENIAL } from '../http.js';
import { isDenial } from '../mesos-phrases.js';
import {
  FIRST_CONNECTION_PATIENCE,
  type Upgrade,
  upgradeAgain,
  upgradeConnection,
  UpgradeUnsupportedError,
} from './agent-upgrade.js';

export interface AgentStreamsOptions {
  readonly host: string;
  readonly port: number;
  readonly access: Access;
  readonly frameworkId: string;
  readonly clock: Clock;
}

export interface TaskStdio {
  /** Never ended, so tasks may share them. When one closes or fails, the task gets SIGPIPE on its next write. */
  readonly stdout: Writable;
  readonly stderr: Writable;
  /** For a task labelled `AttachMode.stdio`. It is paused, not destroyed, when the task takes no more. */
  readonly stdin?: Readable;
}

/** The agent has no attach channel, as with Apache Mesos: its tasks' output is only in their sandboxes. */
export class AttachUnsupportedError extends UserError {
  constructor(agent: string) {
    super(`The agent at ${agent} cannot stream a task's input and output.`, {
      code: 'ATTACH_UNSUPPORTED',
      nextStep: "Read the task's output with 'mesosctl task logs'.",
      exitCode: ExitCode.couldNotRun,
    });
  }
}

/** Some of a task's output cannot be delivered. */
export class OutputLostError extends UserError {
  constructor(agent: string, cause: string) {
    super(`Cannot stream output from the agent at ${agent}: ${cause}.`, {
      code: 'OUTPUT_LOST',
      nextStep: isDenial(cause)
        ? AFTER_DENIAL
        : "Check that the agent runs and can be reached. 'mesosctl task logs' shows the start of the output.",
      exitCode: ExitCode.couldNotRun,
    });
  }
}

interface Attachment {
  readonly stdin: StreamSender;
  readonly stdout: StreamReceiver;
  readonly stderr: StreamReceiver;
  /** `resuming`: the agent had the task on an earlier connection. */
  state: 'waiting' | 'attached' | 'resuming';
  settle(failure?: Error): void;
}

/** Connects at once, and again whenever the connection breaks, until closed. */
export class AgentStreams {
  readonly #attachments = new Map<string, Attachment>();
  readonly #budget = new SendBudget();
  readonly #agent: string;
  readonly #closing = new AbortController();
  readonly #upgrade: Upgrade;
  #link: FrameLink | undefined;
  #socket: Socket | undefined;
  #failure: Error | undefined;

  constructor({ host, port, access, frameworkId, clock }: AgentStreamsOptions) {
    const path = `${ATTACH_PATH}?framework_id=${encodeURIComponent(frameworkId)}`;
    this.#agent = `${host}:${port}`;
    this.#upgrade = { host, port, access, path, protocol: ATTACH_PROTOCOL, clock, signal: this.#closing.signal };
    this.#adoptOnceOpen(upgradeConnection(this.#upgrade, FIRST_CONNECTION_PATIENCE));
  }

  /** It was closed, or has given up on reaching the agent. */
  get isLost(): boolean {
    return this.#failure instanceof OutputLostError;
  }

  /**
   * Resolves once stdout and stderr are each written whole or closed, and the task takes no more input.
   * It may be called before the task is launched. Rejects with `AttachUnsupportedError` or `OutputLostError`.
   */
  attach(taskId: string, stdio: TaskStdio): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.detach(taskId);
    return new Promise((resolve, reject) => {
      const send = (frame: Frame): void => {
        if (this.#attachments.get(taskId)?.state === 'attached') this.#link?.send(frame);
      };
      const end = (stream: StreamName): StreamEnd => ({ taskId, stream, send });
      // Stdin counts too: a task may close its outputs and go on reading, as `cat > file 2>&1` does.
      let open = 3;
      const onDone = (): void => {
        if (--open === 0) this.detach(taskId);
      };
      this.#attachments.set(taskId, {
        stdin: new StreamSender(end('stdin'), this.#budget, stdio.stdin, onDone),
        stdout: new StreamReceiver(end('stdout'), stdio.stdout, onDone),
        stderr: new StreamReceiver(end('stderr'), stdio.stderr, onDone),
        state: 'waiting',
        settle: (failure) => (failure ? reject(failure) : resolve()),
      });
      this.#link?.send(taskFrame('ATTACH', taskId));
    });
  }

  /** Gives up on a task, such as one that was lost or never reached the agent. Its `attach` resolves. */
  detach(taskId: string): void {
    if (this.#remove(taskId)) this.#link?.send(taskFrame('DETACH', taskId));
  }

  /** Detaches from every task. Afterwards nothing keeps the event loop alive. */
  close(): void {
    for (const taskId of this.#attachments.keys()) this.detach(taskId);
    this.#fail(new OutputLostError(this.#agent, 'the connection was closed'));
  }

  #remove(taskId: string, failure?: Error): boolean {
    const attachment = this.#attachments.get(taskId);
    if (!attachment) return false;
    this.#attachments.delete(taskId);
    for (const stream of [attachment.stdin, attachment.stdout, attachment.stderr]) stream.close();
    attachment.settle(failure);
    return true;
  }

  #fail(failure: Error): void {
    this.#failure ??= failure;
    this.#closing.abort();
    this.#socket?.unref().end();
    for (const taskId of this.#attachments.keys()) this.#remove(taskId, failure);
  }

  #adoptOnceOpen(connection: Promise<Socket>): void {
    connection.then(
      (socket) => (this.#failure ? socket.destroy() : this.#adopt(socket)),
      (error: unknown) => this.#fail(this.#explain(error)),
    );
  }

  #explain(error: unknown): UserError {
    if (error instanceof UpgradeUnsupportedError) return new AttachUnsupportedError(this.#agent);
    return error instanceof UserError ? error : new OutputLostError(this.#agent, messageOf(error));
  }

  #adopt(socket: Socket): void {
    const link = (this.#link = new FrameLink(socket, (frame) => this.#receive(frame)));
    this.#socket = socket;
    socket.on('close', () => this.#reconnect());
    for (const [taskId, { state }] of this.#attachments) {
      link.send(taskFrame(state === 'waiting' ? 'ATTACH' : 'RESUME', taskId));
    }
  }

  #reconnect(): void {
    this.#link = undefined;
    if (this.#failure) return;
    for (const attachment of this.#attachments.values()) {
      if (attachment.state === 'attached') attachment.state = 'resuming';
    }
    this.#adoptOnceOpen(upgradeAgain(this.#upgrade));
  }

  #receive(frame: Frame): void {
    const attachment = this.#attachments.get(frame.taskId);
    if (!attachment) return;
    if (frame.type === 'LOST') {
      this.#remove(
        frame.taskId,
        new OutputLostError(this.#agent, `it left the cluster, or lost the streams of task ${frame.taskId}`),
      );
    } else if (frame.type === 'ATTACHED') {
      attachment.state = 'attached';
      attachment.stdout.report();
      attachment.stderr.report();
      attachment.stdin.rewind();
    } else if (attachment.state === 'attached') {
      attachment[frame.stream].receive(frame);
    }
  }
}
