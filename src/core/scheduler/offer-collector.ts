// A stream of small tasks takes each piece of an agent as it comes free, so a big task is never offered enough at once.
// Such a task keeps the pieces of one agent until they add up, for a bounded time, and then leaves it alone as long.
import type { Offer, OfferID } from '../protocol/messages.js';
import { MINUTE, SECOND, type Clock, type Timer } from '../runtime/clock.js';
import { isHopeful, matchCluster } from './matching/matcher.js';
import type { Host, TaskNeeds } from './matching/needs.js';

const STARVED_AFTER = SECOND;
const FIRST_HOLD = 10 * SECOND;
/** Each hold that fails is followed by one twice as long, up to this, since the small tasks may be slow to end. */
export const HOLD_MAX = MINUTE;

export interface CollectorOptions {
  readonly clock: Clock;
  readonly listHosts: () => Promise<Host[]>;
  readonly revive: () => void;
  readonly decline: (offers: readonly Offer[]) => void;
}

interface Starvation {
  readonly needs: TaskNeeds;
  holds: number;
  timer?: Timer;
  /** Set during a hold. */
  agentId?: string;
}

export class OfferCollector {
  #starvation: Starvation | undefined;
  #held: Offer[] = [];
  #isStopped = false;

  constructor(private readonly options: CollectorOptions) {}

  /** Says which task is getting nowhere, if any is. A change gives back what was held for the last one. */
  watch(needs: TaskNeeds | undefined): void {
    if (this.#isStopped || needs === this.#starvation?.needs) return;
    this.#starvation?.timer?.cancel();
    this.options.decline(this.takeOffers());
    this.#starvation = needs && { needs, holds: 0 };
    if (this.#starvation) this.#holdAfter(this.#starvation, STARVED_AFTER);
  }

  /** Holds the offers that it is collecting, and returns the rest. */
  keepSome(offers: readonly Offer[]): Offer[] {
    const isWanted = ({ agent_id }: Offer): boolean => agent_id.value === this.#starvation?.agentId;
    this.#held.push(...offers.filter(isWanted));
    return offers.filter((offer) => !isWanted(offer));
  }

  /** The caller must answer them, or hand them back to `keepSome`. */
  takeOffers(): Offer[] {
    return this.#held.splice(0);
  }

  forgetOffer({ value }: OfferID): void {
    this.#held = this.#held.filter(({ id }) => id.value !== value);
  }

  forgetOffers(): void {
    this.#held = [];
  }

  stop(): void {
    this.watch(undefined);
    this.#isStopped = true;
  }

  #holdAfter(starvation: Starvation, delay: number): void {
    starvation.timer = this.options.clock.after(delay, () => void this.#hold(starvation));
  }

  /** Offers do not show how big an agent is, and to hold one that is too small would only keep others from it. */
  async #hold(starvation: Starvation): Promise<void> {
    const { clock, listHosts, revive, decline } = this.options;
    const candidates = await listHosts().then(
      (hosts) => candidatesAmong(hosts, starvation.needs),
      () => [],
    );
    if (starvation !== this.#starvation) return;
    if (candidates.length === 0) return this.#holdAfter(starvation, FIRST_HOLD);
    const duration = Math.min(FIRST_HOLD * 2 ** starvation.holds, HOLD_MAX);
    starvation.agentId = candidates[starvation.holds++ % candidates.length]?.agentId;
    starvation.timer = clock.after(duration, () => {
      starvation.agentId = undefined;
      decline(this.takeOffers());
      this.#holdAfter(starvation, duration);
    });
    // Our own filters would hide the very pieces that we now want.
    revive();
  }
}

/** The agents that could hold the task if they were idle, those that lack the fewest things first. */
function candidatesAmong(hosts: readonly Host[], needs: TaskNeeds): Host[] {
  const { fitting, refusals } = matchCluster(
    needs,
    hosts.filter(({ isInactive }) => !isInactive),
  );
  const hopeful = refusals.filter(isHopeful);
  return [...fitting, ...hopeful.sort((a, b) => a.blockers.length - b.blockers.length).map(({ host }) => host)];
}
