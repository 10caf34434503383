// Resources as they appear in the middle of a log line, which may be cut short.
import { parseJson } from '../../../protocol/json/parse.js';
import { fromJsonValue } from '../../../protocol/json/read.js';
import { MalformedError } from '../../../protocol/malformed.js';
import { fromWire } from '../../../protocol/resources.js';
import { parseNotation } from '../../../resources/notation-parser.js';
import { Resources } from '../../../resources/resources.js';
import { ResourceSyntaxError } from '../../../resources/syntax-error.js';

/** One item of any notation: a name, its qualifiers, and an amount. */
const ITEM =
  /\s*([\w./-]{1,80}(?:\((?:[^()]|\([^()]{0,400}\)){0,600}\)){0,3}(?:\[[^\]]{0,400}\])?(?:\{REV\})?(?:<SHARED>)?: ?(?:\[[\d, -]{0,20000}\]|\{[^}]{0,2000}\}|\d[\d.]{0,20}(?:e[+-]?\d+)?(?<!\.)))(;?)/y;
/** Ranges that the end of the text has cut: all but the last, which may have lost digits. */
const CUT_RANGES = /\s*([\w./-]{1,80}[^;[\]]{0,200}:\[(?:\d+-\d+, ?)*\d+-\d+), ?[\d-]* ?(?:\.\.\.|…)?\s*$/y;

export interface LoggedResources {
  readonly resources: Resources;
  /** What follows them. */
  readonly rest: string;
  /** The list goes on beyond what could be read. */
  readonly isCutShort: boolean;
}

/** Gives nothing where the text or JSON is not what it should be. */
export function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof ResourceSyntaxError || error instanceof MalformedError) return undefined;
    throw error;
  }
}

function readJsonArray(text: string): LoggedResources | undefined {
  const end = text.lastIndexOf('}]') + 2;
  const resources = attempt(() =>
    fromWire((parseJson(text.slice(0, end)) as unknown[]).map((each) => fromJsonValue('mesos.v1.Resource', each))),
  );
  return resources && { resources, rest: text.slice(end), isCutShort: false };
}

/** The resources that `text` starts with, in any notation that Mesos has logged them in, as far as they can be read. */
function leadingResources(text: string): LoggedResources | undefined {
  if (text.startsWith('[{')) return readJsonArray(text);
  if (text.startsWith('{}')) return { resources: Resources.EMPTY, rest: text.slice(2), isCutShort: false };
  const items: string[] = [];
  let [end, goesOn] = [0, true];
  for (ITEM.lastIndex = 0; goesOn; end = ITEM.lastIndex) {
    const match = ITEM.exec(text);
    if (!match) break;
    items.push(match[1]?.replace(/: (?=[\d[{][^:]*$)/, ':') ?? '');
    goesOn = match[2] === ';';
  }
  CUT_RANGES.lastIndex = end;
  const cut = goesOn ? CUT_RANGES.exec(text)?.[1] : undefined;
  if (cut) items.push(`${cut}]`);
  const resources = items.length > 0 ? attempt(() => parseNotation(items.join('; '))) : undefined;
  return resources && { resources, rest: text.slice(end), isCutShort: goesOn };
}

/** The resources that follow the first match of `lead`. */
export function resourcesAfter(lead: RegExp, text: string): LoggedResources | undefined {
  const match = lead.exec(text);
  return match ? leadingResources(text.slice(match.index + match[0].length)) : undefined;
}
