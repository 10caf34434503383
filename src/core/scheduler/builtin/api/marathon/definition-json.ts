// A definition as Marathon gives it, with the defaults filled in. Reading this back gives the same configuration.
// Our own fields are left out, since clients refuse those that they do not know.
import { fieldOfValue } from '../../../../documents/value-field.js';
import type { AppPort, HealthCheck, Network } from '../../../apps/app.js';
import type { Deployable } from '../../../apps/deployable.js';
import { appOf, type AppDetails } from '../../../apps/deployables.js';
import type { Members } from '../../../apps/field-values.js';

const NETWORK_MODES: Readonly<Record<Network, string>> = {
  host: 'host',
  bridge: 'container/bridge',
  container: 'container',
};

/** They mean nothing to us, but load balancers read them. */
function portLabelsIn({ portDefinitions, container }: Members): Map<string, unknown> {
  const { portMappings, docker } = container?.members() ?? {};
  const ports = [portDefinitions, portMappings, docker?.members().portMappings].flatMap((list) => list?.items() ?? []);
  return new Map(ports.filter(({ isObject }) => isObject).map((port) => [port.path, port.members().labels?.value()]));
}

function portsJson(app: AppDetails, written: Members): { portDefinitions?: object[]; portMappings?: object[] } {
  const labels = portLabelsIn(written);
  const common = ({ protocol, name, field }: AppPort): object => ({ protocol, name, labels: labels.get(field) });
  if (app.network !== 'host' && app.ports.every(({ containerPort }) => containerPort !== undefined)) {
    const portMappings = app.ports.map((port) => {
      const { containerPort, hostPort, servicePort = 0 } = port;
      return { containerPort, hostPort, servicePort, ...common(port) };
    });
    return { portMappings };
  }
  return {
    portDefinitions: app.ports.map((port) => ({ port: port.hostPort || (port.servicePort ?? 0), ...common(port) })),
  };
}

function containerJson({ container }: AppDetails, portMappings: object[] | undefined): object | undefined {
  if (!container) return portMappings?.length ? { type: 'MESOS', volumes: [], portMappings } : undefined;
  const { type, image, forcePullImage, privileged, parameters, volumes } = container;
  const docker = image === undefined ? undefined : { image, forcePullImage, privileged, parameters };
  return { type, docker, volumes, portMappings };
}

function healthCheckJson({ command, delaySeconds, ...check }: HealthCheck): object {
  const hasDelay = check.protocol === 'COMMAND' || check.protocol.startsWith('MESOS_');
  return { ...check, command: command && { value: command }, delaySeconds: hasDelay ? delaySeconds : undefined };
}

function unreachableJson({ unreachableStrategy: strategy }: AppDetails): string | object {
  return strategy === 'disabled' ? strategy : { ...strategy, expungeAfterSeconds: strategy.inactiveAfterSeconds };
}

export function definitionJson(definition: Deployable): Record<string, unknown> {
  const app = appOf(definition);
  const written = app.format === 'marathon' ? fieldOfValue(definition.document, app.id).members() : {};
  const { portDefinitions, portMappings } = portsJson(app, written);
  const { cpus = 0, mem = 0, disk = 0, gpus = 0 } = app.amounts;
  return {
    id: app.id,
    cmd: app.cmd,
    args: app.args,
    user: app.user,
    env: Object.fromEntries(app.env),
    instances: definition.instances,
    cpus,
    mem,
    disk,
    gpus,
    executor: app.customExecutor?.cmd ?? '',
    role: app.role,
    acceptedResourceRoles: app.acceptedResourceRoles,
    constraints: app.constraints.map(({ field, operator, value }) => [field, operator, ...(value ? [value] : [])]),
    fetch: app.fetch,
    labels: Object.fromEntries(app.labels),
    container: containerJson(app, portMappings),
    networks: written.networks?.items().length ? written.networks.value() : [{ mode: NETWORK_MODES[app.network] }],
    portDefinitions,
    requirePorts: app.requirePorts,
    healthChecks: app.healthChecks.map(healthCheckJson),
    backoffSeconds: app.backoffSeconds,
    backoffFactor: app.backoffFactor,
    maxLaunchDelaySeconds: app.maxLaunchDelaySeconds,
    taskKillGracePeriodSeconds: app.taskKillGracePeriodSeconds,
    upgradeStrategy: app.upgradeStrategy,
    killSelection: app.killSelection,
    unreachableStrategy: unreachableJson(app),
  };
}
