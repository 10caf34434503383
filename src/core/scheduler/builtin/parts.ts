// Builds the built-in scheduler's modules, and hands each event to the one whose job it is.
import type { scheduler } from '../../protocol/messages.js';
import type { SchedulerContext } from './context.js';
import { Apps } from './deployments/apps.js';
import { Evacuations } from './deployments/evacuations.js';
import { Census } from './launching/census.js';
import { OfferLoop } from './launching/offer-loop.js';
import type { FrameworkRecord } from './storage/records.js';
import { Subscription } from './subscription.js';
import { Runs } from './tasks/runs.js';
import type { Task } from './tasks/task.js';
import { type TaskNews, Tasks } from './tasks/tasks.js';

export class SchedulerParts {
  readonly subscription: Subscription;
  readonly tasks: Tasks;
  readonly offers: OfferLoop;
  readonly census: Census;
  readonly apps = new Apps(this);
  readonly runs = new Runs(this);
  readonly evacuations = new Evacuations(this);

  constructor(
    readonly context: SchedulerContext,
    framework: FrameworkRecord | undefined,
  ) {
    this.subscription = new Subscription(context, framework, {
      onSubscribed: () => {
        this.tasks.onSubscribed();
        this.offers.onSubscribed();
      },
      onDisconnected: () => {
        for (const part of [this.tasks, this.offers, this.evacuations]) part.onDisconnected();
      },
      onEvent: (event) => this.#dispatch(event),
      onRemoved: () => this.tasks.onFrameworkRemoved(),
      onRoleFreed: (role) => this.offers.queue.wants(role) && this.subscription.needRole(role),
    });
    this.tasks = new Tasks(context, this.subscription, (task, news) => this.#tellOwner(task, news));
    this.offers = new OfferLoop(context, this.subscription, this.tasks);
    this.census = new Census(context);
  }

  #dispatch(event: scheduler.Event): void {
    if (event.update) this.tasks.onUpdate(event.update.status);
    else if (event.offers) this.offers.onOffers(event.offers.offers ?? []);
    else if (event.rescind) this.offers.onRescinded(event.rescind.offer_id);
    else if (event.inverse_offers) this.evacuations.onInverseOffers(event.inverse_offers.inverse_offers ?? []);
    else if (event.rescind_inverse_offer) this.evacuations.onRescinded(event.rescind_inverse_offer.inverse_offer_id);
    else if (event.message) this.tasks.onMessage(event.message);
    else if (event.failure) this.tasks.onFailure(event.failure);
  }

  #tellOwner(task: Task, news: TaskNews): void {
    const { id, runId, appId = '' } = task.record;
    const keeper = this.apps.find(appId);
    if (runId !== undefined) this.runs.onNews(task, news);
    else if (keeper) keeper.onNews(task, news);
    else if (news === 'ended') this.tasks.forget(id);
  }
}
