// The rules that relate the fields of Singularity's request and deploy.
import { fieldOfValue } from '../../../documents/value-field.js';
import { isJobKind, isJsonObject, type JsonObject } from '../deployable.js';
import { mappingsOf } from '../singularity.js';
import { COMMON_RULES, KIND_FIELDS, type Paths, PORT_FIELDS, type Rule } from './rules.js';

export const SINGULARITY_PATHS: Paths = {
  resources: 'deploy.resources',
  command: 'deploy.command',
  container: 'deploy.containerInfo',
  healthCheck: () => 'deploy.healthcheck',
  kind: 'request.requestType',
  schedule: 'request.schedule',
  retries: 'request.numRetriesOnFailure',
  timeLimit: 'request.taskExecutionTimeLimitMillis',
  placement: 'request.agentPlacement',
};

function partsOf({ request, deploy }: JsonObject): Record<'request' | 'deploy', JsonObject> {
  return { request: isJsonObject(request) ? request : {}, deploy: isJsonObject(deploy) ? deploy : {} };
}

const idsAgree: Rule = {
  about: ['id', 'requestId'],
  *check({ document }) {
    const { request, deploy } = partsOf(document);
    if (!request.id) yield ['request', "'id' is missing.", 'Name the request, as in "id": "web".'];
    else if (deploy.requestId && deploy.requestId !== request.id)
      yield ['deploy.requestId', `The request's id is ${JSON.stringify(request.id)}.`, 'Make the two the same.'];
  },
};

const mappingsHavePorts: Rule = {
  about: PORT_FIELDS,
  *check({ app, document }) {
    const mappings = mappingsOf(fieldOfValue(partsOf(document).deploy, 'deploy').members());
    const offered = app.ports.filter(({ hostPort }) => !hostPort).length;
    for (const { field, isLiteral, hostPort, containerPort, isContainerPortLiteral } of mappings) {
      const path = `deploy.${field}`;
      const first = mappings.find((other) => !other.isLiteral && other.hostPort === hostPort);
      if (isLiteral && hostPort === 0) yield [path, 'Port 0 cannot be a literal one.', "Use the type 'FROM_OFFER'."];
      else if (!isLiteral && hostPort >= offered) {
        const what = `It maps the offered port of index ${hostPort}, but 'numPorts' is ${offered}.`;
        yield [`${path}.hostPort`, what, "Raise 'resources.numPorts', or set 'hostPortType' to LITERAL."];
      } else if (!isContainerPortLiteral && (isLiteral || containerPort !== hostPort))
        yield [`${path}.containerPort`, 'An offered port can be mapped only to itself.', 'Give a LITERAL one.'];
      else if (!isLiteral && first?.containerPort !== containerPort)
        yield [path, `The offered port of index ${hostPort} is mapped twice.`, 'Give each mapping its own.'];
    }
  },
};

const instancesSuitKind: Rule = {
  about: KIND_FIELDS,
  *check({ app: { kind, placement }, document }) {
    const { instances = 1 } = partsOf(document).request;
    if (instances === 1) return;
    if (kind === 'on-demand') yield ['request.instances', 'It is ignored. Any number of runs may overlap.'];
    else if (isJobKind(kind)) yield ['request.instances', 'Each run of a job is one task.', 'Remove it.'];
    else if (placement === 'per-agent') yield ['request.instances', 'It is ignored. There is one on each agent.'];
  },
};

const argumentsAreUsed: Rule = {
  about: [],
  *check({ document }) {
    const { shell, arguments: words } = partsOf(document).deploy;
    if (shell && Array.isArray(words) && words.length > 0)
      yield ['deploy.arguments', "It is ignored. With 'shell', the command is the whole line."];
  },
};

export const SINGULARITY_RULES: readonly Rule[] = [
  idsAgree,
  ...COMMON_RULES,
  mappingsHavePorts,
  instancesSuitKind,
  argumentsAreUsed,
];
