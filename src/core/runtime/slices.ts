// Large documents are written a slice at a time, so that a daemon can serve others in between.

/** Enough that a call of an encoder is worth its cost. */
const BATCH_ITEMS = 64;

/** A list whose elements are made a batch at a time as it is written, so that it is never in memory whole. */
export class LazyList<Element> {
  /** An empty batch stands for work that has found no element yet. They can be read once. */
  constructor(readonly batches: Iterable<readonly Element[]>) {}
}

function* converted<T, Element>(batches: Iterable<T[]>, convert: (item: T) => Element): Generator<Element[]> {
  for (const batch of batches) yield batch.map((item) => convert(item));
}

export function lazyList<T, Element>(items: Iterable<T>, convert: (item: T) => Element): LazyList<Element> {
  return new LazyList(converted(inBatches(items, BATCH_ITEMS), convert));
}

export function* inBatches<T>(items: Iterable<T>, size: number): Generator<T[]> {
  let batch: T[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** Stands for a batch of work that has nothing to show yet. */
export const WORKING = Symbol('working');

export type Piece = string | Uint8Array | typeof WORKING;

const SLICE_BYTES = 128 * 1024;
const WORKING_BYTES = SLICE_BYTES / 32;

/** Each step does a bounded amount of work. The last slice is the generator's result, and any may be empty. */
export type Slices = Generator<Buffer, Buffer>;

export function* inSlices(pieces: Iterable<Piece>): Slices {
  let parts: Uint8Array[] = [];
  let size = 0;
  for (const piece of pieces) {
    if (piece !== WORKING) parts.push(typeof piece === 'string' ? Buffer.from(piece) : piece);
    size += piece === WORKING ? WORKING_BYTES : piece.length;
    if (size < SLICE_BYTES) continue;
    yield Buffer.concat(parts);
    [parts, size] = [[], 0];
  }
  return Buffer.concat(parts);
}
