import type { OfferID } from '../../protocol/messages.js';
import { firstProblem, type Problem } from '../../protocol/problems.js';
import type { Framework } from '../model/framework.js';
import type { Offer } from '../model/offer.js';

export const NO_OFFERS = 'No offers specified';

/** Offers can be accepted together only if they are all outstanding, and of one framework, role and agent. */
export function offersProblem(
  ids: readonly OfferID[],
  framework: Framework,
  outstanding: ReadonlyMap<string, Offer>,
): Problem {
  if (ids.length === 0) return NO_OFFERS;
  const seen = new Set<string>();
  let first: Offer | undefined;
  return firstProblem(ids, ({ value: id }) => {
    if (seen.has(id)) return `Duplicate offer ${id} in offer list`;
    seen.add(id);
    const offer = outstanding.get(id);
    if (!offer) return `Offer ${id} is no longer valid`;
    if (offer.framework !== framework) {
      return `Offer ${id} has invalid framework ${offer.framework.id} while framework ${framework.id} is expected`;
    }
    first ??= offer;
    if (offer.role !== first.role) {
      return `Aggregated offers must be allocated to the same role. Offer ${id} uses role '${offer.role}' but another is using role '${first.role}'`;
    }
    if (offer.agent === first.agent) return undefined;
    return `Aggregated offers must belong to one single agent. Offer ${id} uses agent ${offer.agent.id} and agent ${first.agent.id}`;
  });
}
