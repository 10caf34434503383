import { HttpError } from '../../net/http/exchange.js';
import type { WeightInfo } from '../../protocol/messages.js';
import { firstProblem, type Problem } from '../../protocol/problems.js';
import { roleProblem } from '../../resources/roles.js';
import type { MasterContext } from '../context.js';
import type { Offers } from '../offers/offers.js';
import { unlistedRoleProblem } from '../validation/framework.js';

/** How much of the cluster a role gets beside its siblings. */
export class Weights {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
  ) {
    for (const { role = '', weight } of this.list()) context.allocator.setWeight(role, weight);
  }

  /** Those that were set, over those that `--weights` gave. */
  list(): WeightInfo[] {
    const { flags, registry } = this.context;
    const given = [...(flags.weights ?? [])].map(([role, weight]): [string, WeightInfo] => [role, { weight, role }]);
    return [...new Map([...given, ...registry.weights.rows]).values()];
  }

  async update(given: readonly WeightInfo[]): Promise<void> {
    const { registry, allocator, cluster, log } = this.context;
    const updates = given.map(({ role = '', weight }) => ({ weight, role: role.trim() }));
    const problem = firstProblem(updates, (update) => this.#problem(update));
    if (problem) throw new HttpError(400, `Failed to validate update weights request: ${problem}`);
    await registry.save(updates.map((update) => registry.weights.put(update.role, update)));
    for (const { role, weight } of updates) {
      log.info(`Setting the weight of role '${role}' to ${weight}`);
      allocator.setWeight(role, weight);
    }
    // Every outstanding offer was shared out by the old weights.
    if (!updates.some(({ role }) => allocator.roles.find(role)?.hasFrameworks)) return;
    for (const offer of cluster.offers.values()) this.offers.rescind(offer, 'the weights changed');
  }

  #problem({ role, weight }: Required<Pick<WeightInfo, 'role' | 'weight'>>): Problem {
    if (!(weight > 0 && weight < Infinity))
      return `Invalid weight '${weight}' for role '${role}': Weights must be positive`;
    return roleProblem(role) ?? unlistedRoleProblem(role, this.context.flags.roles);
  }
}
