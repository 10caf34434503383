import type { Caller } from '../../access/guard.js';
import { exclusivePart } from '../../allocator/round.js';
import { authorizeAll } from '../../net/http/authorization.js';
import { HttpError } from '../../net/http/exchange.js';
import { downgradeResources } from '../../protocol/compatibility.js';
import type { AgentID, Offer } from '../../protocol/messages.js';
import { applyConversion, isSpeculative, mapOperation } from '../../protocol/operations.js';
import { idProblem, type Problem, within } from '../../protocol/problems.js';
import type { Resources } from '../../resources/resources.js';
import { uuidBytes } from '../../runtime/random.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import type { Plan } from '../model/operation.js';
import { askerOf } from '../observation/refusals.js';
import { type Offers, type Purse, refusalIn } from '../offers/offers.js';
import { validateOperation } from '../validation/operation.js';
import { describeShortfall } from '../validation/shortfall.js';
import type { OperationBook } from './book.js';
import { sendCheckpoint } from './checkpoints.js';
import { demandsOf } from './demands.js';
import { type Totals, unusedOn } from './totals.js';

function shortageProblem(needed: Resources, available: Resources, role = ''): Problem {
  if (available.contains(needed)) return undefined;
  return `${available.toString()} does not contain ${needed.toString()}. ${describeShortfall(needed, available, role)}`;
}

/** Reservations, volumes and disks, as frameworks and operators ask for them. One that is refused changes nothing. */
export class OperationRequests {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
    private readonly totals: Totals,
    private readonly book: OperationBook,
  ) {}

  /** What it makes goes into the purse, for the operations and launches that follow. */
  fromOffer(asked: Offer.Operation, purse: Purse): void {
    const { framework, agent, role } = purse;
    const plan = validateOperation(asked, {
      agent,
      framework: framework.info,
      role,
      principal: framework.info.principal,
    });
    if (typeof plan === 'string') return this.refuse(framework, asked, plan, agent);
    const problem =
      this.context.guard.permitOf(framework.caller).denial(demandsOf(plan)) ??
      this.#feedbackProblem(plan, purse) ??
      shortageProblem(plan.consumed, purse.left, role) ??
      shortageProblem(plan.consumed.unallocated(), agent.total) ??
      this.book.roomProblem(agent, framework.id);
    if (problem) return this.refuse(framework, asked, problem, agent);

    const { allocator } = this.context;
    // As in Mesos, a resized volume is not for use until it is offered again.
    const kept = plan.converted.filter(() => !plan.info.grow_volume && !plan.info.shrink_volume);
    purse.left = purse.left.minus(plan.consumed).plus(kept);
    allocator.charge(framework.id, agent.id, kept);
    allocator.release(framework.id, agent.id, plan.consumed);
    this.#apply(plan, agent, framework);
  }

  /** Only a framework that gave the operation an id hears of it. */
  refuse(framework: Framework, operation: Offer.Operation, why: string, agent?: Agent): void {
    const { type = 'UNKNOWN', id } = operation;
    this.context.log.warning(`Dropping ${type} operation from framework ${framework.toString()}: ${why}`);
    this.context.refusals.record('operation', askerOf(framework), type, why);
    this.book.census.count(operation, 'OPERATION_ERROR');
    if (!id) return;
    const status = { operation_id: id, state: 'OPERATION_ERROR' as const, message: why, agent_id: agent?.wireId };
    framework.send({ type: 'UPDATE_OPERATION_STATUS', update_operation_status: { status } });
  }

  /** Throws an `HttpError`. */
  fromOperator(agentId: AgentID | undefined, asked: Offer.Operation, caller: Caller): void {
    if (!agentId) throw new HttpError(400, "Expecting 'agent_id' to be present");
    const agent = this.context.cluster.agents.get(agentId.value);
    if (!agent) throw new HttpError(400, 'No agent found with specified ID');
    const subject = `${asked.type} operation on agent ${agent.toString()}`;
    const plan = validateOperation(asked, { agent, principal: caller.principal });
    if (typeof plan === 'string') throw new HttpError(400, `Invalid ${subject}: ${plan}`);
    authorizeAll(this.context.guard, caller, demandsOf(plan));
    const conflict =
      (agent.isConnected ? undefined : 'The agent is disconnected. Try again once it is back') ??
      within('What no task uses there', shortageProblem(plan.consumed, unusedOn(agent))) ??
      this.book.roomProblem(agent, undefined);
    if (conflict) throw new HttpError(409, `Cannot apply ${subject}: ${conflict}`);
    this.#makeRoom(agent, plan);
    this.#apply(plan, agent, undefined);
  }

  #feedbackProblem({ info: { id }, providerId }: Plan, { framework, agent }: Purse): Problem {
    if (!id) return undefined;
    if (!agent.tracksOperations || (providerId === undefined && !agent.capabilities.has('AGENT_OPERATION_FEEDBACK')))
      return `Operation requested feedback, but agent ${agent.id} does not have the required AGENT_OPERATION_FEEDBACK and RESOURCE_PROVIDER capabilities`;
    if (this.book.namedBy(framework.id).has(id.value)) return `Operation ID '${id.value}' is already in use`;
    return within('Operation ID is invalid', idProblem(id.value));
  }

  /** Takes back only the offers that have something that is still lacking, or a shared volume that is about to go. */
  #makeRoom(agent: Agent, { info, consumed }: Plan): void {
    const shared = consumed.minus(exclusivePart(consumed));
    for (const offer of agent.offers) {
      const wanted = consumed.minus(this.context.allocator.freeOn(agent.id)).plus(shared);
      if (!wanted.intersection(offer.resources.unallocated()).isEmpty)
        this.offers.rescind(offer, `an operator's ${info.type} needs its resources`, refusalIn());
    }
  }

  /** The total changes at once where the outcome is known, so that a task can follow without a round trip. */
  #apply(plan: Plan, agent: Agent, framework: Framework | undefined): void {
    const { actor, log } = this.context;
    const { info, providerId } = plan;
    const asker = framework ? `framework ${framework.toString()}` : 'an operator';
    log.info(
      `Applying ${info.type} operation for resources ${plan.consumed.toString()} from ${asker} to agent ${agent.toString()}`,
    );
    const total = isSpeculative(info) ? applyConversion(agent.total, plan) : agent.total;
    const version = agent.resourceVersions?.find((each) => each.resource_provider_id?.value === providerId);
    if (!version) {
      this.book.census.count(info, 'OPERATION_FINISHED');
      this.totals.set(agent, total);
      return sendCheckpoint(actor, agent);
    }
    const operation = this.book.open({ value: uuidBytes(this.context.random) }, agent, framework?.id, plan);
    operation.isInTotal = isSpeculative(info);
    this.totals.set(agent, total);
    actor.send(agent.pid, 'mesos.internal.ApplyOperationMessage', {
      mesosctl_link: agent.linkStamp,
      framework_id: framework?.wireId,
      operation_info: mapOperation(info, (each) => downgradeResources([each], agent.resourceFormat)[0] ?? each),
      operation_uuid: operation.uuid,
      resource_version_uuid: version,
    });
  }
}
