// What JSON and YAML are both parsed into: values that know their line.
import { whyUnreadable } from '../flags/saved-text.js';
import { UsageError } from '../runtime/errors.js';

/** The line of a value that did not come from text. */
export const NO_LINE = 0;

export type Tree = { readonly line: number } & (
  | { readonly kind: 'object'; readonly members: readonly Member[] }
  | { readonly kind: 'list'; readonly items: readonly Tree[] }
  /** A number is kept as it was written, so that none of its digits is lost. */
  | { readonly kind: 'text' | 'number' | 'boolean' | 'null'; readonly text: string }
);

export interface Member {
  readonly name: string;
  readonly line: number;
  readonly value: Tree;
}

/** Its message is the place and the problem. An API that reports them apart need not take that to pieces. */
export class BadFileError extends UsageError {
  constructor(
    place: string,
    readonly problem: string,
    nextStep: string,
    /** Of the field, and empty for the whole file. */
    readonly path: string,
  ) {
    super(`${place}: ${problem}`, { code: 'BAD_FILE', nextStep });
  }
}

/** `place` is the file, with the line and the field where they are known. */
export function badFile(place: string, problem: string, nextStep: string, path = ''): UsageError {
  return new BadFileError(place, problem, nextStep, path);
}

export function unreadableFile(file: string, error: unknown, nextStep: string): UsageError {
  const why = whyUnreadable(error);
  return badFile(file, `${why.charAt(0).toUpperCase()}${why.slice(1)}.`, nextStep);
}
