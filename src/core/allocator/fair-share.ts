// Dominant Resource Fairness over a tree. Whoever holds the smallest fraction of the resource it holds most of goes first.
import { Quantities } from '../resources/quantities.js';
import type { Resources } from '../resources/resources.js';
import { partitionPoint } from '../runtime/collections.js';

/** What the whole cluster has. Every share is stale once `version` has moved on. */
export interface Capacity {
  readonly total: Quantities;
  version: number;
}

const STALE = -1;

/** A role, or a leaf that stands for one framework in one role. */
export class ShareNode<Leaf> {
  /** Offered or in use, here and beneath. */
  readonly held = new Quantities();
  #weight = 1;
  /** Breaks ties, so that equals take turns. */
  #grants = 0;
  #share = 0;
  #shareVersion = STALE;
  /** The children that want offers, so that idle ones cost nothing. In order of turn, unless `#orderVersion` is stale. */
  readonly #waiting: ShareNode<Leaf>[] = [];
  #orderVersion = STALE;
  /** The only child whose share has changed since the last sort. That is the usual case, and moving it is cheaper than sorting. */
  #displaced: ShareNode<Leaf> | undefined;
  #isWaiting = false;
  #excusedFrom: object | undefined;

  constructor(
    readonly name: string,
    private readonly capacity: Capacity,
    private readonly parent?: ShareNode<Leaf>,
    private readonly leaf?: Leaf,
  ) {}

  child(name: string, leaf?: Leaf): ShareNode<Leaf> {
    return new ShareNode(name, this.capacity, this, leaf);
  }

  /** The dominant share, divided by the weight. */
  get share(): number {
    if (this.#shareVersion !== this.capacity.version) {
      let dominant = 0;
      for (const name of this.held.keys()) {
        const total = this.capacity.total.amount(name);
        if (total > 0) dominant = Math.max(dominant, this.held.amount(name) / total);
      }
      this.#share = dominant / this.#weight;
      this.#shareVersion = this.capacity.version;
    }
    return this.#share;
  }

  get isWaiting(): boolean {
    return this.#isWaiting;
  }

  get weight(): number {
    return this.#weight;
  }

  set weight(weight: number) {
    this.#weight = weight;
    this.#moved();
  }

  grant(resources: Resources): void {
    this.held.add(resources);
    this.#grants++;
    this.#moved();
    this.parent?.grant(resources);
  }

  release(resources: Resources): void {
    this.held.subtract(resources);
    this.#moved();
    this.parent?.release(resources);
  }

  setWaiting(isWaiting: boolean): void {
    if (isWaiting === this.#isWaiting) return;
    this.#isWaiting = isWaiting;
    if (!this.parent) return;
    const siblings = this.parent.#waiting;
    if (isWaiting) siblings.push(this);
    else siblings.splice(siblings.indexOf(this), 1);
    this.#moved();
    this.parent.setWaiting(siblings.length > 0);
  }

  /**
   * Visits the waiting leaves in order of turn until `visit` gives false, less those that are excused from `round`.
   * Grants made on the way reorder only later walks.
   */
  walk(visit: (leaf: Leaf) => boolean, round?: object): boolean {
    if (this.leaf !== undefined) return visit(this.leaf);
    this.#putInOrder();
    for (const child of this.#waiting) {
      if (round && child.#excusedFrom === round) continue;
      if (!child.#sole.walk(visit, round)) return false;
    }
    return true;
  }

  /** A parent whose waiting children are all excused is excused too, so that a walk passes it in one step. */
  excuseFrom(round: object): void {
    this.#excusedFrom = round;
    const { parent } = this;
    // From the end, as those that were excused first are at the front.
    if (parent && !parent.#waiting.findLast((sibling) => sibling.#excusedFrom !== round)) parent.excuseFrom(round);
  }

  /** Most roles have one framework, which is then reached without a walk of each level. */
  get #sole(): ShareNode<Leaf> {
    const only = this.#waiting.length === 1 ? this.#waiting[0] : undefined;
    return only ? only.#sole : this;
  }

  #compare(other: ShareNode<Leaf>): number {
    return this.share - other.share || this.#grants - other.#grants || (this.name < other.name ? -1 : 1);
  }

  #putInOrder(): void {
    const [waiting, displaced] = [this.#waiting, this.#displaced];
    this.#displaced = undefined;
    if (this.#orderVersion !== this.capacity.version) {
      waiting.sort((a, b) => a.#compare(b));
      this.#orderVersion = this.capacity.version;
    } else if (displaced && displaced.#isWaiting) {
      waiting.splice(waiting.indexOf(displaced), 1);
      const place = partitionPoint(waiting, (sibling) => sibling.#compare(displaced) < 0);
      waiting.splice(place, 0, displaced);
    }
  }

  #moved(): void {
    this.#shareVersion = STALE;
    const { parent } = this;
    if (!parent || !this.#isWaiting || parent.#waiting.length === 1) return;
    if ((parent.#displaced ??= this) !== this) parent.#orderVersion = STALE;
  }
}
