// An agent that is told to drain kills its tasks at once. So a framework that would rather move them is sent an inverse
// offer first, and the order waits for its answer. Nothing is stored: a new master asks again.
import { DRAIN_WAIT_MAX, labelValue, MOVES_BEFORE_DRAIN_LABEL } from '../../protocol/extensions.js';
import { toMilliseconds, toNanoseconds } from '../../protocol/int64.js';
import { coalesced, SECOND, type Timer } from '../../runtime/clock.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Framework, SchedulerConnection } from '../model/framework.js';
import { inverseOfferMessage, inverseOfferRescinded } from '../model/inverse-offer.js';

/** Long enough for a scheduler to restart, or to find a new master. */
export const DISCONNECTED_WAIT_MAX = 30 * SECOND;

/** To one framework, about one agent. It outlasts `--offer_timeout` and the agent's link, or a move would be undone. */
type Notice =
  | { readonly state: 'sent'; readonly id: string; readonly connection: SchedulerConnection }
  | { readonly state: 'undeliverable'; readonly patience: Timer }
  | { readonly state: 'settled' };

interface Wait {
  readonly notices: Map<Framework, Notice>;
  readonly deadline: Timer;
}

/** The frameworks with tasks there that have asked to be told before a drain. */
function moversOn(agent: Agent): Set<Framework> {
  const frameworks = [...new Set(Array.from(agent.tasks, ({ framework }) => framework))];
  return new Set(frameworks.filter(({ info }) => labelValue(info.labels, MOVES_BEFORE_DRAIN_LABEL) !== undefined));
}

export class DrainNotices {
  readonly #waits = new Map<Agent, Wait>();
  /** Not at once, as an agent that is being evicted loses its tasks too. */
  readonly #reviewSoon: () => void;

  constructor(
    private readonly context: MasterContext,
    private readonly onWaitOver: (agent: Agent) => void,
  ) {
    const { events, clock } = context;
    this.#reviewSoon = coalesced(clock, () => this.#waits.forEach((wait, agent) => this.#review(agent, wait)));
    events.on('taskForgotten', ({ agent }) => this.#waits.has(agent) && this.#reviewSoon());
    events.on('frameworkUpdated', () => this.#waits.size > 0 && this.#reviewSoon());
    events.on('inverseOfferAnswered', (framework, { agent_id }) => {
      const agent = context.cluster.agents.get(agent_id?.value ?? '');
      const wait = agent && this.#waits.get(agent);
      if (wait) this.#settle(wait, framework);
    });
    events.on('agentRemoved', (agent) => this.#abandon(agent));
  }

  /** Whether the order to drain must wait. If so, `onWaitOver` follows, unless the agent is removed first. */
  holdBack(agent: Agent): boolean {
    const { clock } = this.context;
    let wait = this.#waits.get(agent);
    if (!wait) {
      const { drain_info, drain_started } = agent.withdrawal ?? {};
      const left = drain_started ? toMilliseconds(drain_started) + DRAIN_WAIT_MAX - clock.now() : 0;
      if (drain_info?.state !== 'DRAINING' || left <= 0 || moversOn(agent).size === 0) return false;
      wait = { notices: new Map(), deadline: clock.after(left, () => this.#runOut(agent)) };
      this.#waits.set(agent, wait);
    }
    this.#review(agent, wait);
    return true;
  }

  #review(agent: Agent, wait: Wait): void {
    const movers = moversOn(agent);
    for (const framework of wait.notices.keys()) {
      if (movers.has(framework)) continue;
      this.#retract(wait, framework);
      wait.notices.delete(framework);
    }
    for (const framework of movers) this.#notify(agent, wait, framework);
    if ([...wait.notices.values()].some(({ state }) => state !== 'settled')) return;
    this.#abandon(agent);
    this.onWaitOver(agent);
  }

  #notify(agent: Agent, wait: Wait, framework: Framework): void {
    const [notice, { connection }] = [wait.notices.get(framework), framework];
    if (notice?.state === 'settled') return;
    if (notice?.state === 'sent' && notice.connection === connection) return;
    if (notice?.state === 'undeliverable' && !connection) return;
    this.#retract(wait, framework);
    if (connection) {
      wait.notices.set(framework, { state: 'sent', id: this.#send(agent, framework), connection });
    } else {
      const patience = this.context.clock.after(DISCONNECTED_WAIT_MAX, () => this.#settle(wait, framework));
      wait.notices.set(framework, { state: 'undeliverable', patience });
    }
  }

  #send(agent: Agent, framework: Framework): string {
    const { cluster, clock, log } = this.context;
    const id = cluster.newOfferId();
    const message = inverseOfferMessage(id, framework, agent, { start: toNanoseconds(clock.now()) });
    log.info(`Asking framework ${framework.toString()} to leave agent ${agent.id} before it is drained`);
    framework.inverseOffers.set(id, message);
    framework.send({ type: 'INVERSE_OFFERS', inverse_offers: { inverse_offers: [message] } });
    return id;
  }

  #settle(wait: Wait, framework: Framework): void {
    this.#retract(wait, framework);
    wait.notices.set(framework, { state: 'settled' });
    this.#reviewSoon();
  }

  /** Only a scheduler that still has the inverse offer to answer is told. */
  #retract({ notices }: Wait, framework: Framework): void {
    const notice = notices.get(framework);
    if (notice?.state === 'undeliverable') notice.patience.cancel();
    if (notice?.state !== 'sent') return;
    if (!framework.inverseOffers.delete(notice.id) || notice.connection !== framework.connection) return;
    framework.send(inverseOfferRescinded(notice.id));
  }

  #runOut(agent: Agent): void {
    const waited = `${DRAIN_WAIT_MAX / SECOND}secs`;
    this.context.log.warning(`Draining agent ${agent.id} after ${waited}, though not every framework has answered`);
    this.#abandon(agent);
    this.onWaitOver(agent);
  }

  #abandon(agent: Agent): void {
    const wait = this.#waits.get(agent);
    if (!wait) return;
    wait.deadline.cancel();
    for (const framework of wait.notices.keys()) this.#retract(wait, framework);
    this.#waits.delete(agent);
  }
}
