// The check of one definition: first each field by itself, then the rules that relate fields.
import type { Field } from '../../../documents/field.js';
import { isJsonObject, type Json, type JsonObject } from '../deployable.js';
import type { Members } from '../field-values.js';
import type { Findings } from './findings.js';
import { type Format, guessAt } from './misplaced.js';
import type { Fields, Shape, Walk } from './shapes.js';

const stepsOf = (path: string): string[] => path.split(/[.[\]]+/).filter(Boolean);

export class Inspection implements Walk {
  /** The names of the fields that are wrong, of those that hold them, and of those that they were meant to be. */
  readonly #doubted = new Set<string>();

  constructor(
    private readonly format: Format,
    readonly root: Field,
    private readonly findings: Findings,
  ) {}

  /** The fields that are right, and that have an effect, in their plainest form. */
  cleanRoot(): JsonObject {
    const cleaned = this.clean(this.format.shape, this.root);
    return isJsonObject(cleaned) ? cleaned : {};
  }

  /** Whether any of these fields has a problem already. A rule about it would only report a consequence of that. */
  doubts(names: readonly string[]): boolean {
    return names.some((name) => this.#doubted.has(name));
  }

  clean(shape: Shape, field: Field): Json | undefined {
    const before = this.findings.problemCount;
    const value = this.findings.attempt(field, () => shape.clean(field, this));
    if (this.findings.problemCount > before) this.#doubt(field.path.slice(this.root.path.length));
    return value;
  }

  problem(field: Field, what: string, nextStep: string): void {
    this.findings.problem(field, what, nextStep);
  }

  notice(field: Field, text: string): void {
    this.findings.notice(field, text);
  }

  unknown(name: string, field: Field, neighbours: Fields): readonly string[] {
    const { nextStep, meant } = guessAt(name, field, neighbours, this.format);
    for (const path of meant) this.#doubt(path);
    this.problem(field, 'There is no such field.', nextStep);
    return meant;
  }

  /** The field at a path such as `healthChecks[0].port`, or as near to it as the file goes. */
  locate(path: string, top: Members = this.root.members()): Field {
    const [first = '', ...steps] = stepsOf(path);
    let field = top[first];
    if (!field) return this.root;
    for (const step of steps) {
      const named: Field | undefined = field.isObject ? field.members()[step] : undefined;
      const next: Field | undefined = /^\d+$/.test(step) ? field.items()[Number(step)] : named;
      if (!next) break;
      field = next;
    }
    return field;
  }

  #doubt(path: string): void {
    for (const step of stepsOf(path)) this.#doubted.add(step);
  }
}
