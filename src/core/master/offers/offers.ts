// An offer ends in exactly one of three ways: it is used, discarded or rescinded. Nothing outside this file gives
// offered resources back, so none can leak or return twice.
import assert from 'node:assert';
import type { Grant } from '../../allocator/allocator.js';
import { downgradeOffer } from '../../protocol/compatibility.js';
import type { Filters } from '../../protocol/messages.js';
import type { Resources } from '../../resources/resources.js';
import { DAY, SECOND } from '../../runtime/clock.js';
import type { MasterContext } from '../context.js';
import type { OfferEnding } from '../events.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import { type Offer, offerMessage } from '../model/offer.js';
import { sumOf } from '../model/usage.js';

const REFUSAL_DEFAULT = 5 * SECOND;
const REFUSAL_MAX = 365 * DAY;
/** Keeps a record under the 4 MiB that some clients can read. */
export const OFFERS_PER_EVENT_MAX = 500;

/** In milliseconds, how long a framework's answer asks not to be offered the same resources again. */
export function refusalIn({ refuse_seconds = NaN }: Filters = {}): number {
  return refuse_seconds >= 0 ? Math.min(refuse_seconds * SECOND, REFUSAL_MAX) : REFUSAL_DEFAULT;
}

/** Offers that are being used. What is not spent goes back. */
export interface Purse {
  readonly framework: Framework;
  readonly agent: Agent;
  readonly role: string;
  left: Resources;
}

export class Offers {
  constructor(private readonly context: MasterContext) {}

  make(frameworkId: string, grants: readonly Grant[]): void {
    const framework = this.context.cluster.frameworks.get(frameworkId) ?? assert.fail(`No framework ${frameworkId}`);
    const madeAt = this.context.clock.now();
    for (let first = 0; first < grants.length; first += OFFERS_PER_EVENT_MAX) {
      const made = grants
        .slice(first, first + OFFERS_PER_EVENT_MAX)
        .map((grant) => this.#open(framework, grant, madeAt));
      if (!this.context.log.isQuiet)
        this.context.log.info(
          `Sending offers [ ${made.map(({ id }) => id).join(', ')} ] to framework ${framework.toString()}`,
        );
      const offers = made.map((offer) => downgradeOffer(offerMessage(offer), framework.info));
      framework.send({ type: 'OFFERS', offers: { offers } });
      for (const offer of made) this.context.events.emit('offerMade', offer);
    }
  }

  /** The offers must be of one framework, agent and role. `spend` takes what it launches out of the purse. */
  use(offers: readonly [Offer, ...Offer[]], refusal: number, spend: (purse: Purse) => void): void {
    const [{ framework, agent, role }] = offers;
    const offered = sumOf(offers);
    for (const offer of offers) this.#close(offer, 'accepted');
    const purse: Purse = { framework, agent, role, left: offered };
    try {
      spend(purse);
    } finally {
      const isUntouched = purse.left === offered;
      // What an operation has made was never refused, so it is offered again at once.
      const made = purse.left.minus(offered);
      this.#giveBack(framework, { agentId: agent.id, role, resources: made }, undefined);
      this.#giveBack(
        framework,
        { agentId: agent.id, role, resources: purse.left.minus(made) },
        isUntouched || refusal > 0 ? refusal : undefined,
      );
    }
  }

  /** The framework is not told: it declined, or it is no longer there. */
  discard(offer: Offer, refusal?: number): void {
    this.#close(offer, refusal === undefined ? 'discarded' : 'declined');
    this.#giveBack(offer.framework, offer, refusal);
  }

  rescind(offer: Offer, why: string, refusal?: number): void {
    this.context.log.info(`Rescinding offer ${offer.id} of framework ${offer.framework.toString()}: ${why}`);
    offer.framework.send({ type: 'RESCIND', rescind: { offer_id: { value: offer.id } } });
    this.#close(offer, 'rescinded');
    this.#giveBack(offer.framework, offer, refusal);
  }

  #open(framework: Framework, { agentId, role, resources }: Grant, madeAt: number): Offer {
    const { cluster, clock, flags } = this.context;
    const agent = cluster.agents.get(agentId) ?? assert.fail(`No agent ${agentId}`);
    const offer: Offer = {
      id: cluster.newOfferId(),
      framework,
      agent,
      agentId,
      role,
      resources,
      madeAt,
      expiry: undefined,
    };
    if (flags.offer_timeout !== undefined) {
      offer.expiry = clock.after(flags.offer_timeout, () => this.rescind(offer, 'it was held past --offer_timeout'));
    }
    cluster.offers.set(offer.id, offer);
    framework.offers.add(offer);
    agent.offers.add(offer);
    return offer;
  }

  #close(offer: Offer, ending: OfferEnding): void {
    assert(this.context.cluster.offers.delete(offer.id), 'An offer ended twice');
    offer.expiry?.cancel();
    offer.framework.offers.delete(offer);
    offer.agent.offers.delete(offer);
    this.context.events.emit('offerEnded', offer, ending);
  }

  /** A refusal lasts at least one allocation interval, so that `refuse_seconds: 0` is never a busy loop. */
  #giveBack(framework: Framework, grant: Grant, refusal: number | undefined): void {
    const { allocator, flags } = this.context;
    if (grant.resources.isEmpty) return;
    allocator.release(framework.id, grant.agentId, grant.resources);
    if (refusal !== undefined) allocator.refuse(framework.id, grant, Math.max(refusal, flags.allocation_interval));
  }
}
