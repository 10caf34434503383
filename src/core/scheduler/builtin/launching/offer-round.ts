// Decides what to launch on one batch of offers. It changes nothing but which agents are guarded.
import type { Offer } from '../../../protocol/messages.js';
import { SECOND } from '../../../runtime/clock.js';
import { ensure, groupBy } from '../../../runtime/collections.js';
import { hostsOfOffers, type OfferedHost } from '../../matching/hosts.js';
import { match } from '../../matching/matcher.js';
import { type Placed, Placement } from '../../matching/placement.js';
import type { Siblings } from '../../matching/siblings.js';
import type { Tasks } from '../tasks/tasks.js';
import type { DueQueue, Line, PlannedLaunch, Waiter } from './due-queue.js';
import { type Outlook, outlookOf } from './unavailability.js';

const STARVED_AFTER = 10 * SECOND;

export interface Choice extends PlannedLaunch {
  readonly waiter: Waiter;
  readonly host: OfferedHost;
}

export class OfferRound {
  readonly #hosts: OfferedHost[];
  readonly #placements = new Map<Outlook, Placement<OfferedHost>>();
  readonly #siblings = new Map<string, Siblings>();

  constructor(
    offers: readonly Offer[],
    private readonly tasks: Tasks,
    private readonly now: number,
    tasksPerOfferMax: number | undefined,
  ) {
    const windows = new Map(offers.map(({ agent_id, unavailability }) => [agent_id.value, unavailability]));
    const load = ({ agentId }: OfferedHost): number => tasks.onAgent(agentId).size;
    // The emptiest go first, so that tasks spread even when they fall due one at a time.
    this.#hosts = hostsOfOffers(offers).sort((a, b) => load(a) - load(b));
    for (const [outlook, hosts] of groupBy(this.#hosts, ({ agentId }) => outlookOf(windows.get(agentId), now)))
      this.#placements.set(outlook, new Placement(hosts, tasksPerOfferMax));
  }

  choose(queue: DueQueue): Choice[] {
    const choices: Choice[] = [];
    queue.serve(this.now, (waiter, line) => {
      const siblings = ensure(this.#siblings, waiter.family, () => waiter.siblings());
      const placed = this.#place(waiter, siblings);
      if (placed) choices.push({ waiter, host: placed.host, ...waiter.plan(placed) });
      line.guardedAgentId = placed ? undefined : this.#agentToGuard(waiter, line, siblings);
      if (line.guardedAgentId) for (const placement of this.#placements.values()) placement.close(line.guardedAgentId);
      return placed !== undefined;
    });
    return choices;
  }

  #place({ needs, outlooks }: Waiter, siblings: Siblings): Placed<OfferedHost> | undefined {
    for (const outlook of outlooks) {
      const placed = this.#placements.get(outlook)?.place(needs, siblings);
      if (placed) return placed;
    }
    return undefined;
  }

  /**
   * Small runs could take each piece of an agent as it comes free, and starve a big task. So this finds an agent where
   * the task would fit but for runs that overtook it, to keep less urgent tasks off.
   */
  #agentToGuard(waiter: Waiter, { guardedAgentId }: Line, siblings: Siblings): string | undefined {
    if (this.now - waiter.dueAt < STARVED_AFTER) return undefined;
    const isWorthIt = (host: OfferedHost): boolean => {
      const overtaking = [...this.tasks.onAgent(host.agentId)].filter(
        ({ record }) => record.runId !== undefined && record.launchedAt > waiter.dueAt,
      );
      const free = overtaking.reduce((sum, { granted }) => (granted ? sum.plus(granted) : sum), host.free);
      return overtaking.length > 0 && match(waiter.needs, { ...host, free }, siblings).fits;
    };
    if (guardedAgentId === undefined) return this.#hosts.find(isWorthIt)?.agentId;
    const offered = this.#hosts.filter(({ agentId }) => agentId === guardedAgentId);
    const isStillWorthIt = offered.length > 0 ? offered.some(isWorthIt) : this.tasks.onAgent(guardedAgentId).size > 0;
    return isStillWorthIt ? guardedAgentId : undefined;
  }
}
