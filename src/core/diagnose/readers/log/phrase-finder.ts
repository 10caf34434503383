// Finds which of many fixed phrases a text has, at a cost that does not grow with their number. A regular expression
// with hundreds of alternatives would take minutes over a gigabyte.
import assert from 'node:assert';
import { ensure } from '../../../runtime/collections.js';

/** A gram is this many characters in a row, read as one 32-bit number. */
const GRAM = 4;
const PHRASE_LENGTH_MIN = 8;
/** Any phrase covers a whole gram at one of every so many positions, so only those are looked at. */
const STRIDE = PHRASE_LENGTH_MIN - GRAM + 1;
const TABLE_BITS = 16;
const COMMON_WORDS =
  ' for task  of framework  for framework  to framework  from agent  on agent  at slave(  to master@ master.cpp slave.cpp ' +
  ' status update TASK_ Status UUID  for offers  with resources  for executor  container  Processing  call for  Failed to  the ';

interface Candidate<Value> {
  readonly phrase: string;
  readonly offset: number;
  /** Comparing this rules out most candidates, far sooner than comparing strings would. */
  readonly firstGram: number;
  readonly value: Value;
}

const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> (32 - TABLE_BITS);

/** Where to file a phrase: under the grams that the fewest lines have. Of equals the last wins, as phrases start alike. */
function rarestStretch(phrase: string): number {
  const isCommon = Array.from(phrase, (_, at) => COMMON_WORDS.includes(phrase.slice(at, at + GRAM)));
  const costs = Array.from(
    { length: phrase.length - PHRASE_LENGTH_MIN + 1 },
    (_, first) => isCommon.slice(first, first + STRIDE).filter(Boolean).length,
  );
  return costs.lastIndexOf(Math.min(...costs));
}

export class PhraseFinder<Value> {
  readonly #table = new Map<number, Candidate<Value>[]>();
  /** Small enough to stay in the processor's cache. */
  readonly #isTaken = new Uint8Array(1 << TABLE_BITS);
  #bytes = Buffer.alloc(0);
  #grams = new DataView(this.#bytes.buffer);

  add(phrase: string, value: Value): void {
    assert(phrase.length >= PHRASE_LENGTH_MIN, `The phrase '${phrase}' is too short`);
    const grams = this.#gramsOf(phrase);
    const first = rarestStretch(phrase);
    for (let offset = first; offset < first + STRIDE; offset++) {
      const slot = slotOf(grams.getInt32(offset, true));
      this.#isTaken[slot] = 1;
      ensure(this.#table, slot, () => []).push({ phrase, offset, firstGram: grams.getInt32(0, true), value });
    }
  }

  /** The value of each phrase that is there, once, with where it first starts. */
  find(text: string): Map<Value, number> | undefined {
    const [grams, isTaken, last] = [this.#gramsOf(text), this.#isTaken, text.length - GRAM];
    let found: Map<Value, number> | undefined;
    for (let at = 0; at <= last; at += STRIDE) {
      const slot = slotOf(grams.getInt32(at, true));
      if (isTaken[slot] === 0) continue;
      for (const { phrase, offset, firstGram, value } of this.#table.get(slot) ?? []) {
        const start = at - offset;
        if (start < 0 || grams.getInt32(start, true) !== firstGram || !text.startsWith(phrase, start)) continue;
        if (!found?.has(value)) (found ??= new Map()).set(value, start);
      }
    }
    return found;
  }

  /** The low byte of each character, so that four are read at once. It holds until the next call. */
  #gramsOf(text: string): DataView {
    if (text.length > this.#bytes.length) {
      this.#bytes = Buffer.alloc(2 * text.length);
      this.#grams = new DataView(this.#bytes.buffer, this.#bytes.byteOffset);
    }
    this.#bytes.write(text, 'latin1');
    return this.#grams;
  }
}
