// Creates and destroys persistent volumes, with the reservations that they need.
import assert from 'node:assert';
import { badValue } from '../../flags/bad-value.js';
import { withoutVolume } from '../../protocol/operations.js';
import { toWire } from '../../protocol/resources.js';
import { Kind } from '../../resources/kind.js';
import { milliOf, scalarResource } from '../../resources/resource.js';
import { Resources } from '../../resources/resources.js';
import { toMilli } from '../../resources/scalar.js';
import { UserError } from '../../runtime/errors.js';
import { principalOf } from '../access.js';
import type { Operator } from '../operator.js';
import {
  type AgentHoldings,
  diskRootOf,
  type Holding,
  isDynamic,
  type VolumeReport,
  volumesOn,
} from '../reports/holdings.js';
import { change, freeOn, reserve, reservedFor, unreserve } from './reservation-changes.js';

export interface VolumeRequest {
  readonly name: string;
  readonly role: string;
  /** In MiB. A MOUNT disk has its own. */
  readonly size: number | undefined;
  readonly containerPath: string;
  readonly shared: boolean;
  readonly diskRoot: string | undefined;
}

const diskOf = (kind: Kind, milli: number): Resources => Resources.of([scalarResource(kind, milli)]);

/** In thousandths of a MiB. */
function sizeOf({ agent, total }: AgentHoldings, { size, diskRoot }: VolumeRequest): number {
  const disks = total.items.filter(({ kind }) => kind.name === 'disk');
  const chosen = disks.find(({ kind }) => diskRootOf(kind) === diskRoot);
  if (!chosen) {
    const roots = [...new Set(disks.flatMap(({ kind }) => diskRootOf(kind) ?? []))];
    throw new UserError(
      `${agent.hostname} has no disk ${diskRoot === undefined ? 'of its own' : `at '${diskRoot}'`}.`,
      {
        code: 'NOT_FOUND',
        nextStep: roots.length > 0 ? `Give --disk-root one of: ${roots.join(', ')}.` : 'It has no PATH or MOUNT disk.',
      },
    );
  }
  if (size === undefined && chosen.kind.disk?.source?.type === 'MOUNT') return milliOf(chosen);
  if (size !== undefined && toMilli(size) > 0) return toMilli(size);
  throw badValue('The volume needs a size.', 'Give one, as in --size 10GB.');
}

/** Disk that the role has reserved already is used first. Gives the disk, and the part of it that is newly reserved. */
async function findDisk(
  operator: Operator,
  on: AgentHoldings,
  request: VolumeRequest,
): Promise<{ disk: Resources; added: Resources }> {
  const { role, diskRoot } = request;
  const milli = sizeOf(on, request);
  const free = freeOn(on, (kind) => kind.name === 'disk' && diskRootOf(kind) === diskRoot);
  const enough = free.items.find(({ kind }) => kind.reservedRole === role && free.contains(diskOf(kind, milli)));
  if (enough) return { disk: diskOf(enough.kind, milli), added: Resources.EMPTY };
  const principal = await principalOf(operator.endpoint.access);
  // A volume is of one kind of disk, so only a reservation just like the new one can count towards it.
  const alike = new Set(reservedFor(role, free.unreserved(), principal).items.map(({ kind }) => kind.key));
  const had = free.filter(({ kind }) => alike.has(kind.key) && !kind.isIndivisible);
  const shortfall = diskOf(Kind.of({ name: 'disk', type: 'SCALAR' }), milli - had.scalar('disk'));
  const added = await reserve(operator, on, role, shortfall, { diskRoot });
  return { disk: had.plus(added), added };
}

export async function createVolume(
  operator: Operator,
  on: AgentHoldings,
  request: VolumeRequest,
): Promise<VolumeReport> {
  const { name, role, shared, containerPath } = request;
  if (volumesOn(on).some(({ report }) => report.name === name && report.role === role)) {
    throw new UserError(`Role '${role}' already has a volume '${name}' on ${on.agent.hostname}.`, {
      code: 'ALREADY_EXISTS',
      nextStep: 'Nothing was changed. Choose another name.',
    });
  }
  const { disk, added } = await findDisk(operator, on, request);
  const principal = await principalOf(operator.endpoint.access);
  const details = {
    persistence: { id: name, principal },
    volume: { container_path: containerPath, mode: 'RW' },
  } as const;
  const volume = disk.mapKinds((kind) => kind.with({ shared, disk: { ...kind.disk, ...details } }));
  try {
    const create_volumes = { agent_id: { value: on.agent.id }, volumes: toWire(volume) };
    await change(operator, { type: 'CREATE_VOLUMES', create_volumes });
  } catch (cause) {
    // A volume that may have been created keeps its disk.
    if (added.isEmpty || !(cause instanceof UserError) || cause.code === 'CHANGE_UNCONFIRMED') throw cause;
    await unreserve(operator, on, added).catch(() => {
      const nextStep = `The disk is still reserved for '${role}'. Repeat the command to use it, or see 'mesosctl reservation release'.`;
      throw new UserError(cause.message, { code: cause.code, exitCode: cause.exitCode, nextStep, cause });
    });
    throw cause;
  }
  const [created] = volumesOn({ ...on, total: volume });
  assert(created, 'the master accepted a volume of no disk');
  return created.report;
}

export function requireUnused({ report }: Holding<VolumeReport>): void {
  if (!report.in_use) return;
  throw new UserError(`A task is using the volume '${report.name}' on ${report.hostname}.`, {
    code: 'VOLUME_IN_USE',
    nextStep: `Nothing was changed. 'mesosctl task list --agent ${report.agent_id}' shows the tasks there.`,
  });
}

/** Gives whether the disk was released, which a static reservation cannot be. */
export async function destroyVolume(
  operator: Operator,
  { resources, on }: Holding<VolumeReport>,
  { release }: { readonly release: boolean },
): Promise<boolean> {
  const destroy_volumes = { agent_id: { value: on.agent.id }, volumes: toWire(resources) };
  await change(operator, { type: 'DESTROY_VOLUMES', destroy_volumes });
  const disk = resources.mapKinds(withoutVolume).filter(({ kind }) => isDynamic(kind));
  if (!release || disk.isEmpty) return false;
  await unreserve(operator, on, disk);
  return true;
}
