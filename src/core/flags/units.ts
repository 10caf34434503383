// Sizes and durations, as people write them and as Mesos does.
import { DAY, HOUR, MINUTE, SECOND } from '../runtime/clock.js';
import { badValue } from './bad-value.js';

const QUANTITY = /^(\d+(?:\.\d*)?|\.\d+) ?([a-z]*)$/;

/** Largest first. The first spelling of each is Mesos's. */
const DURATION_UNITS: readonly (readonly [size: number, mesosName: string, ...otherNames: string[]])[] = [
  [7 * DAY, 'weeks', 'week', 'w'],
  [DAY, 'days', 'day', 'd'],
  [HOUR, 'hrs', 'hr', 'h', 'hours', 'hour'],
  [MINUTE, 'mins', 'min', 'm', 'minutes', 'minute'],
  [SECOND, 'secs', 'sec', 's', 'seconds', 'second'],
  [1, 'ms'],
  [1e-3, 'us'],
  [1e-6, 'ns'],
];

/** Each is 1024 of the one before, however it is spelt, as in Mesos. */
const SIZE_PREFIXES = ['k', 'm', 'g', 't', 'p'];

function parseQuantity(text: string, sizeOf: (unit: string) => number | undefined): number | undefined {
  const [, amount, unit = ''] = QUANTITY.exec(text.trim().toLowerCase()) ?? [];
  const value = Number(amount) * (sizeOf(unit) ?? NaN);
  return Number.isFinite(value) ? value : undefined;
}

/** `30s`, `5m`, `30secs` or `5mins`, in milliseconds. */
export function parseDuration(text: string): number {
  if (text === '0') return 0;
  const duration = parseQuantity(text, (unit) => DURATION_UNITS.find((names) => names.includes(unit))?.[0]);
  if (duration !== undefined && duration <= Number.MAX_SAFE_INTEGER) return duration;
  if (duration !== undefined)
    throw badValue(`'${text}' is too long a time.`, 'For a time that never comes, give 10000weeks.');
  throw badValue(`'${text}' is not a duration.`, 'Give a number and a unit, such as 500ms, 30s, 5m, 2h or 30secs.');
}

/** In bytes. */
export const MEBIBYTE = 1024 * 1024;

/** `512`, `512M`, `2GB` or `1.5GiB`, in MiB. */
export function parseSize(text: string): number {
  const size = parseQuantity(text, (unit) => {
    if (unit === '') return 1;
    if (unit === 'b') return 1024 ** -2;
    const power = SIZE_PREFIXES.indexOf(unit.replace(/i?b?$/, ''));
    return power < 0 ? undefined : 1024 ** (power - 1);
  });
  if (size !== undefined) return size;
  throw badValue(`'${text}' is not a size.`, 'Give a size such as 512 (in MiB), 512M, 2GB or 1.5GiB.');
}

/** In Mesos's spelling and the largest unit that holds it whole: `90secs`. */
export function formatDuration(duration: number): string {
  const unit = duration === 0 ? undefined : DURATION_UNITS.find(([size]) => Number.isInteger(duration / size));
  return unit ? `${duration / unit[0]}${unit[1]}` : `${Math.round(duration * 1e6)}ns`;
}
