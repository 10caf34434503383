// Work that its scheduler never launches, because every offer is too small.
import type { Resources } from '../../../resources/resources.js';
import { fromMilli } from '../../../resources/scalar.js';
import { groupBy } from '../../../runtime/collections.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion } from '../../finding.js';
import { listed, withoutRoles } from '../../words.js';
import { latestOf } from '../lookups.js';
import { activeAgents } from '../offers/demand.js';

type Passed = Known<'offerTooSmall'>;

function namesOf(resources: Resources): string[] {
  return [...new Set(resources.items.filter(({ kind }) => kind.type === 'SCALAR').map(({ kind }) => kind.name))];
}

function largest(offers: readonly Resources[], name: string): number {
  return offers.reduce((most, offer) => Math.max(most, offer.scalar(name)), 0);
}

function withFigures(facts: Facts, who: string, needed: Resources, passed: Passed[]): Conclusion | undefined {
  const offers = passed.flatMap(({ offered }) => (offered ? [withoutRoles(offered)] : []));
  // An offer that was large enough was passed over for some other reason, such as a constraint.
  if (offers.some((offer) => offer.contains(needed))) return undefined;
  const names = namesOf(needed);
  const always = names.filter((name) => largest(offers, name) < needed.scalar(name));
  const short =
    always.length > 0
      ? always
      : names.filter((name) => offers.some((offer) => offer.scalar(name) < needed.scalar(name)));
  const amount = (name: string, milli: number): string =>
    `${fromMilli(milli)}${name === 'mem' || name === 'disk' ? ' MiB' : ''}`;
  const figures = short.map(
    (name) =>
      `${name} (needs ${amount(name, needed.scalar(name))}, offered at most ${amount(name, largest(offers, name))})`,
  );
  const fitting = names.filter((name) => !short.includes(name));
  const totals = activeAgents(facts).map(({ total }) => withoutRoles(total));
  const isBeyondAgents = totals.length > 0 && !totals.some((total) => total.contains(needed));
  const sentences = [
    always.length > 0
      ? `${who} needs more ${listed(figures)} than any offer holds.`
      : `No one offer holds all that ${who} needs: ${listed(figures)}.`,
    fitting.length > 0 && `Its ${listed(fitting)} would fit.`,
    isBeyondAgents
      ? 'No agent is that large, even when empty.'
      : 'Unless running tasks free that much, it will wait for ever.',
  ];
  return {
    severity: isBeyondAgents ? 'error' : 'warning',
    summary: sentences.filter(Boolean).join(' '),
    fix: `Lower its ${listed(short)} requirement, or free or add an agent with that much. An agent's --resources sets what it offers.`,
    from: passed,
  };
}

/** An offer that sufficed later ends the wait, unless it is known to have been for other work. */
function hasPlaced(offer: Known<'offerSufficed'>, { wanter, lastSeen }: Passed): boolean {
  return offer.lastSeen > lastSeen && (offer.wanter === undefined || wanter === undefined || offer.wanter === wanter);
}

export function* neverPlaced(facts: Facts): Generator<Conclusion> {
  const sufficed = facts.of('offerSufficed');
  const named = facts.of('offerTooSmall').filter(({ wanter }) => wanter !== undefined);
  const groups = groupBy(facts.of('offerTooSmall'), ({ wanter, needed }) => `${wanter} ${needed?.toString()}`);
  for (const passed of groups.values()) {
    const last = latestOf(passed);
    const { wanter, needed } = last;
    if (sufficed.some((offer) => hasPlaced(offer, last))) continue;
    // Marathon tells of one decline in two lines, and only the second names the app.
    if (wanter === undefined && needed && named.some((each) => each.needed?.contains(needed))) continue;
    const who = wanter ?? 'A job';
    if (needed && passed.some(({ offered }) => offered)) {
      const conclusion = withFigures(facts, who, withoutRoles(needed), passed);
      if (conclusion) yield conclusion;
      continue;
    }
    const lacking = listed([...new Set(passed.flatMap((each) => each.lacking ?? []))]);
    yield {
      severity: 'warning',
      summary: `${who} has not been placed, most likely because no offer has enough ${lacking || 'cpus, mem or disk'} for it.`,
      fix: `Compare the ${lacking || 'resources'} that it asks for, overhead included, with what one agent has free ('mesosctl agent list'). Ask for less${wanter?.startsWith('Spark') ? ' (spark.executor.memory, spark.executor.cores)' : ''}, or add a larger agent.`,
      from: passed,
    };
  }
}
