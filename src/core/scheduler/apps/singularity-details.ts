// What running a request and deploy of Singularity's takes, beyond what singularity.ts reads.
import { posix } from 'node:path';
import type { Field } from '../../documents/field.js';
import { SECOND } from '../../runtime/clock.js';
import type { AppPort, HealthCheck } from './app.js';
import { type AppKind, isJobKind } from './deployable.js';
import { type AppDetails, DEFAULT_PRIORITIES, JOB_LOST_AFTER_SECONDS } from './details.js';
import { type Members, oneOf, pairsOf, texts, UNNAMED } from './field-values.js';
import { readFetch } from './marathon-app.js';
import { DEFAULT_TIME_ZONE, readContainer, readParameters } from './marathon-details.js';
import { attributeConstraints, executorAmountsOf, mappingsOf, RACK_ATTRIBUTE, readDeploy } from './singularity.js';

export const REQUEST_TYPES: Readonly<Record<string, AppKind>> = {
  SERVICE: 'service',
  WORKER: 'worker',
  SCHEDULED: 'scheduled',
  ON_DEMAND: 'on-demand',
  RUN_ONCE: 'run-once',
};

/** Tasks are dealt out over the offers in any case, which is what OPTIMISTIC asks for. */
export const AGENT_PLACEMENTS: Readonly<Record<string, AppDetails['placement']>> = {
  GREEDY: 'greedy',
  OPTIMISTIC: 'greedy',
  SEPARATE: 'separate',
  SEPARATE_BY_DEPLOY: 'separate',
  SEPARATE_BY_REQUEST: 'exclusive',
  SPREAD_ALL_AGENTS: 'per-agent',
  SPREAD_ALL_SLAVES: 'per-agent',
};

const NETWORKS = { HOST: 'host', BRIDGE: 'bridge', NONE: 'container' } as const;

/** Five quick failures reach Singularity's cool-down of two minutes. */
const BACKOFF = { backoffSeconds: 1, backoffFactor: 3, maxLaunchDelaySeconds: 120 };

function lookUp<T>(field: Field | undefined, table: Readonly<Record<string, T>>): T | undefined {
  return field && table[oneOf(field, Object.keys(table))];
}

/** Requests from before there were types have a schedule, or say whether they are a daemon. */
function kindOf({ requestType, schedule, quartzSchedule, daemon }: Members): AppKind {
  const unscheduled = daemon?.boolean() === false ? 'on-demand' : 'service';
  return lookUp(requestType, REQUEST_TYPES) ?? ((schedule ?? quartzSchedule) ? 'scheduled' : unscheduled);
}

function readJob(
  request: Members,
  kind: AppKind,
): Pick<AppDetails, 'schedule' | 'retries' | 'timeLimitSeconds' | 'allowOverlap'> {
  const { schedule, quartzSchedule, scheduleType, scheduleTimeZone, instances } = request;
  const text = (schedule ?? quartzSchedule)?.text();
  const syntax = !schedule || scheduleType?.text() === 'QUARTZ' ? 'quartz' : 'cron';
  const timeLimit = request.taskExecutionTimeLimitMillis?.amount();
  return {
    schedule:
      text === undefined ? undefined : { text, timeZone: scheduleTimeZone?.text() ?? DEFAULT_TIME_ZONE, syntax },
    retries: request.numRetriesOnFailure?.count() ?? 0,
    timeLimitSeconds: timeLimit && timeLimit / SECOND,
    allowOverlap: kind === 'on-demand' && instances?.count() !== 1,
  };
}

function readCommand(deploy: Members): Pick<AppDetails, 'cmd' | 'args'> {
  const [command, words] = [deploy.command?.literal() || undefined, texts(deploy.arguments) ?? []];
  if (command !== undefined && (deploy.shell?.boolean() ?? words.length === 0)) return { cmd: command };
  const args = command === undefined ? words : [command, ...words];
  return { args: args.length > 0 ? args : undefined };
}

/** On the bridge network, an offered port is published if a mapping names it. On any other, nothing is mapped. */
function portsOn(network: AppDetails['network'], ports: readonly AppPort[], deploy: Members): AppPort[] {
  if (network !== 'bridge') return ports.map((port) => ({ ...port, containerPort: undefined }));
  const mappings = mappingsOf(deploy).filter(({ isLiteral }) => !isLiteral);
  return ports.map((port, index) => {
    const own = port.hostPort ? [] : mappings.filter(({ hostPort }) => hostPort === index);
    if (!own[0]) return port;
    const protocol = [...new Set(own.map((mapping) => mapping.protocol))].join(',');
    return { ...port, containerPort: own[0].isContainerPortLiteral ? own[0].containerPort : 0, protocol };
  });
}

function readSetting(deploy: Members): Pick<AppDetails, 'container' | 'network'> {
  const docker = deploy.containerInfo?.members().docker?.members() ?? {};
  const network = docker.network ? oneOf(docker.network, ['HOST', 'BRIDGE', 'NONE']) : 'HOST';
  const older = [...pairsOf(docker.parameters)].map(([key, value]) => ({ key, value }));
  const newer = readParameters(docker.dockerParameters);
  const container = readContainer(deploy.containerInfo, network, newer.length > 0 ? newer : older);
  return { container, network: NETWORKS[network] };
}

/** Before `healthcheck`, its settings were fields of the deploy. */
function healthOptionsOf(deploy: Members): Members {
  return (
    deploy.healthcheck?.members() ?? {
      uri: deploy.healthcheckUri,
      portIndex: deploy.healthcheckPortIndex,
      protocol: deploy.healthcheckProtocol ?? deploy.healthCheckProtocol,
      intervalSeconds: deploy.healthcheckIntervalSeconds,
      responseTimeoutSeconds: deploy.healthcheckTimeoutSeconds,
      maxRetries: deploy.healthcheckMaxRetries,
    }
  );
}

/** Singularity only waits for a task's first pass, so the check never kills: the scheduler's deadline does. */
function readHealth(request: Members, deploy: Members): Pick<AppDetails, 'healthChecks' | 'healthyWithinSeconds'> {
  const options = healthOptionsOf(deploy);
  if (!options.uri || request.skipHealthchecks?.boolean() || deploy.skipHealthchecksOnDeploy?.boolean())
    return { healthChecks: [] };
  const port = options.portNumber?.count();
  const check: HealthCheck = {
    protocol: options.protocol?.text() === 'HTTPS' ? 'HTTPS' : 'HTTP',
    ...(port ? { port } : { portIndex: options.portIndex?.count() ?? 0 }),
    path: options.uri.text(),
    delaySeconds: options.startupDelaySeconds?.amount() ?? 0,
    gracePeriodSeconds: options.startupTimeoutSeconds?.amount() ?? 45,
    intervalSeconds: options.intervalSeconds?.amount() ?? 5,
    timeoutSeconds: options.responseTimeoutSeconds?.amount() ?? 5,
    maxConsecutiveFailures: 0,
  };
  const tries = (options.maxRetries?.count() ?? Infinity) + 1;
  const whileTrying = check.gracePeriodSeconds + tries * (check.intervalSeconds + check.timeoutSeconds);
  const allowed = deploy.deployHealthTimeoutSeconds?.amount() ?? Math.max(120, check.gracePeriodSeconds);
  return { healthChecks: [check], healthyWithinSeconds: check.delaySeconds + Math.min(whileTrying, allowed) };
}

export function readSingularity(requestField: Field, deployField: Field): AppDetails {
  const workload = readDeploy(deployField, requestField);
  const [request, deploy] = [requestField.members(), deployField.members()];
  const [kind, setting] = [kindOf(request), readSetting(deploy)];
  const mesosLabels = readParameters(deploy.mesosLabels).map(({ key, value }) => [key, value] as const);
  return {
    ...workload,
    ...setting,
    ...readCommand(deploy),
    ...readHealth(request, deploy),
    ...readJob(request, kind),
    ...BACKOFF,
    format: 'singularity',
    id: workload.id === UNNAMED ? UNNAMED : posix.resolve('/', workload.id),
    deployId: deploy.id?.text(),
    kind,
    instances: isJobKind(kind) ? 1 : workload.instances,
    user: (deploy.user ?? deploy.customExecutorUser)?.text(),
    env: pairsOf(deploy.env),
    labels: new Map([...pairsOf(deploy.labels), ...mesosLabels]),
    fetch: deploy.uris?.items().map(readFetch) ?? [],
    ports: portsOn(setting.network, workload.ports, deploy),
    requirePorts: false,
    customExecutor: deploy.customExecutorCmd && {
      cmd: deploy.customExecutorCmd.text(),
      amounts: executorAmountsOf(deploy),
      source: deploy.customExecutorSource?.text(),
    },
    priority: request.taskPriorityLevel?.amount() ?? DEFAULT_PRIORITIES[kind],
    constraints: attributeConstraints(request),
    placement: lookUp(request.agentPlacement ?? request.slavePlacement, AGENT_PLACEMENTS) ?? 'greedy',
    rackAttribute: request.rackSensitive?.boolean() ? RACK_ATTRIBUTE : undefined,
    upgradeStrategy: { minimumHealthCapacity: 1, maximumOverCapacity: 1 },
    keepsOldToTheEnd: true,
    killSelection: 'YOUNGEST_FIRST',
    unreachableStrategy: { inactiveAfterSeconds: isJobKind(kind) ? JOB_LOST_AFTER_SECONDS : 0 },
    steadyAfterSeconds: deploy.considerHealthyAfterRunningForSeconds?.amount() ?? 5,
  };
}
