import { Resources } from '../../../resources/resources.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { frameworksText, listed, secondsText } from '../../words.js';
import {
  activeAgents,
  activeFrameworks,
  dealingsIn,
  holdsNothing,
  NEARLY_ALL,
  scalarsOf,
  unusedIn,
  WAITED_MIN,
  waitersIn,
} from './demand.js';

const DEFAULT_REFUSAL_SECONDS = 5;
const SHORT_REFUSAL_SECONDS_MAX = 15;
const DECLINES_MIN = 4;
/** With a round a second and the default filter, it takes this many to pass resources round for ever. */
const RING_SIZE_MIN = 5;

const FIX =
  "Have idle frameworks suppress offers, or decline with a long refuse_seconds (Marathon and Chronos: --decline_offer_duration; Spark: spark.mesos.rejectOfferDuration). Or give the starved framework's role a higher weight or a quota.";

function* overTime(facts: Facts): Generator<Conclusion> {
  const waiters = waitersIn(facts);
  const declining = dealingsIn(facts).flatMap((dealings) => {
    const [decline] = dealings.all('declined');
    const refusal = decline?.refusal ?? DEFAULT_REFUSAL_SECONDS;
    return decline && refusal <= SHORT_REFUSAL_SECONDS_MAX
      ? [{ id: dealings.id, name: dealings.name, decline, refusal }]
      : [];
  });
  for (const waiter of waiters) {
    const others = declining.filter(({ id, decline }) => id !== waiter.id && decline.lastSeen > waiter.seen);
    const declines = others.reduce((sum, { decline }) => sum + decline.count, 0);
    const last = others.reduce((latest, { decline }) => Math.max(latest, decline.lastTime ?? 0), 0);
    const waited = waiter.time === undefined ? undefined : last - waiter.time;
    // A lone decliner leaves the resources free while its filter lasts, so something else keeps them from the waiter.
    const isRing = others.length > 1 || others.some(({ refusal }) => refusal <= 1);
    if (!isRing || declines < DECLINES_MIN || (waited ?? WAITED_MIN) < WAITED_MIN) continue;
    const filters = listed([...new Set(others.map(({ refusal }) => String(refusal)))]);
    yield {
      severity: 'warning',
      summary: `Framework ${frameworksText([waiter])} asked for offers and got none${waited ? ` in ${secondsText(waited)}` : ''}, while ${frameworksText(others)} kept declining theirs with a ${filters} second filter. Most likely their shares are lower, so the resources go round among them and never reach it.`,
      fix: FIX,
      from: [...waiter.asks, ...others.map(({ decline }) => decline)],
      about: waiter.id,
    };
  }
}

function* inSnapshot(facts: Facts): Generator<Conclusion> {
  const [agents, frameworks] = [activeAgents(facts), activeFrameworks(facts)];
  const total = Resources.sum(agents.map((agent) => scalarsOf(agent.total)));
  const free = unusedIn(agents).scalar('cpus');
  const shareOf = ({ used }: Known<'framework'>): number =>
    Math.max(0, ...total.items.map(({ kind: { name } }) => (used?.scalar(name) ?? 0) / total.scalar(name)));
  const byShare = frameworks
    .map((framework) => ({ framework, share: shareOf(framework) }))
    .sort((a, b) => a.share - b.share);
  const filtering = facts.of('standing').filter(({ filters }) => filters > 0);
  const mayHaveDeclined = new Set(filtering.map(({ frameworkId }) => frameworkId));
  const holders = byShare.filter(({ framework }) => !holdsNothing(framework.offered));
  const onOffer = holders.reduce((sum, { framework }) => sum + (framework.offered?.scalar('cpus') ?? 0), 0);
  const isAllOnOffer = holders.length > 1 && onOffer >= free * NEARLY_ALL;
  // Between two rounds nothing is on offer, and only filters show who has just declined.
  const served = isAllOnOffer
    ? holders
    : byShare.filter(({ framework }) => mayHaveDeclined.has(framework.id) || !holdsNothing(framework.offered));
  if (free === 0 || served.length < (isAllOnOffer ? 0 : RING_SIZE_MIN)) return;
  // Shares this close take turns. Only one far above the rest is always last.
  const smallShare = 2 * (served.at(-1)?.share ?? 0);
  const small = byShare.filter(({ share }) => share <= smallShare).map(({ framework }) => framework);
  const declined = new Set(
    filtering.flatMap(({ frameworkId, areFiltersOfRole }) => (areFiltersOfRole ? [] : [frameworkId])),
  );
  const starved = byShare.flatMap(({ framework, share }) =>
    share > smallShare && !declined.has(framework.id) ? [framework] : [],
  );
  if (starved.length === 0 || small.length < RING_SIZE_MIN) return;
  yield {
    severity: 'warning',
    summary: `Framework ${frameworksText(starved)} may be starved of offers: what is free is going round among ${small.length} frameworks with much lower shares (${frameworksText(small)}), which are always served first. If they decline with a short filter, the resources never get further.`,
    fix: FIX,
    from: [...starved, ...small],
    about: starved[0]?.id,
  };
}

export const offerStarvation: Rule = {
  code: 'offer-starvation',
  title: 'Idle frameworks pass offers among themselves, and a busy one gets none',
  explanation:
    'The allocator serves the lowest share first. When several idle frameworks decline with the default filter of 5 seconds, the first is eligible again before the last has declined, so a framework with a larger share is never reached although the cluster has room. Idle frameworks should suppress offers.',
  stage: 'offering',
  explains: ['insufficient-resources'],
  check: (facts) => [...overTime(facts), ...inSnapshot(facts)],
};
