// A subscription whose offers someone else answers: a person, or a pipeline. No offer stays on it beyond the hold.
import type { SchedulerLink } from '../../client/framework/scheduler-connection.js';
import type { Offer, scheduler, TaskInfo } from '../../protocol/messages.js';
import { DEFAULT_ROLE } from '../../resources/roles.js';
import { SECOND, type Clock, type Timer } from '../../runtime/clock.js';
import { BoundedMap } from '../../runtime/collections.js';
import type { Random } from '../../runtime/random.js';
import type { Grant } from '../matching/grant.js';
import { hostsOfOffers, type OfferedHost } from '../matching/hosts.js';
import { match, type Verdict } from '../matching/matcher.js';
import { buildTask, type TaskIds } from '../task-spec.js';
import { AcceptedTasks, type AcceptedTask, type Order, type Workload } from './accepted-tasks.js';

/** Mesos's own default for how long declined resources stay away. */
export const REFUSAL_DEFAULT = 5 * SECOND;

const FATES_REMEMBERED_MAX = 10_000;
const REFUSED_AGENTS_MAX = 100_000;

export interface HeldOffer {
  readonly id: string;
  readonly role: string;
  readonly offer: Offer;
  readonly host: OfferedHost;
  readonly receivedAt: number;
}

/** How an offer left the desk without an answer. */
export type Loss = 'expired' | 'rescinded' | 'disconnected';
export type Fate = Loss | 'accepted' | 'declined';

export interface DeskListener {
  onOffers(offers: readonly HeldOffer[]): void;
  onLost(offer: HeldOffer, loss: Loss): void;
  /** An offer has left the desk, or a task has ended. */
  onChange(): void;
  /** Nothing more can be launched or learnt. Call `stop`. */
  onFailure(error: unknown): void;
}

export interface DeskOptions {
  readonly link: SchedulerLink;
  readonly clock: Clock;
  readonly random: Random;
  /** How long an offer may go unanswered. */
  readonly hold: number;
}

export class OfferDesk {
  readonly tasks: AcceptedTasks;

  readonly #held = new Map<string, { readonly offer: HeldOffer; readonly expiry: Timer }>();
  readonly #fates = new BoundedMap<string, Fate>(FATES_REMEMBERED_MAX);
  /** Reviving clears the master's filters, so the desk remembers until when each agent was declined. */
  readonly #refusedUntil = new BoundedMap<string, number>(REFUSED_AGENTS_MAX);
  #wantsOffers = true;
  #frameworkId: string | undefined;

  constructor(
    private readonly options: DeskOptions,
    private readonly listener: DeskListener,
  ) {
    this.tasks = new AcceptedTasks(options, () => listener.onChange());
  }

  get heldCount(): number {
    return this.#held.size;
  }

  start(): void {
    this.options.link.open({
      onSubscribed: (frameworkId) => this.#onSubscribed(frameworkId),
      onEvent: (event) => this.#onEvent(event),
      onDisconnected: () => [...this.#held.keys()].forEach((id) => this.#lose(id, 'disconnected')),
      onFailure: (error) => this.listener.onFailure(error),
    });
  }

  /** Declines what is held and removes the framework, which kills whatever still runs. */
  stop(): Promise<void> {
    this.wantOffers(false);
    for (const { offer } of this.#held.values()) this.giveBack(offer);
    this.tasks.stop();
    return this.options.link.tearDown();
  }

  /** While they are not wanted they are suppressed, and any that were on their way go straight back. */
  wantOffers(isWanted: boolean): void {
    if (this.#wantsOffers === isWanted) return;
    this.#wantsOffers = isWanted;
    this.options.link.send({ type: isWanted ? 'REVIVE' : 'SUPPRESS' });
  }

  find(id: string): HeldOffer | undefined {
    return this.#held.get(id)?.offer;
  }

  fateOf(id: string): Fate | undefined {
    return this.#fates.get(id);
  }

  judge({ host, role }: HeldOffer, workload: Workload): Verdict {
    return match({ ...workload.needs, role }, host, this.tasks.siblingsOf(workload));
  }

  /** `grant` is from `judge`. What the task leaves of the offer may be offered again at once. */
  accept({ id, host }: HeldOffer, order: Order, grant: Grant): AcceptedTask {
    const task = this.tasks.add(order, host, this.#frameworkId ?? '');
    const operations = [{ type: 'LAUNCH', launch: { task_infos: [taskInfo(order, task, grant)] } }] as const;
    const filters = { refuse_seconds: 0 };
    this.options.link.send({ type: 'ACCEPT', accept: { offer_ids: host.offerIds, operations, filters } });
    this.#release(id, 'accepted');
    return task;
  }

  /** Nothing of this offer's agent comes to the desk again for `duration`. */
  decline(offer: HeldOffer, duration: number): void {
    this.#refusedUntil.set(offer.host.agentId, this.options.clock.now() + duration);
    this.giveBack(offer, duration);
  }

  /** The same resources stay away for `refusal`, but the agent is offered again as soon as more of it is free. */
  giveBack({ id }: HeldOffer, refusal = 0): void {
    if (!this.#held.has(id)) return;
    this.#sendDecline(id, refusal);
    this.#release(id, 'declined');
  }

  #onSubscribed(frameworkId: string): void {
    const isFirst = this.#frameworkId === undefined;
    this.#frameworkId = frameworkId;
    if (!this.#wantsOffers) this.options.link.send({ type: 'SUPPRESS' });
    else if (!isFirst) this.options.link.send({ type: 'REVIVE' });
    this.tasks.reconcile();
  }

  #onEvent({ offers, rescind, update }: scheduler.Event): void {
    try {
      if (offers) this.#onOffers(offers.offers ?? []);
      if (rescind) this.#lose(rescind.offer_id.value, 'rescinded');
      if (update) this.tasks.onUpdate(update.status);
    } catch (error) {
      this.listener.onFailure(error);
    }
  }

  #onOffers(offers: readonly Offer[]): void {
    const now = this.options.clock.now();
    const taken: HeldOffer[] = [];
    for (const offer of offers) {
      const refusal = Math.max((this.#refusedUntil.get(offer.agent_id.value) ?? now) - now, 0);
      if (refusal > 0 || !this.#wantsOffers) this.#sendDecline(offer.id.value, refusal);
      else taken.push(...hostsOfOffers([offer]).map((host) => this.#hold(offer, host, now)));
    }
    if (taken.length > 0) this.listener.onOffers(taken);
  }

  #hold(offer: Offer, host: OfferedHost, receivedAt: number): HeldOffer {
    const id = offer.id.value;
    const held = { id, role: offer.allocation_info?.role ?? DEFAULT_ROLE, offer, host, receivedAt };
    const expiry = this.options.clock.after(this.options.hold, () => {
      this.#sendDecline(id, REFUSAL_DEFAULT);
      this.#lose(id, 'expired');
    });
    this.#held.set(id, { offer: held, expiry });
    return held;
  }

  #lose(id: string, loss: Loss): void {
    const offer = this.find(id);
    if (!offer) return;
    this.#release(id, loss);
    this.listener.onLost(offer, loss);
  }

  #release(id: string, fate: Fate): void {
    this.#held.get(id)?.expiry.cancel();
    this.#held.delete(id);
    this.#fates.set(id, fate);
    this.listener.onChange();
  }

  #sendDecline(id: string, refusal: number): void {
    const filters = { refuse_seconds: refusal / SECOND };
    this.options.link.send({ type: 'DECLINE', decline: { offer_ids: [{ value: id }], filters } });
  }
}

function taskInfo({ spec, user }: Order, ids: TaskIds, grant: Grant): TaskInfo {
  const info = buildTask(spec, ids, grant);
  return { ...info, command: info.command && { ...info.command, user } };
}
