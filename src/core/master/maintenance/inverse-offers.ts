// An inverse offer asks a framework whether it can leave an agent in time for its maintenance. It holds no resources.
import { toNanoseconds } from '../../protocol/int64.js';
import type { allocator, InverseOffer, scheduler, Unavailability } from '../../protocol/messages.js';
import { coalesced, type Timer } from '../../runtime/clock.js';
import { ensure, groupBy } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Framework, SchedulerConnection } from '../model/framework.js';
import { inverseOfferMessage, inverseOfferRescinded } from '../model/inverse-offer.js';
import { OFFERS_PER_EVENT_MAX, refusalIn } from '../offers/offers.js';

/** Where one framework stands on the maintenance of one agent. */
interface Negotiation {
  readonly agent: Agent;
  readonly framework: Framework;
  /** The scheduler that was asked last. One that takes over from it is asked afresh. */
  askedOn?: SchedulerConnection;
  outstandingId?: string;
  /** Ends the outstanding inverse offer, or else the pause before the next. */
  timer?: Timer;
  answer?: allocator.InverseOfferStatus;
}

function frameworksHolding(agent: Agent): Set<Framework> {
  return new Set([...agent.offers, ...agent.tasks, ...agent.allExecutors()].map(({ framework }) => framework));
}

export class InverseOffers {
  /** Has only the agents that have a maintenance window. */
  readonly #negotiations = new Map<Agent, Map<Framework, Negotiation>>();
  readonly #outstanding = new Map<string, Negotiation>();
  readonly #due = new Set<Agent>();
  readonly #askSoon: () => void;

  constructor(private readonly context: MasterContext) {
    const { events, clock } = context;
    this.#askSoon = coalesced(clock, () => this.#ask());
    events.on('offerMade', ({ agent, framework }) => {
      const known = this.#negotiations.get(agent)?.get(framework);
      if (!known?.outstandingId && !known?.timer) this.#reconsider(agent);
    });
    events.on('agentReturned', (agent) => this.#reconsider(agent));
    events.on('agentActivityChanged', (agent) => this.#followActivity(agent));
    events.on('agentRemoved', (agent) => this.#forgetAgent(agent));
    events.on('frameworkUpdated', (framework) => this.#followConnection(framework));
    events.on('frameworkRevived', (framework) => this.#endPauses(framework));
    events.on('frameworkRemoved', (framework) => this.#forgetFramework(framework));
  }

  answersFor(agent: Agent): allocator.InverseOfferStatus[] {
    return this.#on(agent).flatMap(({ answer }) => answer ?? []);
  }

  /** The agent's window has changed, so what was asked and answered no longer counts. */
  startOver(agent: Agent): void {
    this.#forgetAgent(agent);
    if (agent.unavailability) this.#negotiations.set(agent, new Map());
    this.#reconsider(agent);
  }

  /** An answer about a window changes only what the operator sees. Naming another framework's inverse offer does nothing. */
  answer(
    framework: Framework,
    status: 'ACCEPT' | 'DECLINE',
    { inverse_offer_ids = [], filters }: scheduler.Call.AcceptInverseOffers,
  ): void {
    const { clock, events, log } = this.context;
    let answered = 0;
    for (const { value: id } of inverse_offer_ids) {
      const offer = framework.inverseOffers.get(id);
      if (!offer) continue;
      answered++;
      framework.inverseOffers.delete(id);
      events.emit('inverseOfferAnswered', framework, offer);
      const negotiation = this.#outstanding.get(id);
      if (!negotiation) continue;
      negotiation.answer = { status, framework_id: framework.wireId, timestamp: toNanoseconds(clock.now()) };
      this.#pause(negotiation, refusalIn(filters));
    }
    log.info(
      `Processing ${status}_INVERSE_OFFERS call for framework ${framework.toString()}: ${answered} of ${inverse_offer_ids.length} are still valid`,
    );
  }

  #on(agent: Agent): Negotiation[] {
    return [...(this.#negotiations.get(agent)?.values() ?? [])];
  }

  #of(framework: Framework): Negotiation[] {
    return [...this.#negotiations.values()].flatMap((byFramework) => byFramework.get(framework) ?? []);
  }

  #reconsider(agent: Agent): void {
    if (!this.#negotiations.has(agent)) return;
    this.#due.add(agent);
    this.#askSoon();
  }

  #ask(): void {
    const made = [...this.#due].flatMap((agent) => this.#openOn(agent));
    this.#due.clear();
    for (const [framework, its] of groupBy(made, ([to]) => to)) {
      for (let first = 0; first < its.length; first += OFFERS_PER_EVENT_MAX) {
        const inverse_offers = its.slice(first, first + OFFERS_PER_EVENT_MAX).map(([, message]) => message);
        const ids = inverse_offers.map(({ id }) => id.value).join(', ');
        this.context.log.info(`Sending inverse offers [ ${ids} ] to framework ${framework.toString()}`);
        framework.send({ type: 'INVERSE_OFFERS', inverse_offers: { inverse_offers } });
      }
    }
  }

  #openOn(agent: Agent): [Framework, InverseOffer][] {
    const [byFramework, { unavailability }] = [this.#negotiations.get(agent), agent];
    if (!byFramework || !unavailability || !agent.isActive) return [];
    return [...frameworksHolding(agent)]
      .filter((framework) => framework.isActive)
      .map((framework) => ensure(byFramework, framework, (): Negotiation => ({ agent, framework })))
      .filter(({ outstandingId, timer }) => !outstandingId && !timer)
      .map((negotiation) => [negotiation.framework, this.#open(negotiation, unavailability)]);
  }

  #open(negotiation: Negotiation, unavailability: Unavailability): InverseOffer {
    const { cluster, clock, flags } = this.context;
    const { agent, framework } = negotiation;
    const id = cluster.newOfferId();
    const message = inverseOfferMessage(id, framework, agent, unavailability);
    negotiation.outstandingId = id;
    negotiation.askedOn = framework.connection;
    this.#outstanding.set(id, negotiation);
    framework.inverseOffers.set(id, message);
    if (flags.offer_timeout !== undefined) {
      negotiation.timer = clock.after(flags.offer_timeout, () => {
        this.#rescind(negotiation);
        this.#pause(negotiation, 0);
      });
    }
    return message;
  }

  /** Ends the inverse offer or the pause, whichever there is, and tells nobody. */
  #settle(negotiation: Negotiation): void {
    const { outstandingId, timer, framework } = negotiation;
    timer?.cancel();
    negotiation.outstandingId = negotiation.timer = undefined;
    if (outstandingId === undefined) return;
    this.#outstanding.delete(outstandingId);
    framework.inverseOffers.delete(outstandingId);
  }

  #rescind(negotiation: Negotiation): void {
    const { outstandingId, framework } = negotiation;
    this.#settle(negotiation);
    if (outstandingId) framework.send(inverseOfferRescinded(outstandingId));
  }

  /** It lasts at least one allocation interval, so that `refuse_seconds: 0` is never a busy loop. */
  #pause(negotiation: Negotiation, duration: number): void {
    const { clock, flags } = this.context;
    this.#settle(negotiation);
    negotiation.timer = clock.after(Math.max(duration, flags.allocation_interval), () => this.#resume(negotiation));
  }

  #resume(negotiation: Negotiation): void {
    this.#settle(negotiation);
    this.#reconsider(negotiation.agent);
  }

  #endPauses(framework: Framework): void {
    for (const negotiation of this.#of(framework)) if (!negotiation.outstandingId) this.#resume(negotiation);
  }

  #followActivity(agent: Agent): void {
    if (agent.isActive) return this.#reconsider(agent);
    for (const negotiation of this.#on(agent)) if (negotiation.outstandingId) this.#rescind(negotiation);
  }

  #followConnection(framework: Framework): void {
    for (const negotiation of this.#of(framework))
      if (negotiation.askedOn !== framework.connection) this.#settle(negotiation);
    for (const agent of framework.agents) this.#reconsider(agent);
  }

  #forgetAgent(agent: Agent): void {
    for (const negotiation of this.#on(agent)) this.#rescind(negotiation);
    this.#negotiations.delete(agent);
  }

  #forgetFramework(framework: Framework): void {
    for (const negotiation of this.#of(framework)) {
      this.#settle(negotiation);
      this.#negotiations.get(negotiation.agent)?.delete(framework);
    }
  }
}
