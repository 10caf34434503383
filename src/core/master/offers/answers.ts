import type { Offer as OfferMessage, OfferID, scheduler, TaskInfo } from '../../protocol/messages.js';
import { lostStateFor } from '../../protocol/task-states.js';
import { SECOND } from '../../runtime/clock.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';
import type { Offer } from '../model/offer.js';
import { askerOf } from '../observation/refusals.js';
import type { OperationRequests } from '../operations/requests.js';
import type { Launches } from '../tasks/launches.js';
import type { Tasks } from '../tasks/tasks.js';
import { NO_OFFERS, offersProblem } from '../validation/offers.js';
import { type Offers, type Purse, refusalIn } from './offers.js';

export const isLaunch = ({ type }: OfferMessage.Operation): boolean => type === 'LAUNCH' || type === 'LAUNCH_GROUP';

function tasksIn({ type, launch, launch_group }: OfferMessage.Operation): readonly TaskInfo[] {
  return (type === 'LAUNCH' ? launch?.task_infos : type === 'LAUNCH_GROUP' ? launch_group?.task_group.tasks : []) ?? [];
}

/** A framework's ACCEPT or DECLINE. The call has already been answered, so a failure comes back as status updates. */
export class OfferAnswers {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
    private readonly tasks: Tasks,
    private readonly launches: Launches,
    private readonly requests: OperationRequests,
  ) {}

  accept(framework: Framework, call: scheduler.Call.Accept): void {
    const { offer_ids = [], operations = [], filters } = call;
    const problem = offersProblem(offer_ids, framework, this.context.cluster.offers);
    const [first, ...others] = this.#heldBy(framework, offer_ids);
    if (problem !== undefined || !first) return this.#refuseAccept(framework, call, problem ?? NO_OFFERS);
    this.offers.use([first, ...others], refusalIn(filters), (purse) => {
      for (const operation of operations) this.#perform(operation, purse);
    });
  }

  decline(framework: Framework, { offer_ids = [], filters }: scheduler.Call.Decline): void {
    const refusal = refusalIn(filters);
    const held = this.#heldBy(framework, offer_ids);
    for (const offer of held) this.offers.discard(offer, refusal);
    if (this.context.log.isQuiet) return;
    const ids = held.map(({ id }) => id).join(', ');
    this.context.log.info(
      `Processing DECLINE call for offers: [ ${ids} ] for framework ${framework.toString()} with ${refusal / SECOND} seconds filter`,
    );
  }

  /** The valid offers among those named are used up all the same. */
  #refuseAccept(
    framework: Framework,
    { offer_ids = [], operations = [] }: scheduler.Call.Accept,
    problem: string,
  ): void {
    const { log, refusals } = this.context;
    log.warning(`ACCEPT call used invalid offers '[ ${offer_ids.map(({ value }) => value).join(', ')} ]': ${problem}`);
    refusals.record('call', askerOf(framework), 'ACCEPT', problem);
    for (const offer of this.#heldBy(framework, offer_ids)) this.offers.discard(offer, 0);
    this.tasks.refuse(framework, operations.flatMap(tasksIn), {
      state: lostStateFor(framework.info, 'TASK_DROPPED'),
      reason: 'REASON_INVALID_OFFERS',
      message: `Task launched with invalid offers: ${problem}`,
    });
    for (const operation of operations.filter((each) => !isLaunch(each)))
      this.requests.refuse(framework, operation, `Operation attempted with invalid offers: ${problem}`);
  }

  /** Naming another framework's offer does nothing to it. */
  #heldBy(framework: Framework, ids: readonly OfferID[]): Offer[] {
    const named = new Set(ids.map(({ value }) => this.context.cluster.offers.get(value)));
    return [...named].filter((offer): offer is Offer => offer?.framework === framework);
  }

  #perform(operation: OfferMessage.Operation, purse: Purse): void {
    const { type = 'UNKNOWN', id, launch_group } = operation;
    this.context.events.emit('operationRequested', purse.framework, type);
    if (!isLaunch(operation)) this.requests.fromOffer(operation, purse);
    else if (id) this.#refuseNamedLaunch(operation, purse.framework);
    else if (type === 'LAUNCH') for (const task of tasksIn(operation)) this.launches.launchTask(task, purse);
    else if (launch_group) this.launches.launchGroup(launch_group, purse);
  }

  #refuseNamedLaunch(operation: OfferMessage.Operation, framework: Framework): void {
    const reason = operation.type === 'LAUNCH' ? 'REASON_TASK_INVALID' : 'REASON_TASK_GROUP_INVALID';
    const message = `The \`id\` field cannot be set on ${operation.type} operations`;
    this.tasks.refuse(framework, tasksIn(operation), { state: 'TASK_ERROR', reason, message });
  }
}
