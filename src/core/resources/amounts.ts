// Amounts of resources by name, with no word of where or whose they are: `cpus:4;mem:512`.
import type { Resources } from './resources.js';
import { milliOf, type Resource } from './resource.js';
import { fromMilli, toMilli } from './scalar.js';

/** In thousandths. An amount may be zero, which as a limit is not the same as none. */
export type Amounts = ReadonlyMap<string, number>;

export const NO_AMOUNTS: Amounts = new Map();

export function amountsFromWire(given: Readonly<Record<string, { readonly value: number }>> = {}): Amounts {
  return new Map(Object.entries(given).map(([name, { value }]) => [name, toMilli(value)]));
}

export function amountsToWire(amounts: Amounts): Record<string, { readonly value: number }> {
  return Object.fromEntries([...amounts].map(([name, milli]) => [name, { value: fromMilli(milli) }]));
}

/** As reports give them: `{ cpus: 0.5 }`. */
export function inUnits(amounts: Iterable<readonly [name: string, milli: number]>): Record<string, number> {
  return Object.fromEntries([...amounts].map(([name, milli]) => [name, fromMilli(milli)]));
}

/** In thousandths. Ranges and sets count by their members, so that a hundred ports are `ports:100`. */
export function countOf(item: Resource): number {
  return item.type === 'RANGES'
    ? toMilli(item.ranges.count)
    : item.type === 'SET'
      ? toMilli(item.set.count)
      : milliOf(item);
}

function amountOf({ items }: Resources, name: string): number {
  let milli = 0;
  for (const item of items) if (item.kind.name === name) milli += countOf(item);
  return milli;
}

export function hasAtLeast(resources: Resources, amounts: Amounts): boolean {
  for (const name of amounts.keys()) if (amountOf(resources, name) < (amounts.get(name) ?? 0)) return false;
  return true;
}
