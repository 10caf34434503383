// What a newcomer most likely meant, when a task fails for the way that its command was written.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { printable } from '../../core/flags/printable.js';
import type { TaskSpec } from '../../core/scheduler/task-spec.js';

const COMMAND_NOT_FOUND = 127;

function isRelativePathHere(word: string): boolean {
  return /[^./]/.test(word) && !isAbsolute(word) && existsSync(word);
}

/** `line` is the input that `map` gave the task. */
export function failureHint({ command, files }: TaskSpec, exitCode: number, line?: string): string | undefined {
  const isArgv = 'argv' in command;
  const [program = '', ...words] = isArgv ? command.argv : command.shell.split(/\s+/);
  if (isArgv && exitCode === COMMAND_NOT_FOUND && /\s/.test(program) && !existsSync(program))
    return 'The command is one word with spaces in it. To have a shell read it, add --shell.';
  // A program without a slash is looked for on the PATH, whatever is in this directory.
  const path = [line ?? '', program.includes('/') ? program : '', ...words].find(isRelativePathHere);
  if (path === undefined || files) return undefined;
  const whole = `"$PWD"/${path === line ? '{}' : 'PATH'}`;
  return (
    `'${printable(path)}' is in this directory, but a task starts in an empty one. ` +
    `If the agents can see your files, write ${whole}. Otherwise send a copy with --file.`
  );
}
