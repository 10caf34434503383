import { nearest, suggesting } from '../flags/nearest.js';
import { UserError } from '../runtime/errors.js';
import { badFile, NO_LINE, type Tree } from './tree.js';

const DECIMAL = /^([-+]?\d{1,40})(?:\.(\d{0,40}))?(?:e([-+]?\d{1,2}))?$/i;
const SHOWN_CHARACTERS_MAX = 60;
const AMOUNT_MAX = 1e12;

/** Also for `1.7e+18`, which is how jq and JavaScript write a time in nanoseconds. */
function exactInteger(text: string): bigint | undefined {
  const [, whole, fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const [digits, shift] = [BigInt(whole + fraction), Number(exponent) - fraction.length];
  const scale = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return digits * scale;
  return digits % scale === 0n ? digits / scale : undefined;
}

/** A value in a user's file. Whatever is wrong with it is reported with the file, the line and the field. */
export class Field {
  constructor(
    readonly file: string,
    private readonly tree: Tree,
    /** Such as `windows[0].unavailability`, and empty for the whole file. */
    readonly path = '',
  ) {}

  get isObject(): boolean {
    return this.tree.kind === 'object';
  }

  get isList(): boolean {
    return this.tree.kind === 'list';
  }

  get isNull(): boolean {
    return this.tree.kind === 'null';
  }

  /** The file, the line and the path. */
  get place(): string {
    return this.#place(this.line, this.path);
  }

  get line(): number {
    return this.tree.line;
  }

  /** Refuses a field that is in neither list, or is given twice. One that is `null` counts as absent. */
  fields<Required extends string, Optional extends string = never>(
    required: readonly Required[],
    optional: readonly Optional[] = [],
  ): Record<Required, Field> & Partial<Record<Optional, Field>> {
    const known: readonly string[] = [...required, ...optional];
    if (this.tree.kind !== 'object') throw this.#mismatch('an object', `Its fields are: ${known.join(', ')}.`);
    const found: Record<string, Field> = {};
    const lines = new Map<string, number>();
    for (const { name, line, value } of this.tree.members) {
      const path = this.#pathTo(name);
      const place = this.#place(line, path);
      if (!known.includes(name)) {
        const meant = nearest(name, known);
        const nextStep = suggesting(meant && `'${meant}'`, `The fields here are: ${known.join(', ')}.`);
        throw badFile(place, 'There is no such field.', nextStep);
      }
      if (lines.has(name)) throw badFile(place, `It is also given on line ${lines.get(name)}.`, 'Keep one of the two.');
      lines.set(name, line);
      if (value.kind !== 'null') found[name] = new Field(this.file, value, path);
    }
    const missing = required.find((name) => !found[name]);
    if (missing) throw this.problem(`'${missing}' is missing.`, `The fields here are: ${known.join(', ')}.`);
    return found as Record<Required, Field> & Partial<Record<Optional, Field>>;
  }

  /** Whatever fields it has, for formats that others define. Of two with one name the last holds, and `null` is absent. */
  members(): Partial<Record<string, Field>> {
    if (this.tree.kind !== 'object') throw this.#mismatch('an object', 'Give names with their values.');
    const found = Object.create(null) as Record<string, Field>;
    for (const { name, value } of this.tree.members)
      if (value.kind !== 'null') found[name] = new Field(this.file, value, this.#pathTo(name));
    return found;
  }

  /** Every field as it was written, `null` and repeats included, each at the line of its name. */
  entries(): [name: string, field: Field][] {
    if (this.tree.kind !== 'object') throw this.#mismatch('an object', 'Give names with their values.');
    return this.tree.members.map(({ name, line, value }) => [
      name,
      new Field(this.file, { ...value, line }, this.#pathTo(name)),
    ]);
  }

  /** As plain JSON. A number that would not read back as it was written becomes text. */
  value(): unknown {
    const { tree } = this;
    if (tree.kind === 'list') return this.items().map((item) => item.value());
    if (tree.kind === 'object')
      return Object.fromEntries(Object.entries(this.members()).map(([name, member]) => [name, member?.value()]));
    if (tree.kind === 'null') return null;
    if (tree.kind === 'boolean') return this.boolean();
    return tree.kind === 'number' && String(Number(tree.text)) === tree.text ? Number(tree.text) : tree.text;
  }

  /** A lone value counts as a list of one, as it does for Mesos, and as PowerShell writes such a list. */
  items(): Field[] {
    if (this.tree.kind !== 'list') return [this];
    return this.tree.items.map((item, index) => new Field(this.file, item, `${this.path}[${index}]`));
  }

  /** A number counts as text, as it was written. */
  text(): string {
    if (this.tree.kind === 'text' || this.tree.kind === 'number') return this.tree.text;
    throw this.#mismatch('text', 'Give one value, in quotes.');
  }

  /** Any single value, `true` included, as it was written. */
  literal(): string {
    return this.tree.kind === 'boolean' ? this.tree.text : this.text();
  }

  /** It may be in quotes, or be YAML 1.1's `yes` or `no`. */
  boolean(): boolean {
    const word = 'text' in this.tree ? this.tree.text.trim() : '';
    if (!/^(?:true|false|yes|no)$/i.test(word)) throw this.#mismatch('true or false', 'Give one of the two.');
    return /^[ty]/i.test(word);
  }

  /** From 0 to `most`. It may be in quotes. */
  amount(most = AMOUNT_MAX): number {
    const text = 'text' in this.tree ? this.tree.text.trim() : '';
    const value = DECIMAL.test(text.replace(/^\./, '0.')) ? Number(text) : Number.NaN;
    if (value >= 0 && value <= most) return value;
    const range = most === AMOUNT_MAX ? 'of 0 or more' : `from 0 to ${most}`;
    throw this.#mismatch(`a number ${range}`, 'Give digits and a decimal point only, with no unit or separator.');
  }

  /** A whole `amount`. */
  count(most = AMOUNT_MAX): number {
    this.integer();
    return this.amount(most);
  }

  /** Exact, however large. It may be in quotes. */
  integer(): bigint {
    const value = 'text' in this.tree ? exactInteger(this.tree.text.trim()) : undefined;
    if (value === undefined) throw this.#mismatch('a whole number', 'Give digits only, with no unit or separator.');
    return value;
  }

  /** Its text as `parse` reads it. A `UserError` from that is given this field's place. */
  parsed<T>(parse: (text: string) => T): T {
    const text = this.text().trim();
    return this.checked(() => parse(text));
  }

  /** Gives this field's place to a `UserError` from `check`. */
  checked<T>(check: () => T): T {
    try {
      return check();
    } catch (error) {
      throw error instanceof UserError ? this.problem(error.message, error.nextStep) : error;
    }
  }

  problem(what: string, nextStep: string): UserError {
    return badFile(this.place, what, nextStep, this.path);
  }

  #pathTo(name: string): string {
    return this.path ? `${this.path}.${name}` : name;
  }

  #place(line: number, path: string): string {
    return [this.file, line === NO_LINE ? '' : `line ${line}`, path].filter(Boolean).join(', ');
  }

  #mismatch(expected: string, nextStep: string): UserError {
    const { tree } = this;
    const container = tree.kind === 'list' ? 'a list' : 'an object';
    const found = 'text' in tree ? `'${tree.text.slice(0, SHOWN_CHARACTERS_MAX)}'` : container;
    return this.problem(`Expected ${expected}, not ${found}.`, nextStep);
  }
}
