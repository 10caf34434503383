// The work behind `mesosctl cluster up`.
import { MASTER_PORT_DEFAULT } from '../flags/addresses.js';
import { parseAgentFlags } from '../flags/agent-flags.js';
import { isResourcesJson } from '../flags/agent-value-types.js';
import { withoutMesosVariables } from '../flags/given-flags.js';
import { stateDirectory } from '../flags/state-directory.js';
import type { Range } from '../resources/ranges.js';
import { SECOND } from '../runtime/clock.js';
import { UserError } from '../runtime/errors.js';
import { detach } from './detach.js';
import type { DaemonKind, DetachedDaemon } from './detached-records.js';
import { ensureWritableDirectory } from './directories.js';
import { LocalCluster } from './local-cluster.js';
import { planDaemon } from './plan.js';

export interface LocalClusterOptions {
  readonly agents: number;
  /** Of each agent, in the syntax of `--resources`. */
  readonly resources?: string;
  /** The master's. The agents take the ports after it; with 0, all take any free port. */
  readonly port?: number;
}

export interface ClusterUp {
  readonly master: string;
  readonly daemons: readonly DetachedDaemon[];
  /** Fewer than `daemons`, if some were running already. */
  readonly startedCount: number;
}

export const LOCAL_AGENTS_MAX = 16;

const REGISTRATION_TIMEOUT = 60 * SECOND;

/** Agents on one machine must not offer the same port. The first has Mesos's range, and the rest count down from it. */
function taskPorts(index: number): Range {
  const begin = 31_000 - index * 1000;
  return { begin, end: index === 0 ? 32_000 : begin + 999 };
}

function resourcesOfAgent(index: number, given: string): string {
  const { resources, texts } = parseAgentFlags([`--resources=${given}`]).flags;
  const text = texts.resources ?? '';
  if (resources.names.has('ports')) return text;
  const { begin, end } = taskPorts(index);
  if (!isResourcesJson(text)) return `ports:[${begin}-${end}];${text}`;
  const ports = { name: 'ports', type: 'RANGES', ranges: { range: [{ begin, end }] } };
  return JSON.stringify([...(JSON.parse(text) as unknown[]), ports]);
}

function portOf(address: string): number {
  return Number(address.slice(address.lastIndexOf(':') + 1));
}

function notAdmitted({ address, log_file }: DetachedDaemon): UserError {
  return new UserError(`The master did not admit the agent at ${address} in ${REGISTRATION_TIMEOUT / SECOND} s.`, {
    code: 'START_FAILED',
    nextStep: `The agent's log is ${log_file}.`,
  });
}

/** Starts whichever of the cluster's daemons are not running. If any fails, those that it started are stopped again. */
export async function bringClusterUp(options: LocalClusterOptions, userEnv: NodeJS.ProcessEnv): Promise<ClusterUp> {
  const env = withoutMesosVariables(userEnv);
  const cluster = new LocalCluster(env);
  const resources = Array.from({ length: options.agents }, (_, index) =>
    resourcesOfAgent(index, options.resources ?? ''),
  );
  ensureWritableDirectory(stateDirectory(env), 'XDG_STATE_HOME');
  const running = cluster.daemons();
  const started: DetachedDaemon[] = [];

  async function startUnlessRunning(kind: DaemonKind, name: string, flags: readonly string[]): Promise<DetachedDaemon> {
    const workDirectory = cluster.workDirectory(name);
    const existing = running.find(({ work_dir }) => work_dir === workDirectory);
    if (existing) return existing;
    const argv = [`--work_dir=${workDirectory}`, '--hostname=localhost', ...flags];
    const daemon = await detach(planDaemon(kind, argv, env), { argv, env, registrationTimeout: REGISTRATION_TIMEOUT });
    started.push(daemon);
    if (daemon.agent_id === null) throw notAdmitted(daemon);
    return daemon;
  }

  try {
    // Agents that have outlived their master are still calling its old port.
    const awaited = running.find((daemon) => daemon.master !== undefined)?.master;
    const port = awaited === undefined ? (options.port ?? MASTER_PORT_DEFAULT) : portOf(awaited);
    const master = await startUnlessRunning('master', 'master', [`--port=${port}`]);
    const firstPort = portOf(master.address) + 1;
    const agents = resources.map((offered, index) =>
      startUnlessRunning('agent', `agent-${index + 1}`, [
        `--master=${master.address}`,
        `--port=${options.port === 0 ? 0 : firstPort + index}`,
        `--resources=${offered}`,
        '--registration_backoff_factor=10ms',
      ]),
    );
    // Every start must be over before any is undone.
    await Promise.allSettled(agents);
    await Promise.all(agents);
    return { master: master.address, daemons: cluster.daemons(), startedCount: started.length };
  } catch (error) {
    await cluster.stop(started);
    throw error;
  }
}
