// What the resources of a task, an executor or an operation must satisfy beyond being well formed.
import { MalformedError } from '../../protocol/malformed.js';
import type { Resource } from '../../protocol/messages.js';
import { firstProblem, idProblem, type Problem, within } from '../../protocol/problems.js';
import { fromWire } from '../../protocol/resources.js';
import type { Kind } from '../../resources/kind.js';
import { Resources } from '../../resources/resources.js';
import { toMilli } from '../../resources/scalar.js';

function diskProblem({ disk, revocable, reservedRole }: Kind): Problem {
  if (!disk) return undefined;
  if (!disk.persistence)
    return disk.volume ? 'Non-persistent volume not supported' : disk.source ? undefined : 'DiskInfo is set but empty';
  if (revocable) return 'Persistent volumes cannot be created from revocable resources';
  if (reservedRole === undefined) return 'Persistent volumes cannot be created from unreserved resources';
  if (!disk.volume) return "Expecting 'volume' to be set for persistent volume";
  if (disk.volume.host_path !== undefined) return "Expecting 'host_path' to be unset for persistent volume";
  return within('Invalid persistence ID for persistent volume', idProblem(disk.persistence.id));
}

function kindProblem(kind: Kind): Problem {
  if (kind.revocable && kind.reservations.at(-1)?.type === 'DYNAMIC') {
    return `Dynamically reserved resource '${kind.name}' cannot be created from revocable resources`;
  }
  return within('Invalid DiskInfo', diskProblem(kind));
}

/** The resources, or what is wrong with them. */
export function readResources(
  given: readonly Resource[] | undefined,
  defaultAllocationRole?: string,
): Resources | string {
  try {
    const resources = fromWire(given, defaultAllocationRole);
    if (resources.scalar('gpus') % toMilli(1) !== 0) return "The 'gpus' resource must be an unsigned integer";
    return firstProblem(resources.items, ({ kind }) => kindProblem(kind)) ?? resources;
  } catch (error) {
    if (error instanceof MalformedError) return error.message;
    throw error;
  }
}

export function duplicateVolumeProblem({ items }: Resources): Problem {
  const seen = new Set<string>();
  return firstProblem(items, (item) => {
    const id = item.kind.disk?.persistence?.id;
    if (id === undefined) return undefined;
    const key = `${item.kind.reservedRole} ${id}`;
    const isRepeated = seen.has(key) || (item.type === 'WHOLE' && item.copies > 1 && !item.kind.shared);
    seen.add(key);
    return isRepeated ? `Persistence ID '${id}' is not unique` : undefined;
  });
}

function mixedRevocabilityProblem({ items }: Resources): Problem {
  const revocable = new Set(items.filter(({ kind }) => kind.revocable).map(({ kind }) => kind.name));
  const mixed = items.find(({ kind }) => !kind.revocable && revocable.has(kind.name));
  return mixed && `Cannot use both revocable and non-revocable '${mixed.kind.name}' at the same time`;
}

/** A port cannot serve a task and its executor at once, though adding them up would hide that it was asked for twice. */
function overlapProblem(parts: readonly Resources[]): Problem {
  let earlier = Resources.EMPTY;
  return firstProblem(parts, (part) => {
    const exclusive = part.filter(({ kind }) => kind.type !== 'SCALAR');
    const twice = exclusive.intersection(earlier);
    earlier = earlier.plus(exclusive);
    return twice.isEmpty
      ? undefined
      : `There are overlapping resources in the task and executor resources: ${twice.unallocated().toString()}`;
  });
}

/** For the resources that will share one container. */
export function combinationProblem(parts: readonly Resources[]): Problem {
  const total = Resources.sum(parts);
  if (parts.length === 1 && total.items.every(({ kind }) => !kind.disk && !kind.revocable)) return undefined;
  return overlapProblem(parts) ?? duplicateVolumeProblem(total) ?? mixedRevocabilityProblem(total);
}
