import type { Resources } from '../resources/resources.js';
import type { ShareNode } from './fair-share.js';
import { Filters } from './filters.js';
import type { FrameworkProfile, Minimums } from './profiles.js';
import type { Role } from './roles.js';
import type { PassedOver } from './verdict.js';

export interface FrameworkAccount {
  readonly id: string;
  profile: FrameworkProfile;
  /** By role: those it subscribes to, and those it has left while still holding something. */
  readonly claimants: Map<string, Claimant>;
}

/** What quota means for a claimant. Allowances only shrink within a round, so this is worked out once, not for each agent. */
export interface Standing {
  /** Identifies the round that it was worked out in. */
  readonly round: object;
  readonly isAtLimit: boolean;
  /** Whether its role, or an ancestor, is below a guarantee. */
  readonly mayBeShort: boolean;
}

/** One framework in one role: the unit that is offered resources, and that refuses them. */
export class Claimant {
  readonly filters = new Filters();
  readonly node: ShareNode<Claimant>;
  standing: Standing | undefined;
  lastGrantAt: number | undefined;
  /** Changed in place, as it is written for nearly every agent that is looked at. */
  readonly lastPassedOver: { reason: PassedOver | undefined; agentId: string; at: number } = {
    reason: undefined,
    agentId: '',
    at: 0,
  };

  constructor(
    readonly framework: FrameworkAccount,
    readonly role: Role,
  ) {
    this.node = role.ownNode.child(framework.id, this);
  }

  minimumsOr(ofCluster: Minimums): Minimums {
    return this.framework.profile.minimums?.get(this.role.name) ?? ofCluster;
  }

  hold(resources: Resources): void {
    this.node.grant(resources);
    this.role.hold(resources, 1);
  }

  release(resources: Resources): void {
    this.node.release(resources);
    this.role.hold(resources, -1);
  }

  passOver(reason: PassedOver, agentId: string, at: number): void {
    const last = this.lastPassedOver;
    last.reason = reason;
    last.agentId = agentId;
    last.at = at;
  }
}
