// What the shells' scripts are told: `files`, `directories` or `words` on one line, and then a line for each word.
import { homedir } from 'node:os';
import { printable } from '../../core/flags/printable.js';
import type { Described, Entry } from '../help/outline.js';
import { expectationAfter } from './expectation.js';
import type { Shell } from './scripts.js';
import { escaped, splitLine, unquoted } from './shell-words.js';
import { valuesOf } from './values.js';

const WORDS_MAX = 2000;
const PATH_KINDS: Readonly<Record<string, string>> = {
  FILE: 'files',
  PATH: 'files',
  'JSON|FILE': 'files',
  DIR: 'directories',
};

export interface Question {
  readonly shell: Shell;
  /** Up to the cursor. */
  readonly line: string;
  /** The end of the line that bash will replace. It breaks words at `=` and `:` too. */
  readonly replaced: string;
}

function assignmentsIn(words: readonly string[]): Record<string, string> {
  return Object.fromEntries(words.map((word) => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]));
}

export async function answer({ shell, line, replaced }: Question, commands: readonly Described[]): Promise<string[]> {
  const { commands: typedCommands, quote } = splitLine(line);
  const words = typedCommands.at(-1) ?? [];
  const typed = words.at(-1) ?? '';
  const program = words.findIndex((word) => !/^\w+=/.test(word));
  const expected = expectationAfter(words.slice(program + 1, -1), typed, commands);
  const { placeholder = '', prefix = '', given = {} } = expected;
  const pathKind = PATH_KINDS[placeholder];
  if (pathKind) return [pathKind];

  const env = { ...process.env, ...assignmentsIn(words.slice(0, program)) };
  const flags = { ...given, env, credential: given.credential?.replace(/^~(?=\/)/, homedir) };
  const entries = expected.entries ?? (await valuesOf(placeholder, flags, typed.slice(prefix.length)));
  const kept = typed.length - unquoted(quote + replaced).length;
  // Whoever can start a task chooses its name. The other shells do their own quoting.
  const lineOf = ({ name, summary }: Entry): string =>
    shell === 'bash' ? escaped(name.slice(kept), quote) : `${name}\t${printable(summary)}`;
  const fitting = entries
    .map(({ name, summary }) => ({ name: prefix + name, summary }))
    .filter(({ name }) => name !== '' && name.startsWith(typed) && name === printable(name));
  // Readline drops a quotation mark that doubles the open one, which would leave the rest of the word unquoted.
  const isSafe = (each: string): boolean => shell !== 'bash' || quote === '' || !each.startsWith(quote);
  return ['words', ...new Set(fitting.slice(0, WORDS_MAX).map(lineOf).filter(isSafe))];
}
