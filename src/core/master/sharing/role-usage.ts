import { countOf } from '../../resources/amounts.js';
import { Quantities } from '../../resources/quantities.js';
import type { Resource } from '../../resources/resource.js';
import { ancestorRoles, DEFAULT_ROLE } from '../../resources/roles.js';
import { ensure } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import { usedOn } from '../model/usage.js';

type Measure = 'allocated' | 'offered' | 'reserved' | 'consumed';

/** What a role has, together with its subroles. */
export type RoleUsage = Readonly<Record<Measure, Quantities>> & {
  /** Those subscribed to this very role, or still holding something in it. */
  readonly frameworkIds: string[];
};

const noUsage = (): RoleUsage => ({
  allocated: new Quantities(),
  offered: new Quantities(),
  reserved: new Quantities(),
  consumed: new Quantities(),
  frameworkIds: [],
});

/** Every role that is listed, configured or in use, in order of name. It visits every agent and offer. */
export function usageByRole({ cluster, allocator, flags, registry }: MasterContext): Map<string, RoleUsage> {
  const usage = new Map<string, RoleUsage>();
  const lineages = new Map<string, RoleUsage[]>();
  const lineageOf = (role: string): RoleUsage[] =>
    ensure(lineages, role, () => [role, ...ancestorRoles(role)].map((each) => ensure(usage, each, noUsage)));
  const count = (role: string | undefined, measure: Measure, item: Resource): void => {
    if (role !== undefined) for (const each of lineageOf(role)) each[measure].adjust(item.kind.name, countOf(item));
  };

  const named = [...(flags.roles ? [DEFAULT_ROLE, ...flags.roles] : []), ...registry.weights.rows.keys()];
  for (const name of named) lineageOf(name);
  for (const { name, claimants } of allocator.roles.all()) {
    lineageOf(name)[0]?.frameworkIds.push(...Array.from(claimants, ({ framework }) => framework.id));
  }
  for (const { role, resources } of cluster.offers.values())
    for (const item of resources.items) count(role, 'offered', item);
  for (const agent of cluster.agents.values()) {
    for (const item of agent.total.items) {
      count(item.kind.reservedRole, 'reserved', item);
      count(item.kind.reservedRole, 'consumed', item);
    }
    for (const item of usedOn(agent.usedByTasks, agent.allExecutors()).items) {
      const { allocationRole, reservedRole, revocable } = item.kind;
      count(allocationRole, 'allocated', item);
      if (reservedRole === undefined && !revocable) count(allocationRole, 'consumed', item);
    }
  }
  return new Map([...usage].sort(([a], [b]) => (a < b ? -1 : 1)));
}
