import type { Destination } from '../core/client/contexts/target.js';
import { printable } from '../core/flags/printable.js';
import { ExitCode, UsageError, UserError } from '../core/runtime/errors.js';

async function ask(message: string): Promise<boolean> {
  const { default: inquirer } = await import('inquirer');
  const prompt = inquirer.createPromptModule({ output: process.stderr });
  try {
    return (await prompt<{ agreed: boolean }>([{ type: 'confirm', name: 'agreed', message, default: false }])).agreed;
  } catch (error) {
    if (error instanceof Error && error.name === 'ExitPromptError') throw cancelled(ExitCode.interrupted);
    throw error;
  }
}

function cancelled(exitCode: number): UserError {
  return new UserError('Cancelled.', { code: 'CANCELLED', nextStep: 'Nothing was changed.', exitCode });
}

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Returns only if the user agrees to `what` ("tear down spark"), at a prompt or beforehand with `--yes`. */
export async function confirm(what: string, { yes }: { readonly yes: boolean }, where?: Destination): Promise<void> {
  if (yes) return;
  const action = where?.context === undefined ? what : `${what}, in the context '${where.context}'`;
  if (!canAsk()) {
    throw new UsageError(`This would ${action}, and there is no terminal to ask on.`, {
      code: 'CONFIRMATION_NEEDED',
      nextStep: 'Repeat the command with --yes.',
    });
  }
  if (!(await ask(`Really ${printable(action)}?`))) throw cancelled(ExitCode.failed);
}
