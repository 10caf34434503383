import { UsageError, UserError } from '../runtime/errors.js';
import { parsedFrom } from './bad-value.js';
import type { FlagSpec, FlagTable, FlagValues } from './flag-table.js';
import { findGivenFlags, type GivenFlag, type GivenFlags } from './given-flags.js';
import { resolveFileValue } from './saved-text.js';
import { holdsSecret } from './secrets.js';
import type { ValueType } from './value-types.js';

export interface ParsedFlags<Flags> {
  readonly flags: Flags;
  /** One for each flag that was given and has no effect, or shows a secret. */
  readonly notices: readonly string[];
}

const MAY_HOLD_SECRET = ['master', 'zk', 'docker_config'];

function meansTheSame(type: ValueType<unknown>, one: string, other: string): boolean {
  try {
    return type.parse(one, () => undefined) === type.parse(other, () => undefined);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

export function isRefused(spec: FlagSpec | undefined, { text }: Pick<GivenFlag, 'text'>): boolean {
  return (
    spec?.support === 'refused' && text !== '' && !spec.harmless.some((each) => meansTheSame(spec.type, each, text))
  );
}

/** Names them all at once, and never their values, which may be secrets. */
function refuseUnimplemented(table: FlagTable, given: GivenFlags): void {
  const sources = [...given].filter(([name, flag]) => isRefused(table[name], flag)).map(([, { source }]) => source);
  if (sources.length === 0) return;
  const [are, them] = sources.length === 1 ? ['is', 'it'] : ['are', 'them'];
  throw new UsageError(
    `${sources.join(', ')} ${are} not implemented, and ignoring ${them} would change behaviour or security.`,
    {
      code: 'NOT_IMPLEMENTED',
      nextStep: `Remove ${them} to start without.`,
    },
  );
}

function noticesOf(table: FlagTable, given: GivenFlags): string[] {
  const ignored = [...given].filter(([name]) => table[name]?.support === 'ignored');
  const exposed = [...given].filter(
    ([name, { source, text }]) => MAY_HOLD_SECRET.includes(name) && source.startsWith('-') && holdsSecret(text),
  );
  return [
    ...ignored.map(([, { source }]) => `${source} means nothing to mesosctl, and is ignored.`),
    ...exposed.map(
      ([, { source }]) =>
        `${source} holds a secret that other users of this machine can see while it starts. Put its value in a file, and give ${source}=file:///path/to/it.`,
    ),
  ];
}

/** Reads a daemon's command line and `MESOS_*` variables, in Apache Mesos's syntax. */
export function parseFlags<Table extends FlagTable>(
  table: Table,
  argv: readonly string[],
  env: NodeJS.ProcessEnv,
): ParsedFlags<FlagValues<Table>> {
  const given = findGivenFlags(table, argv, env);
  refuseUnimplemented(table, given);

  const values: Record<string, unknown> = {};
  const texts: Record<string, string> = {};
  const textOf = (name: string): string | undefined => texts[name];
  for (const [name, spec] of Object.entries<FlagSpec>(table)) {
    if (spec.support !== 'implemented') continue;
    const { type, fallback } = spec;
    const written = given.get(name)?.text ?? (typeof fallback === 'function' ? fallback({ env, textOf }) : fallback);
    if (written === undefined) continue;
    parsedFrom(given.get(name)?.source ?? `--${name}`, () => {
      const text = type.isPath ? written.replace(/^file:\/\//, '') : resolveFileValue(written);
      values[name] = type.parse(text, textOf);
      texts[name] = type.format?.(values[name]) ?? text;
    });
  }
  return { flags: { ...values, texts } as FlagValues<Table>, notices: noticesOf(table, given) };
}
