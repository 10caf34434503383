// Who wants offers and gets none, and what is free. The rules about sharing all start from this.
import { Resources } from '../../../resources/resources.js';
import { SECOND } from '../../../runtime/clock.js';
import { groupBy } from '../../../runtime/collections.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { OfferAct } from '../../facts/offers.js';
import { withoutRoles } from '../../words.js';
import { frameworksById } from '../lookups.js';

/** The least that the allocator makes an offer of, in thousandths. */
export const USABLE_MIN: Readonly<Record<string, number>> = { cpus: 10, mem: 32_000 };
/** The share of the free cpus that counts as all of them. */
export const NEARLY_ALL = 0.9;
/** A framework that has waited this long has outlasted the default filter, so resources have had time to come round. */
export const WAITED_MIN = 5 * SECOND;

type Act = Known<'offerTraffic'>;

/** One framework's dealings with the master over time. */
class Dealings {
  readonly name: string | undefined;

  constructor(
    readonly id: string,
    private readonly acts: readonly Act[],
  ) {
    this.name = acts.find(({ name }) => name)?.name;
  }

  /** The latest first. */
  all(...kinds: OfferAct[]): Act[] {
    return this.acts.filter(({ act }) => kinds.includes(act)).sort((a, b) => b.lastSeen - a.lastSeen);
  }

  /** -1 if it never did any of these. */
  lastSeen(...kinds: OfferAct[]): number {
    return this.all(...kinds)[0]?.lastSeen ?? -1;
  }

  /** It has suppressed offers or left, and has not asked for any since. */
  get isQuiet(): boolean {
    const since = Math.max(
      this.lastSeen('revived', 'offered'),
      ...this.all('subscribed').map(({ firstSeen }) => firstSeen),
    );
    return this.lastSeen('suppressed', 'left') > since;
  }
}

export function dealingsIn(facts: Facts): Dealings[] {
  const byFramework = groupBy(facts.of('offerTraffic'), ({ frameworkId }) => frameworkId);
  return [...byFramework].map(([id, acts]) => new Dealings(id, acts));
}

export interface Waiter {
  readonly id: string;
  readonly name: string | undefined;
  readonly asks: readonly Act[];
  /** When it first asked in vain. */
  readonly seen: number;
  readonly time: number | undefined;
}

/** Frameworks that subscribed or revived, and have had no offer since. */
export function waitersIn(facts: Facts): Waiter[] {
  return dealingsIn(facts).flatMap((dealings) => {
    const served = dealings.lastSeen('offered', 'declined', 'accepted');
    const asks = dealings.all('revived', 'subscribed').filter(({ lastSeen }) => lastSeen > served);
    const [start] = asks
      .map((ask) =>
        ask.firstSeen > served
          ? { seen: ask.firstSeen, time: ask.firstTime }
          : { seen: ask.lastSeen, time: ask.lastTime },
      )
      .sort((a, b) => a.seen - b.seen);
    return start && !dealings.isQuiet ? [{ id: dealings.id, name: dealings.name, asks, ...start }] : [];
  });
}

/** The last moment of which anything is known about offers. */
export function latestTime(facts: Facts): number {
  const all = [
    ...facts.of('offerTraffic'),
    ...facts.of('allocationRound'),
    ...facts.of('heldBack'),
    ...facts.of('offerTooSmall'),
  ];
  return all.reduce((latest, { lastTime }) => Math.max(latest, lastTime ?? 0), 0);
}

/** Those of a snapshot that could be sent an offer now. */
export function activeFrameworks(facts: Facts): Known<'framework'>[] {
  const quiet = new Set(dealingsIn(facts).flatMap(({ id, isQuiet }) => (isQuiet ? [id] : [])));
  for (const [id, standings] of groupBy(facts.of('standing'), ({ frameworkId }) => frameworkId))
    if (standings.every(({ isSuppressed }) => isSuppressed)) quiet.add(id);
  return [...frameworksById(facts).values()].filter(
    ({ id, isActive, isConnected, isCompleted }) =>
      isActive !== false && isConnected !== false && !isCompleted && !quiet.has(id),
  );
}

export function activeAgents(facts: Facts): (Known<'agent'> & { total: Resources })[] {
  const all = facts.of('agent').flatMap((agent) => (agent.total ? [{ ...agent, total: agent.total }] : []));
  const named = all.filter(({ id, hostname }) => id ?? hostname);
  const latest = new Map(
    (named.length > 0 ? named : all).map((agent) => [agent.id ?? agent.hostname ?? agent.origin, agent]),
  );
  return [...latest.values()].filter(({ isActive }) => isActive !== false);
}

/** What no task uses and no role has reserved, whether or not it is on offer. */
export function unusedOf({ total, used = Resources.EMPTY }: { total: Resources; used?: Resources }): Resources {
  return total.unreserved().intersection(withoutRoles(total).minus(withoutRoles(used)));
}

/** The cpus, mem and other scalars that are unused on all of these together. */
export function unusedIn(agents: readonly { total: Resources; used?: Resources }[]): Resources {
  return Resources.sum(agents.map((agent) => scalarsOf(unusedOf(agent))));
}

export function isUsable(resources: Resources): boolean {
  return Object.entries(USABLE_MIN).every(([name, least]) => resources.scalar(name) >= least);
}

export function holdsNothing(resources: Resources | undefined): boolean {
  return resources?.isEmpty ?? true;
}

export function scalarsOf(resources: Resources): Resources {
  return withoutRoles(resources).filter(({ kind }) => kind.type === 'SCALAR');
}
