// A master and an agent inside this process, which leave nothing behind.
import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatHostPort } from '../flags/addresses.js';
import { parseAgentFlags } from '../flags/agent-flags.js';
import { parseMasterFlags } from '../flags/master-flags.js';
import { silentLogger, type Logger } from '../runtime/logger.js';
import { startAgent } from './agent.js';
import { startMaster } from './master.js';

export interface ThrowawayClusterOptions {
  /** In the syntax of `--resources`. What it leaves out is detected. */
  readonly resources?: string;
  readonly log?: Logger;
}

export interface ThrowawayCluster {
  /** Its URL. */
  readonly master: string;
  /** Kills any task that is left, and removes every file. Safe to repeat. */
  stop(): Promise<void>;
}

/** Other users may pass through, as a task that runs as one must to reach its sandbox, but may not look around. */
const DIRECTORY_MODE = 0o711;

/** Windows keeps the directory until the supervisor has left it. */
const REMOVAL_RETRIES = 8;

/** A name lookup could take longer than all the rest. */
const LOCAL_FLAGS = ['--port=0', '--hostname=localhost'];

/** Runs the last step first, and runs every step even if one fails. */
async function unwind([first, ...later]: readonly (() => Promise<void>)[]): Promise<void> {
  try {
    if (later.length > 0) await unwind(later);
  } finally {
    await first?.();
  }
}

/** Resolves once the agent has registered. No `MESOS_*` variable is read. */
export async function startThrowawayCluster({
  resources = '',
  log = silentLogger,
}: ThrowawayClusterOptions = {}): Promise<ThrowawayCluster> {
  const directory = await mkdtemp(join(tmpdir(), 'mesosctl-'));
  const cleanUps = [() => rm(directory, { recursive: true, force: true, maxRetries: REMOVAL_RETRIES })];
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= unwind(cleanUps));
  try {
    await chmod(directory, DIRECTORY_MODE);
    const masterFlags = ['--registry=in_memory', `--work_dir=${join(directory, 'master')}`];
    const master = await startMaster(parseMasterFlags([...LOCAL_FLAGS, ...masterFlags]).flags, log);
    cleanUps.push(() => master.stop());

    const address = formatHostPort({ host: master.address.ip, port: master.address.port });
    const agentFlags = [
      `--master=${address}`,
      `--work_dir=${join(directory, 'agent')}`,
      `--resources=${resources}`,
      '--registration_backoff_factor=0',
    ];
    const agent = await startAgent(parseAgentFlags([...LOCAL_FLAGS, ...agentFlags]).flags, log);
    cleanUps.push(() => agent.leave());
    await Promise.race([agent.registered, agent.ended, master.ended]);
    return { master: `http://${address}`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
