// What the agent has: the resources that it declares, as reservations and volumes have changed them.
import type { internal, Offer, Operation, UUID } from '../../protocol/messages.js';
import { applyOperation, checkpointedPart, declaredPart, withCheckpointed } from '../../protocol/operations.js';
import { Resources } from '../../resources/resources.js';
import { UserError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { type Random, uuidBytes } from '../../runtime/random.js';
import type { Checkpoints } from '../checkpoints.js';
import type { Account } from '../launcher.js';
import type { Stored } from '../recovery/stored.js';
import type { AgentTask } from '../task.js';
import { dropped, type Verdict } from '../verdict.js';
import type { Volumes, VolumeUser } from './volumes.js';

export interface HoldingsOptions {
  readonly log: Logger;
  readonly random: Random;
  readonly checkpoints: Checkpoints;
  readonly volumes: Volumes;
  readonly declared: Resources;
  readonly revocable: Resources;
  readonly stored: Pick<Stored, 'checkpointed' | 'erasures'>;
}

/** Reservations and volumes are kept through any change of flags or of id, so flags that leave no room for them are refused. */
function resumeTotal(declared: Resources, checkpointed: Resources): Resources {
  const missing = declaredPart(checkpointed).minus(declared);
  if (missing.isEmpty) return withCheckpointed(declared, checkpointed);
  const homeless = checkpointed.filter((item) => !declaredPart(Resources.of([item])).intersection(missing).isEmpty);
  throw new UserError(
    `Incompatible agent resources: the agent lacks ${missing.toString()} for its reservations and volumes ${homeless.toString()}.`,
    {
      code: 'CHECKPOINTED_RESOURCES_CHANGED',
      nextStep:
        "Start it with its old --resources. Change them after 'mesosctl volume destroy' and 'mesosctl reservation release'.",
    },
  );
}

export class Holdings {
  #total: Resources;
  #version: UUID;
  #unsaved = 0;
  #saved: Promise<void> = Promise.resolve();

  constructor(private readonly options: HoldingsOptions) {
    this.#total = resumeTotal(options.declared, options.stored.checkpointed);
    this.#version = { value: uuidBytes(options.random) };
  }

  get total(): Resources {
    return this.#total.plus(this.options.revocable);
  }

  get revocable(): Resources {
    return this.options.revocable;
  }

  get checkpointed(): Resources {
    return checkpointedPart(this.#total);
  }

  /** Changes whenever the master's picture of the resources may have gone wrong. */
  get version(): UUID {
    return this.#version;
  }

  /** Whether every change so far would survive a crash of the machine. */
  get isSaved(): boolean {
    return this.#unsaved === 0;
  }

  start(): void {
    this.options.volumes.restore(this.checkpointed, this.options.stored.erasures);
  }

  renewVersion(): void {
    this.#version = { value: uuidBytes(this.options.random) };
  }

  /**
   * Takes effect at once, or throws and changes nothing. Resolves once it is stored along with `record`, and what it
   * destroyed has been erased or has failed to be.
   */
  apply(operation: Offer.Operation, record: Operation): Promise<void> {
    return this.#changeTo(applyOperation(this.#total, operation), operation.type === 'DESTROY', record);
  }

  /** As `apply`, for a master that sends the whole new set. */
  replace(checkpointed: Resources): Promise<void> {
    const total = withCheckpointed(this.options.declared, checkpointed);
    return total.equals(this.#total) ? this.#saved : this.#changeTo(total, true);
  }

  /** The verdict on a task that was launched on resources which the agent does not have, or no longer has. */
  refusalFor(
    { framework, resources }: Pick<AgentTask, 'framework' | 'resources'>,
    versions: readonly internal.ResourceVersionUUID[],
  ): Verdict | undefined {
    const assumed = versions.find(({ resource_provider_id }) => !resource_provider_id)?.uuid;
    if (assumed && Buffer.compare(assumed.value, this.#version.value) !== 0) {
      return dropped(framework.info, 'REASON_INVALID_OFFERS', 'Task assumes outdated resource state');
    }
    // A task may name a shared volume more than once.
    const unknown = checkpointedPart(resources)
      .unallocated()
      .minus(this.#total)
      .filter(({ kind }) => !kind.shared || !this.#has(kind.key));
    if (unknown.isEmpty) return undefined;
    const message = `The checkpointed resources being used by the task are unknown to the agent: ${unknown.toString()}`;
    return dropped(framework.info, 'REASON_RESOURCES_UNKNOWN', message);
  }

  /** A task that follows its CREATE at once must not write to a volume that a crash could make the agent forget. */
  async attachVolumes(task: VolumeUser, account: Account | undefined): Promise<void> {
    if (!task.resources.items.some(({ kind }) => kind.disk?.persistence)) return;
    await this.#saved;
    await this.options.volumes.attach(task, account);
  }

  #has(key: string): boolean {
    return this.#total.items.some(({ kind }) => kind.key === key);
  }

  #changeTo(total: Resources, mayDestroy: boolean, record?: Operation): Promise<void> {
    const { volumes, checkpoints, log } = this.options;
    const checkpointed = checkpointedPart(total);
    const erasures = volumes.changeTo(checkpointed, { mayDestroy });
    this.#total = total;
    this.#unsaved++;
    log.info(`Updated checkpointed resources to ${checkpointed.toString()}`);
    const saved = (this.#saved = new Promise((then) => {
      checkpoints.saveResources({ checkpointed, erasures, operation: record }, () => {
        this.#unsaved--;
        then();
      });
    }));
    return Promise.allSettled([saved, ...erasures.map((place) => volumes.erase(place, saved))]).then(() => {});
  }
}
