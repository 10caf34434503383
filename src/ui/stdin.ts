import { fstatSync, type Stats } from 'node:fs';
import { UsageError } from '../core/runtime/errors.js';

/** `undefined` for input that can be read but not asked about, as with some handles on Windows. */
export function stdinStats(): Stats | undefined {
  try {
    return fstatSync(process.stdin.fd);
  } catch {
    return undefined;
  }
}

export function stdinKind(): 'terminal' | 'redirected' | 'device' {
  if (process.stdin.isTTY) return 'terminal';
  return stdinStats()?.isCharacterDevice() ? 'device' : 'redirected';
}

/** Node reads a directory as empty, so a command that was given one would succeed having done nothing. */
export function checkedStdin(): typeof process.stdin {
  if (!stdinStats()?.isDirectory()) return process.stdin;
  throw new UsageError('The input is a directory, and not a file or a pipe.', {
    code: 'BAD_INPUT',
    nextStep: 'Name a file in it. To run a task for each: find DIRECTORY -type f -print0 | mesosctl map -0 -- COMMAND',
  });
}

/** For a document or a log. A command that waits on a terminal without a word looks stuck. */
export function promptedStdin(): typeof process.stdin {
  if (process.stdin.isTTY && process.stderr.isTTY)
    process.stderr.write('Paste it here, then press Enter and Ctrl-D.\n');
  return checkedStdin();
}

/** A shell's pipe, or a file with something in it. */
export function seemsToHoldInput(): boolean {
  const stats = stdinStats();
  return stats !== undefined && (stats.isFIFO() || (stats.isFile() && stats.size > 0));
}
