// The rules that relate the fields of a definition, in either format.
import { DEFAULT_ROLE, isStrictSubrole } from '../../../resources/roles.js';
import { fixedPortsOf, scalarsOf } from '../app.js';
import { isJobKind, type JsonObject } from '../deployable.js';
import type { AppDetails } from '../details.js';
import { scheduleProblem } from '../schedule.js';

/** Where a format has what these rules speak of. */
export interface Paths {
  readonly resources: string;
  readonly command: string;
  readonly container: string;
  readonly healthCheck: (index: number) => string;
  readonly kind: string;
  readonly schedule: string;
  readonly retries: string;
  readonly timeLimit: string;
  readonly placement: string;
}

export interface Subject {
  readonly app: AppDetails;
  readonly document: JsonObject;
  readonly paths: Paths;
}

/** One with no next step is a notice. */
export type Remark = readonly [path: string, what: string, nextStep?: string];

export interface Rule {
  /** It is not applied if a field of one of these names is wrong in itself. */
  readonly about: readonly string[];
  check(subject: Subject): Iterable<Remark>;
}

export const KIND_FIELDS = ['kind', 'requestType', 'daemon', 'schedule', 'quartzSchedule'];
export const PORT_FIELDS = [
  'ports',
  'portDefinitions',
  'requirePorts',
  'portMappings',
  'numPorts',
  'network',
  'networks',
];

const hasCommand: Rule = {
  about: ['cmd', 'args', 'command', 'arguments', 'container', 'containerInfo', 'customExecutorCmd'],
  *check({ app: { cmd, args, container, customExecutor }, paths }) {
    if (!cmd?.trim() && !args && !container && !customExecutor)
      yield [paths.command, 'There is nothing to run.', `Give '${paths.command}', or an image.`];
  },
};

const asksForSomething: Rule = {
  about: [],
  *check({ app: { amounts, customExecutor }, paths }) {
    const { cpus = 0, mem = 0 } = scalarsOf(amounts);
    const executor = scalarsOf(customExecutor?.amounts ?? {});
    if (cpus + mem === (executor.cpus ?? 0) + (executor.mem ?? 0))
      yield [paths.resources, 'It asks for no CPU and no memory.', 'Ask for some, such as 0.1 cpus and 32 MiB.'];
  },
};

const containerCanRun: Rule = {
  about: ['type', 'docker', 'image', 'volumes', 'mesos', 'appc'],
  *check({ app: { container }, paths: { container: path } }) {
    if (container?.type === 'DOCKER' && !container.image)
      yield [path, 'A Docker container needs an image.', `Give '${path}.docker.image'.`];
    if (container?.type === 'MESOS')
      yield [`${path}.type`, 'Images and volumes in MESOS containers are not supported.', "Use the type 'DOCKER'."];
    for (const [index, { hostPath }] of container?.volumes.entries() ?? [])
      if (!hostPath) yield [`${path}.volumes[${index}]`, "'hostPath' is missing.", 'Say what is to be mounted.'];
  },
};

const portsDiffer: Rule = {
  about: PORT_FIELDS,
  *check({ app }) {
    const taken = new Set<string>();
    for (const { hostPort, containerPort, servicePort, protocol, name, field } of app.ports) {
      const number = hostPort || (containerPort === undefined && servicePort);
      const claims = number ? protocol.split(',').map((each) => `Port ${number}/${each}`) : [];
      if (name) claims.push(`The name '${name}'`);
      const twice = claims.find((claim) => taken.has(claim));
      if (twice) yield [field, `${twice} is given twice.`, 'Give each port a number and a name of its own.'];
      for (const claim of claims) taken.add(claim);
    }
  },
};

const checksHavePorts: Rule = {
  about: [...PORT_FIELDS, ...KIND_FIELDS, 'healthChecks', 'healthcheck'],
  *check({ app: { healthChecks, ports }, paths }) {
    for (const [index, { portIndex }] of healthChecks.entries()) {
      if (portIndex === undefined || portIndex < ports.length) continue;
      const has = ports.length === 0 ? 'there are no ports' : `the last is ${ports.length - 1}`;
      const nextStep = 'Ask for the port that it is to check. The first has the index 0.';
      yield [
        `${paths.healthCheck(index)}.portIndex`,
        `It checks the port of index ${portIndex}, but ${has}.`,
        nextStep,
      ];
    }
  },
};

const scheduleSuitsKind: Rule = {
  about: KIND_FIELDS,
  *check({ app: { kind, schedule }, paths }) {
    if (kind === 'scheduled' && !schedule)
      yield [paths.kind, 'A scheduled job needs a schedule.', `Give '${paths.schedule}', such as "0 3 * * *".`];
    if (kind !== 'scheduled' && schedule)
      yield [paths.schedule, 'Only a scheduled job has a schedule.', `Remove it, or change '${paths.kind}'.`];
  },
};

const scheduleIsSound: Rule = {
  about: ['scheduleType'],
  *check({ app: { schedule }, paths }) {
    const problem = schedule && scheduleProblem(schedule);
    if (problem) yield [paths.schedule, ...problem];
  },
};

const limitsSuitKind: Rule = {
  about: KIND_FIELDS,
  *check({ app, paths }) {
    const nextStep = `Remove it, or change '${paths.kind}'.`;
    if (isJobKind(app.kind)) {
      if (app.placement === 'per-agent') yield [paths.placement, 'A job cannot run on every agent.', nextStep];
      return;
    }
    if (app.retries > 0) yield [paths.retries, `A ${app.kind} is always started again.`, nextStep];
    if (app.timeLimitSeconds) yield [paths.timeLimit, `A ${app.kind} has no time limit.`, nextStep];
  },
};

const canBeReplaced: Rule = {
  about: ['upgradeStrategy'],
  *check({ app, paths }) {
    const [port] = fixedPortsOf(app);
    if (app.placement === 'per-agent' && port && app.upgradeStrategy.minimumHealthCapacity === 1) {
      const cause = `A new version cannot start while the old one holds port ${port} on every agent.`;
      const cure = app.keepsOldToTheEnd ? 'Pause it to update it.' : "Lower 'upgradeStrategy.minimumHealthCapacity'.";
      yield [paths.placement, `${cause} ${cure}`];
    }
  },
};

const acceptsItsOwnRole: Rule = {
  about: ['role', 'acceptedResourceRoles'],
  *check({ app: { role = DEFAULT_ROLE, acceptedResourceRoles: accepted } }) {
    if (accepted && !accepted.some((each) => each === DEFAULT_ROLE || each === role || isStrictSubrole(role, each))) {
      const what = `The role '${role}' is never offered what is reserved for ${accepted.join(' or ')}.`;
      yield ['acceptedResourceRoles', what, `Set 'role' to '${accepted[0]}', or accept '*'.`];
    }
  },
};

export const COMMON_RULES: readonly Rule[] = [
  hasCommand,
  asksForSomething,
  containerCanRun,
  portsDiffer,
  checksHavePorts,
  scheduleSuitsKind,
  scheduleIsSound,
  limitsSuitKind,
  canBeReplaced,
  acceptsItsOwnRole,
];
