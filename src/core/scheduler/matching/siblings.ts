// The fields that constraints can name, and how many of a workload's instances each of their values has.
import { attributeTextOf } from '../../protocol/attributes.js';
import { ensure } from '../../runtime/collections.js';
import type { Site } from './needs.js';

const HOSTNAME = 'hostname';
/** Ours, for agents that share a hostname. */
export const AGENT = '@agent';
const REGION = '@region';
const ZONE = '@zone';

export function canonicalField(field: string): string {
  return field === `@${HOSTNAME}` ? HOSTNAME : field;
}

/** An agent's value for the field of a constraint. Ranges and sets are written without spaces, as Marathon does. */
export function fieldOf({ agentId, hostname, domain, attributes }: Site, field: string): string | undefined {
  if (field === HOSTNAME) return hostname;
  if (field === AGENT) return agentId;
  if (field === REGION) return domain?.fault_domain?.region.name;
  if (field === ZONE) return domain?.fault_domain?.zone.name;
  const attribute = attributes?.find(({ name }) => name === field);
  if (attribute === undefined) return undefined;
  return attribute.type === 'TEXT' ? attributeTextOf(attribute) : attributeTextOf(attribute).replaceAll(' ', '');
}

/** Where the other instances of a workload run, counted by every field that a constraint could name. */
export class Siblings {
  readonly #counts = new Map<string, Map<string, number>>();
  readonly #fewest = new Map<string, number>();

  add(site: Site): void {
    this.#change(site, 1);
  }

  remove(site: Site): void {
    this.#change(site, -1);
  }

  countAt(field: string, value: string): number {
    return this.#counts.get(field)?.get(value) ?? 0;
  }

  /** How many different values of the field have an instance. */
  valueCount(field: string): number {
    return this.#counts.get(field)?.size ?? 0;
  }

  /** The smallest number of instances at any value that has one. */
  fewest(field: string): number {
    return ensure(this.#fewest, field, () => {
      let fewest = Infinity;
      for (const count of this.#counts.get(field)?.values() ?? []) fewest = Math.min(fewest, count);
      return fewest;
    });
  }

  #change(site: Site, step: number): void {
    this.#fewest.clear();
    for (const field of new Set([HOSTNAME, AGENT, REGION, ZONE, ...(site.attributes ?? []).map(({ name }) => name)])) {
      const value = fieldOf(site, field);
      if (value === undefined) continue;
      const counts = ensure(this.#counts, field, () => new Map<string, number>());
      const count = (counts.get(value) ?? 0) + step;
      if (count > 0) counts.set(value, count);
      else counts.delete(value);
    }
  }
}
