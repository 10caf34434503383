// Makes this process a daemon: gives it a log, and stops it on a signal.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommonFlags } from '../flags/groups/common-flags.js';
import type { ParsedFlags } from '../flags/parse-flags.js';
import { holdsSecret } from '../flags/secrets.js';
import { SECOND } from '../runtime/clock.js';
import { messageOf, UserError } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';
import { systemClock } from '../runtime/system.js';
import { collectOnOneThread, compileOnFirstCall, optimizeLate } from '../runtime/v8-flags.js';
import type { DaemonKind } from './detached-records.js';
import { ensureWritableDirectory } from './directories.js';
import { Glog, type LogSink } from './glog.js';
import { LogFile } from './log-file.js';
import type { RunningAgent, RunningDaemon } from './running-daemon.js';

export type DaemonFlags = CommonFlags & { readonly work_dir: string };

/** A daemon whose flags have been checked. Its code is not loaded until it starts. */
export interface DaemonPlan extends ParsedFlags<DaemonFlags> {
  readonly kind: DaemonKind;
  start(log: Logger): Promise<RunningDaemon | RunningAgent>;
}

/** Listening for SIGUSR1 also keeps Node from opening its inspector, which would let any local user run code here. */
const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGUSR1', 'SIGBREAK'] as const;

/** A signal during the start waits for it, unless it is stuck, as on a dead network file system. */
const START_GRACE = 10 * SECOND;

export function logFileIn(directory: string, kind: DaemonKind): string {
  return join(directory, `mesosctl-${kind}.log`);
}

/** Overwrites the arguments that `ps` shows of this process. */
export function hideArguments(kind: DaemonKind): void {
  process.title = `mesosctl ${kind} start`;
}

function openProcessLog({ kind, flags }: DaemonPlan, stderr: LogSink): Glog {
  const sinks = flags.quiet ? [] : [stderr];
  if (flags.log_dir !== undefined) sinks.push(new LogFile(logFileIn(flags.log_dir, kind)));
  const log = new Glog({
    level: flags.logging_level,
    sinks,
    clock: systemClock,
    pid: process.pid,
    source: `${kind}:0`,
  });
  process.on('exit', () => log.flush());
  process.on('uncaughtExceptionMonitor', (error) =>
    log.error(`Stopping after a bug: ${error.stack ?? messageOf(error)}`),
  );
  return log;
}

function stopOn(signal: NodeJS.Signals, daemon: RunningDaemon | RunningAgent, log: Logger): Promise<void> {
  const isLeaving = signal === 'SIGUSR1' && 'leave' in daemon;
  log.info(`Received ${signal}: ${isLeaving ? 'killing every task and leaving the cluster' : 'stopping'}`);
  return isLeaving ? daemon.leave() : daemon.stop();
}

async function startUnlessStuck(
  plan: DaemonPlan,
  log: Glog,
  signalled: Promise<unknown>,
): Promise<RunningDaemon | RunningAgent> {
  let isStarting = true;
  void signalled.then(async () => {
    await sleep(START_GRACE, undefined, { ref: false });
    if (!isStarting) return;
    log.error('Told to stop, and still starting: ending at once');
    log.flush();
    // `process.exit` would wait for the stuck thread.
    process.kill(process.pid, 'SIGKILL');
  });
  ensureWritableDirectory(plan.flags.work_dir, '--work_dir');
  return plan.start(log).finally(() => (isStarting = false));
}

/** Resolves when a signal has stopped the daemon, and rejects if it cannot start or has to stop by itself. */
export async function hostDaemon(
  plan: DaemonPlan,
  stderr: LogSink,
  onStarted?: (daemon: RunningDaemon | RunningAgent) => void,
): Promise<void> {
  const signalled = new Promise<NodeJS.Signals>((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });
  // A second Ctrl-C is from someone who will not wait, and gets the default: an end at once.
  process.once('SIGINT', () => process.removeAllListeners('SIGINT'));
  if (process.argv.some(holdsSecret)) hideArguments(plan.kind);
  const log = openProcessLog(plan, stderr);
  for (const notice of plan.notices) log.warning(notice);
  try {
    const daemon = await startUnlessStuck(plan, log, signalled);
    onStarted?.(daemon);
    collectOnOneThread();
    compileOnFirstCall();
    if (plan.kind === 'agent') optimizeLate();
    await Promise.race([daemon.ended, signalled.then((signal) => stopOn(signal, daemon, log))]);
  } catch (error) {
    // The caller shows the error on stderr, so only a bug's stack and the log file need it here.
    if (error instanceof Error && !(error instanceof UserError)) log.error(String(error.stack));
    else if (plan.flags.log_dir !== undefined) log.error(messageOf(error));
    throw error;
  } finally {
    log.flush();
  }
}
