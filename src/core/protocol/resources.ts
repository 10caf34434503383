// Between resources as the wire has them and the immutable values that the cores compute with.
import { ItemSet } from '../resources/item-set.js';
import { Kind } from '../resources/kind.js';
import type { Reservation } from '../resources/metadata.js';
import { Ranges } from '../resources/ranges.js';
import { rangesResource, type Resource as Item, scalarResource, setResource } from '../resources/resource.js';
import { Resources } from '../resources/resources.js';
import { fromMilli, toMilli } from '../resources/scalar.js';
import { upgradeResource } from './compatibility.js';
import { MalformedError } from './malformed.js';
import type { Resource } from './messages.js';
import { resourceProblem } from './resource-rules.js';

/** Unlike a `Resources`, an item may have an amount of zero. Throws a `MalformedError`. */
export function itemFromWire(given: Resource, defaultAllocationRole?: string): Item {
  const problem = resourceProblem(given);
  if (problem) throw new MalformedError(problem);
  const resource = upgradeResource(given);
  const { scalar, ranges, set } = resource;
  const kind = Kind.of({
    name: resource.name,
    type: scalar ? 'SCALAR' : ranges ? 'RANGES' : 'SET',
    // The rules have checked that each has a type and a role.
    reservations: resource.reservations as readonly Reservation[] | undefined,
    allocationRole: resource.allocation_info?.role ?? defaultAllocationRole,
    disk: resource.disk,
    revocable: resource.revocable !== undefined,
    shared: resource.shared !== undefined,
    providerId: resource.provider_id?.value,
    opaque: resource.$unknown,
  });
  if (scalar) return scalarResource(kind, toMilli(scalar.value));
  if (!ranges) return setResource(kind, ItemSet.of(set?.item ?? []));
  const list = (ranges.range ?? []).map(({ begin, end }) => ({ begin: Number(begin), end: Number(end) }));
  return rangesResource(kind, Ranges.of(list));
}

/** A list that `fromWire` has lately been given, and what it made of it. */
interface RecentConversion {
  readonly given: readonly Resource[];
  readonly defaultAllocationRole: string | undefined;
  readonly resources: Resources;
}

const RECENT_CONVERSIONS_MAX = 16;
const RECENT_LIST_ITEMS_MAX = 8;
const recent: RecentConversion[] = [];
let nextRecent = 0;

function isSameList(a: readonly Resource[], b: readonly Resource[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

/**
 * Takes any format. Throws a `MalformedError`. The decoder gives one object for a resource that recurs, so tasks of
 * one size mostly come here with the same objects, and leave with the same value.
 */
export function fromWire(given: readonly Resource[] | undefined, defaultAllocationRole?: string): Resources {
  if (!given?.length) return Resources.EMPTY;
  for (const known of recent)
    if (isSameList(known.given, given) && known.defaultAllocationRole === defaultAllocationRole) return known.resources;
  const resources = Resources.of(given.map((resource) => itemFromWire(resource, defaultAllocationRole)));
  if (given.length <= RECENT_LIST_ITEMS_MAX) {
    recent[nextRecent] = { given: given.slice(), defaultAllocationRole, resources };
    nextRecent = (nextRecent + 1) % RECENT_CONVERSIONS_MAX;
  }
  return resources;
}

/** Every field is named, so that all have one shape. */
function itemToWire(item: Item): Resource {
  const { name, type, reservations, allocationRole, disk, revocable, shared, providerId, opaque } = item.kind;
  return {
    name,
    type,
    scalar: item.type === 'SCALAR' || item.type === 'WHOLE' ? { value: fromMilli(item.milli) } : undefined,
    ranges: item.type === 'RANGES' ? { range: item.ranges.list } : undefined,
    set: item.type === 'SET' ? { item: item.set.list } : undefined,
    allocation_info: allocationRole === undefined ? undefined : { role: allocationRole },
    reservations: reservations.length > 0 ? reservations : undefined,
    disk,
    revocable: revocable ? {} : undefined,
    shared: shared ? {} : undefined,
    provider_id: providerId === undefined ? undefined : { value: providerId },
    $unknown: opaque,
  };
}

/** In the post-refinement format. */
export function toWire({ items }: Resources): Resource[] {
  if (items.every(({ type }) => type !== 'WHOLE')) return items.map(itemToWire);
  const resources: Resource[] = [];
  for (const item of items) {
    const resource = itemToWire(item);
    for (let copies = item.type === 'WHOLE' ? item.copies : 1; copies > 0; copies--) resources.push(resource);
  }
  return resources;
}
