// Decides what one framework may be offered of one agent, or why it may be offered nothing.
import { hasAtLeast } from '../resources/amounts.js';
import type { Kind } from '../resources/kind.js';
import type { Resources } from '../resources/resources.js';
import type { AgentAccount } from './agent-account.js';
import type { Claimant } from './claimant.js';
import type { AllocationPolicy, Minimums } from './profiles.js';
import type { Rationing } from './rationing.js';

export type PassedOver =
  | 'agent-lacks-multi-role'
  | 'agent-lacks-hierarchical-roles'
  | 'framework-lacks-gpu-capability'
  | 'framework-lacks-region-capability'
  | 'offer-constraints'
  | 'too-little-free'
  | 'quota'
  | 'filtered';

export type Verdict =
  { readonly offer: Resources } | { readonly offer?: undefined; readonly reason: PassedOver; readonly until?: number };

/** What every verdict of one round is judged by. */
export interface Court {
  readonly policy: AllocationPolicy;
  /** Absent while no role has quota. */
  readonly rationing: Rationing | undefined;
  readonly now: number;
}

/** A shared volume is always free, so it is offered only beside something else. Alone, it would be offered without end. */
export function isWorthOffering(resources: Resources, minimums: Minimums): boolean {
  if (resources.items.every(({ kind }) => kind.shared)) return false;
  return minimums.length === 0 || minimums.some((minimum) => hasAtLeast(resources, minimum));
}

/** What rules an agent out, whatever it has free. */
function mismatches(
  { framework, role }: Claimant,
  { profile: agent }: AgentAccount,
  policy: AllocationPolicy,
): PassedOver[] {
  const { capabilities: can, constraints } = framework.profile;
  const found: PassedOver[] = [];
  if (!agent.capabilities.has('MULTI_ROLE') && can.has('MULTI_ROLE')) found.push('agent-lacks-multi-role');
  if (role.parent && !agent.capabilities.has('HIERARCHICAL_ROLE')) found.push('agent-lacks-hierarchical-roles');
  // Otherwise tasks that need no GPU would fill the few agents that have them.
  if (policy.keepsGpuAgents && agent.total.scalar('gpus') > 0 && !can.has('GPU_RESOURCES'))
    found.push('framework-lacks-gpu-capability');
  const region = agent.info.domain?.fault_domain?.region.name;
  if (region !== undefined && region !== policy.region && !can.has('REGION_AWARE'))
    found.push('framework-lacks-region-capability');
  if (constraints?.get(role.name)?.(agent.info) === false) found.push('offer-constraints');
  return found;
}

function mayHave({ framework, role }: Claimant, kind: Kind): boolean {
  const can = framework.profile.capabilities;
  return (
    kind.isAllocatableTo(role.name) &&
    (!kind.revocable || can.has('REVOCABLE_RESOURCES')) &&
    (!kind.shared || can.has('SHARED_RESOURCES')) &&
    (kind.reservations.length < 2 || can.has('RESERVATION_REFINEMENT'))
  );
}

function weigh(
  offer: Resources,
  claimant: Claimant,
  agent: AgentAccount,
  { policy, now }: Court,
  ifTooLittle: PassedOver,
): Verdict {
  if (!isWorthOffering(offer, claimant.minimumsOr(policy.minimums))) return { reason: ifTooLittle };
  const until = claimant.filters.blockUntil(agent, offer, now);
  return until === undefined ? { offer } : { reason: 'filtered', until };
}

function judgeResources(claimant: Claimant, agent: AgentAccount, court: Court): Verdict {
  const all = agent.free.filter(({ kind }) => mayHave(claimant, kind));
  const verdict = weigh(all, claimant, agent, court, 'too-little-free');
  if (!verdict.offer || !court.rationing) return verdict;
  const allowed = court.rationing.cut(claimant.role, agent, all);
  return allowed === all ? verdict : weigh(allowed, claimant, agent, court, 'quota');
}

export function judge(claimant: Claimant, agent: AgentAccount, court: Court): Verdict {
  const reason = mismatches(claimant, agent, court.policy).at(0);
  return reason ? { reason } : judgeResources(claimant, agent, court);
}

/** Every reason that keeps one agent from a framework in one role. It answers a question, and allocates nothing. */
export interface Hearing {
  readonly agentId: string;
  readonly role: string;
  /** Empty if the framework is offered the agent when its turn comes. */
  readonly reasons: readonly (PassedOver | 'agent-inactive')[];
  /** When the filter runs out. */
  readonly until?: number;
}

/** As `judge`, but it goes on past the first reason. */
export function hear(claimant: Claimant, agent: AgentAccount, court: Court): Hearing {
  const verdict = judgeResources(claimant, agent, court);
  const reasons = [
    ...(agent.profile.isActive ? [] : (['agent-inactive'] as const)),
    ...mismatches(claimant, agent, court.policy),
    ...(verdict.offer ? [] : [verdict.reason]),
  ];
  return { agentId: agent.id, role: claimant.role.name, reasons, until: verdict.offer ? undefined : verdict.until };
}
