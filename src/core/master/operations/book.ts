import type { OperationState, OperationStatus, UUID } from '../../protocol/messages.js';
import { isSpeculative } from '../../protocol/operations.js';
import type { Problem } from '../../protocol/problems.js';
import { fromWire } from '../../protocol/resources.js';
import { ensure } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import { Operation, type Plan, uuidKey } from '../model/operation.js';
import { OperationCensus } from './census.js';
import type { Totals } from './totals.js';

export const OPERATIONS_PER_AGENT_MAX = 4096;
/** Lower, so that one framework that never acknowledges cannot shut the others out. */
export const OPERATIONS_PER_AGENT_AND_FRAMEWORK_MAX = 512;

/** The operations that agents have been sent, and what their outcomes mean for the agents' totals. */
export class OperationBook {
  readonly census = new OperationCensus();
  /** Those that a framework has given an id, by framework and id. */
  readonly #named = new Map<string, Map<string, Operation>>();

  constructor(
    private readonly context: MasterContext,
    private readonly totals: Totals,
    private readonly askToReregister: (agent: Agent) => void,
  ) {}

  all(): Operation[] {
    return [...this.context.cluster.agents.values()].flatMap(({ operations }) => [...operations.values()]);
  }

  namedBy(frameworkId: string): ReadonlyMap<string, Operation> {
    return this.#named.get(frameworkId) ?? new Map();
  }

  roomProblem({ operations }: Agent, frameworkId: string | undefined): Problem {
    const own = [...operations.values()].filter((each) => each.frameworkId === frameworkId).length;
    return operations.size < OPERATIONS_PER_AGENT_MAX && own < OPERATIONS_PER_AGENT_AND_FRAMEWORK_MAX
      ? undefined
      : `${operations.size} operations on the agent are pending or unacknowledged. Try again once they are acknowledged`;
  }

  open(uuid: UUID, agent: Agent, frameworkId: string | undefined, plan: Plan): Operation {
    const operation = new Operation(uuid, agent, frameworkId, plan, this.context.clock.now());
    agent.operations.set(uuidKey(uuid), operation);
    if (plan.info.id && frameworkId !== undefined)
      ensure(this.#named, frameworkId, () => new Map<string, Operation>()).set(plan.info.id.value, operation);
    this.census.count(plan.info, 'OPERATION_PENDING');
    return operation;
  }

  /** Only the first terminal status counts. Throws a `MalformedError`, and then changes nothing. */
  advance(operation: Operation, status: OperationStatus): void {
    if (!operation.isPending) return;
    const made = fromWire(status.converted_resources);
    this.note(operation, status);
    if (operation.isPending) return;
    const { agent, plan, isInTotal } = operation;
    const hasFinished = status.state === 'OPERATION_FINISHED';
    if (!isSpeculative(plan.info)) {
      const converted = made.filter(({ kind }) => kind.providerId === plan.providerId);
      return this.totals.convert(agent, { ...plan, converted: hasFinished ? converted : plan.consumed });
    }
    // The total is already right if it shows an operation that finished, or does not show one that failed.
    if (hasFinished === isInTotal) return;
    if (!hasFinished) this.totals.convert(agent, { consumed: plan.converted, converted: plan.consumed });
    else if (plan.providerId !== undefined) this.totals.convert(agent, plan);
    // Later operations may have built on this one. An agent states its own reservations only when it registers.
    if (plan.providerId === undefined) this.askToReregister(agent);
  }

  /** For a status whose effect on the total is accounted for already. */
  note(operation: Operation, status: OperationStatus): void {
    this.census.count(operation.plan.info, operation.latest.state, -1);
    this.census.count(operation.plan.info, status.state);
    operation.latest = operation.identify(status);
  }

  /** One that is still pending is counted as having ended in `fate`. */
  close(operation: Operation, fate: OperationState = 'OPERATION_UNKNOWN'): void {
    const { agent, uuid, frameworkId = '', plan } = operation;
    if (operation.isPending) this.note(operation, { state: fate });
    agent.operations.delete(uuidKey(uuid));
    const named = this.#named.get(frameworkId);
    if (plan.info.id && named?.get(plan.info.id.value) === operation) named.delete(plan.info.id.value);
    if (named?.size === 0) this.#named.delete(frameworkId);
    this.context.events.emit('operationClosed', agent);
  }
}
