// Runs the command line on a real pseudo-terminal, which util-linux's `script` provides.
import { stripVTControlCharacters } from 'node:util';
import { expect, vi } from 'vitest';
import { MESOSCTL, startProcess, type CliOptions } from './cli.js';

const WAIT = { timeout: 30_000, interval: 20 };

export const CTRL_C = '\x03';

/** Afterwards it prints `terminal restored` if the terminal's modes are as they were. */
export function startOnTerminal(args: string[], options: CliOptions = {}, inScript = (command: string) => command) {
  const command = [process.execPath, MESOSCTL, ...args].map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  const script = `stty cols 100 rows 40; modes=$(stty -g); trap : INT; ${inScript(command)}; code=$?
    [ "$modes" = "$(stty -g)" ] && echo terminal restored; exit $code`;
  // A person's terminal, wherever the tests run: nothing spins under `CI`.
  const env = { CI: undefined, NO_COLOR: undefined, ...options.env, SHELL: '/bin/sh', TERM: 'xterm' };
  const { child, stdout, ended } = startProcess('script', ['-qec', script, '/dev/null'], {
    ...options,
    env,
    input: null,
  });
  const text = () => stripVTControlCharacters(stdout()).replaceAll('\r', '');
  let seenUpTo = 0;

  /** Waits for `wanted` to be printed after whatever was last waited for. */
  async function sees(wanted: string) {
    await vi.waitFor(() => expect(text().slice(seenUpTo)).toContain(wanted), WAIT);
    seenUpTo = text().indexOf(wanted, seenUpTo) + wanted.length;
  }

  function type(keys: string) {
    child.stdin.write(keys);
  }

  /** Picks from a menu by typing the choice's name. */
  async function choose(name: string) {
    await sees('navigate');
    type(`${name}\r`);
  }

  return { pid: child.pid, sees, type, choose, text, raw: stdout, ended };
}
