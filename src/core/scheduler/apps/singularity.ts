// Singularity's deploy, with its request if that is at hand, as far as placement goes.
import type { Field } from '../../documents/field.js';
import { fromMilli, toMilli } from '../../resources/scalar.js';
import { type Constraint, constraintOf } from '../matching/constraints.js';
import { ANY_PORT } from '../matching/needs.js';
import { type AppPort, PORT_MAX, type Workload } from './app.js';
import { type Members, texts, UNNAMED } from './field-values.js';

export const RACK_ATTRIBUTE = 'rackid';

/** A port that is not literal is an index into those from the offer. */
export interface Mapping {
  readonly hostPort: number;
  readonly isLiteral: boolean;
  readonly containerPort: number | undefined;
  readonly isContainerPortLiteral: boolean;
  readonly protocol: string;
  readonly field: string;
}

/** Under whichever names a call to Singularity, or its reply, has them. */
export function requestAndDeploy<T>(holder: Readonly<Partial<Record<string, T>>>): { request?: T; deploy?: T } {
  return {
    request: holder.updatedRequest ?? holder.request,
    deploy: holder.deploy ?? holder.pendingDeploy ?? holder.activeDeploy,
  };
}

export function executorAmountsOf(deploy: Members): Record<'cpus' | 'mem' | 'disk', number> {
  const { cpus, memoryMb, diskMb } = (deploy.customExecutorCmd && deploy.customExecutorResources?.members()) ?? {};
  return { cpus: cpus?.amount() ?? 0, mem: memoryMb?.amount() ?? 0, disk: diskMb?.amount() ?? 0 };
}

/** Each task gets an executor to itself, so the two are simply added, in thousandths. */
function amountsOf(deploy: Members): Workload['amounts'] {
  const { cpus, memoryMb, diskMb } = deploy.resources?.members() ?? {};
  const executor = executorAmountsOf(deploy);
  const sum = (own: number, executors: number): number => fromMilli(toMilli(own) + toMilli(executors));
  return {
    cpus: sum(cpus?.amount() ?? 1, executor.cpus),
    mem: sum(memoryMb?.amount() ?? 64, executor.mem),
    disk: sum(diskMb?.amount() ?? 0, executor.disk),
  };
}

export function mappingsOf({ containerInfo }: Members): Mapping[] {
  const mappings = containerInfo?.members().docker?.members().portMappings?.items() ?? [];
  return mappings.map((field) => {
    const { hostPortType, hostPort, containerPortType, containerPort, protocol } = field.members();
    return {
      hostPort: hostPort?.count(PORT_MAX) ?? 0,
      isLiteral: hostPortType?.text() === 'LITERAL',
      containerPort: containerPort?.count(PORT_MAX),
      isContainerPortLiteral: containerPortType?.text() !== 'FROM_OFFER',
      protocol: protocol?.text() ?? 'tcp',
      field: field.path,
    };
  });
}

/** `numPorts` come from the offer, and the literal ones follow them. */
function portsOf(deploy: Members): AppPort[] {
  const count = deploy.resources?.members().numPorts;
  const offered = Array.from({ length: count?.count(PORT_MAX) ?? 0 }, () => ({
    hostPort: ANY_PORT,
    protocol: 'tcp',
    field: count?.path ?? '',
  }));
  const literal = mappingsOf(deploy)
    .filter(({ isLiteral, hostPort }) => isLiteral && hostPort > 0)
    .map(({ hostPort, containerPort, protocol, field }) => ({ hostPort, containerPort, protocol, field }));
  return [...offered, ...literal];
}

export function attributeConstraints(request: Members): Constraint[] {
  const attributes = (request.requiredAgentAttributes ?? request.requiredSlaveAttributes)?.members() ?? {};
  const required = Object.entries(attributes).flatMap(([name, value]) =>
    value ? [value.checked(() => constraintOf(name, 'IS', value.literal()))] : [],
  );
  const racks = texts(request.rackAffinity)?.map((rack) => rack.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`));
  return racks ? [...required, constraintOf(RACK_ATTRIBUTE, 'LIKE', racks.join('|'))] : required;
}

export function readDeploy(deployField: Field, requestField?: Field): Workload {
  const [deploy, request] = [deployField.members(), requestField?.members() ?? {}];
  const isSeparate = /^(?:SEPARATE|SPREAD_ALL)/.test((request.agentPlacement ?? request.slavePlacement)?.text() ?? '');
  return {
    format: 'singularity',
    id: (deploy.requestId ?? request.id)?.text() ?? UNNAMED,
    instances: request.instances?.count() ?? 1,
    amounts: amountsOf(deploy),
    ports: portsOf(deploy),
    constraints: [...attributeConstraints(request), ...(isSeparate ? [constraintOf('hostname', 'UNIQUE')] : [])],
    role: request.requiredRole?.text(),
  };
}
