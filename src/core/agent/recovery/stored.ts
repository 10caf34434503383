// Reads the records that an earlier run of the agent left.
import type { AgentInfo, DrainConfig, MessageName, Messages, Operation } from '../../protocol/messages.js';
import { decode } from '../../protocol/protobuf.js';
import { fromWire } from '../../protocol/resources.js';
import type { Resources } from '../../resources/resources.js';
import { readRecord, type Store } from '../../store/store.js';
import { BOOT, DRAIN, ERASURES, IDENTITY, OPERATIONS, RESOURCES, SALVAGED } from '../checkpoint-records.js';
import type { VolumePlace } from '../host.js';
import { type Damage, DamageReport } from './damage.js';
import { readWork, type StoredWork } from './stored-work.js';

export interface StoredResources {
  /** Dynamic reservations and persistent volumes. */
  readonly checkpointed: Resources;
  /** Destroyed volumes whose data may still be there. */
  readonly erasures: readonly VolumePlace[];
  /** Those whose status is unacknowledged. */
  readonly operations: readonly Operation[];
}

export interface Stored extends StoredResources, StoredWork {
  readonly identity: AgentInfo | undefined;
  readonly drain: DrainConfig | undefined;
  /** The boot of the machine in which the agent last ran. */
  readonly boot: string | undefined;
  readonly damage: readonly Damage[];
  /** The store's files were corrupt, and it holds what could be saved of them. */
  readonly isRepaired?: boolean;
}

async function readOne<Name extends MessageName>(
  store: Store,
  key: string,
  name: Name,
  damage: DamageReport,
): Promise<Messages[Name] | undefined> {
  const bytes = await readRecord(store, key);
  return bytes && damage.attempt([key], () => decode(name, bytes));
}

async function readResources(store: Store, damage: DamageReport): Promise<StoredResources> {
  const [set, erasures, operations] = await Promise.all([
    readOne(store, RESOURCES, 'mesos.internal.CheckpointResourcesMessage', damage),
    store.read(ERASURES),
    store.read(OPERATIONS),
  ]);
  return {
    checkpointed: damage.attempt([RESOURCES], () => fromWire(set?.resources)) ?? fromWire([]),
    erasures: [...erasures].map(([path, kind]) => ({ path, isMount: Buffer.from(kind).toString() === 'mount' })),
    operations: [...operations].flatMap(
      ([uuid, bytes]) => damage.attempt([OPERATIONS + uuid], () => decode('mesos.v1.Operation', bytes)) ?? [],
    ),
  };
}

/** Leaves out what cannot be read, and lists it as `damage`. */
export async function readCheckpoints(store: Store): Promise<Stored> {
  const damage = new DamageReport();
  const [identity, drain, boot, salvaged, resources] = await Promise.all([
    readOne(store, IDENTITY, 'mesos.v1.AgentInfo', damage),
    readOne(store, DRAIN, 'mesos.v1.DrainConfig', damage),
    readRecord(store, BOOT),
    readRecord(store, SALVAGED),
    readResources(store, damage),
  ]);
  const work = await readWork(store, identity !== undefined, damage);
  return {
    ...resources,
    ...work,
    identity,
    drain,
    boot: boot && Buffer.from(boot).toString(),
    damage: damage.entries,
    isRepaired: salvaged !== undefined,
  };
}
