// From a container to what the engine is asked to create. A task that cannot be honoured throws, with the reason.
import type { CommandInfo, ContainerInfo } from '../../protocol/messages.js';
import type { Container } from '../containers/container.js';
import type { Launch } from '../launcher.js';
import { fileSetOf } from '../task.js';
import type { CreateRequest } from './engine.js';
import { type LimitSettings, limitsOf } from './limits.js';
import { type Confined, type MountSettings, mountsOf } from './mounts.js';
import { withParameters } from './parameters.js';

/** Its value is the agent's work directory, which outlasts the agent's id. */
export const AGENT_LABEL = 'mesosctl.agent';
export const CONTAINER_LABEL = 'mesosctl.container';

export interface RequestSettings extends LimitSettings, MountSettings {
  readonly isWindows: boolean;
}

/** Mesos's, which log shippers and monitors know. */
export const dockerNameOf = (containerId: string): string => `mesos-${containerId}`;

function invocationOf(
  { shell = true, value, arguments: rest = [] }: CommandInfo,
  isWindows: boolean,
): Partial<CreateRequest> {
  if (!shell) {
    // Unlike a plain task's, the arguments do not start with the program's name, and the image's entrypoint stays.
    const words = value === undefined ? [...rest] : [value, ...rest];
    return words.length > 0 ? { Cmd: words } : {};
  }
  if (value === undefined)
    throw new Error("Shell specified but no command value provided. Set shell to false to run the image's own command");
  return isWindows ? { Entrypoint: ['cmd'], Cmd: ['/c', value] } : { Entrypoint: ['/bin/sh'], Cmd: ['-c', value] };
}

/** The PATH of the agent's tasks describes the machine, and would hide the image's. */
function environmentOf({ id, command }: Container, launch: Launch, sandbox: string): string[] {
  const hasOwnPath = command.environment?.variables?.some(({ name }) => name === 'PATH');
  const all = { ...launch.command.environment, MESOS_SANDBOX: sandbox, MESOS_CONTAINER_NAME: dockerNameOf(id) };
  return Object.entries(all).flatMap(([name, value]) => (name === 'PATH' && !hasOwnPath ? [] : `${name}=${value}`));
}

function networkOf({ docker, network_infos = [] }: ContainerInfo, isWindows: boolean): string {
  const network = docker?.network ?? (isWindows ? 'BRIDGE' : 'HOST');
  if (network === 'BRIDGE' && isWindows) return 'nat';
  if (network !== 'USER') return network.toLowerCase();
  const name = network_infos.length === 1 ? network_infos[0]?.name : undefined;
  if (name) return name;
  throw new Error(
    'A container on a USER network needs exactly one entry in network_infos, with the name of that network',
  );
}

function withPorts(request: CreateRequest, { info, resources }: Container): CreateRequest {
  const mappings = info?.docker?.port_mappings ?? [];
  if (mappings.length === 0) return request;
  if (['host', 'none'].includes(request.HostConfig.NetworkMode ?? ''))
    throw new Error('Port mappings are only supported for bridge and user-defined networks');
  const given = resources.ranges('ports');
  const PortBindings: Record<string, { HostPort: string }[]> = {};
  for (const { host_port, container_port, protocol } of mappings) {
    if (!given.has(host_port))
      throw new Error(
        `Port [${host_port}] not included in resources. Map only ports that the task was given: ${given.toString()}`,
      );
    (PortBindings[`${container_port}/${protocol?.toLowerCase() || 'tcp'}`] ??= []).push({
      HostPort: String(host_port),
    });
  }
  const ExposedPorts = Object.fromEntries(Object.keys(PortBindings).map((port) => [port, {}]));
  return { ...request, ExposedPorts, HostConfig: { ...request.HostConfig, PortBindings } };
}

function refuseUnsupported(info: ContainerInfo): void {
  const field = (['linux_info', 'rlimit_info', 'tty_info'] as const).find((name) => info[name]);
  if (field)
    throw new Error(
      `A DOCKER container cannot have ${field}. Its parameters can set capabilities, ulimits and namespaces`,
    );
}

export function createRequestOf(
  container: Container,
  info: ContainerInfo,
  launch: Launch,
  settings: RequestSettings,
): { request: CreateRequest; confined: Confined[] } {
  refuseUnsupported(info);
  const { sandboxDirectory, isWindows, workDir } = settings;
  const { binds, mounts, confined } = mountsOf(container, settings);
  const hasStdin = launch.attach === 'stdio';
  const plain: CreateRequest = {
    Image: info.docker?.image,
    ...invocationOf(container.command, isWindows),
    Env: environmentOf(container, launch, sandboxDirectory),
    Hostname: info.hostname,
    // Whoever sends files expects to find them by their own names.
    WorkingDir: container.task && fileSetOf(container.task.info) !== undefined ? sandboxDirectory : undefined,
    ...(hasStdin && { OpenStdin: true, StdinOnce: true }),
    HostConfig: {
      ...limitsOf(container, settings),
      NetworkMode: networkOf(info, isWindows),
      Privileged: info.docker?.privileged,
      VolumeDriver: info.docker?.volume_driver,
      Binds: binds,
      Mounts: mounts,
    },
  };
  const request = withPorts(withParameters(plain, info.docker?.parameters), container);
  if (info.hostname !== undefined && request.HostConfig.NetworkMode === 'host')
    throw new Error('Unable to set hostname with host network mode');
  // A pipeline's data is not a log, and the engine would keep all of it.
  if (launch.attach) request.HostConfig.LogConfig ??= { Type: 'none', Config: {} };
  const Labels = { ...request.Labels, [AGENT_LABEL]: workDir, [CONTAINER_LABEL]: container.id };
  return { request: { ...request, Labels }, confined };
}
