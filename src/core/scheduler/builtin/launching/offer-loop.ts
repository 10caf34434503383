// Asks for offers only while a task is due, and answers each in the turn in which it came.
import type { Offer, OfferID } from '../../../protocol/messages.js';
import { coalesced } from '../../../runtime/clock.js';
import { messageOf } from '../../../runtime/errors.js';
import { answerOffers, UNSUITABLE } from '../../offer-answers.js';
import type { SchedulerContext } from '../context.js';
import type { Subscription } from '../subscription.js';
import type { Tasks } from '../tasks/tasks.js';
import { DueQueue } from './due-queue.js';
import { type Choice, OfferRound } from './offer-round.js';

/** What is left over may be of use at once, if only the cap on tasks per offer held it back. */
const FILTERS = { leftOver: { refuse_seconds: 0 }, unused: UNSUITABLE };

export class OfferLoop {
  readonly queue = new DueQueue((mayUseDeclined) => (mayUseDeclined ? this.revive() : this.#turnSoon()));
  readonly #offers = new Map<string, Offer>();
  readonly #turnSoon: () => void;
  #isSuppressed = false;
  #owesRevive = false;

  constructor(
    private readonly context: SchedulerContext,
    private readonly subscription: Subscription,
    private readonly tasks: Tasks,
  ) {
    this.#turnSoon = coalesced(context.clock, () => this.#turn());
  }

  /** Something has changed that may make a declined offer worth another look. */
  revive(): void {
    this.#owesRevive = true;
    this.#turnSoon();
  }

  onSubscribed(): void {
    this.#offers.clear();
    this.#isSuppressed = false;
    this.revive();
  }

  onDisconnected(): void {
    this.#offers.clear();
  }

  onOffers(offers: readonly Offer[]): void {
    for (const offer of offers) {
      this.#offers.set(offer.id.value, offer);
      if (offer.allocation_info?.role) this.subscription.sawOfferTo(offer.allocation_info.role);
    }
    // A change of roles ends suppression.
    this.#isSuppressed = false;
    this.#turnSoon();
  }

  onRescinded({ value }: OfferID): void {
    this.#offers.delete(value);
  }

  #turn(): void {
    const offers = [...this.#offers.values()];
    this.#offers.clear();
    const choices = offers.length > 0 ? this.#choose(offers) : [];
    for (const choice of choices) {
      this.queue.remove(choice.waiter);
      choice.commit();
    }
    // Before the offers go back, or what is left of them would only be offered to us again.
    this.#sayWhatIsWanted();
    answerOffers(this.subscription, offers, choices, FILTERS);
  }

  #choose(offers: readonly Offer[]): Choice[] {
    const { clock, log, tasksPerOfferMax } = this.context;
    try {
      return new OfferRound(offers, this.tasks, clock.now(), tasksPerOfferMax).choose(this.queue);
    } catch (error) {
      log.error(`The built-in scheduler declines ${offers.length} offers, as matching failed: ${messageOf(error)}`);
      return [];
    }
  }

  #sayWhatIsWanted(): void {
    const { isEmpty } = this.queue;
    if (isEmpty && !this.#isSuppressed) this.subscription.send({ type: 'SUPPRESS' });
    if (!isEmpty && (this.#isSuppressed || this.#owesRevive)) this.subscription.send({ type: 'REVIVE' });
    this.#isSuppressed = isEmpty;
    this.#owesRevive = false;
  }
}
