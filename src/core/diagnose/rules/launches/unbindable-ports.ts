// Ports that an agent offers, though a task could not bind them.
import { isLoopback } from '../../../flags/addresses.js';
import { Ranges } from '../../../resources/ranges.js';
import { groupBy } from '../../../runtime/collections.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion } from '../../finding.js';
import { portsText } from '../../words.js';

type Agent = Known<'agent'>;

/** Every loopback address is of one machine. Agents that share only a hostname may be in containers of their own. */
function machineOf({ ip, hostname }: { ip?: string; hostname?: string }): string | undefined {
  return ip !== undefined && isLoopback(ip) ? 'loopback' : (ip ?? hostname);
}

function portsOf({ total }: Agent): Ranges {
  return total?.ranges('ports') ?? Ranges.of([]);
}

function nameOf({ hostname, ip, port }: Agent): string {
  const host = hostname ?? ip;
  return host === undefined ? 'the agent' : `the agent at ${host}${port === undefined ? '' : `:${port}`}`;
}

function warning(summary: string, fix: string, from: Conclusion['from']): Conclusion {
  return { severity: 'warning', summary, fix, from };
}

function without(agent: Agent, ports: Ranges): string {
  const rest = portsOf(agent).difference(ports);
  const example = rest.isEmpty ? 'another range' : `ports:${rest.toString().replaceAll(' ', '')}`;
  return `restart ${nameOf(agent)} with ${example} in --resources`;
}

/** A log also has an agent's earlier selves, at the same address, and an agent that is down binds nothing. */
function neighbourhoods(facts: Facts): Agent[][] {
  const placed = facts.of('agent').filter((agent) => machineOf(agent) && agent.port && agent.isActive !== false);
  const machines = [...groupBy(placed, machineOf).values()];
  return machines.map((agents) => [...new Map(agents.map((agent) => [agent.port, agent])).values()]);
}

/** Two inputs may be of different clusters. An agent's id starts with that of the master which admitted it. */
function areOfOneCluster(a: Agent, b: Agent): boolean {
  const masterOf = ({ id }: Agent): string | undefined => id?.replace(/-S\d+$/, '');
  return a.origin === b.origin || masterOf(a) === masterOf(b);
}

function* overlaps(agents: readonly Agent[]): Generator<Conclusion> {
  for (const [index, agent] of agents.entries()) {
    const sharedWith = (other: Agent): Ranges => portsOf(agent).intersection(portsOf(other));
    const other = agents.slice(0, index).find((each) => areOfOneCluster(agent, each) && !sharedWith(each).isEmpty);
    if (!other) continue;
    const shared = sharedWith(other);
    yield warning(
      `Ports ${portsText(shared)} are offered by both ${nameOf(other)} and ${nameOf(agent)}, which are on one host. Two tasks can be given the same port, and the second will fail to bind it.`,
      `Give each agent ports of its own: ${without(agent, shared)}.`,
      [agent, other],
    );
  }
}

function daemonPorts(facts: Facts, agent: Agent, neighbours: readonly Agent[]): Map<number, string> {
  const masters = facts.of('master').filter((master) => machineOf(master) === machineOf(agent));
  const flags = facts.of('flags').find(({ origin, component }) => origin === agent.origin && component === 'agent');
  const owners = [
    ...masters.map(({ port }) => [port, "the master's"] as const),
    ...neighbours.map(({ port }) => [port, "another agent's"] as const),
    [agent.port ?? Number(flags?.flags.port), 'its own'] as const,
  ];
  return new Map(owners.flatMap(([port, whose]) => (port ? [[port, whose] as const] : [])));
}

function* clashes(
  facts: Facts,
  agent: Agent,
  neighbours: readonly Agent[],
  kernel?: Known<'kernelPorts'>,
): Generator<Conclusion> {
  const ports = portsOf(agent);
  const daemons = daemonPorts(facts, agent, neighbours);
  for (const [port, whose] of daemons) {
    if (!ports.has(port)) continue;
    yield warning(
      `Port ${port} is among those that ${nameOf(agent)} offers (${portsText(ports)}), but it is ${whose} port. A task that is given it cannot bind it.`,
      `Leave it out: ${without(agent, Ranges.ofValues([port]))}.`,
      [agent],
    );
  }
  if (!kernel) return;
  const ephemeral = ports.intersection(kernel.ephemeral);
  if (!ephemeral.isEmpty) {
    yield warning(
      `Ports ${portsText(ephemeral)} of ${nameOf(agent)} are in the kernel's ephemeral range (${portsText(kernel.ephemeral)}), so any outgoing connection may take one before a task binds it.`,
      `Either ${without(agent, ephemeral)}, or move net.ipv4.ip_local_port_range clear of them.`,
      [agent, kernel],
    );
  }
  const accounted = [agent, ...neighbours].reduce(
    (all, { used }) => (used ? all.union(used.ranges('ports')) : all),
    Ranges.ofValues([...daemons.keys()]),
  );
  const bound = ports.intersection(kernel.listening).difference(accounted);
  if (bound.isEmpty) return;
  yield warning(
    `Another process listens on ${bound.count === 1 ? 'port' : 'ports'} ${portsText(bound)}, which ${nameOf(agent)} offers as free. A task that is given one will fail with 'Address already in use'.`,
    `Find it with 'ss -ltnp sport = :${bound.lowest(1).join('')}'. Stop it, have it ask for the port if it is a task, or ${without(agent, bound)}.`,
    [agent, kernel],
  );
}

export function* unbindablePorts(facts: Facts): Generator<Conclusion> {
  const machines = neighbourhoods(facts);
  const kernels = new Map(facts.of('kernelPorts').map((kernel) => [kernel.agentId, kernel]));
  for (const agents of machines) {
    yield* overlaps(agents);
    for (const agent of agents) yield* clashes(facts, agent, agents, kernels.get(agent.id ?? ''));
  }
  // An agent's own log or command line gives its ports, but not where it is.
  for (const agent of facts.of('agent'))
    if (!machineOf(agent) && agent.id === undefined) yield* clashes(facts, agent, []);
}
