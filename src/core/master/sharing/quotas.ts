import { NO_QUOTA, type QuotaLedger } from '../../allocator/quota-ledger.js';
import { isRationed, type Role } from '../../allocator/roles.js';
import { HttpError } from '../../net/http/exchange.js';
import type { quota } from '../../protocol/messages.js';
import { firstProblem, type Problem } from '../../protocol/problems.js';
import { type Amounts, amountsFromWire } from '../../resources/amounts.js';
import { milliOf } from '../../resources/resource.js';
import type { MasterContext } from '../context.js';
import type { Offer } from '../model/offer.js';
import type { Offers } from '../offers/offers.js';
import { unlistedRoleProblem } from '../validation/framework.js';
import { excessProblem, quotaConfigProblem, totalGuarantees } from '../validation/quota.js';

const FORCE_HINT = "(use 'force' flag to bypass this check)";

export interface QuotaUpdate {
  /** A config with neither guarantees nor limits removes its role's quota. */
  readonly configs: readonly quota.QuotaConfig[];
  readonly force?: boolean;
  // The rest is for the older calls, SET_QUOTA and REMOVE_QUOTA.
  /** Checked first, in the same turn as the change. */
  readonly precondition?: () => Problem;
  /** Whether a limit may be below what the role already consumes. */
  readonly mayUndercutUse?: boolean;
  /** The HTTP status for guarantees that exceed the cluster. */
  readonly overcommitStatus?: number;
}

const isEmpty = ({ guarantees = {}, limits = {} }: quota.QuotaConfig): boolean =>
  Object.keys({ ...guarantees, ...limits }).length === 0;

const amountsText = (amounts: quota.QuotaConfig['guarantees'] = {}): string =>
  Object.entries(amounts)
    .map(([name, { value }]) => `${name}:${value}`)
    .join('; ') || '{}';

/** Guarantees, which are kept free for a role, and limits, beyond which it is offered nothing. */
export class Quotas {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
  ) {
    for (const config of this.configs.values()) this.#tellAllocator(config);
    // An agent brings reservations and tasks, which count against limits as they are.
    for (const event of ['agentAdded', 'agentReturned', 'agentResourcesChanged'] as const)
      context.events.on(event, () => this.enforceLimits());
  }

  get configs(): ReadonlyMap<string, quota.QuotaConfig> {
    return this.context.registry.quotas.rows;
  }

  /** Of the resources named: what the role and its subroles use or have reserved. What is only on offer does not count. */
  consumed(roleName: string, names: Iterable<string>): Amounts {
    const role = this.context.allocator.roles.find(roleName);
    const consumed = new Map(Array.from(names, (name) => [name, role?.ledger.charged(name) ?? 0]));
    for (const offer of this.#offersTo(role)) {
      for (const item of offer.resources.items) {
        const amount = consumed.get(item.kind.name);
        if (amount !== undefined && isRationed(item)) consumed.set(item.kind.name, amount - milliOf(item));
      }
    }
    return consumed;
  }

  /** All of the configs or none. Throws an `HttpError`. */
  update(update: QuotaUpdate): Promise<void> {
    const { registry, allocator, cluster, log } = this.context;
    return registry.inTurn(async () => {
      this.#check(update);
      await registry.save(
        update.configs.map((config) =>
          isEmpty(config) ? registry.quotas.remove(config.role) : registry.quotas.put(config.role, config),
        ),
      );
      for (const config of update.configs) {
        log.info(
          `Updated quota for role '${config.role}', guarantees: ${amountsText(config.guarantees)} limits: ${amountsText(config.limits)}`,
        );
        this.#tellAllocator(config);
      }
      this.enforceLimits();
      this.#rescindSurplus(
        allocator.roles.ledger,
        cluster.offers.values(),
        'its resources are needed for a quota guarantee',
      );
    });
  }

  /** Rescinds what puts a role over its limit. Subroles go first, since that may put their parents right as well. */
  enforceLimits(): void {
    const overdrawn = [...this.context.allocator.roles.withQuota].filter(({ ledger }) => ledger.lacksRoom);
    for (const role of overdrawn.sort((a, b) => b.name.length - a.name.length)) {
      const why = `role '${role.name}' is over its quota limit`;
      this.#rescindSurplus(role.ledger, this.#offersTo(role), why);
      // Reservations can leave no room for a subrole's guarantee, and then the limit wins.
      this.#rescind(this.#offersTo(role), why, (name) => role.ledger.isOverLimitOf(name));
    }
  }

  #check({ configs, force, precondition, mayUndercutUse, overcommitStatus = 400 }: QuotaUpdate): void {
    const { flags, allocator } = this.context;
    const refuse = (problem: Problem, status = 400): void => {
      if (problem) throw new HttpError(status, `Invalid QuotaConfig: ${problem}`);
    };
    refuse(precondition?.());
    refuse(
      firstProblem(configs, (config) => quotaConfigProblem(config) ?? unlistedRoleProblem(config.role, flags.roles)),
    );
    const guaranteed = totalGuarantees(
      new Map([...this.configs, ...configs.map((config) => [config.role, config] as const)]),
    );
    if (typeof guaranteed === 'string') return refuse(guaranteed);
    if (force) return;
    if (!mayUndercutUse) refuse(firstProblem(configs, (config) => this.#consumptionProblem(config)));
    // A cluster that has shrunk below its guarantees must still let an operator lower them, one at a time.
    const before = totalGuarantees(this.configs);
    const grown = [...guaranteed].filter(
      ([name, milli]) => typeof before === 'string' || milli > (before.get(name) ?? 0),
    );
    const capacity = new Map(grown.map(([name]) => [name, allocator.roles.firmTotal.get(name) ?? 0]));
    const describe = (sum: string, has: string): string =>
      `total quota guarantees '${sum}' exceed cluster capacity '${has}' ${FORCE_HINT}`;
    refuse(excessProblem(guaranteed, capacity, describe), overcommitStatus);
  }

  #consumptionProblem({ role, limits: given }: quota.QuotaConfig): Problem {
    const limits = amountsFromWire(given);
    const describe = (used: string, limit: string): string =>
      `Role '${role}' is already consuming '${used}'; this is more than the requested limits '${limit}' ${FORCE_HINT}`;
    return limits.size === 0 ? undefined : excessProblem(this.consumed(role, limits.keys()), limits, describe);
  }

  #tellAllocator(config: quota.QuotaConfig): void {
    const quota = { guarantees: amountsFromWire(config.guarantees), limits: amountsFromWire(config.limits) };
    this.context.allocator.setQuota(config.role, isEmpty(config) ? NO_QUOTA : quota);
  }

  /** Taking back what a role is guaranteed would free nothing for anyone else, so those offers are spared. */
  #rescindSurplus(ledger: QuotaLedger, candidates: Iterable<Offer>, why: string): void {
    const { roles } = this.context.allocator;
    this.#rescind(
      candidates,
      why,
      (name, { role }) => ledger.lacksRoomFor(name) && roles.ensure(role).ledger.hasSurplusOf(name, ledger),
    );
  }

  #rescind(candidates: Iterable<Offer>, why: string, isWanted: (name: string, offer: Offer) => boolean): void {
    for (const offer of candidates) {
      if (offer.resources.items.some((item) => isRationed(item) && isWanted(item.kind.name, offer)))
        this.offers.rescind(offer, why);
    }
  }

  #offersTo(role: Role | undefined): Offer[] {
    if (!role) return [];
    const { frameworks } = this.context.cluster;
    const ofItsFrameworks = [...role.claimants].flatMap(({ framework }) => [
      ...(frameworks.get(framework.id)?.offers ?? []),
    ]);
    return [
      ...ofItsFrameworks.filter((offer) => offer.role === role.name),
      ...[...role.children].flatMap((child) => this.#offersTo(child)),
    ];
  }
}
