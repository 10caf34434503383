// Cuts offers down to what quota allows, and remembers what was held back so that it is offered when quota next allows.
import type { Amounts } from '../resources/amounts.js';
import { milliOf, type Resource, scalarResource } from '../resources/resource.js';
import { Resources } from '../resources/resources.js';
import { ensure } from '../runtime/collections.js';
import type { AgentAccount } from './agent-account.js';
import type { Minimums } from './profiles.js';
import { isRationed, type Role } from './roles.js';

export class Rationing {
  /** Those with resources that some role would have been offered but for quota, the longest waiting first. */
  readonly heldBack = new Set<AgentAccount>();
  /** For each role, the smallest allowance of each resource that has cut an offer. Until one grows, nothing new can be offered. */
  readonly #cuts = new Map<Role, Map<string, number>>();

  /** Gives `offer` itself if quota allows all of it. */
  cut(role: Role, agent: AgentAccount, offer: Resources): Resources {
    let kept: Resource[] | undefined;
    const { items } = offer;
    for (const [index, item] of items.entries()) {
      const { name } = item.kind;
      const allowance = isRationed(item) ? role.ledger.allowance(name) : Infinity;
      const left = allowance - rationedAmount(kept ?? items, kept?.length ?? index, name);
      if (milliOf(item) <= left) {
        kept?.push(item);
        continue;
      }
      kept ??= items.slice(0, index);
      // A whole disk cannot be cut, so it stays behind.
      if (item.type === 'SCALAR') kept.push(scalarResource(item.kind, left));
      this.#noteCut(role, name, allowance);
    }
    if (!kept) return offer;
    this.heldBack.add(agent);
    return Resources.of(kept);
  }

  /** Whether quota leaves the role too little for any of `minimums`, on whatever agent. */
  exhausts(role: Role, minimums: Minimums): boolean {
    const isOutOfReach = (minimum: Amounts): boolean => {
      for (const [name, milli] of minimum) {
        const allowance = role.ledger.isRationed(name) ? role.ledger.allowance(name) : Infinity;
        if (allowance >= milli) continue;
        this.#noteCut(role, name, allowance);
        return true;
      }
      return false;
    };
    return minimums.length > 0 && minimums.every(isOutOfReach);
  }

  /** Has `share` look again at what was held back, one agent at a time, for as long as some role has room to spare. */
  revisit(share: (agent: AgentAccount) => void): void {
    for (const [role, cuts] of this.#cuts) {
      if (!role.ownNode.isWaiting) this.#cuts.delete(role);
      else if (hasGrown(role, cuts) && this.#sweep(share, () => hasGrown(role, cuts))) this.#raise(role, cuts);
    }
  }

  /** Gives true if it got through them all. Those that are held back again go to the end of the line. */
  #sweep(share: (agent: AgentAccount) => void, goesOn: () => boolean): boolean {
    let left = this.heldBack.size;
    for (const agent of this.heldBack) {
      if (left-- === 0) break;
      if (!goesOn()) return false;
      share(agent);
    }
    return true;
  }

  /** All that was held back has been tried at the present allowances, so only larger ones call for another sweep. */
  #raise(role: Role, cuts: Map<string, number>): void {
    if (this.heldBack.size === 0) this.#cuts.delete(role);
    for (const name of cuts.keys()) cuts.set(name, role.ledger.allowance(name));
  }

  #noteCut(role: Role, name: string, allowance: number): void {
    const cuts = ensure(this.#cuts, role, () => new Map<string, number>());
    cuts.set(name, Math.min(allowance, cuts.get(name) ?? Infinity));
  }
}

/** How much of `name` the first `count` items already take from an allowance. Only disks come in several unreserved kinds. */
function rationedAmount(items: readonly Resource[], count: number, name: string): number {
  let milli = 0;
  for (let index = 0; index < count; index++) {
    const item = items[index];
    if (item?.kind.name === name && isRationed(item)) milli += milliOf(item);
  }
  return milli;
}

function hasGrown(role: Role, cuts: ReadonlyMap<string, number>): boolean {
  for (const [name, allowance] of cuts) if (role.ledger.allowance(name) > allowance) return true;
  return false;
}
