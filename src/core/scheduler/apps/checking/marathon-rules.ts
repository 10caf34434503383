// The rules that relate the fields of an app or a task in Marathon's form.
import { isJobKind, isJsonObject } from '../deployable.js';
import { UNNAMED } from '../field-values.js';
import { COMMON_RULES, KIND_FIELDS, type Paths, PORT_FIELDS, type Rule } from './rules.js';

/** A task's id is its app's id and a UUID, and has at most 255 bytes. */
const ID_CHARACTERS_MAX = 200;
/** Marathon's API has these after an app's id. */
const RESERVED_NAMES = ['restart', 'tasks', 'versions'];
const SERVICE_PORTS = { first: 10_000, last: 20_000 };

export const MARATHON_PATHS: Paths = {
  resources: 'cpus',
  command: 'cmd',
  container: 'container',
  healthCheck: (index) => `healthChecks[${index}]`,
  kind: 'kind',
  schedule: 'schedule',
  retries: 'retries',
  timeLimit: 'timeLimitSeconds',
  placement: 'placement',
};

const isNamed: Rule = {
  about: ['id'],
  *check({ app: { id } }) {
    const last = id.slice(id.lastIndexOf('/') + 1);
    if (id === UNNAMED || last === '') yield ['id', "'id' is missing.", 'Name the app, as in "id": "web".'];
    if (RESERVED_NAMES.includes(last)) yield ['id', `An id cannot end in '${last}'.`, 'Choose another name.'];
    if (id.length > ID_CHARACTERS_MAX) yield ['id', `It is over ${ID_CHARACTERS_MAX} characters.`, 'Shorten it.'];
  },
};

const isNamedAsTask: Rule = {
  about: ['id'],
  *check({ app: { id } }) {
    if (!/^(?:\/\w[\w.-]*)+$/.test(id) || id.length > ID_CHARACTERS_MAX)
      yield ['id', 'This cannot be a name.', `Use at most ${ID_CHARACTERS_MAX} letters, digits, '_', '.' and '-'.`];
  },
};

const hasOneCommand: Rule = {
  about: [],
  *check({ app: { cmd, args } }) {
    if (cmd && args) yield ['args', "'cmd' is given too.", "Keep 'cmd' for a line of shell, or 'args' for a program."];
  },
};

const networkSuitsPorts: Rule = {
  about: [...PORT_FIELDS, 'container'],
  *check({ app: { network, container }, document }) {
    if (network === 'bridge' && !container)
      yield ['networks', 'Only a Docker container can be on the bridge.', 'Give an image, or use the host network.'];
    const outer = isJsonObject(document.container) ? document.container : {};
    const holders = { container: outer, 'container.docker': isJsonObject(outer.docker) ? outer.docker : {} };
    for (const [path, { portMappings }] of Object.entries(holders))
      if (network !== 'bridge' && Array.isArray(portMappings) && portMappings.length > 0)
        yield [
          `${path}.portMappings`,
          'Ports are mapped only on the bridge network.',
          "Use that, or 'portDefinitions'.",
        ];
  },
};

/** Users expect a port's number to be the host's. One in Marathon's range of service ports is taken to be meant as that. */
const portNumbersAreUsed: Rule = {
  about: PORT_FIELDS,
  *check({ app: { network, requirePorts, ports } }) {
    if (network !== 'host' || requirePorts) return;
    for (const [index, { servicePort: port, field }] of ports.entries())
      if (port && (port < SERVICE_PORTS.first || port > SERVICE_PORTS.last))
        yield [field, `The task gets a free port in $PORT${index}, and not ${port}, unless 'requirePorts' is true.`];
  },
};

const checksAreWhole: Rule = {
  about: ['healthChecks'],
  *check({ app: { healthChecks }, document }) {
    const written: readonly unknown[] = Array.isArray(document.healthChecks) ? document.healthChecks : [];
    for (const [index, { protocol, command }] of healthChecks.entries()) {
      const path = `healthChecks[${index}]`;
      if (protocol === 'COMMAND' && !command)
        yield [path, "'command' is missing.", 'Give {"value": "a line of shell"}.'];
      if (protocol !== 'COMMAND' && Object.hasOwn(written[index] ?? {}, 'command'))
        yield [`${path}.command`, `A check of the protocol ${protocol} runs no command.`, "Set 'protocol' to COMMAND."];
      if (index > 0) yield [path, 'It is ignored. A task has one health check, which is the first.'];
    }
  },
};

const fieldsSuitKind: Rule = {
  about: KIND_FIELDS,
  *check({ app, document }) {
    const nextStep = "Remove it, or change 'kind'.";
    if (document.timeZone && !app.schedule)
      yield ['timeZone', 'There is no schedule.', "Add 'schedule', or remove it."];
    if (isJobKind(app.kind)) {
      if (app.instances !== 1) yield ['instances', 'Each run of a job is one task.', nextStep];
      if (app.rackAttribute) yield ['rackAttribute', 'A job has no instances to spread.', nextStep];
    } else if (app.allowOverlap) yield ['allowOverlap', `A ${app.kind} has no runs.`, nextStep];
    if (app.placement === 'per-agent' && app.instances !== 1)
      yield ['instances', 'It is ignored. There is one instance on each agent.'];
  },
};

const variablesAreNamed: Rule = {
  about: [],
  *check({ app }) {
    for (const name of app.env.keys())
      if (name.includes('=')) yield [`env.${name}`, "A variable's name cannot have '='.", 'Write NAME: VALUE.'];
  },
};

const RULES = [
  ...COMMON_RULES,
  hasOneCommand,
  networkSuitsPorts,
  portNumbersAreUsed,
  checksAreWhole,
  variablesAreNamed,
];

export const APP_RULES: readonly Rule[] = [isNamed, ...RULES, fieldsSuitKind];
export const TASK_RULES: readonly Rule[] = [isNamedAsTask, ...RULES];
