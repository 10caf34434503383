// Runs shell commands as a new user would see them: on a real pseudo-terminal, and in a home with nothing in it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import xterm, { type Terminal } from '@xterm/headless';
import { packageFile } from '../../src/core/runtime/installation.js';

export interface TerminalOptions {
  /** All of the command's variables. It starts in `HOME`. */
  readonly env: NodeJS.ProcessEnv;
  readonly columns: number;
  readonly rows: number;
}

export interface Session {
  /** What is on the screen, and what has scrolled off it. */
  readonly screen: Terminal;
  /** Gives the exit code, once the screen has all of the output. */
  readonly ended: Promise<number | null>;
  hangUp(): void;
}

/** The variables of a user who lives in the empty directory `home`, and has just installed this checkout. */
export function newUser(home: string): NodeJS.ProcessEnv {
  const bin = join(home, '.bin');
  mkdirSync(bin);
  symlinkSync(packageFile('bin/run.js'), join(bin, 'mesosctl'));
  symlinkSync(process.execPath, join(bin, 'node'));
  return {
    HOME: home,
    XDG_STATE_HOME: join(home, '.local', 'state'),
    XDG_CONFIG_HOME: join(home, '.config'),
    PATH: [bin, '/usr/local/bin', '/usr/bin', '/bin'].join(delimiter),
    SHELL: '/bin/bash',
    TERM: 'xterm',
    LANG: 'C.UTF-8',
    TZ: 'UTC',
  };
}

/** The pseudo-terminal is util-linux's `script`, and the screen is an emulator's. */
export function startSession(command: string, { env, columns, rows }: TerminalOptions): Session {
  const screen = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const child = spawn('script', ['-qec', `stty cols ${columns} rows ${rows}\n${command}`, '/dev/null'], {
    env,
    cwd: env.HOME,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  child.stdout.on('data', (bytes: Buffer) => screen.write(bytes));
  const ended = once(child, 'close').then(
    () => new Promise<number | null>((resolve) => screen.write('', () => resolve(child.exitCode))),
  );
  return { screen, ended, hangUp: () => void child.kill() };
}

/** Without colours, and with the lines that the screen had to wrap joined again. */
export function textOn(screen: Terminal): string {
  const buffer = screen.buffer.active;
  const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
  return lines
    .map((line, row) => (lines[row + 1]?.isWrapped ? line?.translateToString() : `${line?.translateToString(true)}\n`))
    .join('')
    .trimEnd();
}
