// Reading values that every format of definition has.
import type { Field } from '../../documents/field.js';
import { nearest, suggesting } from '../../flags/nearest.js';

export type Members = ReturnType<Field['members']>;

export const UNNAMED = '(unnamed)';

export function texts(field: Field | undefined): string[] | undefined {
  const items = field?.items().map((item) => item.literal());
  return items?.length ? items : undefined;
}

export function pairsOf(field: Field | undefined): Map<string, string> {
  const members = Object.entries(field?.members() ?? {});
  return new Map(members.flatMap(([name, value]) => (value && !value.isObject ? [[name, value.literal()]] : [])));
}

export function oneOf<Word extends string>(field: Field, words: readonly Word[]): Word {
  const written = field.text().trim();
  const word = words.find((each) => each.toLowerCase() === written.toLowerCase());
  if (word !== undefined) return word;
  throw field.problem(
    `'${written}' is not known here.`,
    suggesting(nearest(written, words), `Give one of ${words.join(', ')}.`),
  );
}
