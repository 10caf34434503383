// Looks into JSON that may lack anything, or hold anything. What is not as expected counts as absent.
import { isObject } from '../../../runtime/collections.js';

export type Fields = Readonly<Record<string, unknown>>;

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function objectsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** A string, bare or as the `value` of an id. */
export function stringOf(value: unknown): string | undefined {
  const inner = isObject(value) ? value.value : value;
  return typeof inner === 'string' && inner !== '' ? inner : undefined;
}

/** Roles, or capabilities as either API gives them. */
export function namesIn(value: unknown): string[] | undefined {
  if (!Array.isArray(value)) return undefined;
  return value.flatMap((each: unknown) => stringOf(isObject(each) ? each.type : each) ?? []);
}

/** Old releases wrote 0 and 1. */
export function booleanOf(value: unknown): boolean | undefined {
  return typeof value === 'boolean' || typeof value === 'number' ? Boolean(value) : undefined;
}

/** From a pid such as `slave(1)@192.0.2.1:5051`. */
export function addressOf(pid: unknown): { ip?: string; port?: number } {
  const [, ip, port] = /@([^@]{1,255}):(\d{1,5})$/.exec(stringOf(pid) ?? '') ?? [];
  return ip ? { ip, port: Number(port) } : {};
}
