// What `--help` prints. Unlike oclif's own, it leads with examples, and keeps flags in the order of their definition.
import { type Output, paint, wrap } from '../terminal.js';
import {
  argumentLabel,
  type Described,
  type Entry,
  examplesOf,
  type Flag,
  flagGroupsOf,
  flagLabel,
  flagSummary,
  sectionsOf,
  shownFlagsOf,
  usagesOf,
  verbsOf,
} from './outline.js';
import { ROOT, type Topic, TOPICS } from './topics.js';

const COLUMNS_MAX = 110;
const INDENT = '  ';
const GAP = '  ';
/** A longer label has a line to itself. */
const LABEL_COLUMNS_MAX = 30;

type Row = readonly [label: string, text: string];

const widthOf = (rows: readonly Row[]): number =>
  Math.max(0, ...rows.map(([label]) => label.length).filter((length) => length <= LABEL_COLUMNS_MAX));

const rowOf = ({ name, summary }: Entry): Row => [name, summary];
const flagRow = (flag: Flag): Row => [flagLabel(flag), flagSummary(flag)];

class Page {
  readonly #blocks: string[] = [];
  readonly #columns: number;

  constructor(private readonly output: Output) {
    this.#columns = Math.min(output.columns || COLUMNS_MAX, COLUMNS_MAX);
  }

  text(text = ''): void {
    for (const paragraph of text.split('\n').filter(Boolean))
      this.#blocks.push(wrap(paragraph, this.#columns).join('\n'));
  }

  /** They are never broken, so that they can be copied. */
  lines(heading: string, lines: readonly string[]): void {
    const title = paint(this.output, 'bold', heading.toUpperCase());
    if (lines.length > 0) this.#blocks.push([title, ...lines.map((line) => INDENT + line)].join('\n'));
  }

  rows(heading: string, rows: readonly Row[], width = widthOf(rows)): void {
    const margin = ' '.repeat(width) + GAP;
    const lines = rows.flatMap(([label, text]) => {
      const [first = '', ...rest] = wrap(text, this.#columns - INDENT.length - margin.length);
      const start = label.length > width ? [label, margin + first] : [label.padEnd(width) + GAP + first];
      return [...start, ...rest.map((line) => margin + line)];
    });
    this.lines(heading, lines);
  }

  toString(): string {
    return `${this.#blocks.join('\n\n')}\n`;
  }
}

function writeRoot(page: Page, commands: readonly Described[]): void {
  const sections = sectionsOf(commands);
  const width = widthOf(sections.flatMap(([, entries]) => entries.map(rowOf)));
  page.text(ROOT.summary);
  page.lines('Usage', ['mesosctl COMMAND [FLAGS]']);
  page.lines('Examples', ROOT.examples);
  for (const [heading, entries] of sections) page.rows(heading, entries.map(rowOf), width);
  page.text("'mesosctl COMMAND --help' says more, and 'mesosctl --version' gives the version.");
}

function writeTopic(page: Page, name: string, { summary, examples }: Topic, commands: readonly Described[]): void {
  page.text(summary);
  page.lines('Usage', [`mesosctl ${name} COMMAND [FLAGS]`]);
  page.lines('Examples', examples);
  page.rows('Commands', verbsOf(name, commands).map(rowOf));
  page.text(`'mesosctl ${name} COMMAND --help' says more.`);
}

function writeCommand(page: Page, command: Described): void {
  page.text(command.summary);
  page.lines('Usage', usagesOf(command));
  page.text(command.description);
  page.lines('Examples', examplesOf(command));
  const args = Object.values(command.args).map((each): Row => [argumentLabel(each), each.description ?? '']);
  const width = widthOf([...args, ...shownFlagsOf(command).map(flagRow)]);
  page.rows('Arguments', args, width);
  for (const [group, flags] of flagGroupsOf(command)) page.rows(`${group} flags`.trim(), flags.map(flagRow), width);
}

/** `subject` is a command's id or a topic. Anything else gets the first page. */
export function helpPage(subject: string, commands: readonly Described[], output: Output): string {
  const page = new Page(output);
  const command = commands.find(({ id }) => id === subject);
  const topic = Object.hasOwn(TOPICS, subject) ? TOPICS[subject] : undefined;
  if (command) writeCommand(page, command);
  else if (topic) writeTopic(page, subject, topic, commands);
  else writeRoot(page, commands);
  return page.toString();
}
