// The bodies that the older endpoints take: forms, and JSON arrays of messages.
import { HttpError, type HttpRequest } from '../../net/http/exchange.js';
import { parseJson } from '../../protocol/json/parse.js';
import { fromJsonValue } from '../../protocol/json/read.js';
import type { MessageName, Messages } from '../../protocol/messages.js';

export const formIn = ({ body }: HttpRequest): URLSearchParams => new URLSearchParams(body.toString());

export function requiredField(form: URLSearchParams, name: string): string {
  const value = form.get(name);
  if (value === null) throw new HttpError(400, `Missing '${name}' query parameter in the request body`);
  return value;
}

/** `example` shows the right form to a caller who sent something other than an array. */
export function arrayIn<Name extends MessageName>(
  { body }: HttpRequest,
  type: Name,
  example: string,
): Messages[Name][] {
  const list = parseJson(body.toString());
  if (Array.isArray(list)) return list.map((each: unknown) => fromJsonValue(type, each));
  throw new HttpError(400, `Expecting a JSON array such as ${example}`);
}
