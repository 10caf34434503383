import type { Resources } from '../resources/resources.js';
import { ensure } from '../runtime/collections.js';
import type { AgentAccount } from './agent-account.js';
import type { Claimant, Standing } from './claimant.js';
import type { Minimums } from './profiles.js';
import type { Rationing } from './rationing.js';
import { isRationed, type RoleTree } from './roles.js';
import { type Court, isWorthOffering, judge, type PassedOver } from './verdict.js';

/** Resources of one agent, set aside for one role of a framework and marked as allocated to it. */
export interface Grant {
  readonly agentId: string;
  readonly role: string;
  readonly resources: Resources;
}

/** One run of the allocator over some agents. */
export class Round {
  /** By framework. */
  readonly grants = new Map<string, Grant[]>();
  #firstExpiry = Infinity;
  /** Some claimant is at its limit, and sits out the rest of the round. */
  #hasExcused = false;

  constructor(
    private readonly roles: RoleTree,
    private readonly court: Court,
    /** Less than this is of use to nobody. */
    private readonly least: Minimums,
  ) {}

  /** Gives each claimant in turn all of the agent that it may have. Returns when a filter on what is left runs out. */
  share(agent: AgentAccount): number {
    this.#firstExpiry = Infinity;
    if (!this.roles.root.isWaiting || !agent.profile.isActive || !isWorthOffering(agent.free, this.least))
      return Infinity;
    const { rationing } = this.court;
    const hasMore = rationing
      ? this.#shareUnderQuota(agent, rationing)
      : this.roles.root.walk((each) => this.#turn(each, agent));
    return hasMore ? this.#firstExpiry : Infinity;
  }

  /** Claimants below a guarantee go first. Otherwise what is kept for them might be cpus on one agent and memory on another. */
  #shareUnderQuota(agent: AgentAccount, rationing: Rationing): boolean {
    const scalars = agent.free.items.filter(({ kind }) => kind.type === 'SCALAR');
    const rationed = scalars.filter(isRationed);
    const mustWait = this.roles.ledger.owesBeneath;
    const others: Claimant[] = [];
    // A role at its limit can still be offered what quota does not count, such as its reservations.
    const isAllRationed = rationed.length === scalars.length;
    const visit = (claimant: Claimant): boolean => {
      const { isAtLimit, mayBeShort } = this.#standingOf(claimant, rationing);
      if (isAtLimit && isAllRationed) {
        claimant.passOver('quota', agent.id, this.court.now);
        claimant.node.excuseFrom(this);
        this.#hasExcused = true;
      } else if (!mustWait || (mayBeShort && rationed.some(({ kind }) => claimant.role.ledger.isShortOf(kind.name)))) {
        return this.#turn(claimant, agent);
      } else {
        others.push(claimant);
      }
      return true;
    };
    const hasMore = this.roles.root.walk(visit, isAllRationed ? this : undefined);
    if (!hasMore || !others.every((claimant) => this.#turn(claimant, agent))) return false;
    if (isAllRationed && this.#hasExcused) rationing.heldBack.add(agent);
    return true;
  }

  #standingOf(claimant: Claimant, rationing: Rationing): Standing {
    if (claimant.standing?.round === this.court) return claimant.standing;
    const isAtLimit = rationing.exhausts(claimant.role, claimant.minimumsOr(this.court.policy.minimums));
    return (claimant.standing = { round: this.court, isAtLimit, mayBeShort: claimant.role.ledger.isShortOfAny });
  }

  /** Grants the claimant what it may have of the agent. Gives whether anything is left for the next. */
  #turn(claimant: Claimant, agent: AgentAccount): boolean {
    const { now } = this.court;
    // Most turns in an idle cluster end here, with a framework that has refused all that there is.
    const until = claimant.filters.blockUntil(agent, agent.free, now);
    if (until !== undefined) return this.#passOver(claimant, agent, 'filtered', until);
    const verdict = judge(claimant, agent, this.court);
    if (!verdict.offer) return this.#passOver(claimant, agent, verdict.reason, verdict.until);
    const exclusive = exclusivePart(verdict.offer);
    agent.hold(exclusive);
    claimant.hold(exclusive);
    claimant.lastGrantAt = now;
    const role = claimant.role.name;
    ensure(this.grants, claimant.framework.id, () => []).push({
      agentId: agent.id,
      role,
      resources: verdict.offer.allocatedTo(role),
    });
    return isWorthOffering(agent.free, this.least);
  }

  #passOver(claimant: Claimant, agent: AgentAccount, reason: PassedOver, until = Infinity): true {
    claimant.passOver(reason, agent.id, this.court.now);
    if (until < this.#firstExpiry) this.#firstExpiry = until;
    return true;
  }
}

/** Any number of offers and tasks may have a shared volume at once, so the books leave those out. */
export function exclusivePart(resources: Resources): Resources {
  return resources.filter(({ kind }) => !kind.shared);
}
