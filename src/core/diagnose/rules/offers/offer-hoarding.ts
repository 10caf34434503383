import { Resources } from '../../../resources/resources.js';
import { SECOND } from '../../../runtime/clock.js';
import { groupBy } from '../../../runtime/collections.js';
import { HOLD_MAX } from '../../../scheduler/offer-collector.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { amountsText, frameworksText, secondsText } from '../../words.js';
import { frameworksById, masterFlag } from '../lookups.js';
import {
  activeAgents,
  activeFrameworks,
  dealingsIn,
  holdsNothing,
  latestTime,
  NEARLY_ALL,
  scalarsOf,
  unusedIn,
  unusedOf,
  waitersIn,
} from './demand.js';

const HELD_MAX = 30 * SECOND;
/** The offers of one round are numbered in a run. With this many others in between, some are from well before. */
const OFFERS_BETWEEN_MIN = 20;

type Named = { id: string; name?: string };
type Offers = readonly Known<'offer'>[];

/** A framework of a snapshot, with its open offers. A state may give only their sum, which is `held`. */
interface Holder {
  readonly framework: Known<'framework'>;
  readonly offers: Offers;
  readonly held: Resources;
}

/** What every holder of a snapshot is judged against. */
interface Snapshot {
  readonly facts: Facts;
  /** The active frameworks that hold no offer. */
  readonly waiters: readonly Known<'framework'>[];
  readonly agentsById: ReadonlyMap<string | undefined, ReturnType<typeof activeAgents>[number]>;
  readonly freeCpus: number;
}

function fixFor(facts: Facts, { id, name }: Named): string {
  const timeout = masterFlag(facts, 'offer_timeout');
  const flag = timeout
    ? `lower the master's --offer_timeout from ${timeout}`
    : 'set --offer_timeout on the master, for example to 30secs';
  return `Make ${name ?? id} decline the offers that it does not use (restart it if it hangs), and ${flag}.`;
}

function spansRounds(offers: Offers, all: Offers): boolean {
  const numbers = (list: Offers): number[] =>
    list.flatMap(({ id }) => /-O(\d+)$/.exec(id)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
  const [oldest = Infinity] = numbers(offers);
  return (numbers(all).at(-1) ?? 0) - oldest - all.length >= OFFERS_BETWEEN_MIN;
}

/** What is reserved for the holder could go to nobody in another role anyway. */
function isWanted({ agentsById, waiters }: Snapshot, { framework }: Holder, offer: Known<'offer'>): boolean {
  const agent = agentsById.get(offer.agentId);
  const offered = agent ? unusedOf(agent).intersection(scalarsOf(offer.resources)) : offer.resources;
  const isShared = offered.unreserved().scalar('cpus') > 0;
  return isShared || waiters.some(({ roles }) => roles?.some((role) => framework.roles?.includes(role)));
}

function* heldTooLong(snapshot: Snapshot, holder: Holder): Generator<Conclusion> {
  const { facts, waiters } = snapshot;
  const { framework, offers } = holder;
  // `run` and `map` gather the pieces of an agent for a large task, and give them back by themselves.
  const grace = facts.of('wantedTask').some(({ frameworkId }) => frameworkId === framework.id) ? HOLD_MAX : 0;
  const old = offers.filter((offer) => (offer.age ?? 0) > HELD_MAX + grace && isWanted(snapshot, holder, offer));
  if (old.length === 0) return;
  const age = old.reduce((oldest, offer) => Math.max(oldest, offer.age ?? 0), 0);
  const amounts = amountsText(scalarsOf(Resources.sum(old.map(({ resources }) => resources))));
  yield {
    summary: `Framework ${frameworksText([framework])} has held offers of ${amounts} for ${secondsText(age)}, while none goes to ${frameworksText(waiters)}.`,
    fix: fixFor(facts, framework),
    from: [framework, ...old],
    about: framework.id,
  };
}

function lacksOfferTimeout(facts: Facts): boolean {
  return facts.of('flags').length > 0 && !masterFlag(facts, 'offer_timeout');
}

/** One snapshot may catch offers on their way, so holding them all is not enough to be suspected. */
function hasSecondSign({ facts, waiters }: Snapshot, { framework, offers }: Holder): boolean {
  const asking = new Set(waitersIn(facts).map(({ id }) => id));
  const withHistory = new Set(facts.of('endedTask').map(({ frameworkId }) => frameworkId));
  const mayKeepMany = lacksOfferTimeout(facts) && offers.length > 1;
  // One that has yet to run a task has the lowest share, and would be first in line if anything came back.
  const isShutOut = ({ id, used }: Known<'framework'>): boolean =>
    holdsNothing(used) && (holdsNothing(framework.used) || (mayKeepMany && !withHistory.has(id)));
  const isWaitedOn = waiters.some((waiter) => asking.has(waiter.id) || isShutOut(waiter));
  const isPiled = groupBy(offers, ({ agentId, role }) => `${agentId} ${role}`).size < offers.length;
  return isWaitedOn || isPiled || spansRounds(offers, facts.of('offer'));
}

/** For a state that does not say how old its offers are. */
function* holdsEverything(snapshot: Snapshot, holder: Holder): Generator<Conclusion> {
  const { facts, waiters, freeCpus } = snapshot;
  const { framework, offers, held } = holder;
  const hasAll = freeCpus > 0 && held.scalar('cpus') >= freeCpus * NEARLY_ALL;
  const areAgesKnown = offers.length > 0 && offers.every(({ age }) => age !== undefined);
  if (!hasAll || areAgesKnown) return;
  const [isIdle, isSuspect] = [holdsNothing(framework.used), hasSecondSign(snapshot, holder)];
  if (!isSuspect && !isIdle) return;
  const timeout = lacksOfferTimeout(facts) ? ' With no --offer_timeout, the master never takes them back.' : '';
  yield {
    severity: isSuspect ? 'warning' : 'info',
    summary: `Framework ${frameworksText([framework])} ${isIdle ? 'runs nothing yet ' : ''}holds offers for all that is free (${amountsText(held)}), and none is left for ${frameworksText(waiters)}.${timeout} This suggests hoarding: a state does not say how old an offer is, so see whether a later one has the same offers.`,
    fix: fixFor(facts, framework),
    from: [framework, ...offers, ...waiters],
    about: framework.id,
  };
}

function* inSnapshot(facts: Facts): Generator<Conclusion> {
  const byFramework = groupBy(facts.of('offer'), ({ frameworkId }) => frameworkId);
  const asHolder = (framework: Known<'framework'>): Holder => {
    const offers = byFramework.get(framework.id);
    const held = offers ? Resources.sum(offers.map(({ resources }) => resources)) : framework.offered;
    return { framework, offers: offers ?? [], held: scalarsOf(held ?? Resources.EMPTY) };
  };
  const waiters = activeFrameworks(facts).filter((framework) => asHolder(framework).held.isEmpty);
  if (waiters.length === 0) return;
  const agents = activeAgents(facts);
  const agentsById = new Map(agents.map((agent) => [agent.id, agent]));
  const snapshot = { facts, waiters, agentsById, freeCpus: unusedIn(agents).scalar('cpus') };
  // One that has suppressed offers waits for none, but may still hold some.
  for (const holder of Array.from(frameworksById(facts).values(), asHolder)) {
    if (holder.held.isEmpty) continue;
    yield* heldTooLong(snapshot, holder);
    yield* holdsEverything(snapshot, holder);
  }
}

function* overTime(facts: Facts): Generator<Conclusion> {
  const [waiters, now] = [waitersIn(facts), latestTime(facts)];
  if (waiters.length === 0) return;
  for (const holder of dealingsIn(facts)) {
    const [offered] = holder.all('offered');
    const answered = holder.lastSeen('accepted', 'declined', 'left');
    if (!offered || offered.lastSeen < answered) continue;
    const since = offered.firstSeen > answered ? offered.firstTime : offered.lastTime;
    const others = waiters.filter(({ id, time }) => id !== holder.id && time !== undefined);
    if (since === undefined || now - since <= HELD_MAX || others.length === 0) continue;
    yield {
      severity: 'warning',
      summary: `Framework ${frameworksText([holder])} seems to hoard offers: it has neither accepted nor declined one in ${secondsText(now - since)}, while ${frameworksText(others)} asked for offers and got none.`,
      fix: fixFor(facts, holder),
      from: [{ ...offered, count: 1 }, ...others.flatMap(({ asks }) => asks)],
      about: holder.id,
    };
  }
}

export const offerHoarding: Rule = {
  code: 'offer-hoarding',
  title: 'A framework keeps offers that it does not use, while another waits',
  explanation:
    'Resources in an open offer go to nobody else. A scheduler that hangs, or never declines, ends up holding the whole cluster, which then looks idle while every other framework waits. Have it decline what it does not use, and set --offer_timeout so that the master takes offers back.',
  stage: 'offering',
  explains: ['offer-starvation', 'insufficient-resources'],
  check: (facts) => [...inSnapshot(facts), ...overTime(facts)],
};
