// Finds which flags a command line and an environment set, in any of their spellings. Values stay as text.
import { UsageError } from '../runtime/errors.js';
import { badUsage } from './bad-value.js';
import type { FlagSpec, FlagTable } from './flag-table.js';
import { nearest, suggesting } from './nearest.js';

export interface GivenFlag {
  /** As the user wrote it: `--work-dir` or `MESOS_WORK_DIR`. */
  readonly source: string;
  readonly text: string;
}

export type GivenFlags = Map<string, GivenFlag>;

type Spellings = ReadonlyMap<string, { readonly name: string; readonly spec: FlagSpec }>;

const ENV_PREFIX = 'MESOS_';

export function spellingsOf(table: FlagTable): Spellings {
  return new Map(
    Object.entries(table).flatMap(([name, spec]) =>
      [spec.alias ?? name, name].map((each) => [each, { name, spec }] as const),
    ),
  );
}

function unknownFlag(source: string, spellings: Spellings): UsageError {
  const suggestion = nearest(source.replace(/^-+(no[-_])?/, '').replaceAll('-', '_'), [...spellings.keys(), 'detach']);
  return new UsageError(`This daemon has no flag ${source}.`, {
    code: 'UNKNOWN_FLAG',
    nextStep: suggesting(suggestion && `--${suggestion}`, '--help lists its flags.'),
  });
}

/** Takes one flag off the front of `words`, with its value. */
function takeFlag(words: string[], spellings: Spellings): [name: string, given: GivenFlag] {
  const word = words.shift() ?? '';
  if (!word.startsWith('-')) {
    throw badUsage(`'${word}' is not a flag.`, "Write each as --name=value, and quote a value that has spaces or ';'.");
  }
  const [, source = word, inline] = /^([^=]*)=(.*)$/s.exec(word) ?? [];
  const spelling = source.replace(/^--/, '').replaceAll('-', '_').toLowerCase();
  const isNegated = spelling.startsWith('no_');
  const known = spellings.get(isNegated ? spelling.slice('no_'.length) : spelling);
  if (!known) throw unknownFlag(source, spellings);

  const { name, spec } = known;
  const { placeholder } = spec.type;
  if (placeholder === undefined) {
    if (isNegated && inline) throw badUsage(`${source} takes no value.`, `Write ${source}, or --${name}=false.`);
    return [name, { source, text: inline || String(!isNegated) }];
  }
  const text = inline ?? (words[0]?.startsWith('--') ? undefined : words.shift());
  if (isNegated || text === undefined) throw badUsage(`--${name} needs a value.`, `Write --${name}=${placeholder}.`);
  return [name, { source, text }];
}

/** A flag on the command line wins over its variable. A variable that is empty, or names no flag, is ignored. */
export function findGivenFlags(table: FlagTable, argv: readonly string[], env: NodeJS.ProcessEnv): GivenFlags {
  const spellings = spellingsOf(table);
  const given: GivenFlags = new Map();
  for (const words = [...argv]; words.length > 0;) {
    const [name, flag] = takeFlag(words, spellings);
    if (given.has(name)) throw badUsage(`--${name} is given more than once.`, 'Keep one of them.');
    given.set(name, flag);
  }
  for (const [source, text] of Object.entries(env)) {
    const name = source.startsWith(ENV_PREFIX) && spellings.get(source.slice(ENV_PREFIX.length).toLowerCase())?.name;
    if (name && text && !given.has(name)) given.set(name, { source, text });
  }
  return given;
}

export function withoutMesosVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(ENV_PREFIX)));
}
