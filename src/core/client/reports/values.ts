// The forms that values take in reports. A report is what `--json` prints, so its keys are a promise to scripts.
import { toMilliseconds } from '../../protocol/int64.js';
import { legacyResources } from '../../protocol/legacy-json.js';
import type { Labels, Resource, TimeInfo } from '../../protocol/messages.js';
import { fromWire } from '../../protocol/resources.js';
import type { Resources } from '../../resources/resources.js';

/** One total for each name. `mem` and `disk` are in MiB, and ranges and sets are text: `[31000-32000]`. */
export interface Amounts {
  readonly cpus: number;
  readonly mem: number;
  readonly disk: number;
  readonly gpus: number;
  readonly [name: string]: number | string;
}

export const NO_AMOUNTS = { cpus: 0, mem: 0, disk: 0, gpus: 0 } as const;

export function amountsIn(resources: Resources): Amounts {
  return { ...NO_AMOUNTS, ...legacyResources(resources) };
}

export function amountsOf(resources: readonly Resource[] | undefined): Amounts {
  return amountsIn(fromWire(resources));
}

/** ISO 8601, in UTC. */
export function instant(milliseconds: number | undefined): string | null {
  return milliseconds ? new Date(milliseconds).toJSON() : null;
}

export function instantOf(time: TimeInfo | undefined): string | null {
  return instant(time && toMilliseconds(time));
}

export function labelsOf(labels: Labels | undefined): Record<string, string> {
  return Object.fromEntries((labels?.labels ?? []).map(({ key, value = '' }) => [key, value]));
}

/** Sorts `S2` before `S10`. */
export function byId(a: { readonly id: string }, b: { readonly id: string }): number {
  return a.id.length - b.id.length || Number(a.id > b.id) - Number(a.id < b.id);
}
