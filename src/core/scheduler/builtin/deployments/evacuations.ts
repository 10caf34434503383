// Moves services off an agent that is to be drained or taken down. An inverse offer is held while that goes on, and
// nothing is stored: a master asks again of whoever has not answered.
import { DRAIN_WAIT_MAX } from '../../../protocol/extensions.js';
import type { InverseOffer, OfferID } from '../../../protocol/messages.js';
import { every, SECOND, type Timer } from '../../../runtime/clock.js';
import { type Outlook, outlookOf } from '../launching/unavailability.js';
import type { SchedulerParts } from '../parts.js';
import { isEnding } from '../tasks/task.js';

/** So that the answer comes before the master stops waiting for it. */
const MOVE_PATIENCE = DRAIN_WAIT_MAX - 30 * SECOND;
const REVIEW_INTERVAL = 100;
const ASK_AGAIN_AFTER = { refuse_seconds: 60 };

interface Evacuation {
  readonly offerId: OfferID;
  readonly outlook: Outlook;
  readonly startedAt: number;
}

export class Evacuations {
  readonly #byAgent = new Map<string, Evacuation>();
  #reviews: Timer | undefined;

  constructor(private readonly parts: SchedulerParts) {}

  outlookOf(agentId: string): Outlook {
    return this.#byAgent.get(agentId)?.outlook ?? 'staying';
  }

  onInverseOffers(offers: readonly InverseOffer[]): void {
    const { clock } = this.parts.context;
    for (const { id: offerId, agent_id, unavailability } of offers) {
      const outlook = outlookOf(unavailability, clock.now());
      if (!agent_id || outlook === 'staying') this.#answer(offerId, true);
      else this.#set(agent_id.value, { offerId, outlook, startedAt: clock.now() });
    }
  }

  onRescinded({ value }: OfferID): void {
    for (const [agentId, { offerId }] of this.#byAgent) if (offerId.value === value) this.#set(agentId, undefined);
  }

  onDisconnected(): void {
    for (const agentId of this.#byAgent.keys()) this.#set(agentId, undefined);
  }

  #set(agentId: string, evacuation: Evacuation | undefined): void {
    const { context, tasks, apps } = this.parts;
    if (evacuation) this.#byAgent.set(agentId, evacuation);
    else this.#byAgent.delete(agentId);
    for (const { record } of tasks.onAgent(agentId)) apps.find(record.appId ?? '')?.reconsider();
    this.#reviews ??= every(context.clock, REVIEW_INTERVAL, () => this.#review());
    if (this.#byAgent.size > 0) return;
    this.#reviews.cancel();
    this.#reviews = undefined;
  }

  /** Runs are not moved, as they would lose their work, and they do not hold up the answer. */
  #review(): void {
    const { context, tasks, apps } = this.parts;
    for (const [agentId, { offerId, startedAt }] of this.#byAgent) {
      const staying = [...tasks.onAgent(agentId)].filter((task) => !isEnding(task));
      const services = new Set(
        staying.flatMap(({ record }) => (record.runId ? [] : (apps.find(record.appId ?? '') ?? []))),
      );
      const isMoving = [...services].some(({ instances }) => !instances.isStalled);
      if (isMoving && context.clock.now() - startedAt < MOVE_PATIENCE) continue;
      this.#answer(offerId, staying.length === 0);
      this.#set(agentId, undefined);
    }
  }

  #answer(offerId: OfferID, canLeave: boolean): void {
    const answer = { inverse_offer_ids: [offerId], filters: ASK_AGAIN_AFTER };
    this.parts.subscription.send(
      canLeave
        ? { type: 'ACCEPT_INVERSE_OFFERS', accept_inverse_offers: answer }
        : { type: 'DECLINE_INVERSE_OFFERS', decline_inverse_offers: answer },
    );
  }
}
