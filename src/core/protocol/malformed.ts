/** What a peer sent cannot be understood. The message is fit to send back to it. */
export class MalformedError extends Error {}

/** Far deeper than any real message, and far too shallow to exhaust the stack. */
export const NESTING_DEPTH_MAX = 100;

export function tooDeep(): MalformedError {
  return new MalformedError(`Nested more than ${NESTING_DEPTH_MAX} levels deep`);
}

/** A value can take two bytes on the wire and a hundred in memory, so a daemon bounds their number as well as the bytes. */
export const VALUES_PER_MESSAGE_MAX = 4_000_000;

export function tooManyValues(): MalformedError {
  return new MalformedError(`More than ${VALUES_PER_MESSAGE_MAX} values in one message. Send fewer at a time`);
}

/** Whether `VALUES_PER_MESSAGE_MAX` applies. A daemon bounds what it is sent, and a client takes a state of `any` size. */
export type Size = 'bounded' | 'any';
