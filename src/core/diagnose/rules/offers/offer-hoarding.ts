import { Resources } from '../../../resources/resources.js';
import { SECOND } from '../../../runtime/clock.js';
import { groupBy } from '../../../runtime/collections.js';
import { HOLD_MAX } from '../../../scheduler/offer-collector.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { amountsText } from '../../words.js';
import {
  activeAgents,
  activeFrameworks,
  dealingsIn,
  frameworksText,
  holdsNothing,
  latestTime,
  masterFlag,
  scalarsOf,
  secondsText,
  unusedOf,
  waitersIn,
} from './demand.js';

const HELD_MAX = 30 * SECOND;
/** The share of the free cpus that counts as all of them. */
const NEARLY_ALL = 0.9;
/** The offers of one round are numbered in a run. With this many others in between, some are from well before. */
const OFFERS_BETWEEN_MIN = 20;

type Named = { id: string; name?: string };
type Offers = readonly Known<'offer'>[];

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

function* inSnapshot(facts: Facts): Generator<Conclusion> {
  const all = facts.of('offer');
  const byFramework = groupBy(all, ({ frameworkId }) => frameworkId);
  const frameworks = activeFrameworks(facts);
  const heldBy = ({ id, offered }: Known<'framework'>): Resources =>
    scalarsOf(
      byFramework.has(id)
        ? Resources.sum((byFramework.get(id) ?? []).map(({ resources }) => resources))
        : (offered ?? Resources.EMPTY),
    );
  const waiters = frameworks.filter((framework) => heldBy(framework).isEmpty);
  if (waiters.length === 0) return;
  const agents = activeAgents(facts);
  const free = Resources.sum(agents.map((agent) => scalarsOf(unusedOf(agent))));
  const asking = new Set(waitersIn(facts).map(({ id }) => id));
  const withHistory = new Set(facts.of('endedTask').map(({ frameworkId }) => frameworkId));
  const isUntimed = facts.of('flags').length > 0 && !masterFlag(facts, 'offer_timeout');
  const agentsById = new Map(agents.map((agent) => [agent.id, agent]));
  // What is reserved for the holder could go to nobody in another role anyway.
  const isWanted = (holder: Known<'framework'>, { agentId, resources }: Known<'offer'>): boolean => {
    const agent = agentsById.get(agentId);
    const isShared =
      (agent ? unusedOf(agent).intersection(scalarsOf(resources)) : resources).unreserved().scalar('cpus') > 0;
    return isShared || waiters.some(({ roles }) => roles?.some((role) => holder.roles?.includes(role)));
  };

  // One that has suppressed offers waits for none, but may still hold some.
  const holders = new Map(facts.of('framework').map((framework) => [framework.id, framework]));
  for (const holder of holders.values()) {
    const [offers = [], held] = [byFramework.get(holder.id), heldBy(holder)];
    if (held.isEmpty) continue;
    const [who, others, fix] = [frameworksText([holder]), frameworksText(waiters), fixFor(facts, holder)];
    // `run` and `map` gather the pieces of an agent for a large task, and give them back by themselves.
    const grace = facts.of('wantedTask').some(({ frameworkId }) => frameworkId === holder.id) ? HOLD_MAX : 0;
    const old = offers.filter((offer) => (offer.age ?? 0) > HELD_MAX + grace && isWanted(holder, offer));
    if (old.length > 0) {
      const age = old.reduce((oldest, offer) => Math.max(oldest, offer.age ?? 0), 0);
      const amounts = amountsText(scalarsOf(Resources.sum(old.map(({ resources }) => resources))));
      const summary = `Framework ${who} has held offers of ${amounts} for ${secondsText(age)}, while none goes to ${others}.`;
      yield { summary, fix, from: [holder, ...old], about: holder.id };
    }
    const hasAll = free.scalar('cpus') > 0 && held.scalar('cpus') >= free.scalar('cpus') * NEARLY_ALL;
    const areAgesKnown = offers.length > 0 && offers.every(({ age }) => age !== undefined);
    if (!hasAll || areAgesKnown) continue;
    // One snapshot may catch offers on their way. It takes a second sign to say more.
    const isIdle = holdsNothing(holder.used);
    const isPiled = groupBy(offers, ({ agentId, role }) => `${agentId} ${role}`).size < offers.length;
    // One that has yet to run a task has the lowest share, and would be first in line if anything came back.
    const isShutOut = ({ id, used }: Known<'framework'>): boolean =>
      holdsNothing(used) && (isIdle || (isUntimed && offers.length > 1 && !withHistory.has(id)));
    const isWaitedOn = waiters.some((waiter) => asking.has(waiter.id) || isShutOut(waiter));
    const isSuspect = isWaitedOn || isPiled || spansRounds(offers, all);
    if (!isSuspect && !isIdle) continue;
    const timeout = isUntimed ? ' With no --offer_timeout, the master never takes them back.' : '';
    yield {
      severity: isSuspect ? 'warning' : 'info',
      summary: `Framework ${who} ${isIdle ? 'runs nothing yet ' : ''}holds offers for all that is free (${amountsText(held)}), and none is left for ${others}.${timeout} This suggests hoarding: a state does not say how old an offer is, so see whether a later one has the same offers.`,
      fix,
      from: [holder, ...offers, ...waiters],
      about: holder.id,
    };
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
