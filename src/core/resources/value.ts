// The values that `--resources`, `--attributes` and the log notations have in common.
import { ItemSet } from './item-set.js';
import { Kind, type KindFields } from './kind.js';
import { Ranges, type Range } from './ranges.js';
import { rangesResource, scalarResource, setResource, type Resource } from './resource.js';
import { toMilli } from './scalar.js';
import { ResourceSyntaxError } from './syntax-error.js';

export type Value =
  | { readonly type: 'SCALAR'; readonly scalar: number }
  | { readonly type: 'RANGES'; readonly ranges: Ranges }
  | { readonly type: 'SET'; readonly set: ItemSet }
  | { readonly type: 'TEXT'; readonly text: string };

const NUMBER = /^\+?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const RANGE = /^(\d+)-(\d+)$/;
const RANGES_HINT = 'Write ranges as [31000-32000,40000-40010], and a single number as [8080-8080].';
const SET_HINT = 'Write a set as {a,b,c}.';
const AMOUNT_HINT =
  'Give a number without a unit (mem and disk are in MiB), ranges such as [31000-32000], or a set such as {a,b}.';

/** Spaces are ignored, even inside text, as in Mesos. */
export function parseValue(written: string): Value {
  const text = written.replaceAll(' ', '').trim();
  if (text.includes('[') || text.includes(']')) return { type: 'RANGES', ranges: parseRanges(text) };
  if (text.includes('{') || text.includes('}')) return { type: 'SET', set: parseSet(text) };
  const scalar = NUMBER.test(text) ? Number(text) : NaN;
  return Number.isFinite(scalar) ? { type: 'SCALAR', scalar } : { type: 'TEXT', text };
}

/** A resource whose type follows from the way its amount is written. */
export function parseAmount(fields: Omit<KindFields, 'type'>, written: string, copies = 1): Resource {
  const value = parseValue(written);
  if (value.type === 'TEXT') {
    throw new ResourceSyntaxError(`'${written.trim()}' is not an amount of ${fields.name}.`, AMOUNT_HINT);
  }
  const kind = Kind.of({ ...fields, type: value.type });
  if (value.type === 'RANGES') return rangesResource(kind, value.ranges);
  if (value.type === 'SET') return setResource(kind, value.set);
  const milli = toMilli(value.scalar);
  if (!Number.isSafeInteger(milli)) {
    throw new ResourceSyntaxError(`${written.trim()} is too much ${fields.name} to count exactly.`, AMOUNT_HINT);
  }
  return scalarResource(kind, milli, copies);
}

/** `[31000-31005, 31010-31010]` */
function parseRanges(text: string): Ranges {
  return Ranges.of(listIn(text, '[', ']', RANGES_HINT).map(parseRange));
}

function parseRange(text: string): Range {
  const match = RANGE.exec(text);
  if (match === null) throw new ResourceSyntaxError(`'${text}' is not a range.`, RANGES_HINT);
  const [begin, end] = [Number(match[1]), Number(match[2])];
  if (begin > end) throw new ResourceSyntaxError(`The range ${text} ends before it begins.`, RANGES_HINT);
  if (!Number.isSafeInteger(end)) throw new ResourceSyntaxError(`The range ${text} ends too high.`, RANGES_HINT);
  return { begin, end };
}

function parseSet(text: string): ItemSet {
  const items = listIn(text, '{', '}', SET_HINT);
  const set = ItemSet.of(items);
  if (set.count < items.length) throw new ResourceSyntaxError(`The set ${text} names an item twice.`, SET_HINT);
  return set;
}

function listIn(text: string, open: string, close: string, hint: string): string[] {
  const inside = text.slice(1, -1);
  if (!text.startsWith(open) || !text.endsWith(close) || /[[\]{}]/.test(inside)) {
    throw new ResourceSyntaxError(`The brackets in '${text}' are misplaced or do not match.`, hint);
  }
  return inside
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter((item) => item !== '');
}
