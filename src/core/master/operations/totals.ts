import { exclusivePart } from '../../allocator/round.js';
import { applyConversion, type Conversion } from '../../protocol/operations.js';
import type { Resources } from '../../resources/resources.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import { usedBy } from '../model/usage.js';
import type { Offers } from '../offers/offers.js';

/** What is on offer or free: all that an operation could have. */
export function unusedOn(agent: Agent): Resources {
  return agent.profile.total.minus(exclusivePart(usedBy(agent.tasks, agent.allExecutors())).unallocated());
}

/** Every change to the total of an agent that stays connected passes here. */
export class Totals {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
  ) {}

  /** Rescinds the offers that the new total cannot honour. */
  set(agent: Agent, total: Resources): void {
    const { tally, allocator, events } = this.context;
    tally.countTotal(agent.total, -1);
    agent.total = total;
    tally.countTotal(total, 1);
    allocator.setAgent(agent.id, agent.profile);
    this.#rescindUnbacked(agent);
    events.emit('agentResourcesChanged', agent);
  }

  /** For an outcome that the agent reports. If the total lacks what was consumed, it already shows the outcome. */
  convert(agent: Agent, conversion: Conversion): void {
    const isDue = agent.total.contains(conversion.consumed.unallocated());
    this.set(agent, isDue ? applyConversion(agent.total, conversion) : agent.total);
  }

  #rescindUnbacked(agent: Agent): void {
    if (agent.offers.size === 0) return;
    let left = unusedOn(agent);
    for (const offer of agent.offers) {
      const offered = offer.resources.unallocated();
      if (left.contains(offered)) left = left.minus(exclusivePart(offered));
      else this.offers.rescind(offer, "its agent's resources changed");
    }
  }
}
