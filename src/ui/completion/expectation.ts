// What may come next on a command line, going by the manifest alone.
import { type Described, type Entry, type Flag, sectionsOf, shownFlagsOf, verbsOf } from '../help/outline.js';

export interface Expectation {
  /** Words that the manifest itself gives. */
  readonly entries?: readonly Entry[];
  /** Or else a value, as the help calls it: `FILE`, `AGENT` or `a|b`. */
  readonly placeholder?: string;
  /** The start of the word that is no part of the value, such as `--agent=`. */
  readonly prefix?: string;
  /** The values of the flags that have been typed. */
  readonly given?: Readonly<Record<string, string>>;
}

const FILES = { placeholder: 'FILE' };

function flagNamed(command: Described, word: string): Flag | undefined {
  const same = (name: string): boolean => `--${name.replaceAll('_', '-')}` === word.replaceAll('_', '-');
  return Object.values(command.flags).find(({ name, char }) => same(name) || (char && word === `-${char}`));
}

function flagEntries(command: Described): Entry[] {
  const entries = shownFlagsOf(command).flatMap((flag) => {
    const { name, summary = '' } = flag;
    const negated = flag.type === 'boolean' && flag.allowNo ? [{ name: `--no-${name}`, summary: '' }] : [];
    return [{ name: `--${name}`, summary: summary.replace(/ \[default: .*/, '') }, ...negated];
  });
  return [...entries, { name: '--help', summary: 'Describe this command' }];
}

function valueOf(flag: Flag | undefined, typed: string, prefix: string): Expectation {
  if (flag?.type !== 'option') return {};
  const earlierItems = flag.delimiter ? typed.slice(0, typed.lastIndexOf(flag.delimiter) + 1) : '';
  return { placeholder: String(flag.helpValue), prefix: prefix + earlierItems };
}

function argumentAt(command: Described, position: number): Expectation {
  const args: { name: string; options?: readonly string[]; multiple?: boolean }[] = Object.values(command.args);
  const argument = args[position] ?? args.find(({ multiple }) => multiple);
  if (argument) return { placeholder: argument.options?.join('|') ?? argument.name.toUpperCase() };
  return /\bFILE\b/.test(String(command.usage)) ? FILES : { entries: flagEntries(command) };
}

const partsOf = (word: string): [flag: string, value?: string] => {
  const [, flag = word, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
  return [flag, value];
};

function withinCommand(command: Described, before: readonly string[], typed: string): Expectation {
  const given: Record<string, string> = {};
  let position = 0;
  let awaiting: Flag | undefined;
  for (const word of before) {
    const [spelling, value] = partsOf(word);
    const flag = awaiting ? undefined : flagNamed(command, spelling);
    if (awaiting) given[awaiting.name] = word;
    else if (flag && value !== undefined) given[flag.name] = value;
    else if (!/^-./.test(word)) position++;
    awaiting = flag?.type === 'option' && value === undefined ? flag : undefined;
  }
  const [spelling, value] = partsOf(typed);
  if (awaiting) return { ...valueOf(awaiting, typed, ''), given };
  if (value !== undefined) return { ...valueOf(flagNamed(command, spelling), value, `${spelling}=`), given };
  return typed.startsWith('-') ? { entries: flagEntries(command) } : { ...argumentAt(command, position), given };
}

/** `before` are the words between `mesosctl` and the one that is being typed. */
export function expectationAfter(
  before: readonly string[],
  typed: string,
  commands: readonly Described[],
): Expectation {
  const [first, second] = before;
  if (before.includes('--')) return FILES;
  if (first === 'help') return before.length > 2 ? {} : expectationAfter(before.slice(1), typed, commands);
  if (first === undefined) return { entries: sectionsOf(commands).flatMap(([, entries]) => entries) };
  const command = commands.find(({ id }) => id === first || id === `${first}:${second}`);
  if (command) return withinCommand(command, before.slice(command.id === first ? 1 : 2), typed);
  return second === undefined ? { entries: verbsOf(first, commands) } : {};
}
