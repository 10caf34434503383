// A command line as a shell splits it, while it is still being typed. Nothing in it is expanded.

export type Quote = '' | "'" | '"';

export interface TypedLine {
  /** The words of each command. The last word of the last is the one at the cursor, and may be empty. */
  readonly commands: readonly (readonly string[])[];
  /** The quotation mark that is still open. */
  readonly quote: Quote;
}

const QUOTED = String.raw`'[^']*'?|"(?:\\.|[^"\\])*\\?"?|\\.?`;
const TOKEN = new RegExp(
  String.raw`(?<separator>[|&;()])|(?<redirection>\d?[<>]+&?)|(?:${QUOTED}|[^\s|&;()<>])+`,
  'gs',
);
const PIECE = new RegExp(QUOTED, 'gs');

function openQuoteOf(word: string): Quote {
  const last = word.match(PIECE)?.at(-1) ?? '';
  if (last.startsWith("'")) return /^'.*'$/s.test(last) ? '' : "'";
  return last.startsWith('"') && !/^"(?:\\.|[^"\\])*"$/s.test(last) ? '"' : '';
}

export function unquoted(word: string): string {
  return word.replaceAll(PIECE, (piece) => {
    if (piece.startsWith('\\')) return piece.slice(1);
    const inside = piece.slice(1, openQuoteOf(piece) ? undefined : -1);
    return piece.startsWith("'") ? inside : inside.replaceAll(/\\([$`"\\])/g, '$1');
  });
}

/** A redirection and its file are left out. */
export function splitLine(line: string): TypedLine {
  const commands: string[][] = [[]];
  let [isFile, atCursor] = [false, ''];
  for (const { 0: token, index, groups = {} } of line.matchAll(TOKEN)) {
    const isWord = !groups.separator && !groups.redirection;
    if (groups.separator) commands.push([]);
    if (isWord && index + token.length === line.length) atCursor = token;
    else if (isWord && !isFile) commands.at(-1)?.push(unquoted(token));
    isFile = Boolean(groups.redirection) || (isFile && atCursor !== '');
  }
  // What follows `--` completes as a file, as a redirection's does.
  commands.at(-1)?.push(...(isFile ? ['--'] : []), unquoted(atCursor));
  return { commands, quote: openQuoteOf(atCursor) };
}

/** What to type, with `quote` open, for bash to read `text` and nothing more into it. */
export function escaped(text: string, quote: Quote): string {
  if (quote === "'") return text.replaceAll("'", String.raw`'\''`);
  if (quote === '"') return text.replaceAll(/[$`"\\]/g, '\\$&').replaceAll('!', String.raw`"\!"`);
  return text.replaceAll(/[^\w@%+=:,./\u0080-\uffff-]/g, '\\$&');
}
