// Tells what an input is by looking at it, and has it read.
import { UsageError } from '../../runtime/errors.js';
import { counted } from '../../runtime/plurals.js';
import type { Facts } from '../facts/facts.js';
import { readDefinitions } from './apps/definition-reader.js';
import { readCommandLines } from './command-line/reader.js';
import type { Document, DocumentReader } from './document-reader.js';
import { LogReader } from './log/log-reader.js';
import { readSavedState } from './state/state-reader.js';
import { textOf } from './text-stream.js';

const DOCUMENT_READERS: readonly DocumentReader[] = [readSavedState, readDefinitions, readCommandLines];

/** The `/state` of a very large cluster. Anything longer is read as a log. */
const JSON_CHARACTERS_MAX = 400 * 1024 * 1024;
const TEXT_CHARACTERS_MAX = 1024 * 1024;

export interface Input {
  readonly name: string;
  readonly bytes: AsyncIterable<Uint8Array>;
}

export interface Reading {
  readonly name: string;
  /** Such as `a log of 120 lines`. */
  readonly what: string;
  readonly unexplained: readonly string[];
}

/** JSON Lines is a log, however it starts. */
function heldCharactersMax(start: string): number {
  const [first = '', second = ''] = start.trimStart().split('\n', 2);
  const isJsonLines = first.trimEnd().endsWith('}') && second.startsWith('{');
  return /^(?:\{|\[\s*\{)/.test(start.trimStart()) && !isJsonLines ? JSON_CHARACTERS_MAX : TEXT_CHARACTERS_MAX;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Says what the document is, if any reader knows it. */
async function readDocument(document: Document, facts: Facts): Promise<string | undefined> {
  const found: string[] = [];
  for (const read of DOCUMENT_READERS) {
    const what = await read(document, facts);
    // JSON is one thing, but a post may hold several.
    if (what && document.json !== undefined) return what;
    if (what) found.push(what);
  }
  return found.join(' and ') || undefined;
}

/** The whole text, if it is short enough to be a document. A longer one goes to `log` as it comes. */
async function holdOrStream({ name, bytes }: Input, log: LogReader): Promise<string | undefined> {
  let held: string | undefined = '';
  let heldMax: number | undefined;
  for await (const text of textOf(name, bytes)) {
    if (held === undefined) log.push(text);
    else if ((held += text).length > (heldMax ??= heldCharactersMax(text))) {
      log.push(held);
      held = undefined;
    }
  }
  return held;
}

function documentOf(origin: string, saved: string): Document {
  const text = saved.replace(/^\ufeff/, '').replaceAll(/\r\n?/g, '\n');
  if (text.trim() !== '') return { origin, text, json: jsonIn(text) };
  throw new UsageError(`${origin} is empty.`, {
    code: 'EMPTY_INPUT',
    nextStep: 'Give a log, a saved /state, an app definition or a command line.',
  });
}

/** Throws a `UsageError` for input that is empty, binary or unreadable. */
export async function readInput(input: Input, facts: Facts): Promise<Reading> {
  const { name } = input;
  const log = new LogReader(facts, name);
  const held = await holdOrStream(input, log);
  const document = held === undefined ? undefined : documentOf(name, held);
  const what = document && (await facts.keepingAll(() => readDocument(document, facts)));
  if (what && document?.json !== undefined) return { name, what, unexplained: [] };
  // A forum post can hold a command line or a definition, and a log as well.
  if (document) log.push(document.text);
  log.end();
  const unexplained = [...log.unexplained.values()];
  return { name, what: what ?? `a log of ${counted(log.lineCount, 'line')}`, unexplained };
}
