// Mesos's own mapping from JSON to messages, which is not proto3's.
import { isObject } from '../../runtime/collections.js';
import { narrowed } from '../int64.js';
import { MalformedError, type Size } from '../malformed.js';
import type { Int64, MessageName, Messages } from '../messages.js';
import type { FieldSchema } from '../schema.js';
import { setEntry } from '../wire-format.js';
import { parseJson } from './parse.js';
import { schemas } from './schemas.js';

const DECIMAL = /^-?\d+(\.\d+)?([eE][-+]?\d+)?$/;
const WHOLE = /^-?\d{1,20}$/;
const BASE64 = /^[A-Za-z0-9+/\s]*={0,2}$/;

/** Half a surrogate pair has no UTF-8, so an id that kept one would come back from a peer as another. */
const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, '\ufffd');

function toDouble(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return undefined;
  return DECIMAL.test(value) || ['Infinity', '-Infinity', 'NaN'].includes(value) ? Number(value) : undefined;
}

function integerReader(min: bigint, max: bigint): (value: unknown) => Int64 | undefined {
  return (value) => {
    const approximate = toDouble(value);
    if (approximate === undefined || !Number.isFinite(approximate)) return undefined;
    const exact = BigInt(typeof value === 'string' && WHOLE.test(value) ? value : Math.trunc(approximate));
    return exact >= min && exact <= max ? narrowed(exact) : undefined;
  };
}

/** Each gives `undefined` for a value that is not of its type. */
const SCALAR_READERS: Readonly<Record<string, (value: unknown) => unknown>> = {
  string: (value) => (typeof value === 'string' ? wellFormed(value) : undefined),
  bytes: (value) =>
    typeof value === 'string' && BASE64.test(value) ? new Uint8Array(Buffer.from(value, 'base64')) : undefined,
  bool: (value) =>
    value === true || value === 'true' ? true : value === false || value === 'false' ? false : undefined,
  double: toDouble,
  int32: integerReader(-(2n ** 31n), 2n ** 31n - 1n),
  uint32: integerReader(0n, 2n ** 32n - 1n),
  int64: integerReader(-(2n ** 63n), 2n ** 63n - 1n),
  uint64: integerReader(0n, 2n ** 64n - 1n),
};

const SHOWN_CHARACTERS_MAX = 60;
const SHOWN_MISSING_MAX = 20;

function missingFields(paths: readonly string[]): MalformedError {
  return new MalformedError(`Missing required fields: ${paths.join(', ')}`);
}

function mismatch(path: string, expected: string, value: unknown): MalformedError {
  const shown = JSON.stringify(value).slice(0, SHOWN_CHARACTERS_MAX);
  return new MalformedError(`Expecting ${expected}${path && ` for field '${path}'`}, not ${shown}`);
}

class MessageReader {
  readonly missing: string[] = [];

  message(fields: readonly FieldSchema[], json: unknown, path: string): unknown {
    if (!isObject(json)) throw mismatch(path, 'a JSON object', json);
    const message: Record<string, unknown> = {};
    for (const field of fields) {
      const given = json[field.name] ?? undefined;
      if (given === undefined && field.label !== 'required') continue;
      const fieldPath = path ? `${path}.${field.name}` : field.name;
      const value = given === undefined ? undefined : this.#field(field, given, fieldPath);
      if (value !== undefined) message[field.name] = value;
      else if (field.label === 'required' && this.missing.push(fieldPath) === SHOWN_MISSING_MAX)
        throw missingFields(this.missing);
    }
    return message;
  }

  #field(field: FieldSchema, json: unknown, path: string): unknown {
    if (field.label === 'map') return this.#map(field, json, path);
    if (field.label !== 'repeated') return this.#value(field, json, path);
    const items = (Array.isArray(json) ? json : [json])
      .map((item: unknown, index) => (item === null ? undefined : this.#value(field, item, `${path}[${index}]`)))
      .filter((item) => item !== undefined);
    return items.length > 0 ? items : undefined;
  }

  #map(field: FieldSchema, json: unknown, path: string): unknown {
    if (!isObject(json)) throw mismatch(path, 'a JSON object', json);
    const map: Record<string, unknown> = {};
    const entries = Object.entries(json).filter(([, value]) => value !== null);
    for (const [key, value] of entries) setEntry(map, wellFormed(key), this.#value(field, value, `${path}.${key}`));
    return entries.length > 0 ? map : undefined;
  }

  #value({ type, label }: FieldSchema, json: unknown, path: string): unknown {
    const fields = schemas().messages[type];
    if (fields) return this.message(fields, json, path);
    const members = schemas().enums[type];
    if (members) {
      if (typeof json === 'string' && Object.hasOwn(members, json)) return json;
      // A name from a newer peer is dropped wherever the message can do without it.
      if (typeof json === 'string' && label !== 'required') return undefined;
      throw mismatch(path, `one of ${Object.keys(members).join(', ')}`, json);
    }
    const value = SCALAR_READERS[type]?.(json);
    if (value === undefined) throw mismatch(path, type === 'bytes' ? 'base64 text' : `a value of type ${type}`, json);
    return value;
  }
}

/** For JSON that is already parsed, such as one element of an array. Throws a `MalformedError` that names the field. */
export function fromJsonValue<Name extends MessageName>(name: Name, json: unknown): Messages[Name] {
  const reader = new MessageReader();
  const message = reader.message(schemas().messages[name] ?? [], json, '');
  if (reader.missing.length > 0) throw missingFields(reader.missing);
  return message as Messages[Name];
}

export function fromJson<Name extends MessageName>(name: Name, text: string, size: Size = 'any'): Messages[Name] {
  return fromJsonValue(name, parseJson(text, size));
}
