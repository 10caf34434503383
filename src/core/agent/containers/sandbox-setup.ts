import { changed } from '../../runtime/collections.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import type { ExecutorRun } from '../executors/executor-run.js';
import { sharedPathsOf } from '../executors/shared-paths.js';
import type { Host, StagedFiles } from '../host.js';
import type { Account, Launch } from '../launcher.js';
import { type AgentTask, fileSetOf } from '../task.js';
import type { Container, ContainerService } from './container.js';

export interface SandboxSetupOptions {
  readonly log: Logger;
  readonly host: Host;
  readonly files: StagedFiles;
  /** Puts a task's or an executor's persistent volumes in its sandbox. */
  attachVolumes(holder: AgentTask | ExecutorRun, account: Account | undefined): Promise<void>;
}

/** The first service: it finds the account, and makes the sandbox with its files and volumes. */
export class SandboxSetup implements ContainerService {
  constructor(private readonly options: SandboxSetupOptions) {}

  async prepare({ id, executorId, framework, directory, user, task, run }: Container, launch: Launch): Promise<Launch> {
    const { host, log } = this.options;
    log.info(`Launching container ${id} for executor '${executorId}' of framework ${framework.id}`);
    const account = await host.accountOf(user);
    log.info(`Creating sandbox '${directory}' for user '${user}'`);
    if (task) await this.#copyFiles(task, account);
    await host.createSandbox(directory, account);
    if (task) await this.options.attachVolumes(task, account);
    if (run) await this.options.attachVolumes(run, account);
    if (task && run) {
      const shared = sharedPathsOf(task.info.container);
      await host.joinGroup({ parent: run.placement.directory, sandbox: directory, taskId: task.id, shared }, account);
    }
    return account ? changed(launch, { command: changed(launch.command, { account }) }) : launch;
  }

  async #copyFiles({ info, framework, placement }: AgentTask, account: Account | undefined): Promise<void> {
    const setId = fileSetOf(info);
    if (setId === undefined) return;
    try {
      await this.options.files.copyInto(placement.directory, { frameworkId: framework.id, setId }, account);
    } catch (cause) {
      throw new Error(`Failed to put the task's files in its sandbox: ${messageOf(cause)}`, { cause });
    }
  }
}
