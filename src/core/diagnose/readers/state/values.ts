// Resources, attributes and flags, as the v1 API lists them or as the older endpoints sum them up.
import { fromJsonValue } from '../../../protocol/json/read.js';
import type { Attribute } from '../../../protocol/messages.js';
import { fromWire } from '../../../protocol/resources.js';
import type { Amounts } from '../../../resources/amounts.js';
import { parseAttributes } from '../../../resources/attributes.js';
import { parseNotation } from '../../../resources/notation-parser.js';
import { Quantities } from '../../../resources/quantities.js';
import { Resources } from '../../../resources/resources.js';
import { isObject } from '../../../runtime/collections.js';
import { attempt } from '../log/logged-resources.js';
import { type Fields, fieldsOf, objectsIn } from './loose.js';

const unwrapped = (given: unknown): unknown => (isObject(given) ? given.value : given);

function summedItem(key: string, given: unknown, role: string | undefined): Resources | undefined {
  const amount = unwrapped(given);
  if (!amount || (typeof amount !== 'number' && typeof amount !== 'string')) return undefined;
  const name = key.replace(/_revocable$/, '');
  return attempt(() => parseNotation(`${name}${role ? `(${role})` : ''}${name === key ? '' : '{REV}'}:${amount}`));
}

/** An item that makes no sense is left out. `role` is the one that a sum is reserved for. */
export function resourcesOf(value: unknown, role?: string): Resources | undefined {
  if (!Array.isArray(value) && !isObject(value)) return undefined;
  const items = Array.isArray(value)
    ? objectsIn(value).map((each) => attempt(() => fromWire([fromJsonValue('mesos.v1.Resource', each)])))
    : Object.entries(value).map(([key, amount]) => summedItem(key, amount, role));
  return Resources.sum(items.filter((item) => item !== undefined));
}

/** `Resources` leave out what is zero, and a limit of zero is a limit. */
export function limitsOf(value: unknown): Amounts | undefined {
  const resources = resourcesOf(value);
  const zeros = Object.entries(fieldsOf(value)).filter(([, given]) => unwrapped(given) === 0);
  return resources && new Map([...Quantities.of(resources), ...zeros.map(([name]) => [name, 0] as const)]);
}

/** The fullest account that an agent's entry gives of what it has. */
export function totalOf(agent: Fields): Resources | undefined {
  const suffix = agent.unreserved_resources_full ? '_full' : '';
  const reserved = Resources.sum(
    Object.entries(fieldsOf(agent[`reserved_resources${suffix}`])).flatMap(
      ([role, resources]) => resourcesOf(resources, role) ?? [],
    ),
  );
  const unreserved = resourcesOf(agent[`unreserved_resources${suffix}`]);
  if (unreserved && agent[`reserved_resources${suffix}`]) return unreserved.plus(reserved);
  const all = resourcesOf(agent.total_resources ?? agent.resources);
  return all?.minus(reserved.mapKinds((kind) => kind.with({ reservations: [] }))).plus(reserved) ?? unreserved;
}

export function attributesOf(value: unknown): Attribute[] | undefined {
  if (Array.isArray(value))
    return objectsIn(value).flatMap((each) => attempt(() => fromJsonValue('mesos.v1.Attribute', each)) ?? []);
  if (!isObject(value)) return undefined;
  return Object.entries(value).flatMap(([name, given]): Attribute[] => {
    if (typeof given === 'number') return [{ name, type: 'SCALAR', scalar: { value: given } }];
    if (typeof given !== 'string') return [];
    const parsed = /^[[{]/.test(given) ? attempt(() => parseAttributes(`${name}:${given}`)) : undefined;
    return parsed ?? [{ name, type: 'TEXT', text: { value: given } }];
  });
}

export function flagsOf(value: unknown): Record<string, string> {
  const given = Object.entries(fieldsOf(value)).filter(([, each]) => typeof each !== 'object');
  return Object.fromEntries(given.map(([name, each]) => [name, String(each)]));
}
