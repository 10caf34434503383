import type { internal, Operation as OperationMessage } from '../../protocol/messages.js';
import { isSpeculative } from '../../protocol/operations.js';
import type { Kind } from '../../resources/kind.js';
import { Resources } from '../../resources/resources.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import { type Operation, type Plan, uuidKey } from '../model/operation.js';
import type { Offers } from '../offers/offers.js';
import { type AgentUpdate, readAgentUpdate } from '../validation/agent-update.js';
import { OPERATIONS_PER_AGENT_MAX, type OperationBook } from './book.js';
import type { OperationFeedback } from './feedback.js';
import type { Totals } from './totals.js';

const isOversubscribed = (kind: Kind): boolean => kind.revocable && kind.providerId === undefined;

function totalAfter({ revocable, providers }: AgentUpdate, before: Resources): Resources {
  const kept = before.filter(
    ({ kind }) => !(revocable && isOversubscribed(kind)) && !(providers && kind.providerId !== undefined),
  );
  const provided = Array.from(providers?.values() ?? [], ({ total }) => total);
  return Resources.sum([kept, revocable ?? Resources.EMPTY, ...provided]);
}

/** What an agent reports between registrations: revocable resources, resource providers, and the operations it knows. */
export class AgentUpdates {
  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
    private readonly totals: Totals,
    private readonly book: OperationBook,
    private readonly feedback: OperationFeedback,
  ) {
    // Its total is now as it said itself, with or without the operations that were on their way.
    context.events.on('agentReturned', (agent) => {
      for (const operation of agent.operations.values()) {
        operation.isInTotal = false;
        if (!agent.tracksOperations)
          feedback.abandon(operation, { state: 'OPERATION_UNKNOWN', message: 'Agent no longer reports operations' });
      }
    });
  }

  /** Throws a `MalformedError`, and then changes nothing. */
  receive(agent: Agent, message: internal.UpdateSlaveMessage): void {
    const update = readAgentUpdate(message, agent);
    const total = totalAfter(update, agent.total);
    const isChanged = !total.equals(agent.total);
    this.#rescindAffected(agent, update, total);
    if (agent.tracksOperations) agent.resourceVersion = message.resource_version_uuid ?? agent.resourceVersion;
    agent.providers = update.providers ?? agent.providers;
    const withheld = agent.withheld;
    if (update.operations) this.#reconcile(agent, update);
    if (isChanged) this.context.log.info(`Agent ${agent.toString()} now has ${total.toString()}`);
    if (isChanged || !withheld.equals(agent.withheld)) this.totals.set(agent, total);
    if (!update.operations) return;
    agent.owesOperationList = false;
    this.context.events.emit('operationsListed', agent);
  }

  #rescindAffected(agent: Agent, update: AgentUpdate, total: Resources): void {
    const providers = update.providers ?? agent.providers;
    const changed = total.minus(agent.total).plus(agent.total.minus(total)).items;
    const versionIn = (all: Agent['providers'], id: string): string | undefined => {
      const provider = all.get(id);
      return provider && uuidKey(provider.version);
    };
    const isAffected = ({ providerId, revocable }: Kind): boolean =>
      providerId === undefined
        ? revocable && changed.some(({ kind }) => isOversubscribed(kind))
        : changed.some(({ kind }) => kind.providerId === providerId) ||
          versionIn(providers, providerId) !== versionIn(agent.providers, providerId);
    for (const offer of agent.offers) {
      if (offer.resources.items.some(({ kind }) => isAffected(kind)))
        this.offers.rescind(offer, "its agent's resources changed");
    }
  }

  #reconcile(agent: Agent, { operations: listed = new Map(), providers }: AgentUpdate): void {
    const unlisted: Operation[] = [];
    for (const [key, operation] of agent.operations) {
      const { providerId } = operation.plan;
      if (listed.has(key) || (providerId !== undefined && !providers)) continue;
      if (providerId !== undefined && !providers?.has(providerId)) {
        // A provider that has yet to come back lists its operations when it does.
        this.feedback.abandon(operation, { state: 'OPERATION_UNKNOWN', message: 'Resource provider is not there' });
      } else if (operation.isPending) {
        if (providerId !== undefined) operation.isInTotal = false;
        unlisted.push(operation);
      } else {
        this.book.close(operation);
      }
    }
    for (const { message, plan } of listed.values()) this.#takeBack(agent, message, plan);
    if (unlisted.length === 0) return;
    // They may be on their way there still, so it is for the agent to call them dropped.
    this.context.actor.send(agent.pid, 'mesos.internal.ReconcileOperationsMessage', {
      operations: unlisted.map(({ uuid, latest }) => ({
        operation_uuid: uuid,
        resource_provider_id: latest.resource_provider_id,
      })),
    });
  }

  #takeBack(agent: Agent, { uuid, framework_id, latest_status, statuses = [] }: OperationMessage, plan: Plan): void {
    const known = agent.operations.get(uuidKey(uuid));
    if (!known && agent.operations.size >= OPERATIONS_PER_AGENT_MAX) return;
    // An agent sends the outcome of an operation on its own resources until it is acknowledged, so that is waited for.
    if (known && (plan.providerId === undefined || !known.isPending)) return;
    const operation = known ?? this.book.open(uuid, agent, framework_id?.value, plan);
    operation.isInTotal = plan.providerId !== undefined && isSpeculative(plan.info);
    this.book.note(operation, latest_status);
    for (const status of statuses) operation.record(status);
  }
}
