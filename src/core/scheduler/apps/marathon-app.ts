// Marathon's app definition, of any release. Fields that are not known here are passed over.
import { posix } from 'node:path';
import type { Field } from '../../documents/field.js';
import { type Constraint, constraintOf, parseConstraint } from '../matching/constraints.js';
import { type App, type Fetch, HEALTH_PROTOCOLS, type HealthCheck, PORT_MAX, type UpgradeStrategy } from './app.js';
import { type Members, oneOf, pairsOf, texts, UNNAMED } from './field-values.js';
import { readNetworking } from './marathon-ports.js';

/** What Marathon's replies add to a definition. A client may send them back. */
export const STATUS_FIELDS: readonly string[] = [
  'version',
  'versionInfo',
  'deployments',
  'tasks',
  'taskStats',
  'lastTaskFailure',
  'tasksStaged',
  'tasksRunning',
  'tasksHealthy',
  'tasksUnhealthy',
  'readinessCheckResults',
];

export function readConstraint(field: Field): Constraint {
  if (!field.isList) return field.parsed(parseConstraint);
  const [name, operator, value, ...extra] = texts(field) ?? [];
  if (name === undefined || operator === undefined || extra.length > 0)
    throw field.problem(
      'A constraint has two or three parts.',
      'Write it as ["hostname", "UNIQUE"] or ["rack", "IS", "r1"].',
    );
  return field.checked(() => constraintOf(name.trim(), operator.trim(), value));
}

function readHealthCheck(field: Field): HealthCheck {
  const check = field.members();
  const protocol = check.protocol ? oneOf(check.protocol, HEALTH_PROTOCOLS) : 'HTTP';
  const port = check.port?.count(PORT_MAX);
  const command = check.command?.isObject ? check.command.members().value : check.command;
  const target = port ? { port } : { portIndex: check.portIndex?.count() ?? 0 };
  return {
    protocol,
    ...(protocol === 'COMMAND' ? { command: command?.text() } : target),
    path: check.path?.text(),
    gracePeriodSeconds: check.gracePeriodSeconds?.amount() ?? 300,
    intervalSeconds: check.intervalSeconds?.amount() ?? 60,
    timeoutSeconds: check.timeoutSeconds?.amount() ?? 20,
    delaySeconds: check.delaySeconds?.amount() ?? 15,
    maxConsecutiveFailures: check.maxConsecutiveFailures?.count() ?? 3,
  };
}

export function readFetch(field: Field): Fetch {
  const { uri, extract, executable, cache, destPath }: Members = field.isObject ? field.members() : { uri: field };
  if (!uri) throw field.problem("'uri' is missing.", 'Give the address of what is to be fetched.');
  return {
    uri: uri.text(),
    extract: extract?.boolean() ?? true,
    executable: executable?.boolean() ?? false,
    cache: cache?.boolean() ?? false,
    destPath: destPath?.text(),
  };
}

/** An app with a volume cannot have two instances on it, so its old ones go first. */
function readUpgradeStrategy(app: Members, container: Members | undefined): UpgradeStrategy {
  const volumes = container?.volumes?.items().map((volume) => volume.members()) ?? [];
  const isResident = volumes.some(({ persistent, external }) => persistent ?? external);
  const { minimumHealthCapacity, maximumOverCapacity } = app.upgradeStrategy?.members() ?? {};
  return {
    minimumHealthCapacity: minimumHealthCapacity?.amount(1) ?? (isResident ? 0.5 : 1),
    maximumOverCapacity: maximumOverCapacity?.amount(1) ?? (isResident ? 0 : 1),
  };
}

/** `group` is the path that a relative id is under. */
export function readApp(field: Field, group = '/'): App {
  const app = field.members();
  const container = app.container?.members();
  return {
    format: 'marathon',
    id: app.id ? posix.resolve(group, app.id.text().trim()) : UNNAMED,
    instances: app.instances?.count() ?? 1,
    amounts: {
      cpus: app.cpus?.amount() ?? 1,
      mem: app.mem?.amount() ?? 128,
      disk: app.disk?.amount() ?? 0,
      gpus: app.gpus?.count() ?? 0,
    },
    cmd: app.cmd?.literal() || undefined,
    args: texts(app.args),
    user: app.user?.text(),
    env: pairsOf(app.env),
    labels: pairsOf(app.labels),
    fetch:
      [app.fetch, app.uris].map((list) => list?.items().map(readFetch) ?? []).find(({ length }) => length > 0) ?? [],
    container: container && {
      type: container.type?.text().toUpperCase() ?? 'DOCKER',
      image: container.docker?.members().image?.text(),
    },
    ...readNetworking(app),
    healthChecks: app.healthChecks?.items().map(readHealthCheck) ?? [],
    constraints: app.constraints?.items().map(readConstraint) ?? [],
    role: app.role?.text().trim(),
    acceptedResourceRoles: texts(app.acceptedResourceRoles)?.map((role) => role.trim()),
    upgradeStrategy: readUpgradeStrategy(app, container),
    backoffSeconds: app.backoffSeconds?.amount() ?? 1,
    backoffFactor: app.backoffFactor?.amount() ?? 1.15,
    maxLaunchDelaySeconds: app.maxLaunchDelaySeconds?.amount() ?? 300,
    taskKillGracePeriodSeconds: app.taskKillGracePeriodSeconds?.amount(),
  };
}
