// Brings a person one offer at a time, and holds no other while they think: the work behind `mesosctl offer review`.
import { filesRefused, isApacheMesos } from '../../client/agents/apache-mesos.js';
import type { Operator } from '../../client/operator.js';
import { formatDuration } from '../../flags/units.js';
import { BoundedMap } from '../../runtime/collections.js';
import { messageOf, type UserError } from '../../runtime/errors.js';
import { AgentLinks } from '../agent-links.js';
import type { Grant } from '../matching/grant.js';
import { nameHost } from '../matching/wording.js';
import type { AcceptedTask, Order } from './accepted-tasks.js';
import { OfferDesk, type DeskOptions, type HeldOffer, type Loss } from './offer-desk.js';
import { outcomeOf, type Outcome } from './outcome.js';
import { explainRescission } from './rescission.js';

const AGENTS_REMEMBERED_MAX = 100_000;

export interface ReviewOptions extends DeskOptions {
  readonly operator: Operator;
}

export interface ShownOffer extends HeldOffer {
  /** Aborts if the offer goes unanswered, with a promise of a sentence that says why as its reason. */
  readonly lost: AbortSignal;
}

export interface ReviewedTask extends AcceptedTask {
  /** Never rejects. */
  readonly outcome: Promise<Outcome>;
}

export class OfferReview {
  readonly desk: OfferDesk;

  readonly #failure = new AbortController();
  readonly #lastShown = new BoundedMap<string, number>(AGENTS_REMEMBERED_MAX);
  #shownCount = 0;
  #onOffer: ((offer: ShownOffer) => void) | undefined;
  #shown: { readonly id: string; readonly loss: AbortController } | undefined;
  #agents: AgentLinks | undefined;

  constructor(private readonly options: ReviewOptions) {
    this.desk = new OfferDesk(options, {
      onOffers: (offers) => this.#onOffers(offers),
      onLost: (offer, loss) => this.#onLost(offer, loss),
      onChange: () => {},
      onFailure: (error) => this.#failure.abort(error),
    });
    this.desk.wantOffers(false);
    this.desk.start();
  }

  /** Aborts, with the error as its reason, if the review cannot go on. */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  /** Agents take turns: the one that was shown longest ago comes first. Answer the last offer before asking again. */
  nextOffer(): Promise<ShownOffer> {
    this.desk.wantOffers(true);
    return new Promise((resolve) => (this.#onOffer = resolve));
  }

  /** Why the offer's agent could not run the order, even though it fits. */
  async objectionTo({ host }: HeldOffer, { spec }: Order): Promise<UserError | undefined> {
    return spec.files && (await isApacheMesos(host, this.options.operator.access)) ? filesRefused(host) : undefined;
  }

  accept(offer: HeldOffer, order: Order, grant: Grant): ReviewedTask {
    const { clock, operator } = this.options;
    const task = this.desk.accept(offer, order, grant);
    let problem: string | undefined;
    this.#agents ??= new AgentLinks({
      frameworkId: task.frameworkId,
      access: operator.access,
      clock,
      files: order.spec.files,
    });
    this.#agents.onLaunched(task).catch((error: unknown) => {
      problem = messageOf(error);
      task.kill();
    });
    const outcome = outcomeOf(task, operator).then((each) => ({ ...each, problem: problem ?? each.problem }));
    return { ...task, outcome };
  }

  /** Declines what is held, and kills what runs. */
  stop(): Promise<void> {
    this.#agents?.close();
    return this.desk.stop();
  }

  #onOffers(offers: readonly HeldOffer[]): void {
    const turnOf = ({ host }: HeldOffer): number => this.#lastShown.get(host.agentId) ?? 0;
    const chosen = offers.reduce((best, offer) => (turnOf(offer) < turnOf(best) ? offer : best));
    this.desk.wantOffers(false);
    for (const offer of offers) if (offer !== chosen) this.desk.giveBack(offer);
    this.#lastShown.set(chosen.host.agentId, ++this.#shownCount);
    this.#shown = { id: chosen.id, loss: new AbortController() };
    this.#onOffer?.({ ...chosen, lost: this.#shown.loss.signal });
  }

  #onLost(offer: HeldOffer, loss: Loss): void {
    if (this.#shown?.id === offer.id) this.#shown.loss.abort(this.#explain(offer, loss));
  }

  async #explain({ host, receivedAt }: HeldOffer, loss: Loss): Promise<string> {
    const { operator, clock, hold } = this.options;
    const offer = `offer from ${nameHost(host)}`;
    if (loss === 'disconnected') return `The ${offer} is void: the connection to the master was lost.`;
    if (loss === 'expired') {
      return `Gave back the ${offer}, so that others may use it: it went unanswered for the --hold of ${formatDuration(hold)}.`;
    }
    const why = await explainRescission(operator, host.agentId, clock.now() - receivedAt);
    return `The master rescinded the ${offer}: ${why}.`;
  }
}
