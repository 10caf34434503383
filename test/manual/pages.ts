// Reads the manual's Markdown: its pages, their code blocks, and the commands in those.
import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../../src/core/runtime/installation.js';

export const DOCS = readdirSync(packageFile('docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const PAGES = ['README.md', 'CONTRIBUTING.md', ...DOCS];

export interface Step {
  command: string;
  /** What the page shows it printing. Only a `console` block shows that. */
  output?: string;
  /** False in a block that follows the comment `<!-- not run: WHY -->`. */
  isRun: boolean;
}

const BLOCK = /^(<!-- not run: .+ -->\n)?```(\w*)\n([^]*?)^```$/gm;

/** A line, with the lines that continue it after a backslash or a pipe, or with its here-document. */
const COMMAND = String.raw`(?:.*<<'?EOF'?\n[^]*?\nEOF|(?:.*[\\|]\n)*.+)`;

export function readPage(page: string) {
  return readFileSync(packageFile(page), 'utf8');
}

export function proseOf(page: string) {
  return readPage(page).replaceAll(BLOCK, '');
}

function commandsIn(language: string, text: string) {
  if (language === 'sh')
    return [...text.matchAll(new RegExp(`^(?!#)${COMMAND}`, 'gm'))].map(([command]) => ({ command }));
  if (language !== 'console') return [];
  const typed = new RegExp(String.raw`^\$ (${COMMAND})\n((?:(?!\$ ).*\n)*)`, 'gm');
  return [...text.matchAll(typed)].map(([, command, output]) => ({ command, output }));
}

/** The commands of a page's `sh` and `console` blocks, in order. */
export function stepsOf(page: string): Step[] {
  return [...readPage(page).matchAll(BLOCK)].flatMap(([, mark, language, text]) =>
    commandsIn(language, text).map((step) => ({ ...step, isRun: mark === undefined })),
  );
}
