// The one place where an error becomes words and an exit code.
import { printableLines } from '../../core/flags/printable.js';
import { codeOf, messageOf, UserError } from '../../core/runtime/errors.js';
import { splitAtDashes } from './command-line.js';
import { paint } from '../terminal.js';

function explain(error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (error instanceof Error && 'syscall' in error) {
    return new UserError(error.message, {
      code: codeOf(error) ?? 'SYSTEM_ERROR',
      nextStep: 'The operating system refused this. Check the path or address, its permissions and the free space.',
    });
  }
  return new UserError(`mesosctl failed unexpectedly: ${messageOf(error)}`, {
    code: 'INTERNAL_ERROR',
    nextStep: 'This is a bug. Repeat the command with MESOSCTL_DEBUG=1, and report what it prints.',
  });
}

export interface ErrorReport {
  readonly error: { readonly code: string; readonly message: string; readonly next_step: string };
}

export function reportError({
  code,
  message,
  nextStep,
}: Pick<UserError, 'code' | 'message' | 'nextStep'>): ErrorReport {
  return { error: { code, message, next_step: nextStep } };
}

function write(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((resolve) => stream.write(text, () => resolve()));
}

/** Resolves with the exit code, once everything written so far has left the process. */
export async function reportFailure(error: unknown, argv: readonly string[]): Promise<number> {
  const { code, message, nextStep, exitCode } = explain(error);
  const isJson = splitAtDashes(argv).ours.includes('--json');
  const json = `${JSON.stringify(reportError({ code, message, nextStep }))}\n`;
  const words = `${paint(process.stderr, 'red', 'Error:')} ${printableLines(`${message}\n${nextStep}`)}\n`;
  const trace = process.env.MESOSCTL_DEBUG && error instanceof Error ? `${error.stack}\n` : '';
  await write(process.stdout, isJson ? json : '');
  await write(process.stderr, (isJson ? '' : words) + trace);
  return exitCode;
}
