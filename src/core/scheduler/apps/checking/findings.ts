// What checking a file turns up. Nothing is thrown until all of it has been looked at.
import type { Field } from '../../../documents/field.js';
import { UsageError, UserError } from '../../../runtime/errors.js';

/** Checking stops here, as a file with so many problems is probably the wrong file. */
const PROBLEMS_MAX = 200;
const NOTICES_MAX = 200;

export class ManyProblemsError extends UsageError {
  constructor(
    file: string,
    readonly problems: readonly UserError[],
  ) {
    const count = problems.length > PROBLEMS_MAX ? `over ${PROBLEMS_MAX}` : problems.length;
    const lines = problems.map(({ message, nextStep }) => `  ${message}\n    ${nextStep}`);
    const nextStep = 'Nothing was changed. Correct them and try again.';
    super([`${file} has ${count} problems:`, ...lines].join('\n'), { code: 'BAD_FILE', nextStep });
  }
}

export class Findings {
  readonly #problems: { readonly line: number; readonly error: UserError }[] = [];
  readonly #notices: { readonly line: number; readonly text: string }[] = [];

  constructor(private readonly file: string) {}

  get problemCount(): number {
    return this.#problems.length;
  }

  problem(field: Field, what: string, nextStep: string): void {
    this.#add(field, field.problem(what, nextStep));
  }

  notice(field: Field, text: string): void {
    if (this.#notices.length < NOTICES_MAX) this.#notices.push({ line: field.line, text: `${field.place}: ${text}` });
  }

  /** Gives nothing if `read` finds fault with the field. */
  attempt<T>(field: Field, read: () => T): T | undefined {
    let failure: UserError;
    try {
      return read();
    } catch (error) {
      if (!(error instanceof UserError) || this.#problems.length > PROBLEMS_MAX) throw error;
      failure = error;
    }
    this.#add(field, failure);
    return undefined;
  }

  /** Gives the notices, or throws if there was a problem. */
  conclude(): string[] {
    if (this.#problems.length > 0) throw this.#error();
    return this.#notices.sort((a, b) => a.line - b.line).map(({ text }) => text);
  }

  #add({ line }: Field, error: UserError): void {
    if (this.#problems.push({ line, error }) > PROBLEMS_MAX) throw this.#error();
  }

  #error(): UserError {
    const errors = this.#problems.toSorted((a, b) => a.line - b.line).map(({ error }) => error);
    return errors[0] && errors.length === 1 ? errors[0] : new ManyProblemsError(this.file, errors);
  }
}
