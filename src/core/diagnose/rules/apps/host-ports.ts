// Host ports that an app asks for by number: ones that no agent offers, and ones that it asks for twice.
import { Ranges } from '../../../resources/ranges.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { groupBy } from '../../../runtime/collections.js';
import { type AppPort, fixedPortsOf, isApp, type Workload } from '../../../scheduler/apps/app.js';
import { nameHost } from '../../../scheduler/matching/wording.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed, portsText } from '../../words.js';
import { holdersOf } from '../port-holders.js';
import { appName, type Decline, standingDeclines, mayBeSame } from './declines.js';
import { PUBLIC_AGENTS_ROLE } from './role-mismatch.js';
import { blockedBy, nameOf, portsBlocking, portsNamed, type Refused, untriedIn } from './trials.js';

const DEFAULT_PORTS = Ranges.of([{ begin: 31_000, end: 32_000 }]);
const DETAILED_MAX = 6;

function anyPortAdvice(workload: Workload | undefined): string {
  if (workload?.format === 'task') return 'Take ports from the offer';
  if (workload?.format === 'singularity') return 'Set hostPortType to FROM_OFFER';
  if (!workload || !isApp(workload)) return 'Set hostPort to 0 (or requirePorts to false) to take any offered port';
  return workload.network === 'host'
    ? 'Set requirePorts to false and listen on $PORT0'
    : 'Set hostPort to 0 to take any offered port';
}

function fixFor(ports: readonly number[], workload?: Workload, had = DEFAULT_PORTS): string {
  const all = had.union(Ranges.ofValues(ports)).toString().replaceAll(' ', '');
  return `${anyPortAdvice(workload)}, or add ${listed(ports.map(String))} to the agents' ports: --resources='ports:${all}'.`;
}

/** One sentence for each port that something holds on these agents. */
export function holdersText(facts: Facts, refusals: readonly Refused[]): string[] {
  return refusals.slice(0, DETAILED_MAX).flatMap((refused) =>
    portsBlocking([refused])
      .slice(0, DETAILED_MAX)
      .flatMap((port) => {
        const holders = holdersOf(facts, refused.host.agent, Ranges.ofValues([port]));
        return holders.length > 0 ? [`On ${nameHost(refused.host)}, ${port} is held by ${listed(holders)}.`] : [];
      }),
  );
}

function* tried(facts: Facts): Generator<Conclusion> {
  for (const { fact, refusals, summary, placed } of blockedBy(facts, 'port')) {
    const ports = portsBlocking(refusals);
    const had = refusals[0]?.host.total.ranges('ports');
    const ranges = [...new Set(refusals.map(({ host }) => portsText(host.total.ranges('ports')) || 'none'))];
    const why =
      placed.length > 0
        ? 'An agent can give a port to one instance only.'
        : `Their ports are ${ranges.slice(0, DETAILED_MAX).join('; ')}.`;
    const fix =
      placed.length > 0
        ? `${anyPortAdvice(fact.workload)}, run fewer instances, or add agents that offer ${listed(ports.map(String))}.`
        : fixFor(ports, fact.workload, had);
    yield { summary: [summary, why, ...holdersText(facts, refusals)].join(' '), fix, from: [fact] };
  }
}

function* assumed(facts: Facts): Generator<Conclusion> {
  for (const fact of untriedIn(facts)) {
    const { workload } = fact;
    const outside = fixedPortsOf(workload).filter((port) => !DEFAULT_PORTS.has(port));
    if (outside.length === 0) continue;
    yield {
      // The public agents of DC/OS offer nearly every port.
      severity: workload.acceptedResourceRoles?.includes(PUBLIC_AGENTS_ROLE) ? 'info' : 'warning',
      summary: `${nameOf(workload)} asks for ${portsNamed(outside)}, outside the ${portsText(DEFAULT_PORTS)} that agents offer by default. Unless yours offer more, no offer will ever match.`,
      fix: `${fixFor(outside, workload)} 'mesosctl diagnose --spec' tries it on the real agents.`,
      from: [fact],
    };
  }
}

function fromDecline({ fact, appId, hostname, offered, wantedPorts, from }: Decline<'portDecline'>): Conclusion {
  const usable = offered
    ?.filter(({ kind }) => fact.acceptedRoles?.includes(kind.reservedRole ?? DEFAULT_ROLE) ?? true)
    .ranges('ports');
  const named = [...new Set([...fact.ports, ...wantedPorts])];
  const missing = named.filter((port) => !usable?.has(port));
  const ports = missing.length > 0 ? missing : named;
  const offer = `the offer${hostname ? ` of ${hostname}` : ''}`;
  const reserved = [...(offered?.byReservedRole() ?? [])].filter(([, its]) =>
    ports.some((port) => its.ranges('ports').has(port)),
  );
  const has = usable ? ` (it has ${portsText(usable) || 'no ports'})` : '';
  if (ports.length === 0) {
    const fix = "Add ports to the agents' --resources, as in 'ports:[31000-32000]', or ask for fewer, with hostPort 0.";
    return {
      severity: 'warning',
      summary: `${appName(appId)} cannot get its host ports from ${offer}${has}.`,
      fix,
      from,
      about: appId ?? '',
    };
  }
  const why =
    reserved.length > 0
      ? `There it is reserved for role '${listed(reserved.map(([role]) => role))}', which acceptedResourceRoles must include.`
      : `Agents offer only ${portsText(DEFAULT_PORTS)} by default, and no port that a task holds.`;
  const summary = `${appName(appId)} asks for ${portsNamed(ports)}, which ${offer} does not hold${has}. ${why}`;
  return { summary, fix: fixFor(ports), from, about: appId ?? '' };
}

function* notOffered(facts: Facts): Generator<Conclusion> {
  yield* standingDeclines(facts, 'portDecline').map(fromDecline);
  yield* tried(facts);
  yield* assumed(facts);
  for (const fact of facts.of('unclaimedPort')) {
    const port = fact.port === undefined ? 'a host port' : portsNamed([fact.port]);
    yield {
      summary: `${appName(fact.appId)} maps ${port} into its container, but that port is not among the task's resources.`,
      fix: `Take the host port from the offer and list it in the task's ports resource. For a fixed one, add ${fact.port ?? 'it'} to the ports in the agents' --resources.`,
      from: [fact],
      about: port,
    };
  }
}

export const hostPortNotOffered: Rule = {
  code: 'host-port-not-offered',
  title: 'An app asks for a host port that the agents do not offer',
  explanation:
    "A host port is a resource, and an agent offers only 31000-32000 unless its --resources says otherwise. An app with a fixed hostPort, or with requirePorts, declines every offer without that port and waits for ever, however free the port is on the machine. Let the scheduler pick the port, or add it to the agents' resources.",
  stage: 'offering',
  check: notOffered,
};

const ONE_MAPPING =
  'For both protocols, use one mapping with protocol "udp,tcp". Otherwise give each its own host port, or 0 for any.';
const NO_PROTOCOL = "Mesos's ports have no protocol, so the task's ranges overlap and it is refused.";

function repeatsOf(workload: Workload): [number, AppPort[]][] {
  const ofExecutor = (workload.executor?.ports ?? []).map((hostPort) => ({
    hostPort,
    protocol: 'tcp',
    field: 'executor.resources',
  }));
  const isOnHost = isApp(workload) && workload.network === 'host';
  const numberOf = ({ hostPort, servicePort }: AppPort): number => hostPort || (isOnHost && servicePort) || 0;
  return [...groupBy<number, AppPort>([...workload.ports, ...ofExecutor], numberOf)].filter(
    ([port, uses]) => port > 0 && uses.length > 1,
  );
}

function* duplicates(facts: Facts): Generator<Conclusion> {
  const explained: string[] = [];
  for (const fact of facts.of('definition')) {
    const repeats = repeatsOf(fact.workload);
    if (repeats.length === 0) continue;
    explained.push(fact.workload.id);
    const isTask = fact.workload.format === 'task';
    const uses = repeats.flatMap(([, ports]) =>
      ports.map(({ field, protocol }) => (isTask ? field : `${field} (${protocol})`)),
    );
    const named = portsNamed(repeats.map(([port]) => port));
    yield {
      summary: `${nameOf(fact.workload)} asks for ${named} more than once, in ${listed([...new Set(uses)])}. ${NO_PROTOCOL}`,
      fix: isTask ? 'List each port once. One port serves both tcp and udp.' : ONE_MAPPING,
      from: [fact],
    };
  }
  for (const fact of facts
    .of('repeatedPorts')
    .filter(({ appId }) => !explained.some((id) => mayBeSame(id, appId)))
    .sort((a, b) => Number(a.appId === undefined) - Number(b.appId === undefined))) {
    const ports = fact.ports.length > 0 ? portsNamed(fact.ports) : 'a host port';
    const summary = `${appName(fact.appId)} asks for ${ports} more than once, most often as tcp and as udp. ${NO_PROTOCOL}`;
    yield { summary, fix: ONE_MAPPING, from: [fact], about: ports };
  }
  for (const fact of facts.of('publishedTwice'))
    yield {
      summary: `${appName(fact.appId)} cannot publish host port ${fact.port}, since Docker has already given it to another container, unknown to Mesos.`,
      fix: `Find that container with 'docker ps --filter publish=${fact.port}' on the agent and stop it, or set hostPort to 0. Publish ports through portMappings only, once each.`,
      from: [fact],
      about: `published ${fact.port}`,
    };
}

export const duplicateHostPort: Rule = {
  code: 'duplicate-host-port',
  title: 'One host port is asked for twice',
  explanation:
    'Mesos counts a port once, whatever its protocol. Mapping the same host port for tcp and for udp gives a task overlapping ranges, and the master refuses it with TASK_ERROR. One mapping with protocol "udp,tcp" serves both. Docker\'s "port is already allocated" is the same clash with a container that Mesos does not know of.',
  stage: 'launching',
  explains: ['host-port-not-offered'],
  check: duplicates,
};
