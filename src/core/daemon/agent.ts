// Wires the agent's core to the real clock, network, store and supervisor.
import { join } from 'node:path';
import { Guard } from '../access/guard.js';
import { Agent, AGENT_ACTOR } from '../agent/agent.js';
import { checkNetwork } from '../agent/checks/network.js';
import { agentResources, measureMachine } from '../agent/host/detect-resources.js';
import { checkMountDisks, localDisks } from '../agent/host/local-disks.js';
import { LocalHost } from '../agent/host/local-host.js';
import type { Isolation } from '../agent/isolators/isolation.js';
import { StagingArea } from '../agent/staging/staging-area.js';
import { SupervisorLauncher } from '../agent/supervisor/supervisor-launcher.js';
import type { AgentFlags } from '../flags/agent-flags.js';
import { Metrics } from '../metrics/metrics.js';
import type { PortTransport } from '../net/libprocess/transport.js';
import type { AgentInfo } from '../protocol/messages.js';
import { toWire } from '../protocol/resources.js';
import { formatAttributes } from '../resources/attributes.js';
import { SECOND } from '../runtime/clock.js';
import { UserError } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';
import { bootIdentity } from '../runtime/process-identity.js';
import { systemClock, systemRandom } from '../runtime/system.js';
import { type Authenticate, driverSecurity, loadCredential, tokenServices } from './agent/authentication.js';
import { type Detection, openDetection } from './agent/detection.js';
import { dockerServices } from './agent/docker.js';
import { isolationServices, openIsolation } from './agent/isolation.js';
import { closeRecords, openRecords, type Records, storeFailure } from './agent/records.js';
import { serveAgent } from './agent/routes.js';
import { sandboxServices } from './agent/sandboxes.js';
import { supervisorDirectoryIn } from './directories.js';
import { Ending } from './ending.js';
import { listen, type NamedEndpoint } from './listen.js';
import { loadPolicy } from './policy.js';
import type { RunningAgent } from './running-daemon.js';

interface Parts extends Records, Detection {
  readonly flags: AgentFlags;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly guard: Guard;
  readonly endpoint: NamedEndpoint<PortTransport>;
  readonly authenticate: Authenticate | undefined;
  readonly isolation: Isolation;
}

function describeAgent({ flags, log, endpoint }: Parts): AgentInfo {
  const resources = agentResources(flags.resources, measureMachine(flags.work_dir), flags.default_role);
  checkMountDisks(resources, flags.work_dir);
  const { hostname } = endpoint;
  log.info(`Agent resources: ${resources.toString()}`);
  log.info(`Agent attributes: [ ${formatAttributes(flags.attributes)} ]`);
  log.info(`Agent hostname: ${hostname}`);
  return {
    hostname,
    port: endpoint.advertised.port,
    resources: toWire(resources),
    attributes: flags.attributes,
    domain: flags.domain,
  };
}

function dismissal(message = 'no reason given'): UserError {
  return new UserError(`The master shut this agent down, and its tasks were killed: ${message}`, {
    code: 'AGENT_DISMISSED',
    nextStep: 'Start the agent again to join as a new one.',
  });
}

class AgentDaemon implements RunningAgent {
  readonly address: RunningAgent['address'];
  readonly #ending = new Ending(() => this.#close());
  readonly ended = this.#ending.ended;
  readonly registered: Promise<string>;
  readonly #agent: Agent;
  readonly #launcher: SupervisorLauncher;
  readonly #files: StagingArea;

  constructor(private readonly parts: Parts) {
    const { flags, log, endpoint } = parts;
    let onRegistered: (agentId: string) => void = () => {};
    this.address = { ip: flags.ip, port: endpoint.port };
    this.registered = new Promise((resolve) => (onRegistered = resolve));

    const host = new LocalHost(systemClock, flags.switch_user);
    log.info(host.userPolicy);
    this.#launcher = new SupervisorLauncher({
      directory: supervisorDirectoryIn(flags.work_dir),
      recoveryTimeout: flags.recovery_timeout,
      log,
      onFailure: (error) => void this.#ending.begin(error),
    });
    this.#files = new StagingArea({ directory: join(flags.work_dir, 'meta', 'files'), clock: systemClock, log });
    this.#agent = new Agent({
      ...parts,
      clock: systemClock,
      random: systemRandom,
      transport: endpoint.transport,
      authentication: parts.authenticate?.(endpoint.transport),
      security: driverSecurity(flags, endpoint.transport),
      launcher: this.#launcher,
      network: checkNetwork,
      host,
      disks: localDisks,
      files: this.#files,
      services: [
        ...tokenServices(endpoint.gate?.options.tokens),
        ...sandboxServices(parts),
        ...dockerServices(flags, log),
        ...isolationServices(parts.isolation),
      ],
      settings: flags,
      tlsVariables: endpoint.tls?.executorVariables,
      boot: bootIdentity(),
      ip: endpoint.advertised.ip,
      info: describeAgent(parts),
      onRegistered,
      onDismissed: (message) => void this.#ending.begin(dismissal(message)),
      onFailure: (error) => void this.#ending.begin(storeFailure(flags, error)),
    });
    serveAgent({ ...parts, agent: this.#agent, launcher: this.#launcher, staging: this.#files });
  }

  /** Registration does not wait for the supervisor, which takes longer to start. */
  async start(): Promise<void> {
    const opening = this.#launcher.open(this.#agent.launcherEvents);
    this.#files.start();
    const { flags, log, room } = this.parts;
    room.start(() => this.#agent.noticeStall());
    const cleaning = flags.recover === 'cleanup' ? this.#agent.cleanUp() : undefined;
    if (!cleaning) this.#agent.start();
    await opening;
    log.info('Finished recovery');
    void cleaning?.then(() => {
      log.info('Every task has ended, so the agent is stopping, as --recover=cleanup asks');
      return this.#ending.begin();
    });
  }

  stop(): Promise<void> {
    return this.#ending.begin();
  }

  async leave(): Promise<void> {
    if (!this.#ending.hasBegun) await this.#agent.leave();
    await this.#ending.begin();
  }

  async #close(): Promise<void> {
    const { flags, log, endpoint, isolation, room, store } = this.parts;
    this.#agent.stop();
    // The store goes last, as its lock is what keeps another agent away from the supervisor.
    await Promise.all([this.#launcher.close(), this.#files.close(), isolation.close(), endpoint.close(), room.stop()]);
    await closeRecords(store, flags, log);
  }
}

export async function startAgent(flags: AgentFlags, log: Logger): Promise<RunningAgent> {
  const { authorizer } = await loadPolicy(flags, log);
  const authenticate = await loadCredential(flags, log);
  const detection = await openDetection(flags, log);
  const metrics = new Metrics();
  const guard = Guard.of(authorizer, { log, metrics });
  const startTime = systemClock.now();
  const records = await openRecords(flags, log, metrics);
  let endpoint: Parts['endpoint'] | undefined;
  let isolation: Isolation | undefined;
  let daemon: AgentDaemon | undefined;
  try {
    endpoint = await listen(AGENT_ACTOR, flags, log, metrics);
    log.info(`Mesos agent started on (1)@${endpoint.advertised.ip}:${endpoint.advertised.port}`);
    isolation = await openIsolation(flags, log, metrics);
    log.info(isolation.summary);
    daemon = new AgentDaemon({
      flags,
      log,
      metrics,
      guard,
      ...records,
      endpoint,
      ...detection,
      authenticate,
      isolation,
    });
    await daemon.start();
    const recoverySeconds = (systemClock.now() - startTime) / SECOND;
    metrics.gauge('slave/recovery_time_secs', () => recoverySeconds);
    return daemon;
  } catch (error) {
    await (daemon ? daemon.stop() : Promise.all([isolation?.close(), endpoint?.close(), records.store.close()]));
    throw error;
  }
}
