// Agents in the form that the scheduler's matcher takes.
import { Resources } from '../../resources/resources.js';
import type { Host } from '../../scheduler/matching/needs.js';
import type { Facts, Known } from '../facts/facts.js';

export interface KnownHost extends Host {
  readonly total: Resources;
  readonly agent: Known<'agent'>;
}

/** The agents whose resources are known, as the matcher sees them. What is only on offer counts as free. */
export function hostsIn(facts: Facts): KnownHost[] {
  const hosts = facts.of('agent').flatMap((agent) => {
    const { id = '', hostname, attributes, region, zone = '', total, used = Resources.EMPTY, isActive } = agent;
    if (!total) return [];
    const free = total.minus(used.unallocated().filter(({ kind }) => !kind.shared));
    const domain =
      region === undefined ? undefined : { fault_domain: { region: { name: region }, zone: { name: zone } } };
    const site = { hostname: hostname ?? (id || 'the agent'), attributes, domain };
    return [{ ...site, agentId: id || agent.origin, total, free, isInactive: isActive === false, agent }];
  });
  return [...new Map(hosts.map((host) => [host.agentId, host])).values()];
}
