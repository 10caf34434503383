// Pasted text as a shell would see it, whichever shell it was meant for.
import { readLine } from '../log/lines.js';

/** More than a daemon has flags. */
const WORDS_MAX = 500;
const WORD =
  /(?:'[^']{0,8000}'|"(?:\\.|[^"\\]){0,8000}"|\$\((?:[^()]|\([^()]{0,200}\)){0,400}\)|`[^`\s][^`]{0,200}`|\S)+/g;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\([;()[\]*])/g;
const ENDS_COMMAND = /^(?:[|&;#]|\d?>|<$|```)/;
const CONTINUED = /(?:\\|\s[\^`])\s*$/;
/** People drop the backslashes, and blogs turn two hyphens into a dash. */
const STARTS_WITH_FLAG = /^\s*(?:>>?\s*)?--[a-z]/i;
const LONG_DASH = /(?<=^|\s)[–—]-?(?=[a-z])/g;

/** Each command on one line, without quoting marks or log prefixes. */
export function logicalLines(text: string): string[] {
  const lines: string[][] = [];
  let goesOn = false;
  for (const raw of text.split('\n')) {
    const line = readLine(raw).text.replace(LONG_DASH, '--');
    if (goesOn && line.trim() === '') continue;
    const part = line
      .replace(/^\s*More\? /, '')
      .trim()
      .replace(CONTINUED, '');
    const last = lines.at(-1);
    if (last && (goesOn || STARTS_WITH_FLAG.test(line))) last.push(part);
    else lines.push([part]);
    goesOn = CONTINUED.test(line.trimEnd());
  }
  return lines.map((parts) => parts.join(' '));
}

function unquoted(word: string): string {
  // `ps` shows JSON with its own quotes and without the shell's.
  if (/^[\w-]+=[[{]/.test(word)) return word;
  return word.replace(
    QUOTED,
    (_all, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replaceAll('\\"', '"') ?? escaped ?? '',
  );
}

/** The words of the command that `text` starts with. A `;` within a word is kept, as `ps` and systemd show values bare. */
export function wordsOf(text: string, wordsMax = WORDS_MAX): string[] {
  const words: string[] = [];
  for (const [word] of text.matchAll(WORD)) {
    if (ENDS_COMMAND.test(word)) break;
    const bare = unquoted(word);
    // What closes a code span or a `sh -c` string closes the command too.
    const ended = /^[^`"']*(?=[`"'][.,:]?$)/.exec(bare)?.[0] ?? (word.endsWith(';') ? bare.slice(0, -1) : undefined);
    words.push(ended ?? bare);
    if (ended !== undefined || words.length === wordsMax) break;
  }
  return words;
}

/** `NAME=value` as its two parts. */
export function assignment(word: string): [string, string] {
  const [name = '', ...value] = word.split('=');
  return [name, value.join('=')];
}
