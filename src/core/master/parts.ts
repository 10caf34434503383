import type { RateLimits } from '../access/rate-limits.js';
import type { Actor } from '../net/libprocess/transport.js';
import { AgentAdmission } from './agents/admission.js';
import { AgentPresence } from './agents/presence.js';
import { AgentWorkloads } from './agents/workloads.js';
import type { MasterContext } from './context.js';
import { DriverSubscriptions } from './drivers/subscriptions.js';
import { Frameworks } from './frameworks/frameworks.js';
import { Throttle } from './frameworks/throttle.js';
import { InverseOffers } from './maintenance/inverse-offers.js';
import { Machines } from './maintenance/machines.js';
import { Withdrawals } from './maintenance/withdrawals.js';
import { EventStream } from './observation/event-stream.js';
import { OfferAnswers } from './offers/answers.js';
import { Offers } from './offers/offers.js';
import { Operations } from './operations/operations.js';
import { Quotas } from './sharing/quotas.js';
import { Weights } from './sharing/weights.js';
import { Executors } from './tasks/executors.js';
import { Kills } from './tasks/kills.js';
import { Launches } from './tasks/launches.js';
import { Reconciliation } from './tasks/reconciliation.js';
import { StatusUpdates } from './tasks/status-updates.js';
import { Tasks } from './tasks/tasks.js';

/** A master's modules. Each is handed the ones it calls, so the order here is also the order of dependence. */
export class MasterParts {
  readonly eventStream: EventStream;
  readonly offers: Offers;
  readonly tasks: Tasks;
  readonly executors: Executors;
  readonly statusUpdates: StatusUpdates;
  readonly reconciliation: Reconciliation;
  readonly kills: Kills;
  readonly operations: Operations;
  readonly offerAnswers: OfferAnswers;
  readonly frameworks: Frameworks;
  readonly drivers: DriverSubscriptions;
  readonly presence: AgentPresence;
  readonly admission: AgentAdmission;
  readonly inverseOffers: InverseOffers;
  readonly machines: Machines;
  readonly withdrawals: Withdrawals;
  readonly weights: Weights;
  readonly quotas: Quotas;
  readonly throttle: Throttle;

  constructor(
    readonly context: MasterContext,
    observer: Actor,
    rateLimits?: RateLimits,
  ) {
    this.eventStream = new EventStream(context);
    const offers = (this.offers = new Offers(context));
    const tasks = (this.tasks = new Tasks(context));
    const executors = (this.executors = new Executors(context));
    this.statusUpdates = new StatusUpdates(context, tasks);
    this.reconciliation = new Reconciliation(context, tasks);
    this.kills = new Kills(context, this.reconciliation);
    this.frameworks = new Frameworks(context, offers, tasks, executors);
    this.drivers = new DriverSubscriptions(context, this.frameworks);
    this.presence = new AgentPresence(context, observer, offers, tasks, executors);
    this.operations = new Operations(context, offers, this.presence);
    this.offerAnswers = new OfferAnswers(
      context,
      offers,
      tasks,
      new Launches(context, tasks, executors),
      this.operations.requests,
    );
    const workloads = new AgentWorkloads(context, this.frameworks, tasks, executors, this.kills);
    this.admission = new AgentAdmission(context, this.presence, workloads);
    this.inverseOffers = new InverseOffers(context);
    this.machines = new Machines(context, offers, this.inverseOffers, this.presence);
    this.withdrawals = new Withdrawals(context, offers, this.presence);
    this.weights = new Weights(context, offers);
    this.quotas = new Quotas(context, offers);
    this.throttle = new Throttle(context, rateLimits);
  }
}
