// The tasks that wait for offers. It asks for offers only while a task waits, and answers each at once, unless a
// starved task is collecting them.
import type { SchedulerLink } from '../client/framework/scheduler-connection.js';
import type { Offer, OfferID, TaskInfo } from '../protocol/messages.js';
import { SECOND, type Clock } from '../runtime/clock.js';
import { ensure } from '../runtime/collections.js';
import type { AgentVetting } from './agent-vetting.js';
import type { Grant } from './matching/grant.js';
import { hostsOfOffers, type OfferedHost } from './matching/hosts.js';
import { dependsOnSiblings, type Host, type TaskNeeds } from './matching/needs.js';
import { Placement } from './matching/placement.js';
import { Siblings } from './matching/siblings.js';
import { answerOffers, UNSUITABLE } from './offer-answers.js';
import { OfferCollector } from './offer-collector.js';
import { buildTask, type TaskIds, type TaskSpec } from './task-spec.js';

const FILTERS = { leftOver: UNSUITABLE, unused: UNSUITABLE };
/**
 * Fair sharing stops favouring a framework that collects offers once it holds as much as its rivals use, so a long
 * stream of tasks passes one round of offers on this often. If nobody else wants them, they are back in a moment.
 */
const GIVE_WAY_INTERVAL = SECOND;
const GIVE_WAY_FILTERS = { ...FILTERS, unused: { refuse_seconds: 0.005 } };

export interface LaunchQueueOptions {
  readonly link: SchedulerLink;
  readonly clock: Clock;
  readonly nextTaskId: () => string;
  readonly listHosts: (() => Promise<Host[]>) | undefined;
  readonly vetting: AgentVetting | undefined;
  /** Offers that were held while an agent was vetted are ready to be answered again. */
  readonly onVetted: () => void;
}

export interface Launch extends TaskIds {
  readonly host: OfferedHost;
}

interface Placed<Task> {
  readonly task: Task;
  readonly host: OfferedHost;
  readonly grant: Grant;
}

interface Planned<Task> extends Launch {
  readonly task: Task;
  readonly info: TaskInfo;
}

export class LaunchQueue<Task extends { readonly spec: TaskSpec }> {
  /** Tasks with the same needs start in the order in which they came. */
  readonly #waiting = new Map<TaskNeeds, Set<Task>>();
  readonly #siblings = new WeakMap<TaskNeeds, Siblings>();
  readonly #collector: OfferCollector | undefined;
  #heldForVetting: Offer[] = [];
  #isSuppressed = false;
  #launchedCount = 0;
  #giveWayAt: number | undefined;

  constructor(private readonly options: LaunchQueueOptions) {
    const { clock, listHosts } = options;
    this.#collector =
      listHosts &&
      new OfferCollector({
        clock,
        listHosts,
        revive: () => this.#revive(),
        decline: (offers) => answerOffers(options.link, offers, [], FILTERS),
      });
  }

  stop(): void {
    this.#collector?.stop();
    this.#heldForVetting = [];
  }

  add(task: Task): void {
    const { needs } = task.spec;
    const isNewSort = !this.#waiting.has(needs);
    ensure(this.#waiting, needs, () => new Set()).add(task);
    if (isNewSort) this.#revive();
    this.#watchForStarvation();
  }

  /** Whether the task was waiting. */
  remove(task: Task): boolean {
    const wasWaiting = this.#drop(task);
    this.#suppressIfIdle();
    this.#watchForStarvation();
    return wasWaiting;
  }

  /** A launched task has ended, which may lift a constraint on those that wait. */
  release({ spec: { needs } }: Task, { host }: Launch): void {
    this.#siblingsOf(needs).remove(host);
    this.#launchedCount--;
    this.#watchForStarvation();
    if (this.#waiting.has(needs) && dependsOnSiblings(needs)) this.#revive();
  }

  /** A subscription starts out wanting offers. One that replaces another may inherit its filters. */
  onSubscribed(isFirst: boolean): void {
    this.#collector?.forgetOffers();
    this.#heldForVetting = [];
    this.#isSuppressed = false;
    if (!isFirst && this.#waiting.size > 0) this.#revive();
    this.#suppressIfIdle();
  }

  onRescinded(offerId: OfferID): void {
    this.#collector?.forgetOffer(offerId);
    this.#heldForVetting = this.#heldForVetting.filter(({ id }) => id.value !== offerId.value);
  }

  /** Launches what fits and declines the rest. If matching throws, every offer is declined first. */
  answer(fresh: readonly Offer[]): Map<Task, Launch> {
    if (fresh.length > 0 && this.#givesWay(fresh)) return new Map();
    let offers = [...(this.#collector?.takeOffers() ?? []), ...this.#heldForVetting.splice(0), ...fresh];
    let plan: Planned<Task>[] = [];
    try {
      const placed = this.#place(hostsOfOffers(offers));
      if (this.#startsVetting(placed)) this.#heldForVetting = offers.splice(0);
      else plan = placed.map((each) => this.#planned(each));
      if (plan.length === 0 && this.#collector) offers = this.#collector.keepSome(offers);
    } finally {
      for (const { task } of plan) this.#drop(task);
      // Before the offers go back, or what is left of them would only be offered to us again.
      this.#suppressIfIdle();
      answerOffers(this.options.link, offers, plan, FILTERS);
    }
    this.#launchedCount += plan.length;
    if (plan.length > 0 && this.#waiting.size > 0) this.#giveWayAt ??= this.options.clock.now() + GIVE_WAY_INTERVAL;
    this.#watchForStarvation();
    return new Map(plan.map(({ task, taskId, agentId, host }) => [task, { taskId, agentId, host }]));
  }

  #givesWay(offers: readonly Offer[]): boolean {
    if (this.#giveWayAt === undefined || this.options.clock.now() < this.#giveWayAt) return false;
    this.#giveWayAt = undefined;
    answerOffers(this.options.link, offers, [], GIVE_WAY_FILTERS);
    return true;
  }

  /** While a task of our own runs, its end will make room for the next. */
  #watchForStarvation(): void {
    const [oldest] = this.#launchedCount === 0 ? this.#waiting.keys() : [];
    this.#collector?.watch(oldest);
  }

  #place(hosts: readonly OfferedHost[]): Placed<Task>[] {
    const placement = new Placement(this.options.vetting?.eligible(hosts) ?? hosts);
    const all: Placed<Task>[] = [];
    for (const [needs, tasks] of this.#waiting) {
      for (const task of tasks) {
        const placed = placement.place(needs, this.#siblingsOf(needs));
        if (placed === undefined) break;
        all.push({ task, host: placed.host, grant: placed.grant });
      }
    }
    return all;
  }

  /** Whether an agent has yet to be vetted. If so the placements are undone, and made again once it has been. */
  #startsVetting(placed: readonly Placed<Task>[]): boolean {
    const { vetting, onVetted } = this.options;
    if (!vetting || placed.every(({ host }) => vetting.hasVetted(host.agentId))) return false;
    for (const { task, host } of placed) this.#siblingsOf(task.spec.needs).remove(host);
    void vetting.vet(placed.map(({ host }) => host)).then(() => this.#heldForVetting.length > 0 && onVetted());
    return true;
  }

  #planned({ task, host, grant }: Placed<Task>): Planned<Task> {
    const ids = { taskId: this.options.nextTaskId(), agentId: host.agentId };
    return { task, host, info: buildTask(task.spec, ids, grant), ...ids };
  }

  #drop(task: Task): boolean {
    const tasks = this.#waiting.get(task.spec.needs);
    if (!tasks?.delete(task)) return false;
    if (tasks.size === 0) this.#waiting.delete(task.spec.needs);
    return true;
  }

  #siblingsOf(needs: TaskNeeds): Siblings {
    const siblings = this.#siblings.get(needs) ?? new Siblings();
    this.#siblings.set(needs, siblings);
    return siblings;
  }

  #revive(): void {
    this.#isSuppressed = false;
    this.options.link.send({ type: 'REVIVE' });
  }

  #suppressIfIdle(): void {
    if (this.#isSuppressed || this.#waiting.size > 0) return;
    this.#isSuppressed = true;
    this.#giveWayAt = undefined;
    this.options.link.send({ type: 'SUPPRESS' });
  }
}
