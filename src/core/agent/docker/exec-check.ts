// Runs the command of a check or health check inside a task's container.
import { finished } from 'node:stream/promises';
import { setTimeout as pause } from 'node:timers/promises';
import type { CommandInfo } from '../../protocol/messages.js';
import { invocationOf, variablesOf } from '../containers/launch.js';
import { trySignal, withDescendants } from '../host/signals.js';
import type { CheckOutcome } from '../launcher.js';
import { type Engine, EngineError } from './engine.js';
import { unframing } from './framing.js';
import { startTicksIn } from './local-processes.js';

/** Of its output, the last of which explains a failure. */
const OUTPUT_BYTES_MAX = 512;

const START_POLL_INTERVAL = 100;
const START_POLLS_MAX = 300;

/** The engine hands over a process's output before it has started the process. */
async function onceStarted(engine: Engine, id: string): ReturnType<Engine['inspectExec']> {
  for (let polls = 0; ; polls++) {
    const inspection = await engine.inspectExec(id);
    if (inspection.Pid || inspection.ExitCode !== null || polls === START_POLLS_MAX) return inspection;
    await pause(START_POLL_INTERVAL, undefined, { ref: false });
  }
}

/** The engine has no call that ends one process of a container. */
async function killExec(engine: Engine, id: string): Promise<void> {
  const { Running, Pid, ContainerID } = await onceStarted(engine, id);
  if (!Running || startTicksIn(ContainerID, Pid) === undefined) return;
  for (const pid of withDescendants([Pid])) trySignal(pid, 'SIGKILL');
}

async function exec(
  engine: Engine,
  name: string,
  command: CommandInfo,
  signal: AbortSignal,
): Promise<CheckOutcome | undefined> {
  const { program, argv } = invocationOf(command);
  const variables = Object.entries(variablesOf(command)).map((variable) => variable.join('='));
  const id = await engine.createExec(name, [program, ...argv.slice(1)], variables);
  signal.throwIfAborted();
  const stream = await engine.startExec(id);
  let tail = Buffer.alloc(0);
  stream.on(
    'data',
    unframing((output) => (tail = Buffer.concat([tail, output]).subarray(-OUTPUT_BYTES_MAX))),
  );
  try {
    await finished(stream, { signal });
  } catch (error) {
    stream.on('error', () => {}).destroy();
    await killExec(engine, id);
    throw error;
  }
  const { ExitCode: code } = await engine.inspectExec(id);
  return code === null ? undefined : { exit: { code }, output: tail.toString() };
}

/** An engine that is away says nothing of the task's health. */
export function execCheck(
  engine: Engine,
  name: string,
  command: CommandInfo,
  signal: AbortSignal,
): Promise<CheckOutcome | undefined> {
  return exec(engine, name, command, signal).catch((error: unknown) =>
    error instanceof EngineError && error.isUnreachable ? undefined : Promise.reject(error),
  );
}
