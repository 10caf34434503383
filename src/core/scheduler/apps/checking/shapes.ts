// The words that the tables of fields are written in. A shape both checks a value and describes it as JSON Schema.
import type { Field } from '../../../documents/field.js';
import { parseSize } from '../../../flags/units.js';
import type { Json, JsonObject } from '../deployable.js';
import { oneOf } from '../field-values.js';

/** The check of one definition, as its shapes see it. */
export interface Walk {
  /** Gives nothing, and records the problem, if the value is wrong. */
  clean(shape: Shape, field: Field): Json | undefined;
  problem(field: Field, what: string, nextStep: string): void;
  notice(field: Field, text: string): void;
  /** Gives the fields that it may have been meant to be. */
  unknown(name: string, field: Field, neighbours: Fields): readonly string[];
}

export type Fields = Readonly<Record<string, Shape>>;

export interface Shape {
  /** It may accept more than `clean` does, and never less. */
  readonly schema: JsonObject;
  /** The value to store, if any. Throws a `UserError` for one that is wrong. */
  clean(field: Field, walk: Walk): Json | undefined;
  /** If it is an object, or a list of objects, their fields. */
  readonly fields?: Fields;
  readonly isList?: boolean;
  /** It has no effect, so it is never suggested for a misspelt or misplaced field. */
  readonly isUnused?: boolean;
}

export interface Range {
  readonly least?: number;
  readonly most?: number;
}

const ITEMS_MAX = 1000;
const EMPTY_VALUES: readonly Json[] = ['', false, [], {}];
const WITH_UNIT = /^\s*[0-9.]+ ?[A-Za-z]+\s*$/;
const QUOTED_NUMBER = String.raw`^\s*[-+]?[0-9.]+([eE][-+]?[0-9]+)?\s*$`;

/** JSON Schema's patterns have no flag for case. */
function inAnyCase(words: readonly string[]): JsonObject {
  const either = (letter: string): string => `[${letter.toUpperCase()}${letter.toLowerCase()}]`;
  return { type: 'string', pattern: String.raw`^\s*(${words.join('|').replaceAll(/[a-z]/gi, either)})\s*$` };
}

export function described(description: string, shape: Shape): Shape {
  return { ...shape, schema: { description, ...shape.schema } };
}

/** Text that is kept exactly. An unquoted number or boolean counts as it was written. */
export const text: Shape = {
  schema: { type: ['string', 'number', 'boolean'] },
  clean(field) {
    const value = field.literal();
    if (value.includes('\0')) throw field.problem('It has a NUL character.', 'Remove it.');
    return value;
  },
};

/** Text without the spaces around it. `check` throws a `UserError` for one that will not do. */
export function name(check?: (value: string) => unknown): Shape {
  return {
    schema: { type: ['string', 'number'] },
    clean(field, walk) {
      const value = field.text().trim();
      if (value === '') throw field.problem('It is empty.', 'Give a value, or leave the field out.');
      text.clean(field, walk);
      if (check) field.parsed(check);
      return value;
    },
  };
}

function numeric(type: 'number' | 'integer', { least = 0, most }: Range): Shape {
  return {
    schema: { type: [type, 'string'], minimum: least, maximum: most, pattern: QUOTED_NUMBER },
    clean(field) {
      const value = type === 'integer' ? field.count(most) : field.amount(most);
      if (value < least) throw field.problem(`${value} is too little.`, `Give at least ${least}.`);
      return value;
    },
  };
}

export const amount = (range: Range = {}): Shape => numeric('number', range);
export const count = (range: Range = {}): Shape => numeric('integer', range);

/** In MiB, or with a unit as `--mem` takes it. */
export const size: Shape = {
  schema: { type: ['number', 'string'], minimum: 0, pattern: `${QUOTED_NUMBER}|${WITH_UNIT.source}` },
  clean: (field) => (WITH_UNIT.test(field.literal()) ? field.parsed(parseSize) : field.amount()),
};

export const boolean: Shape = {
  schema: { anyOf: [{ type: 'boolean' }, inAnyCase(['true', 'false', 'yes', 'no'])] },
  clean: (field) => field.boolean(),
};

/** `refusals` has the next step for each word that is real and not supported. */
export function word(words: readonly string[], refusals: Readonly<Record<string, string>> = {}): Shape {
  return {
    schema: { anyOf: [{ enum: words }, inAnyCase(words)] },
    clean(field) {
      const written = field.text().trim().toLowerCase();
      const refusal = Object.entries(refusals).find(([each]) => each.toLowerCase() === written);
      if (refusal) throw field.problem(`'${refusal[0]}' is not supported.`, refusal[1]);
      return oneOf(field, words);
    },
  };
}

/** As everywhere in a user's file, a lone value counts as a list of one. */
export function list(item: Shape, most = ITEMS_MAX): Shape {
  return {
    schema: { anyOf: [{ type: 'array', items: item.schema, maxItems: most }, item.schema] },
    fields: item.fields,
    isList: true,
    clean(field, walk) {
      const items = field.items();
      if (items.length > most) throw field.problem(`It has ${items.length} items.`, `Give at most ${most}.`);
      return items.map((each) => walk.clean(item, each)).filter((each) => each !== undefined);
    },
  };
}

function cleanMembers(field: Field, walk: Walk, clean: (name: string, member: Field) => Json | undefined): JsonObject {
  const earlier = new Map<string, Field>();
  const cleaned = field.entries().flatMap(([key, member]) => {
    const twin = earlier.get(key);
    if (twin) walk.problem(member, `It is also given on line ${twin.line}.`, 'Keep one of the two.');
    earlier.set(key, member);
    const value = clean(key, member);
    return value === undefined ? [] : [[key, value] as const];
  });
  return Object.fromEntries(cleaned);
}

/** Any names, each with a value of one shape. */
export function map(value: Shape): Shape {
  return {
    schema: { type: 'object', additionalProperties: value.schema },
    clean: (field, walk) =>
      cleanMembers(field, walk, (key, member) => {
        if (key.trim() === '' || key.includes('\0')) walk.problem(member, 'This is no name.', 'Give it one.');
        else if (member.isNull) walk.problem(member, 'It has no value.', 'Write "" for an empty one.');
        else return walk.clean(value, member);
        return undefined;
      }),
  };
}

function orNull(schema: JsonObject): JsonObject {
  const { type, anyOf, $ref } = schema;
  if (type) return { ...schema, type: [type, 'null'].flat() };
  return (anyOf ?? $ref) ? { ...schema, $ref: undefined, anyOf: [anyOf ?? { $ref }, { type: 'null' }].flat() } : schema;
}

/** A field that is `null` counts as absent. */
export function object(fields: Fields, required: readonly string[] = []): Shape {
  const properties = Object.entries(fields).map(
    ([key, { schema }]) => [key, required.includes(key) ? schema : orNull(schema)] as const,
  );
  return {
    schema: { type: 'object', properties: Object.fromEntries(properties), required, additionalProperties: false },
    fields,
    clean(field, walk) {
      const attempted = new Set<string>();
      const cleaned = cleanMembers(field, walk, (key, member) => {
        const shape = Object.hasOwn(fields, key) ? fields[key] : undefined;
        if (!shape) for (const meant of walk.unknown(key, member, fields)) attempted.add(meant);
        else if (!member.isNull) attempted.add(key);
        return shape && !member.isNull ? walk.clean(shape, member) : undefined;
      });
      for (const key of required) if (!attempted.has(key)) walk.problem(field, `'${key}' is missing.`, 'Add it.');
      return required.every((key) => key in cleaned) ? cleaned : undefined;
    },
  };
}

/** For a field that has a long form, which is an object, and a short one. */
export function either(long: Shape, short: Shape): Shape {
  return {
    schema: { anyOf: [long.schema, short.schema] },
    fields: long.fields,
    clean: (field, walk) => (field.isObject ? long : short).clean(field, walk),
  };
}

/** What a scheduler adds to a definition when it reports it. */
export const reported: Shape = { schema: {}, isUnused: true, clean: () => undefined };

function isAmong(values: readonly Json[], field: Field): boolean {
  const written = JSON.stringify(field.value());
  return values.some((value) => JSON.stringify(value) === written);
}

/** A real field that does nothing here. It passes in silence if it is empty or `harmless`. */
export function ignored(why: string, ...harmless: Json[]): Shape {
  return {
    schema: { description: `Ignored. ${why}` },
    isUnused: true,
    clean(field, walk) {
      if (!isAmong([...EMPTY_VALUES, ...harmless], field)) walk.notice(field, `It is ignored. ${why}`);
      return undefined;
    },
  };
}

/** A real field that it would do harm to ignore, unless it is empty or `harmless`. */
export function refused(what: string, nextStep: string, ...harmless: Json[]): Shape {
  return {
    schema: { description: `${what} ${nextStep}` },
    isUnused: true,
    clean(field) {
      if (isAmong([...EMPTY_VALUES, ...harmless], field)) return undefined;
      throw field.problem(what, nextStep);
    },
  };
}

export function each(names: readonly string[], shape: Shape): Fields {
  return Object.fromEntries(names.map((key) => [key, shape]));
}
