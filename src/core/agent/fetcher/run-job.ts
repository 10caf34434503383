// The agent's side of a fetching process: starts it, answers it, and kills it.
import { fork } from 'node:child_process';
import { packageFile } from '../../runtime/installation.js';
import { Turns } from '../../runtime/turns.js';
import type { Job, Report, RunJob } from './jobs.js';

const FETCHES_AT_ONCE_MAX = 8;
/** All of the agent's environment that a fetch sees. */
const INHERITED = ['PATH', 'NODE_EXTRA_CA_CERTS', 'SystemRoot'];

function runProcess(job: Job, signal: AbortSignal, reserve?: (bytes: number) => void): Promise<void> {
  signal.throwIfAborted();
  const child = fork(packageFile('dist/fetcher.main.cjs'), {
    env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise((resolve, reject) => {
    let outcome: (() => void) | undefined;
    const end = (settle: () => void): void => {
      outcome ??= settle;
      child.kill('SIGKILL');
    };
    const fail = (error: unknown): void => end(() => reject(error));
    const abort = (): void => fail(signal.reason);
    // A message that cannot be sent means that the process has died, which is reported anyway.
    const send = (message: Job | 'granted'): void => void child.send(message, () => {});
    const hear = (report: Report): void => {
      if ('isDone' in report) return end(resolve);
      if ('failure' in report) throw new Error(report.failure);
      reserve?.(report.wants);
      send('granted');
    };
    signal.addEventListener('abort', abort);
    child.on('spawn', () => send(job));
    child.on('error', ({ message }) => fail(new Error(`Failed to fetch URIs: cannot start the fetcher: ${message}`)));
    child.on('message', (report: Report) => {
      try {
        hear(report);
      } catch (error) {
        fail(error);
      }
    });
    child.on('close', (code, killer) => {
      signal.removeEventListener('abort', abort);
      if (outcome) outcome();
      else reject(new Error(`Failed to fetch URIs: the fetcher ended with ${killer ?? `exit status ${code}`}`));
    });
  });
}

/** Runs each job in a process of its own. The job travels by message, so `ps` shows no password. */
export function jobRunner(): RunJob {
  const turns = new Turns(FETCHES_AT_ONCE_MAX);
  return (job, signal, reserve) => turns.take(() => runProcess(job, signal, reserve), signal);
}
