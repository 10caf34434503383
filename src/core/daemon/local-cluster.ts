// The cluster of `cluster up`: the detached daemons whose work directories are under one folder of the state directory.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stopSupervisor } from '../agent/supervisor/connect.js';
import { stateDirectory } from '../flags/state-directory.js';
import { SECOND } from '../runtime/clock.js';
import { UserError } from '../runtime/errors.js';
import { DetachedRecords, type DetachedDaemon } from './detached-records.js';
import { supervisorDirectoryIn } from './directories.js';

const SUPERVISOR_STOP_TIMEOUT = 60 * SECOND;

async function endSupervisorIn(directory: string): Promise<void> {
  try {
    await stopSupervisor(directory, AbortSignal.timeout(SUPERVISOR_STOP_TIMEOUT));
  } catch (cause) {
    throw new UserError(`The task supervisor in ${directory} was told to stop, and is still running.`, {
      code: 'STOP_TIMED_OUT',
      nextStep: 'One of its tasks may be stuck in the kernel. The journal in that directory lists their pids.',
      cause,
    });
  }
}

export class LocalCluster {
  readonly #directory: string;
  readonly #records: DetachedRecords;

  constructor(env: NodeJS.ProcessEnv) {
    this.#directory = join(stateDirectory(env), 'cluster');
    this.#records = new DetachedRecords(env);
  }

  workDirectory(name: string): string {
    return join(this.#directory, name);
  }

  /** The master first. */
  daemons(): DetachedDaemon[] {
    return this.#records.running().filter((daemon) => dirname(daemon.work_dir) === this.#directory);
  }

  master(): DetachedDaemon | undefined {
    return this.daemons().find(({ kind }) => kind === 'master');
  }

  /** Agents go first, while there is still a master to tell of the tasks that they kill. */
  async stop(daemons: readonly DetachedDaemon[]): Promise<void> {
    const agents = daemons.filter(({ kind }) => kind === 'agent');
    await Promise.all(agents.map((agent) => this.#records.stop(agent, 'SIGUSR1')));
    for (const master of daemons.filter(({ kind }) => kind === 'master')) await this.#records.stop(master, 'SIGTERM');
  }

  /** Ends the tasks of agents that have crashed. Only for when no agent is running. */
  async stopSupervisors(): Promise<void> {
    const names = existsSync(this.#directory) ? readdirSync(this.#directory) : [];
    await Promise.all(names.map((name) => endSupervisorIn(supervisorDirectoryIn(this.workDirectory(name)))));
  }
}
