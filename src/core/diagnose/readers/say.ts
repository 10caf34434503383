import type { Facts, FactType, FactTypes } from '../facts/facts.js';

/** Records a fact that has no line to quote, with `words` as its evidence. A second fact with one `id` is a repeat. */
export type Say = <Type extends FactType>(type: Type, fields: FactTypes[Type], words: string, id?: string) => void;

export function sayer(facts: Facts, origin: string): Say {
  return (type, fields, words, id) =>
    facts.add(type, fields, { evidence: `${origin}: ${words}`, origin }, id && `${origin} ${id}`);
}
