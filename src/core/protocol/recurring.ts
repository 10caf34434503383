import { tooManyValues } from './malformed.js';
import type { Message } from './messages.js';
import type { Codec, CountingReader } from './wire-format.js';

const SLOT_BITS = 10;
const SLOTS = 2 ** SLOT_BITS;
const MESSAGE_BYTES_MAX = 128;

const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

function slotOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = FNV_OFFSET;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), FNV_PRIME);
  return (hash ^ (hash >>> (32 - SLOT_BITS))) & (SLOTS - 1);
}

/**
 * Reads a type of message that peers repeat byte for byte, such as one CPU or a framework's id. A repeat gives the object
 * that was made before, which spares the decoding and the memory. A newcomer takes the slot that it hashes to.
 */
export class Recurring {
  readonly #bytes = new Uint8Array(SLOTS * MESSAGE_BYTES_MAX);
  readonly #sizes = new Uint8Array(SLOTS);
  /** How many values each holds. A repeat counts against a message's bound as it would if it were decoded. */
  readonly #values = new Uint8Array(SLOTS);
  readonly #messages = Array.from<Message | undefined>({ length: SLOTS });
  /** For each slot, the one that was read next last time. Messages mostly repeat in order, so this guess spares the hashing. */
  readonly #successors = new Uint16Array(SLOTS);
  #latest = 0;

  constructor(private readonly decode: Codec['read']) {}

  read(reader: CountingReader, outerEnd: number, depth: number): Message {
    const { buf, pos: start, len: end, valuesLeft } = reader;
    if (end - start > MESSAGE_BYTES_MAX) return this.decode(reader, outerEnd, depth);
    const guess = this.#successors[this.#latest] as number;
    const isAsGuessed = this.#holds(guess, buf, start, end);
    const slot = isAsGuessed ? guess : slotOf(buf, start, end);
    this.#latest = this.#successors[this.#latest] = slot;
    const known = this.#messages[slot];
    if (known !== undefined && (isAsGuessed || this.#holds(slot, buf, start, end))) {
      if ((reader.valuesLeft -= this.#values[slot] as number) < 0) throw tooManyValues();
      reader.pos = end;
      reader.len = outerEnd;
      return known;
    }
    const message = this.decode(reader, outerEnd, depth);
    for (let from = start, to = slot * MESSAGE_BYTES_MAX; from < end;) this.#bytes[to++] = buf[from++] as number;
    this.#sizes[slot] = end - start;
    this.#values[slot] = valuesLeft - reader.valuesLeft;
    return (this.#messages[slot] = message);
  }

  #holds(slot: number, bytes: Uint8Array, start: number, end: number): boolean {
    if (this.#sizes[slot] !== end - start) return false;
    const kept = this.#bytes;
    for (let at = start, keptAt = slot * MESSAGE_BYTES_MAX; at < end;) if (bytes[at++] !== kept[keptAt++]) return false;
    return true;
  }
}
