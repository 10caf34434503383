// Ctrl-C and its like, for commands that have something to do before they end.
import { constants } from 'node:os';
import { shellExitCode } from '../core/protocol/exit-status.js';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** `stop` is told the exit code that a shell would report for the signal. */
export function onStopSignal(stop: (exitCode: number) => void): void {
  for (const name of STOP_SIGNALS) process.on(name, () => stop(shellExitCode({ signal: constants.signals[name] })));
}

/** Gives up on `work`, which is left to itself, if a signal comes first. A later signal ends the process as usual. */
export async function unlessStopped<T>(work: Promise<T>, failure: (exitCode: number) => Error): Promise<T> {
  let stop: (exitCode: number) => void;
  const stopped = new Promise<never>((_, reject) => (stop = (exitCode) => reject(failure(exitCode))));
  onStopSignal((exitCode) => stop(exitCode));
  try {
    return await Promise.race([work, stopped]);
  } finally {
    stop = (exitCode) => process.exit(exitCode);
  }
}

/** Output that a stalled reader has not taken would keep the process alive long after it was told to stop. */
export function exitIfOutputIsStalled(): void {
  if (process.stdout.writableLength + process.stderr.writableLength > 0) process.exit();
}
