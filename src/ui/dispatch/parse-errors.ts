// Rewords what oclif's parser throws as a usage error with a next step.
import { nearest, suggesting } from '../../core/flags/nearest.js';
import { messageOf, UsageError, UserError } from '../../core/runtime/errors.js';
import { quotedForShell } from '../format.js';

export interface CommandSyntax {
  /** As typed: `mesosctl task list`. */
  readonly name: string;
  readonly flags: readonly string[];
  readonly example: string | undefined;
  /** It takes a task's command, after `--`. */
  readonly takesCommand: boolean;
}

function firstUnknownFlag(error: unknown): string | undefined {
  const [flag] =
    error instanceof Error && 'flags' in error && Array.isArray(error.flags) ? (error.flags as unknown[]) : [];
  return typeof flag === 'string' ? flag.replace(/=.*/s, '') : undefined;
}

export function explainParseError(error: unknown, { name, flags, example, takesCommand }: CommandSyntax): UsageError {
  const unknown = firstUnknownFlag(error);
  if (unknown !== undefined) {
    const suggestion = nearest(unknown.replace(/^-+/, ''), flags);
    const hint = takesCommand ? " If it is the command's own, put '--' before the command." : '';
    return new UsageError(`'${name}' has no flag ${unknown}.`, {
      code: 'UNKNOWN_FLAG',
      nextStep: suggesting(suggestion && `--${suggestion}`, `'${name} --help' lists its flags.${hint}`),
    });
  }
  const message = messageOf(error)
    .replace(/\nSee more help with --help$/, '')
    .replace(/^Parsing (--\S+) \n\t/, '$1: ')
    .replace(/^The following errors? occurred:\n\s*/, '')
    .replace(/=.* cannot also be provided when using/, ' cannot be used with')
    .replace(/^Missing \d+ required args?:\n(\S+) +/, 'Missing an argument: ');
  if (error instanceof UserError) return new UsageError(message, { code: error.code, nextStep: error.nextStep });
  const help = `'${name} --help' has the details.`;
  return new UsageError(message, {
    code: 'BAD_USAGE',
    nextStep: example === undefined ? help : `For example: ${example}\n${help}`,
  });
}

/** `command` is as typed: `mesosctl run`. `strays` are the words that oclif took for neither a flag nor its value. */
export function missingDashes(command: string, strays: readonly unknown[]): UsageError {
  const [word = '', ...others] = strays.map(String);
  const shell = others.length === 0 && /\s/.test(word) ? '--shell ' : '';
  return new UsageError(`'${word}' is not a flag, and does not follow '--'.`, {
    code: 'MISSING_COMMAND',
    nextStep: `Put '--' before the command, so that its flags are its own: ${command} ${shell}-- ${[word, ...others].map(quotedForShell).join(' ')}`,
  });
}
