// Phrases that several rules and readers need.
import { formatAmount } from '../resources/notation.js';
import type { Ranges } from '../resources/ranges.js';
import type { Resources } from '../resources/resources.js';
import { SECOND } from '../runtime/clock.js';
import { counted } from '../runtime/plurals.js';

const LISTED_MAX = 6;

/** `a`, `a and b`, `a, b and c`, or the first few and how many more. */
export function listed(items: readonly string[]): string {
  const shown =
    items.length > LISTED_MAX ? [...items.slice(0, LISTED_MAX), `${items.length - LISTED_MAX} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function secondsText(milliseconds: number): string {
  return counted(Math.round(milliseconds / SECOND), 'second');
}

/** `4005`, or `4000-4001 and 4005-4010`. */
export function portsText({ list }: Ranges): string {
  return listed(list.map(({ begin, end }) => (begin === end ? `${begin}` : `${begin}-${end}`)));
}

/** `cpus 2 and mem 512`, whoever's they are. */
export function amountsText(resources: Resources): string {
  return listed(
    withoutRoles(resources).items.map(
      (item) => `${item.kind.name} ${item.type === 'RANGES' ? portsText(item.ranges) : formatAmount(item)}`,
    ),
  );
}

export function withoutRoles(resources: Resources): Resources {
  return resources.mapKinds((kind) => kind.with({ reservations: [], allocationRole: undefined }));
}

export function taskName(taskId: string | undefined): string {
  return taskId === undefined ? 'A task' : `Task '${taskId}'`;
}

/** Each as `name (id)`, or by name alone where there are more than two. */
export function frameworksText(frameworks: readonly { id: string; name?: string }[]): string {
  const isBrief = frameworks.length > 2;
  return listed(frameworks.map(({ id, name }) => (name && name !== id ? (isBrief ? name : `${name} (${id})`) : id)));
}

/** The advice of the first row whose pattern fits. */
export function adviceFor(
  cause: string | undefined,
  table: readonly (readonly [RegExp, string])[],
): string | undefined {
  return table.find(([pattern]) => pattern.test(cause ?? ''))?.[1];
}

/** Whether `version` is older than `than`. Both are like `1.2.0`, with anything after that ignored. */
export function isOlder(version: string, than: string): boolean {
  const [ours = [], theirs = []] = [version, than].map((each) =>
    each.split('.', 3).map((part) => Number.parseInt(part)),
  );
  return (ours.map((part, index) => part - (theirs[index] ?? 0)).find(Boolean) ?? 0) < 0;
}
