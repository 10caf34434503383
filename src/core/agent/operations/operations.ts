// The master's operations on this agent's resources, and their statuses, which are sent until they are acknowledged.
import { downgradeResources } from '../../protocol/compatibility.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { internal, Operation, OperationStatus, UUID } from '../../protocol/messages.js';
import { isSpeculative, resourcesNamedBy } from '../../protocol/operations.js';
import { fromWire, toWire } from '../../protocol/resources.js';
import { Resources } from '../../resources/resources.js';
import type { Clock, Timer } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { type Random, UUID_BYTES, uuidBytes } from '../../runtime/random.js';
import type { Checkpoints } from '../checkpoints.js';
import type { MasterLink, ResourceReport } from '../master-link.js';
import { RETRY_DELAY_MAX, RETRY_DELAY_MIN, uuidText } from '../status-updates.js';
import type { Holdings } from './holdings.js';

/** Past this many, an operation fails, and its status is sent only once. */
const UNACKNOWLEDGED_MAX = 10_000;

export interface OperationsOptions {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  readonly checkpoints: Checkpoints;
  readonly holdings: Holdings;
  readonly master: Pick<MasterLink, 'agentId' | 'isAdmitted' | 'send' | 'reregister'>;
}

interface Entry {
  /** With its outcome. */
  readonly operation: Operation;
  /** Until then the outcome is told to nobody. */
  isDone: boolean;
  retry?: Timer;
}

const keyOf = ({ value }: UUID): string => uuidText(value);

function asKnown({ operation, isDone }: Entry): Operation {
  if (isDone) return operation;
  const { operation_id, agent_id } = operation.latest_status;
  return { ...operation, latest_status: { operation_id, agent_id, state: 'OPERATION_PENDING' }, statuses: [] };
}

export class Operations {
  readonly #entries = new Map<string, Entry>();
  /** The reservations and volumes that the latest request to register told of. */
  #reported = Resources.EMPTY;

  constructor(private readonly options: OperationsOptions) {}

  /** Each until its outcome is acknowledged. */
  get known(): Operation[] {
    return Array.from(this.#entries.values(), asKnown);
  }

  /** Drops those from before the agent gave up an earlier id, as no master waits for them. */
  restore(operations: readonly Operation[]): void {
    const { master, checkpoints } = this.options;
    for (const operation of operations) {
      if (operation.agent_id?.value === master.agentId?.value)
        this.#entries.set(keyOf(operation.uuid), { operation, isDone: true });
      else checkpoints.removeOperation(operation);
    }
  }

  /** For a request to register, which must wait while a change is on its way to the store. */
  report(): ResourceReport | undefined {
    const { holdings } = this.options;
    if (!holdings.isSaved) return undefined;
    this.#reported = holdings.checkpointed;
    return {
      checkpointed_resources: downgradeResources(toWire(this.#reported), 'pre'),
      resource_version_uuid: holdings.version,
    };
  }

  /** A master has admitted the agent. */
  resume(): void {
    const { master, holdings } = this.options;
    if (!master.agentId) return;
    // The master believes the resources in our request, which an operation that arrived since has outdated.
    if (!this.#reported.equals(holdings.checkpointed)) return master.reregister('Resources changed while registering');
    master.send('mesos.internal.UpdateSlaveMessage', {
      slave_id: master.agentId,
      update_oversubscribed_resources: true,
      oversubscribed_resources: downgradeResources(toWire(holdings.revocable), 'pre'),
      resource_version_uuid: holdings.version,
      operations: { operations: this.known },
      resource_providers: {},
    });
    for (const entry of this.#entries.values()) this.#forward(entry);
  }

  pause(): void {
    for (const { retry } of this.#entries.values()) retry?.cancel();
  }

  apply(message: internal.ApplyOperationMessage): void {
    const { holdings, master, log } = this.options;
    const { operation_info: info, operation_uuid: uuid } = message;
    if (!master.agentId) throw new MalformedError('this agent has not registered');
    if (uuid.value.length !== UUID_BYTES) throw new MalformedError('its operation_uuid is not a UUID');
    if (!isSpeculative(info) || resourcesNamedBy(info).some(({ provider_id }) => provider_id)) {
      throw new MalformedError('this agent has no resource providers');
    }
    if (this.#entries.has(keyOf(uuid))) return;
    log.info(`Applying ${info.type} operation (uuid: ${keyOf(uuid)})`);
    if (this.#entries.size >= UNACKNOWLEDGED_MAX) {
      return this.#fail(message, `The agent has ${UNACKNOWLEDGED_MAX} operations that await acknowledgement`);
    }
    const operation = this.#withOutcome(message, { state: 'OPERATION_FINISHED' });
    try {
      this.#track(operation, holdings.apply(info, operation));
    } catch (error) {
      this.#fail(message, messageOf(error));
    }
  }

  /** From a master that does not send operations. It has no way to hear of a failure, so that is only logged. */
  replace({ resources }: internal.CheckpointResourcesMessage): void {
    try {
      void this.options.holdings.replace(fromWire(resources).unallocated());
    } catch (error) {
      this.options.log.error(`Failed to checkpoint resources, and nothing has changed: ${messageOf(error)}`);
    }
  }

  acknowledge({ operation_uuid, status_uuid }: internal.AcknowledgeOperationStatusMessage): void {
    const entry = this.#entries.get(keyOf(operation_uuid));
    const expected = entry?.operation.latest_status.uuid;
    if (!entry || !expected || keyOf(expected) !== keyOf(status_uuid)) {
      return this.options.log.warning(`Ignoring an unexpected acknowledgement for operation ${keyOf(operation_uuid)}`);
    }
    entry.retry?.cancel();
    this.#entries.delete(keyOf(operation_uuid));
    this.options.checkpoints.removeOperation(entry.operation);
  }

  /** With a `framework_id` the question is that framework's. Without, it is the master's, about operations that may have been lost. */
  reconcile({ framework_id, operations = [] }: internal.ReconcileOperationsMessage): void {
    for (const { operation_uuid, operation_id, resource_provider_id } of operations) {
      const entry = operation_uuid
        ? this.#entries.get(keyOf(operation_uuid))
        : this.#named(framework_id?.value, operation_id?.value);
      if (!framework_id) {
        if (operation_uuid && !entry) this.#send({ operation_uuid, status: { state: 'OPERATION_DROPPED' } });
      } else if (entry) {
        const { uuid: operation_uuid, latest_status } = asKnown(entry);
        this.#send({ framework_id, operation_uuid, status: { ...latest_status, uuid: undefined } });
      } else {
        this.#send({ framework_id, status: { state: 'OPERATION_UNKNOWN', operation_id, resource_provider_id } });
      }
    }
  }

  #named(frameworkId: string | undefined, id: string | undefined): Entry | undefined {
    if (id === undefined) return undefined;
    return [...this.#entries.values()].find(
      ({ operation }) => operation.framework_id?.value === frameworkId && operation.info.id?.value === id,
    );
  }

  #withOutcome(message: internal.ApplyOperationMessage, outcome: OperationStatus): Operation {
    const { framework_id, operation_info: info, operation_uuid: uuid } = message;
    const agent_id = this.options.master.agentId;
    const status = { ...outcome, operation_id: info.id, agent_id, uuid: { value: uuidBytes(this.options.random) } };
    return { framework_id, agent_id, info, uuid, latest_status: status, statuses: [status] };
  }

  /** The master has already applied the operation to its own books, and only a reregistration sets those right. */
  #fail(message: internal.ApplyOperationMessage, why: string): void {
    const { checkpoints, holdings, master } = this.options;
    const operation = this.#withOutcome(message, { state: 'OPERATION_FAILED', message: why });
    const { framework_id, uuid: operation_uuid, latest_status } = operation;
    if (this.#entries.size < UNACKNOWLEDGED_MAX) {
      this.#track(operation, new Promise((then) => checkpoints.saveOperation(operation, then)));
    } else {
      this.#send({ framework_id, operation_uuid, status: { ...latest_status, uuid: undefined } });
    }
    holdings.renewVersion();
    master.reregister(`Failed to apply ${operation.info.type} operation (uuid: ${keyOf(operation_uuid)}): ${why}`);
  }

  #track(operation: Operation, done: Promise<void>): void {
    const entry: Entry = { operation, isDone: false };
    this.#entries.set(keyOf(operation.uuid), entry);
    void done.then(() => {
      entry.isDone = true;
      this.#forward(entry);
    });
  }

  #forward(entry: Entry, retryDelay = RETRY_DELAY_MIN): void {
    const { master, clock } = this.options;
    entry.retry?.cancel();
    if (!entry.isDone || !master.isAdmitted) return;
    const { framework_id, uuid: operation_uuid, latest_status } = entry.operation;
    this.#send({ framework_id, operation_uuid, status: latest_status, latest_status });
    entry.retry = clock.after(retryDelay, () => this.#forward(entry, Math.min(2 * retryDelay, RETRY_DELAY_MAX)));
  }

  /** An update without the agent's id would abort an Apache Mesos master. */
  #send(update: internal.UpdateOperationStatusMessage): void {
    const { master } = this.options;
    const { agentId } = master;
    if (!agentId) return;
    const status = { ...update.status, agent_id: agentId };
    master.send('mesos.internal.UpdateOperationStatusMessage', { ...update, slave_id: agentId, status });
  }
}
