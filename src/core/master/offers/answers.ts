import type { Offer as OfferMessage, OfferID, scheduler, TaskInfo } from '../../protocol/messages.js';
import { lostStateFor } from '../../protocol/task-states.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';
import type { Offer } from '../model/offer.js';
import { askerOf } from '../observation/refusals.js';
import type { OperationRequests } from '../operations/requests.js';
import type { Launches } from '../tasks/launches.js';
import type { Tasks } from '../tasks/tasks.js';
import { offersProblem } from '../validation/offers.js';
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

  accept(framework: Framework, { offer_ids = [], operations = [], filters }: scheduler.Call.Accept): void {
    const { cluster, log } = this.context;
    const problem = offersProblem(offer_ids, framework, cluster.offers);
    const [first, ...others] = this.#heldBy(framework, offer_ids);
    if (problem !== undefined || !first) {
      log.warning(
        `ACCEPT call used invalid offers '[ ${offer_ids.map(({ value }) => value).join(', ')} ]': ${problem}`,
      );
      this.context.refusals.record('call', askerOf(framework), 'ACCEPT', problem ?? 'No offers specified');
      for (const offer of first ? [first, ...others] : []) this.offers.discard(offer, 0);
      const state = lostStateFor(framework.info, 'TASK_DROPPED');
      const message = `Task launched with invalid offers: ${problem}`;
      for (const { task_id, agent_id } of operations.flatMap(tasksIn)) {
        this.tasks.refuse(framework, { task_id, agent_id }, { state, reason: 'REASON_INVALID_OFFERS', message });
      }
      for (const operation of operations.filter((each) => !isLaunch(each)))
        this.requests.refuse(framework, operation, `Operation attempted with invalid offers: ${problem}`);
      return;
    }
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
      `Processing DECLINE call for offers: [ ${ids} ] for framework ${framework.toString()} with ${refusal / 1000} seconds filter`,
    );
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
    for (const { task_id, agent_id } of tasksIn(operation))
      this.tasks.refuse(framework, { task_id, agent_id }, { state: 'TASK_ERROR', reason, message });
  }
}
