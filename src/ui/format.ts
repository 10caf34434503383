// Values as a person likes to read them.
import type { Amounts } from '../core/client/reports/values.js';
import { DAY, HOUR, MINUTE, SECOND } from '../core/runtime/clock.js';

export { counted } from '../core/runtime/plurals.js';

const SIZE_UNITS = ['M', 'G', 'T', 'P'];
const TIME_UNITS = [
  [DAY, 'd'],
  [HOUR, 'h'],
  [MINUTE, 'm'],
] as const;

/** `128M` or `1.5G`, which the size flags take back. */
export function size(mebibytes: number): string {
  if (mebibytes === 0) return '0';
  const power = Math.max(
    SIZE_UNITS.findLastIndex((_, index) => mebibytes >= 1024 ** index),
    0,
  );
  return `${Number((mebibytes / 1024 ** power).toFixed(1))}${SIZE_UNITS[power]}`;
}

/** `45s`, `12m` or `3d`. */
export function age(instant: string | null, now = Date.now()): string | undefined {
  if (instant === null) return undefined;
  const elapsed = Math.max(now - Date.parse(instant), 0);
  const [unit, suffix] = TIME_UNITS.find(([each]) => elapsed >= 2 * each) ?? [SECOND, 's'];
  return `${Math.floor(elapsed / unit)}${suffix}`;
}

export function instantWithAge(instant: string | null): string | undefined {
  return instant === null ? undefined : `${instant} (${age(instant)} ago)`;
}

/** `rack:r1;level:3`, as `--attributes` and `--resources` are written. */
export function pairs(values: Readonly<Record<string, unknown>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}:${String(value)}`)
    .join(';');
}

function nonZero(amounts: Amounts): [string, number | string][] {
  return Object.entries(amounts).filter(([, amount]) => amount !== 0);
}

export function exactAmounts(amounts: Amounts): string {
  return pairs(Object.fromEntries(nonZero(amounts)));
}

export function prettyAmount(name: string, amount: number | string): string {
  return `${name} ${name === 'mem' || name === 'disk' ? size(Number(amount)) : amount}`;
}

/** `cpus 4, mem 8G, ports [31000-32000]`. */
export function prettyAmounts(amounts: Amounts): string {
  return nonZero(amounts)
    .map(([name, amount]) => prettyAmount(name, amount))
    .join(', ');
}

export function quotedForShell(word: string): string {
  return /^[\w%+,./:=@{}-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
