import { groupBy } from '../../../runtime/collections.js';
import { type App, type HealthCheck, isApp } from '../../../scheduler/apps/app.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { latestOf } from '../lookups.js';
import { appName, appOf, mayBeSame } from './declines.js';
import { hostPortAt, listeningOf, type Port, portVariablesIn } from './listening.js';

type Fault = Omit<Conclusion, 'from'>;

interface Target {
  readonly port: Port;
  /** It knocks from within the task's own network, rather than at the agent's address. */
  readonly isInside: boolean;
  readonly words: string;
}

const ADDRESS = /(localhost|127\.0\.0\.1|\$\{?HOST\}?)[: ](\d{2,5}\b|\$\{?PORT\w{0,40})/;

function insidePortAt(app: App, index: number): Port {
  return app.ports[index]?.containerPort || hostPortAt(app, index);
}

function targetOf(app: App, { protocol, port, portIndex, command = '' }: HealthCheck): Target | undefined {
  if (portIndex !== undefined)
    return { port: insidePortAt(app, portIndex), isInside: true, words: `portIndex ${portIndex}` };
  if (port !== undefined)
    return { port, isInside: protocol.startsWith('MESOS_') || app.network === 'container', words: `port ${port}` };
  const [words, host = '', written = ''] = ADDRESS.exec(command) ?? [];
  if (!words) return undefined;
  return { port: portVariablesIn(written, app)[0] ?? Number(written), isInside: !host.includes('HOST'), words };
}

function indexFault(app: App, { portIndex, protocol }: HealthCheck): Fault | undefined {
  if (portIndex === undefined) return undefined;
  const port = app.ports[portIndex];
  const opening = `The ${protocol} health check of ${app.id} uses portIndex ${portIndex}`;
  if (port?.protocol === 'udp')
    return {
      summary: `${opening}, and that port (${insidePortAt(app, portIndex)}) is udp only.`,
      fix: 'Check a tcp port, or use a COMMAND check.',
    };
  if (port) return undefined;
  const has = listed(
    app.ports.map((each, index) => `${each.containerPort || each.servicePort || `$PORT${index}`} (index ${index})`),
  );
  return {
    summary: `${opening}, but the app has ${has ? `only ${has}` : 'no ports'}.`,
    fix: `portIndex is a position in portMappings or portDefinitions, counted from 0, and not a port's number. ${has ? 'Give one of those' : 'Declare the port'}, or name a number with "port".`,
  };
}

/** On a bridge, a host port and its container port are two ends of one mapping, and each can be reached from one side only. */
function wrongSideFault(app: App, check: HealthCheck, { port, isInside, words }: Target): Fault | undefined {
  if (app.network !== 'bridge' || check.portIndex !== undefined) return undefined;
  const ends = app.ports.map((_port, index) => ({
    index,
    host: hostPortAt(app, index),
    inside: insidePortAt(app, index),
  }));
  if (ends.some(({ host, inside }) => port === (isInside ? inside : host))) return undefined;
  const meant = ends.find(({ host, inside }) => port === (isInside ? host : inside));
  if (!meant && isInside) return undefined;
  const where = isInside ? 'inside the container' : 'on the agent';
  const truth = meant
    ? `container port ${meant.inside} is published as host port ${meant.host}`
    : `no mapping publishes it (the container's ports are ${listed(ends.map(({ inside }) => String(inside))) || 'none'})`;
  const fix =
    check.protocol === 'COMMAND'
      ? `Check localhost:${meant?.inside ?? "the container's port"}.`
      : `Replace "port" with "portIndex": ${meant?.index ?? 0}.`;
  return { summary: `The ${check.protocol} health check of ${app.id} tries ${words} ${where}, but ${truth}.`, fix };
}

function mismatchFix(app: App, target: Port, listened: Port): string {
  if (app.network !== 'host')
    return typeof listened === 'number'
      ? `Set containerPort to ${listened} and check that mapping's portIndex, or listen on ${target}.`
      : `Listen on ${target}: ${listened} is the agent's end of the mapping. Or set containerPort to 0, which makes the two the same.`;
  if (typeof listened !== 'number')
    return `Check "portIndex": ${listened.slice('$PORT'.length)}, which is the port in ${listened}.`;
  if (typeof target === 'number') return `Check "port": ${listened}, or listen on ${target}.`;
  return `Listen on ${target}, or set requirePorts: true with port ${listened} and have the agents offer ${listened}, or give the check "port": ${listened}.`;
}

function describeReached(app: App, { words }: Target, reached: Port): string {
  if (typeof reached === 'number')
    return words.includes(String(reached)) ? words : `${words}, which is port ${reached}`;
  return `${words}, a host port picked at random${app.network === 'host' && !app.requirePorts ? ' (host networking without requirePorts)' : ''}`;
}

function mismatchFault(app: App, check: HealthCheck, target: Target): Fault | undefined {
  const listening = listeningOf(app);
  const mapping =
    target.isInside || app.network === 'host'
      ? -1
      : app.ports.findIndex((_port, index) => hostPortAt(app, index) === target.port);
  const reached = mapping < 0 ? target.port : insidePortAt(app, mapping);
  const [listened] = listening?.ports ?? [];
  if (!listening || listened === undefined || listening.ports.includes(reached)) return undefined;
  const isRandom = typeof reached !== 'number';
  const isCertain = listening.isStated && isRandom;
  // A number that the definition gives elsewhere may be a second port of the server's, such as one for management.
  if (
    !isRandom &&
    [app.cmd, ...(app.args ?? []), ...app.env.values()].some((text) => text?.match(/\d+/g)?.includes(String(reached)))
  )
    return undefined;
  return {
    severity: isCertain ? 'error' : 'warning',
    summary: `The ${check.protocol} health check of ${app.id} tries ${describeReached(app, target, reached)}, but ${listening.words} ${listed(listening.ports.map(String))}. ${isCertain ? 'The' : 'Unless it also serves the port that is tried, the'} check can never pass, and the task is killed again and again.`,
    fix: mismatchFix(app, reached, listened),
  };
}

function faultOf(app: App, check: HealthCheck): Fault | undefined {
  const target = targetOf(app, check);
  return (
    indexFault(app, check) ?? (target && (wrongSideFault(app, check, target) ?? mismatchFault(app, check, target)))
  );
}

/** Checks that found nothing listening, for an app that never passed one. */
function* neverAnswered(events: readonly Known<'healthEvent'>[]): Generator<Conclusion> {
  const byEvent = groupBy(events, ({ event }) => event);
  for (const refusals of groupBy(byEvent.get('refused') ?? [], ({ appId }) => appId && appOf(appId)).values()) {
    const last = latestOf(refusals);
    const isOfApp = ({ appId }: Known<'healthEvent'>): boolean => mayBeSame(appId, last.appId);
    const kill = byEvent.get('killed')?.find(isOfApp);
    const isExcused =
      !kill && byEvent.get('excused')?.some((excuse) => isOfApp(excuse) && excuse.lastSeen >= last.lastSeen);
    if (isExcused || byEvent.get('passed')?.some(isOfApp)) continue;
    const addresses = listed([...new Set(refusals.flatMap(({ host, port }) => (port ? [`${host}:${port}`] : [])))]);
    yield {
      severity: 'warning',
      summary: `${appName(last.appId ?? kill?.appId)} never passes its health check${kill ? ' and is killed' : ''}: nothing listens ${addresses ? `on ${addresses}` : 'where it is checked'}. That suggests that the server uses another port than the one that it was given.`,
      fix: "Have it listen on $PORT0 (on a bridge, on the containerPort) and on all addresses, or point the check's portIndex or port at the real one. If it is only slow to start, raise gracePeriodSeconds.",
      from: kill ? [...refusals, kill] : refusals,
      about: last.appId && appOf(last.appId),
    };
  }
}

function* check(facts: Facts): Generator<Conclusion> {
  const events = facts.of('healthEvent');
  for (const fact of facts.of('definition')) {
    const app = fact.workload;
    if (!isApp(app) || fact.healthy) continue;
    for (const each of app.healthChecks) {
      const fault = faultOf(app, each);
      if (fault) yield { ...fault, from: [fact], about: app.id };
    }
  }
  for (const fact of events.filter(({ event }) => event === 'noSuchIndex'))
    yield {
      summary:
        "A health check's portIndex is not the position of any of the app's ports, so the definition is refused.",
      fix: 'Count portIndex from 0 in portMappings or portDefinitions, declare the port there, or name a number with "port".',
      from: [fact],
    };
  yield* neverAnswered(events);
}

export const healthCheckWrongPort: Rule = {
  code: 'health-check-wrong-port',
  title: 'A health check tries a port that the app does not listen on',
  explanation:
    'With host networking, the numbers in ports and portDefinitions are only service ports. Unless requirePorts is set, the task gets random ones in $PORT0 and so on, and portIndex checks those. A server on a fixed port then works but is killed as unhealthy. On a bridge, the usual slip is to check the container port from outside, or the host port from inside.',
  stage: 'running',
  check,
};
