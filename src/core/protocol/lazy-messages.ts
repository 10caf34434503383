// Messages too large to encode in one go. The bytes are the same as `serialize` gives.
import protobuf from 'protobufjs/minimal.js';
import { LazyList, type Piece, WORKING } from '../runtime/slices.js';
import { schemas } from './json/schemas.js';
import { fieldText } from './json/write.js';
import { JSON_TYPE, type MediaType, serialize } from './media-types.js';
import type { MessageName, Messages } from './messages.js';
import { encode } from './protobuf.js';

type LazyField<Field> = Field extends readonly (infer Element)[] ? LazyList<Element> : Lazy<Field>;

/** Any of its lists may be lazy, unless that is inside another list or beside a required field. */
export type Lazy<Message> = { readonly [Key in keyof Message]: Message[Key] | LazyField<NonNullable<Message[Key]>> };

type Fields = Readonly<Record<string, unknown>>;

const DELIMITED = 2;

function isLazy(value: unknown): boolean {
  if (value instanceof LazyList) return true;
  return value instanceof Object && value.constructor === Object && Object.values(value).some(isLazy);
}

function* jsonPieces(name: string, message: Fields): Generator<Piece> {
  let opening = '{';
  for (const field of schemas().messages[name] ?? []) {
    const value = message[field.name] ?? field.shownDefault;
    const key = `${opening}"${field.name}":`;
    if (value instanceof LazyList) {
      let before = `${key}[`;
      for (const batch of value.batches) {
        yield batch.length > 0 ? before + fieldText(field, batch).slice(1, -1) : WORKING;
        if (batch.length > 0) before = ',';
      }
      if (before !== ',') continue;
      yield ']';
    } else if (isLazy(value)) {
      yield key;
      yield* jsonPieces(field.type, value as Fields);
    } else {
      const text = value === undefined ? '' : fieldText(field, value);
      if (!text) continue;
      yield key + text;
    }
    opening = ',';
  }
  yield opening === '{' ? '{}' : '}';
}

/** Encodings of a message's fields, one after another, are an encoding of the message. */
function* protobufPieces(name: string, message: Fields): Generator<Uint8Array | typeof WORKING> {
  for (const field of schemas().messages[name] ?? []) {
    const value = message[field.name];
    const encoded = (part: unknown): Buffer => encode(name as MessageName, { [field.name]: part });
    if (value instanceof LazyList) for (const batch of value.batches) yield batch.length > 0 ? encoded(batch) : WORKING;
    else if (isLazy(value)) yield* delimited(field.number, protobufPieces(field.type, value as Fields));
    else if (value !== undefined) yield encoded(value);
  }
}

/** The length goes first, so nothing can be given out until all is encoded. */
function* delimited(
  number: number,
  pieces: Iterable<Uint8Array | typeof WORKING>,
): Generator<Uint8Array | typeof WORKING> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for (const piece of pieces) {
    if (piece !== WORKING) {
      parts.push(piece);
      size += piece.length;
    }
    yield WORKING;
  }
  yield protobuf.Writer.create()
    .uint32(number * 8 + DELIMITED)
    .uint32(size)
    .finish();
  yield* parts;
}

export function piecesOf<Name extends MessageName>(
  type: MediaType,
  name: Name,
  message: Lazy<Messages[Name]>,
): Iterable<Piece> {
  if (!isLazy(message)) return [serialize(type, name, message as Messages[Name])];
  return type === JSON_TYPE ? jsonPieces(name, message as Fields) : protobufPieces(name, message as Fields);
}
