import type { InverseOffer, scheduler, Unavailability } from '../../protocol/messages.js';
import type { Agent } from './agent.js';
import type { Framework } from './framework.js';

export function inverseOfferMessage(
  id: string,
  framework: Framework,
  agent: Agent,
  unavailability: Unavailability,
): InverseOffer {
  return { id: { value: id }, framework_id: framework.wireId, agent_id: agent.wireId, url: agent.url, unavailability };
}

export function inverseOfferRescinded(id: string): scheduler.Event {
  return { type: 'RESCIND_INVERSE_OFFER', rescind_inverse_offer: { inverse_offer_id: { value: id } } };
}
