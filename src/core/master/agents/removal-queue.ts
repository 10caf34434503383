// Spaces out the removal of agents, so that a fault in the network cannot make frameworks replace every task at once.
import type { MasterContext } from '../context.js';

export interface Removal {
  /** Asked when its turn comes, as the agent may have been heard from since. */
  isDue(): boolean;
  carryOut(): void;
}

export class RemovalQueue {
  /** Oldest first. An agent is in it at most once for each cause. */
  readonly #waiting = new Map<string, Removal>();
  #isResting = false;

  constructor(private readonly context: MasterContext) {}

  add(agentId: string, cause: string, removal: Removal): void {
    const { counters, log } = this.context;
    const key = `${agentId} ${cause}`;
    if (!removal.isDue()) return;
    const isWaiting = this.#waiting.has(key);
    this.#waiting.set(key, removal);
    if (isWaiting) return;
    counters.count('slave_unreachable_scheduled');
    if (this.#isResting) log.info(`Scheduling transition of agent ${agentId} to UNREACHABLE: ${cause}`);
    else this.#takeNext();
  }

  /** One that is no longer due costs the others no time. */
  #takeNext(): void {
    const { counters, clock, flags } = this.context;
    const limit = flags.agent_removal_rate_limit;
    this.#isResting = false;
    for (const [key, removal] of this.#waiting) {
      this.#waiting.delete(key);
      if (!removal.isDue()) {
        counters.count('slave_unreachable_canceled');
        continue;
      }
      removal.carryOut();
      if (!limit) continue;
      this.#isResting = true;
      clock.after(limit.period / limit.count, () => this.#takeNext());
      return;
    }
  }
}
