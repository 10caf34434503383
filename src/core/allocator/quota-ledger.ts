// Guarantees and limits over the tree of roles. The root stands for the cluster, and its limit is all that there is, so
// keeping headroom for a guarantee and staying under a limit are the same sum at different levels.
import { type Amounts, NO_AMOUNTS } from '../resources/amounts.js';
import { ensure } from '../runtime/collections.js';

export interface Quota {
  readonly guarantees: Amounts;
  readonly limits: Amounts;
}

export const NO_QUOTA: Quota = { guarantees: NO_AMOUNTS, limits: NO_AMOUNTS };

/** One resource of one role, subroles included. */
class Line {
  guarantee = 0;
  limit = Infinity;
  /** Reserved for the role, whether used or not, plus what it holds unreserved. */
  charged = 0;
  /** What must be kept free so that its subroles can reach their guarantees. */
  owedBeneath = 0;

  constructor(readonly parent: Line | undefined) {}

  /** The same for the role as a whole. */
  get owed(): number {
    return Math.max(this.guarantee - this.charged, this.owedBeneath);
  }

  /** Adds to each of the three figures, and passes on to the ancestors what that means for them. */
  change(guarantee: number, charged: number, owedBeneath: number): void {
    const owed = this.owed;
    this.guarantee += guarantee;
    this.charged += charged;
    this.owedBeneath += owedBeneath;
    this.parent?.change(0, charged, this.owed - owed);
  }

  /** The most that may be granted. `credit` is how much of what is owed beneath this line would be paid off by the grant. */
  allowance(credit: number): number {
    const room = this.limit - this.charged;
    const here = Math.max(Math.min(room, Math.max(room - this.owedBeneath, 0) + credit), 0);
    return this.parent ? Math.min(here, this.parent.allowance(credit + this.owed - this.owedBeneath)) : here;
  }

  /** Whether giving some back would make room under `ancestor`, rather than leave a guarantee on the way there unmet. */
  hasSurplus(ancestor: Line): boolean {
    return (
      this === ancestor ||
      (this.charged + this.owedBeneath > this.guarantee && (this.parent?.hasSurplus(ancestor) ?? true))
    );
  }

  /** Whether a grant to the role would go towards its own guarantee or an ancestor's. */
  get isShort(): boolean {
    return this.owed > this.owedBeneath || (this.parent?.isShort ?? false);
  }
}

export class QuotaLedger {
  #quota = NO_QUOTA;
  readonly #lines = new Map<string, Line>();

  constructor(private readonly parent?: QuotaLedger) {}

  get quota(): Quota {
    return this.#quota;
  }

  set quota(quota: Quota) {
    this.#quota = quota;
    for (const name of [...quota.guarantees.keys(), ...quota.limits.keys()]) this.#line(name);
    for (const [name, line] of this.#lines) {
      line.limit = quota.limits.get(name) ?? Infinity;
      line.change((quota.guarantees.get(name) ?? 0) - line.guarantee, 0, 0);
    }
  }

  /** Only for the root, whose limit is all that the cluster has. */
  setCapacity(name: string, milli: number): void {
    this.#line(name).limit = milli;
  }

  charge(name: string, milli: number): void {
    this.#line(name).change(0, milli, 0);
  }

  charged(name: string): number {
    return this.#lines.get(name)?.charged ?? 0;
  }

  /** Whether quota applies to this resource. It does not to ranges and sets, or to a name that the cluster has none of. */
  isRationed(name: string): boolean {
    return this.parent ? this.parent.isRationed(name) : (this.#lines.get(name)?.limit ?? 0) > 0;
  }

  /** The most that the role's own frameworks may be granted without passing a limit, or taking what another is owed. */
  allowance(name: string): number {
    return this.#line(name).allowance(0);
  }

  isShortOf(name: string): boolean {
    return this.#line(name).isShort;
  }

  get isShortOfAny(): boolean {
    for (const line of this.#lines.values()) if (line.owed > line.owedBeneath) return true;
    return this.parent?.isShortOfAny ?? false;
  }

  hasSurplusOf(name: string, ancestor: QuotaLedger): boolean {
    return this.#line(name).hasSurplus(ancestor.#line(name));
  }

  isOverLimitOf(name: string): boolean {
    const { charged, limit } = this.#line(name);
    return charged > limit;
  }

  /** Whether what is charged and what is owed come to more than the limit. For the root, that is missing headroom. */
  lacksRoomFor(name: string): boolean {
    const { charged, owedBeneath, limit } = this.#line(name);
    return charged + owedBeneath > limit;
  }

  get lacksRoom(): boolean {
    for (const name of this.#lines.keys()) if (this.lacksRoomFor(name)) return true;
    return false;
  }

  /** Whether any role beneath this one is below its guarantee. */
  get owesBeneath(): boolean {
    for (const line of this.#lines.values()) if (line.owedBeneath > 0) return true;
    return false;
  }

  #line(name: string): Line {
    return this.#lines.get(name) ?? ensure(this.#lines, name, () => this.#newLine(name));
  }

  #newLine(name: string): Line {
    const line = new Line(this.parent ? this.parent.#line(name) : undefined);
    if (!this.parent) line.limit = 0;
    return line;
  }
}
