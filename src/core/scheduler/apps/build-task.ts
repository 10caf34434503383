// The TaskInfo of one instance or run of a definition.
import assert from 'node:assert';
import { toNanoseconds } from '../../protocol/int64.js';
import type * as Mesos from '../../protocol/messages.js';
import { toWire } from '../../protocol/resources.js';
import { DEFAULT_ROLE } from '../../resources/roles.js';
import { SECOND } from '../../runtime/clock.js';
import { carveGrant } from '../matching/grant.js';
import { ANY_PORT } from '../matching/needs.js';
import { type HealthCheck, scalarsOf, taskNameOfApp } from './app.js';
import type { Assignment } from './deployable.js';
import type { AppContainer, AppDetails, CustomExecutor } from './details.js';
import { type BoundPort, environmentOf } from './task-environment.js';

const NEVER_KILL = 2 ** 31 - 1;

/** Gives each port its number on the host. One that is given twice, for TCP and for UDP, was granted once. */
function bindPorts({ ports }: AppDetails, granted: readonly number[]): BoundPort[] {
  const spare = granted.filter((number) => !ports.some(({ hostPort }) => hostPort === number)).reverse();
  return ports.map((port) => {
    const hostPort = port.hostPort === ANY_PORT ? spare.pop() : port.hostPort;
    assert(hostPort !== undefined, 'a task was granted fewer ports than its definition has');
    return { ...port, hostPort };
  });
}

/** Without a command, an image's entrypoint gets the arguments. */
function commandLine({ cmd, args, container }: AppDetails): Mesos.CommandInfo {
  if (cmd !== undefined) return { shell: true, value: cmd };
  return { shell: false, value: container?.type === 'DOCKER' ? undefined : args?.[0], arguments: args };
}

function commandInfo(app: AppDetails, env: ReadonlyMap<string, string>): Mesos.CommandInfo {
  return {
    user: app.user,
    ...commandLine(app),
    environment: { variables: [...env].map(([name, value]) => ({ name, value })) },
    uris: app.fetch.map(({ uri, destPath, ...flags }) => ({ value: uri, output_file: destPath, ...flags })),
  };
}

function portMappings(ports: BoundPort[]): Mesos.ContainerInfo.DockerInfo.PortMapping[] {
  const mapped = ports.filter(({ containerPort }) => containerPort !== undefined);
  return mapped.flatMap(({ hostPort, containerPort, protocol: protocols }) =>
    protocols
      .split(',')
      .map((protocol) => ({ host_port: hostPort, container_port: containerPort || hostPort, protocol })),
  );
}

function containerInfo(container: AppContainer, ports: BoundPort[]): Mesos.ContainerInfo {
  const { type, image, dockerNetwork: network, privileged, parameters, forcePullImage } = container;
  const volumes = container.volumes.map(({ containerPath, hostPath, mode }) => ({
    container_path: containerPath,
    host_path: hostPath,
    mode,
  }));
  if (type === 'MESOS' || image === undefined) return { type: 'MESOS', volumes };
  const port_mappings = network === 'BRIDGE' ? portMappings(ports) : undefined;
  const docker = { image, network, port_mappings, privileged, parameters, force_pull_image: forcePullImage };
  return { type, volumes, docker };
}

/** The agent connects to the container's own address, where Marathon would connect to the host's. */
function probedPort({ protocol, port, portIndex = 0 }: HealthCheck, ports: BoundPort[]): number {
  if (port !== undefined && protocol.startsWith('MESOS_')) return port;
  const bound = port === undefined ? ports[portIndex] : ports.find(({ hostPort }) => hostPort === port);
  return bound ? bound.containerPort || bound.hostPort : (port ?? 0);
}

function probe(check: HealthCheck, ports: BoundPort[]): Mesos.HealthCheck {
  const { protocol, command, path = '/' } = check;
  if (protocol === 'COMMAND') return { type: 'COMMAND', command: { shell: true, value: command } };
  const port = probedPort(check, ports);
  if (protocol.endsWith('TCP')) return { type: 'TCP', tcp: { port } };
  const scheme = protocol.endsWith('HTTPS') ? 'https' : 'http';
  return { type: 'HTTP', http: { scheme, port, path: path.startsWith('/') ? path : `/${path}` } };
}

function healthCheckInfo(check: HealthCheck, ports: BoundPort[]): Mesos.HealthCheck {
  return {
    ...probe(check, ports),
    delay_seconds: check.delaySeconds,
    interval_seconds: check.intervalSeconds,
    timeout_seconds: check.timeoutSeconds,
    grace_period_seconds: check.gracePeriodSeconds,
    consecutive_failures: check.maxConsecutiveFailures || NEVER_KILL,
  };
}

/** What Mesos-DNS and load balancers read. */
function discoveryInfo(name: string, bound: BoundPort[]): Mesos.DiscoveryInfo {
  const ports = bound.flatMap((port) =>
    port.protocol.split(',').map((protocol) => ({ number: port.hostPort, name: port.name, protocol })),
  );
  return { visibility: 'FRAMEWORK', name, ports: { ports } };
}

/** The executor gets the environment and the container, and its task gets the command as data, as from Singularity. */
function underExecutor(
  app: AppDetails,
  { cmd, amounts, source }: CustomExecutor,
  { taskId, agentId, hostname, grant }: Assignment,
  { command, container }: Pick<Mesos.TaskInfo, 'command' | 'container'>,
): Partial<Mesos.TaskInfo> {
  const needs = { role: app.role ?? DEFAULT_ROLE, task: { scalars: scalarsOf(amounts) } };
  const share = carveGrant(needs, { agentId, hostname, free: grant.task });
  const line = app.cmd ?? app.args?.join(' ');
  return {
    resources: toWire(share.left),
    data: line === undefined ? undefined : Buffer.from(line),
    executor: {
      executor_id: { value: taskId },
      source,
      command: { ...command, shell: true, value: cmd, arguments: undefined },
      container,
      resources: toWire(share.task),
    },
  };
}

function duration(seconds: number | undefined): Mesos.DurationInfo | undefined {
  return seconds === undefined ? undefined : toNanoseconds(seconds * SECOND);
}

export function buildAppTask(app: AppDetails, assignment: Assignment): Mesos.TaskInfo {
  const { taskId, agentId, grant } = assignment;
  const ports = bindPorts(app, grant.ports);
  const name = taskNameOfApp(app.id);
  const [check] = app.healthChecks;
  const launch = {
    command: commandInfo(app, environmentOf(app, assignment, ports)),
    container: app.container && containerInfo(app.container, ports),
  };
  const grace_period = duration(app.taskKillGracePeriodSeconds);
  return {
    name,
    task_id: { value: taskId },
    agent_id: { value: agentId },
    ...(app.customExecutor
      ? underExecutor(app, app.customExecutor, assignment, launch)
      : { ...launch, resources: toWire(grant.task) }),
    health_check: check && healthCheckInfo(check, ports),
    labels: app.labels.size > 0 ? { labels: [...app.labels].map(([key, value]) => ({ key, value })) } : undefined,
    discovery: ports.length > 0 ? discoveryInfo(name, ports) : undefined,
    kill_policy: grace_period && { grace_period },
    max_completion_time: duration(app.timeLimitSeconds),
  };
}
