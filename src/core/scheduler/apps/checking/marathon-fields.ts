// Every field of Marathon's app definition, of any release, and ours.
import { badValue } from '../../../flags/bad-value.js';
import { HEALTH_PROTOCOLS } from '../app.js';
import { APP_KINDS } from '../deployable.js';
import { KILL_SELECTIONS, PLACEMENTS } from '../details.js';
import { readConstraint, STATUS_FIELDS } from '../marathon-app.js';
import * as common from './common-fields.js';
import type { Format } from './misplaced.js';
import {
  amount,
  boolean,
  count,
  described,
  each,
  either,
  type Fields,
  ignored,
  list,
  map,
  name,
  object,
  refused,
  reported,
  type Shape,
  text,
  word,
  size,
} from './shapes.js';

const { port, seconds, someSeconds, secret, OWN_ADDRESS } = common;
const ID_PART = /^(?:[a-z\d](?:[a-z\d.-]*[a-z\d])?|\.{0,2})$/;

const path = name((id) => {
  if (id.split('/').every((part) => ID_PART.test(part))) return;
  const nextStep = "Use lower-case letters, digits, '-' and '.', in parts that '/' divides, such as /shop/web-1.";
  throw badValue(`'${id}' cannot be an id.`, nextStep);
});

const constraint: Shape = {
  schema: { type: ['array', 'string'], items: text.schema, minItems: 2, maxItems: 3 },
  clean(field) {
    const { field: subject, operator, value } = readConstraint(field);
    return value === undefined ? [subject, operator] : [subject, operator, value];
  },
};

const protocol = name((value) => {
  if (!/^(?:tcp|udp|tcp, ?udp|udp, ?tcp)$/i.test(value))
    throw badValue(`'${value}' is not a protocol of a port.`, "Give 'tcp', 'udp' or 'udp,tcp'.");
});

const PORT_FIELDS: Fields = { protocol, name: name(), labels: ignored('There are no virtual addresses.') };

const portMappings = list(
  object({
    containerPort: port,
    hostPort: port,
    servicePort: port,
    ...PORT_FIELDS,
    networkNames: ignored('A task is on one network.'),
  }),
);

const KEEP_DATA = "Give a 'hostPath', and keep the app on that agent with a constraint.";

const volume = object(
  {
    containerPath: name(),
    hostPath: name(),
    mode: common.volumeMode,
    persistent: refused('Persistent volumes are not supported.', KEEP_DATA),
    external: refused('External volumes are not supported.', KEEP_DATA),
    secret,
  },
  ['containerPath'],
);

const container = object({
  type: common.containerType,
  docker: object({
    ...common.DOCKER_FIELDS,
    network: word(['HOST', 'BRIDGE', 'NONE'], { USER: OWN_ADDRESS }),
    portMappings,
    parameters: common.pairs,
    ...each(
      ['credential', 'pullConfig'],
      refused('Logins are not supported here.', "Use the agent's --docker_config."),
    ),
  }),
  portMappings,
  volumes: list(volume),
  appc: refused('AppC images are not supported.', 'Use a Docker image.'),
  linuxInfo: refused('Seccomp and IPC settings are not supported.', "Use Docker's 'parameters'."),
});

const healthCheck = object({
  protocol: word(HEALTH_PROTOCOLS),
  path: text,
  port,
  portIndex: count(),
  command: either(object({ value: text }, ['value']), text),
  gracePeriodSeconds: seconds,
  intervalSeconds: someSeconds,
  timeoutSeconds: seconds,
  delaySeconds: seconds,
  maxConsecutiveFailures: count({ most: 2 ** 31 - 1 }),
  ignoreHttp1xx: ignored('A check passes on the statuses 200 to 399.'),
  ipProtocol: ignored('Checks use IPv4.', 'IPv4'),
});

const network = object(
  {
    mode: word(['host', 'container/bridge'], { container: OWN_ADDRESS }),
    ...each(['name', 'labels'], ignored("The bridge is Docker's default one.")),
  },
  ['mode'],
);

const unreachableStrategy = object({
  inactiveAfterSeconds: seconds,
  expungeAfterSeconds: ignored('A task that was replaced is killed when its agent returns.', 0),
});

const dependencies = ignored('Apps start in no particular order.');
export const PODS = ['Pods are not supported.', 'Make an app of each container.'] as const;

/** Those of an app that a one-off task has too. */
const TASK_FIELDS: Fields = {
  cmd: described('A line for the shell.', text),
  args: described("A program and its arguments, or those of an image's entrypoint.", list(text)),
  user: described('Whom it runs as.', name()),
  env: described('Environment variables.', common.environment),
  labels: map(text),
  cpus: described('CPUs for each task. The default is 1.', amount()),
  mem: described('MiB of memory for each task. The default is 128.', size),
  disk: described('MiB of sandbox for each task.', size),
  gpus: count(),
  role: described('The role whose share and reservations it uses.', common.role),
  acceptedResourceRoles: described("Whose reservations it may use, with '*' for none.", list(common.role)),
  constraints: described('Each is [field, operator, value].', list(constraint)),
  fetch: described('What to download into the sandbox.', common.fetched),
  uris: list(name()),
  container,
  networks: list(network, 1),
  portDefinitions: described('Ports on the host network.', list(object({ port, ...PORT_FIELDS }))),
  ports: list(port),
  requirePorts: described('Whether the numbers of its ports are those on the host.', boolean),
  healthChecks: list(healthCheck),
  backoffSeconds: seconds,
  backoffFactor: amount({ least: 1 }),
  maxLaunchDelaySeconds: seconds,
  taskKillGracePeriodSeconds: described('From SIGTERM to SIGKILL.', seconds),
  unreachableStrategy: either(unreachableStrategy, word(['disabled'])),
  priority: described('Its claim on offers, beside others that wait.', common.priority),
  retries: described('How often a job that fails is tried again.', common.retries),
  timeLimitSeconds: described('How long one attempt of a job may run.', someSeconds),
  dependencies,
  readinessChecks: ignored('An instance is ready once it passes its health check.'),
  check: ignored('Only health checks are run.'),
  resourceLimits: ignored('A task is limited to what it asks for.'),
  tty: ignored('A task has no terminal.'),
  executorResources: ignored('Commands need no executor.'),
  residency: ignored('It applies to persistent volumes.'),
  taskRateLimit: ignored("Use 'backoffSeconds'."),
  secrets: secret,
  ipAddress: common.ipPerTask,
  executor: refused(
    "Marathon's custom executors are not supported.",
    "Use Singularity's 'customExecutorCmd'.",
    '//cmd',
  ),
  storeUrls: refused('The artifact store is not supported.', "Use 'fetch'."),
  ...each(['$schema', ...STATUS_FIELDS], reported),
};

const APP_FIELDS: Fields = {
  instances: described('How many to keep running. The default is 1.', common.instances),
  kind: described("The default is 'scheduled' with a schedule, and 'service' without.", word(APP_KINDS)),
  schedule: described("When a job runs, in cron's syntax.", name()),
  timeZone: described('That of the schedule. The default is UTC.', common.timeZone),
  allowOverlap: described('Whether a run may start before the last has ended.', boolean),
  placement: word(PLACEMENTS),
  rackAttribute: described('The attribute over whose values instances are spread evenly.', name()),
  upgradeStrategy: object(each(['minimumHealthCapacity', 'maximumOverCapacity'], amount({ most: 1 }))),
  killSelection: word(KILL_SELECTIONS),
};

const SYNONYMS = {
  name: 'id',
  command: 'cmd',
  arguments: 'args',
  memory: 'mem',
  memoryMb: 'mem',
  diskMb: 'disk',
  numPorts: 'ports',
  replicas: 'instances',
  count: 'instances',
  environment: 'env',
  cron: 'schedule',
  containerInfo: 'container',
  healthcheck: 'healthChecks',
};

export const MARATHON_APP: Format = {
  shape: object({ id: described('A path, such as /shop/web.', path), ...TASK_FIELDS, ...APP_FIELDS }),
  synonyms: SYNONYMS,
};

const onlyForApps = refused(
  'A task that runs once cannot have this.',
  "Remove it, or use 'mesosctl app deploy'.",
  1,
  'run-once',
);

export const ONE_OFF_TASK: Format = {
  shape: object({ id: name(), ...TASK_FIELDS, ...each(Object.keys(APP_FIELDS), onlyForApps) }),
  synonyms: Object.fromEntries(Object.entries(SYNONYMS).filter(([, field]) => !(field in APP_FIELDS))),
};

/** What a group holds is checked as files are. */
const members: Shape = { schema: { $ref: '#' }, clean: () => undefined };

export const MARATHON_GROUP: Format = {
  shape: object({
    id: path,
    apps: members,
    groups: members,
    pods: refused(...PODS),
    dependencies,
    enforceRole: ignored("Give each app a 'role'."),
    ...each(['$schema', 'version', 'versionInfo'], reported),
  }),
  synonyms: {},
};
