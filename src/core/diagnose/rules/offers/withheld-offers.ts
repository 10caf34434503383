// Why a framework gets no offers, agent by agent, in the allocator's own verdicts.
import type { Hearing } from '../../../allocator/verdict.js';
import { FRAMEWORK_NAME_DEFAULT } from '../../../flags/scheduler-flags.js';
import { formatDuration } from '../../../flags/units.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { SECOND } from '../../../runtime/clock.js';
import { groupBy } from '../../../runtime/collections.js';
import { nameHost } from '../../../scheduler/matching/wording.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { frameworksById, isLaunched } from '../lookups.js';
import { replayedHearings } from './replay.js';

type Reason = Hearing['reasons'][number];
type Framework = Known<'framework'>;

interface Wording {
  readonly words: string;
  readonly fix: string;
  /** Waiting will not cure it. */
  readonly isLasting?: boolean;
}

// prettier-ignore
const WORDINGS: Readonly<Record<Reason, Wording>> = {
  'agent-inactive': { words: 'the agent is disconnected, deactivated or draining', fix: "Bring the agent back, or use 'mesosctl agent reactivate'.", isLasting: true },
  'agent-lacks-multi-role': { words: 'the agent is too old for a MULTI_ROLE framework', fix: 'Upgrade the agent to 1.3.0 or later.', isLasting: true },
  'agent-lacks-hierarchical-roles': { words: 'the agent is too old for a nested role', fix: 'Upgrade the agent to 1.4.0 or later.', isLasting: true },
  'framework-lacks-gpu-capability': { words: 'the agent has GPUs, and the framework lacks GPU_RESOURCES', fix: 'Give the framework the GPU_RESOURCES capability, or start the master with --no-filter_gpu_resources.', isLasting: true },
  'framework-lacks-region-capability': { words: 'the agent is in another region, and the framework lacks REGION_AWARE', fix: 'Give the framework the REGION_AWARE capability.', isLasting: true },
  'offer-constraints': { words: "the framework's offer constraints rule it out", fix: "Loosen the framework's offer constraints, or give an agent the attributes that they ask for.", isLasting: true },
  'too-little-free': { words: 'too little is free', fix: 'Wait for what holds the resources to let go, or add an agent.' },
  quota: { words: "the role is at its limit, or what is free is kept for other roles' guarantees", fix: "Raise the limit or lower the guarantees: 'mesosctl quota list' shows them." },
  filtered: { words: 'the framework has declined what is free, and its filter still holds', fix: 'Have the scheduler call REVIVE when it has work, or decline with a shorter refuse_seconds.' },
};

/** A newer master may have reasons of its own. */
function wordingOf(reason: Reason): Wording {
  return Object.hasOwn(WORDINGS, reason) ? WORDINGS[reason] : { words: reason, fix: '' };
}

class AgentBlockers {
  readonly #agents: ReadonlyMap<string | undefined, Known<'agent'>>;
  readonly #names: ReadonlyMap<string, string>;
  readonly #tasks: ReadonlyMap<string, Known<'task'>[]>;
  readonly #offers: ReadonlyMap<string, Known<'offer'>[]>;

  constructor(facts: Facts) {
    this.#agents = new Map(facts.of('agent').map((agent) => [agent.id, agent]));
    this.#names = new Map(facts.of('framework').map(({ id, name }) => [id, name]));
    this.#tasks = groupBy(facts.of('task'), ({ agentId }) => agentId);
    this.#offers = groupBy(facts.of('offer'), ({ agentId }) => agentId);
  }

  /** One sentence for each set of agents that have the same reasons. */
  describe(hearings: readonly Hearing[]): string[] {
    const groups = groupBy(hearings, (hearing) =>
      hearing.reasons.map((reason) => this.#words(reason, hearing)).join('; '),
    );
    return [...groups].map(([words, group]) => {
      const names = group.map(({ agentId }) =>
        nameHost({ agentId, hostname: this.#agents.get(agentId)?.hostname ?? 'agent' }),
      );
      const wait = Math.min(...group.map(({ until = Infinity }) => until));
      const until = wait < Infinity ? `, for another ${formatDuration(Math.ceil(wait / SECOND) * SECOND)}` : '';
      return `On ${listed(names)}: ${words || 'nothing stands in its way'}${until}.`;
    });
  }

  #words(reason: Reason, { agentId, role }: Hearing): string {
    const { words } = wordingOf(reason);
    if (reason !== 'too-little-free') return words;
    const holders = (held: readonly { frameworkId: string }[] = []): string =>
      listed([...new Set(held.map(({ frameworkId }) => `'${this.#names.get(frameworkId) ?? frameworkId}'`))].sort());
    const othersOwn = this.#agents.get(agentId)?.total?.filter(({ kind }) => !kind.isAllocatableTo(role));
    const parts = [
      ['used by tasks of', holders(this.#tasks.get(agentId))],
      ['on offer to', holders(this.#offers.get(agentId))],
      ['reserved for role', listed([...(othersOwn?.byReservedRole().keys() ?? [])])],
    ].flatMap(([how, who]) => (who ? [`${how} ${who}`] : []));
    return parts.length > 0 ? `${words}, as the rest is ${parts.join(', and ')}` : words;
  }
}

const GROUPS_SHOWN_MAX = 20;

function inRole(facts: Facts, framework: Framework, role: string, all: readonly Hearing[]): Conclusion {
  const standing = facts.of('standing').find((each) => each.frameworkId === framework.id && each.role === role);
  const offers = facts
    .of('offer')
    .filter((offer) => offer.frameworkId === framework.id && (offer.role ?? role) === role);
  const offered = new Set(offers.map(({ agentId }) => agentId));
  const hearings = all.filter((hearing) => hearing.role === role && !offered.has(hearing.agentId));
  const lines = new AgentBlockers(facts).describe(hearings);
  const isShutOut = offers.length === 0 && hearings.every(({ reasons }) => reasons.length > 0);
  const isLasting = isShutOut && hearings.every(({ reasons }) => reasons.some((reason) => wordingOf(reason).isLasting));
  const who = `Framework '${framework.name}'`;
  let [opening, advice] = [`${who} can be offered nothing in role '${role}'.`, ''];
  if (standing?.isSuppressed) {
    opening = `${who} has suppressed offers in role '${role}', so it is sent none.`;
    advice = 'That is as it should be while it has nothing to launch. Otherwise have the scheduler call REVIVE.';
  } else if (offers.length > 0) {
    opening = `${who} holds ${offers.length === 1 ? 'an offer' : `${offers.length} offers`} in role '${role}'.`;
    advice = "If it launches nothing, the reason is in its scheduler: try 'mesosctl diagnose --spec' on its task.";
  } else if (hearings.length === 0) {
    [opening, advice] = [`${opening} The cluster has no agents.`, "Start one with 'mesosctl agent start'."];
  } else if (!isShutOut) {
    const filters = standing?.filters ? ` The role has ${standing.filters} active filters.` : '';
    opening = `${who} holds no offer in role '${role}', though some agents have room. It has most likely declined them, or suppressed offers.${filters}`;
    advice = WORDINGS.filtered.fix;
  }
  const fixes = hearings.flatMap(({ reasons }) => reasons.map((reason) => wordingOf(reason).fix));
  const untold = lines.length > GROUPS_SHOWN_MAX ? ['Other agents have other reasons.'] : [];
  return {
    severity: standing?.isSuppressed || !isShutOut ? 'info' : isLasting ? 'error' : 'warning',
    summary: [opening, ...lines.slice(0, GROUPS_SHOWN_MAX), ...untold].join(' '),
    fix: [...new Set([advice, ...fixes])].filter(Boolean).join(' '),
    from: [framework, ...(standing ? [standing] : []), ...facts.of('hearings'), ...offers],
  };
}

function* whyNoOffers(facts: Facts, framework: Framework): Generator<Conclusion> {
  const { id, name, isCompleted, isActive, isConnected } = framework;
  if (isCompleted || isActive === false || isConnected === false) {
    yield {
      severity: isCompleted ? 'warning' : 'error',
      summary: `Framework '${name}' (${id}) gets no offers because it ${isCompleted ? 'has ended' : 'is disconnected or inactive'}.`,
      fix: isCompleted
        ? 'To run it again, start its scheduler without that framework id.'
        : 'Start its scheduler, or have it subscribe again, before its failover timeout runs out.',
      from: [framework],
    };
    return;
  }
  const hearings =
    facts.of('hearings').find(({ frameworkId }) => frameworkId === id)?.hearings ?? replayedHearings(facts, id);
  const askedRole = (facts.of('appStanding').find(({ isAsked }) => isAsked)?.report ?? facts.of('unlaunchedTask')[0])
    ?.role;
  // The built-in scheduler declines only what none of its tasks can use, so its own filters are never the cause.
  const holdsItBack = (role: string): boolean =>
    role === askedRole &&
    hearings.some((each) => each.role === role && each.reasons.some((reason) => reason !== 'filtered'));
  for (const role of framework.roles ?? [DEFAULT_ROLE])
    if (askedRole === undefined || holdsItBack(role)) yield inRole(facts, framework, role, hearings);
}

function* remarks(facts: Facts): Generator<Conclusion> {
  const frameworks = frameworksById(facts);
  for (const standing of facts.of('standing')) {
    const { frameworkId, role, isSuppressed, filters, areFiltersOfRole } = standing;
    const framework = frameworks.get(frameworkId);
    if (!framework?.isActive || !(isSuppressed || (filters > 0 && !areFiltersOfRole))) continue;
    // The built-in scheduler gives its own reasons for whatever of its work waits.
    if (framework.name === FRAMEWORK_NAME_DEFAULT) continue;
    const state = isSuppressed
      ? 'has suppressed offers'
      : `has declined resources, and ${filters} of its filters still hold,`;
    yield {
      severity: 'info',
      summary: `Framework '${framework.name}' ${state} in role '${role}'. That is usual when it has nothing to launch.`,
      fix: `If it is waiting, 'mesosctl diagnose --framework ${frameworkId}' says what for.`,
      from: [standing],
    };
  }
}

function check(facts: Facts): Iterable<Conclusion> {
  const [question] = facts.of('question');
  if (!question) return remarks(facts);
  const framework = facts.of('framework').find(({ id }) => id === question.frameworkId);
  return framework && !isLaunched(facts, question) ? whyNoOffers(facts, framework) : [];
}

export const offersWithheld: Rule = {
  code: 'offers-withheld',
  title: 'The allocator passes a framework over',
  explanation:
    "A framework gets no offer of an agent while it is disconnected, has suppressed offers or has a filter from an earlier decline, while quota or reservations keep the resources for others, or if it lacks a capability that the agent needs. 'mesosctl diagnose --framework ID' gives every such reason for each agent.",
  stage: 'launching',
  check,
};
