// Marathon has had three ways to give ports, and two to name a network. Any of them may turn up.
import type { Field } from '../../documents/field.js';
import { ANY_PORT } from '../matching/needs.js';
import { type App, type AppPort, type Network, PORT_MAX } from './app.js';
import { type Members, oneOf } from './field-values.js';

const MODES: Readonly<Record<string, Network>> = { host: 'host', 'container/bridge': 'bridge', container: 'container' };
const DOCKER_NETWORKS: Readonly<Record<string, Network>> = {
  HOST: 'host',
  BRIDGE: 'bridge',
  USER: 'container',
  NONE: 'container',
};

function networkOf(app: Members, docker: Members, hasMappings: boolean): Network {
  const first = app.networks?.items()[0]?.members();
  if (first) return (first.mode && MODES[oneOf(first.mode, Object.keys(MODES))]) ?? 'container';
  if (docker.network) return DOCKER_NETWORKS[oneOf(docker.network, Object.keys(DOCKER_NETWORKS))] ?? 'host';
  if (app.ipAddress) return 'container';
  return hasMappings ? 'bridge' : 'host';
}

function protocolOf({ protocol }: Members): string {
  return protocol?.text().toLowerCase().replaceAll(' ', '') ?? 'tcp';
}

function mappedPort(field: Field, network: Network): AppPort {
  const mapping = field.members();
  return {
    hostPort: mapping.hostPort?.count(PORT_MAX) ?? (network === 'bridge' ? ANY_PORT : undefined),
    containerPort: mapping.containerPort?.count(PORT_MAX) ?? 0,
    servicePort: mapping.servicePort?.count(PORT_MAX) || undefined,
    protocol: protocolOf(mapping),
    name: mapping.name?.text(),
    field: field.path,
  };
}

function definedPort(field: Field, requirePorts: boolean): AppPort {
  const definition = field.isObject ? field.members() : { port: field };
  const port = definition.port?.count(PORT_MAX) ?? 0;
  return {
    hostPort: requirePorts ? port : ANY_PORT,
    servicePort: port || undefined,
    protocol: protocolOf(definition),
    name: definition.name?.text(),
    field: field.path,
  };
}

function discoveredPort(field: Field): AppPort {
  const port = field.members();
  const containerPort = port.number?.count(PORT_MAX);
  return { hostPort: undefined, containerPort, protocol: protocolOf(port), name: port.name?.text(), field: field.path };
}

export function readNetworking(app: Members): Pick<App, 'network' | 'ports' | 'requirePorts'> {
  const container = app.container?.members() ?? {};
  const docker = container.docker?.members() ?? {};
  const mappings =
    [container, docker].map((each) => each.portMappings?.items() ?? []).find(({ length }) => length > 0) ?? [];
  const network = networkOf(app, docker, mappings.length > 0);
  const requirePorts = app.requirePorts?.boolean() ?? false;
  const lists = [app.portDefinitions?.items(), app.ports?.items()];
  const defined = (lists.find((list) => list?.length) ?? lists.find(Boolean))?.map((each) =>
    definedPort(each, requirePorts),
  );

  function ports(): AppPort[] {
    if (network === 'host')
      return defined ?? [{ hostPort: ANY_PORT, protocol: 'tcp', name: 'default', field: 'portDefinitions' }];
    if (mappings.length > 0) return mappings.map((each) => mappedPort(each, network));
    return app.ipAddress?.members().discovery?.members().ports?.items().map(discoveredPort) ?? defined ?? [];
  }
  return { network, requirePorts, ports: ports() };
}
