// What running a Marathon app takes beyond what marathon-app.ts reads, and our additions to that format.
import type { Field } from '../../documents/field.js';
import type { App, HealthCheck } from './app.js';
import { APP_KINDS, isJobKind } from './deployable.js';
import {
  type AppContainer,
  type AppDetails,
  type AppVolume,
  DEFAULT_PRIORITIES,
  JOB_LOST_AFTER_SECONDS,
  KILL_SELECTIONS,
  PLACEMENTS,
} from './details.js';
import { type Members, oneOf } from './field-values.js';
import { readApp } from './marathon-app.js';

export const DEFAULT_TIME_ZONE = 'UTC';
const STEADY_AFTER_SECONDS = 2;
const TRIES_MAX = 100;
/** `container` stands for both USER and NONE, and the checks refuse USER. */
const DOCKER_NETWORKS = { host: 'HOST', bridge: 'BRIDGE', container: 'NONE' } as const;

function readVolume(field: Field): AppVolume {
  const { containerPath, hostPath, mode } = field.members();
  return {
    containerPath: containerPath?.text() ?? '',
    hostPath: hostPath?.text(),
    mode: mode ? oneOf(mode, ['RW', 'RO']) : 'RW',
  };
}

export function readParameters(list: Field | undefined): AppContainer['parameters'] {
  const parameters = list?.items().map((item) => item.members()) ?? [];
  return parameters.map(({ key, value }) => ({ key: key?.text() ?? '', value: value?.literal() ?? '' }));
}

/** Singularity's `containerInfo` has these fields too. A Mesos container with nothing in it is the same as none. */
export function readContainer(
  field: Field | undefined,
  dockerNetwork: AppContainer['dockerNetwork'],
  parameters: AppContainer['parameters'],
): AppContainer | undefined {
  const container = field?.members() ?? {};
  const docker = container.docker?.members() ?? {};
  const volumes = container.volumes?.items().map(readVolume) ?? [];
  const impliedType = container.docker ? 'DOCKER' : 'MESOS';
  const type = container.type ? oneOf(container.type, ['DOCKER', 'MESOS']) : impliedType;
  if (type === 'MESOS' && !docker.image && volumes.length === 0) return undefined;
  return {
    type,
    image: docker.image?.text(),
    dockerNetwork,
    forcePullImage: docker.forcePullImage?.boolean() ?? false,
    privileged: docker.privileged?.boolean() ?? false,
    parameters,
    volumes,
  };
}

/** Checks that Marathon would run itself are run by the agent here. They start at once, as Marathon's do. */
function onAgent(check: HealthCheck): HealthCheck {
  const { protocol, path = '/', delaySeconds } = check;
  return {
    ...check,
    path: protocol.includes('HTTP') ? path : undefined,
    delaySeconds: ['HTTP', 'HTTPS', 'TCP'].includes(protocol) ? 0 : delaySeconds,
  };
}

/** The longest that a task can take to pass its check before the agent would have killed it for failing. */
function secondsToPass(check: HealthCheck): number {
  const { delaySeconds, gracePeriodSeconds, intervalSeconds, timeoutSeconds, maxConsecutiveFailures } = check;
  const tries = Math.min(maxConsecutiveFailures, TRIES_MAX) + 1;
  return Math.max(delaySeconds, gracePeriodSeconds) + tries * (intervalSeconds + timeoutSeconds);
}

function readUnreachable(field: Field | undefined, fallback: number): AppDetails['unreachableStrategy'] {
  if (field && !field.isObject) return oneOf(field, ['disabled'] as const);
  return { inactiveAfterSeconds: field?.members().inactiveAfterSeconds?.amount() ?? fallback };
}

/** Nothing connects to a job or a worker, so it gets no port that it does not ask for. */
function portsAskedFor({ ports, network }: App, { portDefinitions, ports: numbers }: Members): App['ports'] {
  return network === 'host' && !portDefinitions && !numbers ? [] : ports;
}

export function readMarathon(field: Field): AppDetails {
  const [app, members] = [readApp(field), field.members()];
  const impliedKind = members.schedule ? 'scheduled' : 'service';
  const kind = members.kind ? oneOf(members.kind, APP_KINDS) : impliedKind;
  const parameters = readParameters(members.container?.members().docker?.members().parameters);
  const healthChecks = app.healthChecks.map(onAgent);
  return {
    kind,
    // V8 is many times slower to add to an object that starts with a spread, and every submitted task comes here.
    ...app,
    ports: kind === 'service' ? app.ports : portsAskedFor(app, members),
    container: readContainer(members.container, DOCKER_NETWORKS[app.network], parameters),
    healthChecks,
    priority: members.priority?.amount() ?? DEFAULT_PRIORITIES[kind],
    placement: members.placement ? oneOf(members.placement, PLACEMENTS) : 'greedy',
    rackAttribute: members.rackAttribute?.text(),
    killSelection: members.killSelection ? oneOf(members.killSelection, KILL_SELECTIONS) : 'YOUNGEST_FIRST',
    keepsOldToTheEnd: false,
    unreachableStrategy: readUnreachable(members.unreachableStrategy, isJobKind(kind) ? JOB_LOST_AFTER_SECONDS : 0),
    steadyAfterSeconds: STEADY_AFTER_SECONDS,
    healthyWithinSeconds: healthChecks[0] && secondsToPass(healthChecks[0]),
    schedule: members.schedule && {
      text: members.schedule.text().trim(),
      timeZone: members.timeZone?.text().trim() ?? DEFAULT_TIME_ZONE,
      syntax: 'cron',
    },
    retries: members.retries?.count() ?? 0,
    timeLimitSeconds: members.timeLimitSeconds?.amount(),
    allowOverlap: members.allowOverlap?.boolean() ?? false,
  };
}
