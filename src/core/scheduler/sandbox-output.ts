// An Apache Mesos agent has no attach channel, so its tasks' output is read from their sandboxes as it grows.
import type { Writable } from 'node:stream';
import type { Access } from '../client/access.js';
import { AgentEndpoint } from '../client/agents/agent-endpoint.js';
import { OutputLostError, type TaskStdio } from '../client/agents/agent-streams.js';
import { FIRST_CONNECTION_PATIENCE } from '../client/agents/agent-upgrade.js';
import { pause } from '../client/polling.js';
import { droppingChatter } from '../client/tasks/mesos-chatter.js';
import { OutputFile } from '../client/tasks/output-file.js';
import { formatHostPort } from '../flags/addresses.js';
import type { Clock } from '../runtime/clock.js';
import { UserError } from '../runtime/errors.js';
import type { Launch } from './launch-queue.js';

const POLL_INTERVAL_MIN = 25;
const POLL_INTERVAL_MAX = 500;

export interface SandboxOutputOptions {
  readonly launch: Launch;
  readonly frameworkId: string;
  readonly access: Access;
  readonly stdio: TaskStdio;
  readonly clock: Clock;
  /** Aborts when the task ends. */
  readonly ended: AbortSignal;
  /** Aborts when the rest is no longer wanted. */
  readonly abandoned?: AbortSignal;
  /** Nobody reads the output any more. No pipe leads to the task, so nothing else will tell it. */
  readonly onClosed?: () => void;
}

/** Resolves once the task has ended and all of its output is written. */
export async function copySandboxOutput(options: SandboxOutputOptions): Promise<void> {
  const { stdio } = options;
  await Promise.all([
    copy(follow('stdout', options), stdio.stdout, options),
    copy(droppingChatter(follow('stderr', options)), stdio.stderr, options),
  ]);
}

async function copy(chunks: AsyncIterable<Uint8Array>, sink: Writable, options: SandboxOutputOptions): Promise<void> {
  for await (const chunk of chunks) {
    if (options.abandoned?.aborted) return;
    const isWritten = await new Promise((resolve) => sink.write(chunk, (error) => resolve(!error)));
    if (!isWritten) return options.onClosed?.();
  }
}

/** An agent that does not answer may be restarting. If it is gone, the master will end the task. */
async function* follow(name: string, options: SandboxOutputOptions): AsyncGenerator<Uint8Array, void> {
  const { launch, frameworkId, access, clock, ended, abandoned } = options;
  const address = formatHostPort(launch.host.address);
  const agent = new AgentEndpoint({ id: launch.agentId, hostname: launch.host.hostname, address }, access);
  // A command's executor has the id of its task.
  const file = new OutputFile(
    agent,
    `/frameworks/${frameworkId}/executors/${launch.taskId}/runs/latest/${name}`,
    () => {},
  );
  let giveUpAt = Infinity;
  for (let interval = POLL_INTERVAL_MIN; !abandoned?.aborted;) {
    // Whether it has ended is settled before reading, so the last read misses nothing.
    const [hasEnded, offset] = [ended.aborted, file.offset];
    if (hasEnded) giveUpAt = Math.min(giveUpAt, clock.now() + FIRST_CONNECTION_PATIENCE);
    try {
      const size = await file.size();
      if (size === undefined && hasEnded) throw new OutputLostError(address, `the task's sandbox has no ${name} file`);
      if (size !== undefined && size !== offset) yield* file.readOn();
      if (hasEnded) return;
    } catch (error) {
      const isAway = error instanceof UserError && error.code === 'AGENT_UNREACHABLE';
      if (!isAway || clock.now() >= giveUpAt) throw error;
    }
    interval = file.offset > offset ? POLL_INTERVAL_MIN : Math.min(1.5 * interval, POLL_INTERVAL_MAX);
    await pause(clock, interval, hasEnded ? undefined : ended);
  }
}
