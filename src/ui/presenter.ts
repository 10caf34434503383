// Chooses between a terminal's table, a pipe's rows and JSON, so that no command has to.
// The contract (scripts/contract) finds the keys of `--json` in the types of what these methods are given.
import { printable, printableLines } from '../core/flags/printable.js';
import type { TableColumn } from './table.js';
import { paint, type Colour, type Output } from './terminal.js';

export interface Field<Row> {
  readonly header: string;
  /** Exact, for a pipe. */
  readonly value: (row: Row) => string | number | boolean | null | undefined;
  /** Easier to read, for a terminal. */
  readonly pretty?: (row: Row) => string | undefined;
  readonly colour?: (row: Row) => Colour | undefined;
}

export interface Column<Row> extends Field<Row>, TableColumn {
  /** Left out of a terminal's table unless some row has a value. */
  readonly isOccasional?: boolean;
}

export interface Listing<Row> {
  /** The first holds the id, which is all that `-q` prints. */
  readonly columns: readonly [Column<Row>, ...Column<Row>[]];
  /** Told to a person when there are no rows. */
  readonly whenEmpty: string;
}

export interface Format {
  readonly json?: boolean;
  readonly quiet?: boolean;
}

const COLUMNS_DEFAULT = 80;

function exactText<Row>(field: Field<Row>, row: Row): string {
  return printable(String(field.value(row) ?? ''));
}

export class Presenter {
  constructor(
    private readonly format: Format,
    private readonly stdout: Output,
    private readonly stderr: Output,
  ) {}

  async list<Row>(rows: readonly Row[], listing: Listing<Row>): Promise<void> {
    if (this.format.json) this.#json(rows);
    else await this.table(rows, listing);
  }

  /** For rows that have no JSON of their own. */
  async table<Row>(rows: readonly Row[], { columns, whenEmpty }: Listing<Row>): Promise<void> {
    if (rows.length === 0) return this.hint(whenEmpty);
    if (this.format.quiet) return this.#lines(rows.map((row) => exactText(columns[0], row)));
    if (!this.stdout.isTTY) {
      return this.#lines(rows.map((row) => columns.map((column) => exactText(column, row)).join('\t')));
    }
    const { renderTable } = await import('./table.js');
    const shown = columns.filter((column) => !column.isOccasional || rows.some((row) => exactText(column, row)));
    const headed = shown.map((column) => ({ ...column, header: paint(this.stdout, 'bold', column.header) }));
    const cells = rows.map((row) => shown.map((column) => this.#prettyText(column, row) || '-'));
    this.#lines([renderTable(headed, cells, this.stdout.columns || COLUMNS_DEFAULT)]);
  }

  /** Things in full, a field to a line. As JSON, each is one line. */
  details<Row>(rows: readonly Row[], fields: readonly Field<Row>[]): void {
    const headerWidth = Math.max(...fields.map(({ header }) => header.length));
    const line = (field: Field<Row>, row: Row): string =>
      this.stdout.isTTY
        ? `${paint(this.stdout, 'bold', field.header.padEnd(headerWidth))}  ${this.#prettyText(field, row)}`
        : `${field.header}\t${exactText(field, row)}`;
    for (const [index, row] of rows.entries()) {
      const lines = fields.filter((field) => exactText(field, row) !== '').map((field) => line(field, row));
      if (this.format.json) this.#json(row);
      else this.#lines(index === 0 ? lines : ['', ...lines]);
    }
  }

  /** A list that belongs to the details above it, whose JSON has it already. */
  async section<Row>(rows: readonly Row[], columns: Listing<Row>['columns']): Promise<void> {
    if (this.format.json || rows.length === 0) return;
    this.gap();
    await this.table(rows, { columns, whenEmpty: '' });
  }

  gap(): void {
    if (!this.format.json) this.#lines(['']);
  }

  /** One row of a stream. For a terminal its fields are run together, as a sentence. */
  line<Row>(row: Row, fields: readonly Field<Row>[]): void {
    if (this.format.json) return this.#json(row);
    if (!this.stdout.isTTY) return this.#lines([fields.map((field) => exactText(field, row)).join('\t')]);
    const words = fields.map((field) => this.#prettyText(field, row));
    this.#lines([words.filter(Boolean).join(' ')]);
  }

  /** One result on stdout: `value` as JSON, or else `lines`. */
  data(value: object, ...lines: string[]): void {
    if (this.format.json) this.#json(value);
    else if (lines.length > 0) this.#lines(lines);
  }

  /** What a command did: `data` for a script that asked for JSON, and otherwise a remark. */
  outcome(data: unknown, remark: string): void {
    if (this.format.json) this.#json(data);
    else this.remark(remark);
  }

  remark(text: string): void {
    this.stderr.write(`${printableLines(text)}\n`);
  }

  /** A remark that only a person at a terminal would want. */
  hint(text: string): void {
    if (this.stderr.isTTY && !this.format.quiet) this.remark(text);
  }

  #prettyText<Row>(field: Field<Row>, row: Row): string {
    const text = field.pretty ? printable(field.pretty(row) ?? '') : exactText(field, row);
    return text && paint(this.stdout, field.colour?.(row), text);
  }

  #json(value: unknown): void {
    this.#lines([JSON.stringify(value)]);
  }

  #lines(lines: readonly string[]): void {
    this.stdout.write(`${lines.join('\n')}\n`);
  }
}
