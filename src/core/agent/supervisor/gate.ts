// A confined task starts as a shell that waits at a gate. The supervisor confines that process and opens the gate, and
// the shell executes the command in its own place, so the command never runs unconfined and keeps the pid.
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../runtime/errors.js';
import type { Command, Confinement } from '../launcher.js';
import { type Child, findProgram, type Spawner, type Stdio } from './spawner.js';

/** A shell sets these for itself, so they are put back as the task had them. */
const SHELL_VARIABLES = ['PWD', 'OLDPWD', 'SHLVL', 'IFS'];
const IDENTIFIER = /^[A-Za-z_]\w*$/;
/** Its descriptor is 3. If the supervisor closes it without a word, the command is never run. */
const WAIT = 'read -r MESOSCTL_GATE <&3 || exit 125; exec 3<&-';

const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Whether a shell that is told to run argv[0] would find the program. */
function isFoundByName(command: Command, path: string): boolean {
  const [name = ''] = command.argv;
  try {
    return !name.startsWith('-') && realpathSync(findProgram({ ...command, program: name })) === realpathSync(path);
  } catch {
    return false;
  }
}

/** dash is quicker than bash, but cannot choose argv[0] and drops variables whose names are not identifiers. */
function behindGate(command: Command): Command {
  const { argv, environment } = command;
  const path = findProgram(command);
  const [name = path, ...parameters] = argv;
  const restore = SHELL_VARIABLES.map((key) => {
    const value = environment[key];
    return value === undefined ? `unset ${key}` : `export ${key}=${quoted(value)}`;
  });
  const isByName = isFoundByName(command, path);
  const isPlain = isByName && Object.keys(environment).every((key) => IDENTIFIER.test(key));
  const program = isPlain || !existsSync('/bin/bash') ? '/bin/sh' : '/bin/bash';
  const script = [WAIT, ...restore, isByName ? 'exec "$0" "$@"' : 'exec -a "$0" "$@"'].join('; ');
  // With -p, bash reads no start-up file that the environment names.
  const options = program === '/bin/bash' ? ['-p', '-c'] : ['-c'];
  return {
    ...command,
    program,
    argv: [basename(program), ...options, script, name, ...(isByName ? [] : [path]), ...parameters],
  };
}

function confine(spawner: Spawner, pid: number, { cgroups = [], rlimits = [] }: Confinement): void {
  for (const file of cgroups) {
    try {
      writeFileSync(file, String(pid), { flag: 'r+' });
    } catch (cause) {
      throw new Error(`Failed to assign the task to the cgroup of ${file}: ${messageOf(cause)}`, { cause });
    }
  }
  for (const rlimit of rlimits) {
    if (!spawner.limit) throw new Error('The supervisor cannot set rlimits on this system');
    spawner.limit(pid, rlimit);
  }
}

export function spawnConfined(spawner: Spawner, command: Command, stdio: Stdio): Child | Promise<never> {
  if (!command.confinement) return spawner.spawn(command, stdio);
  const child = spawner.spawn(behindGate(command), { ...stdio, hasGate: true });
  if (child instanceof Promise) return child;
  const { pid, gate, stdin, stdout, stderr } = child;
  try {
    confine(spawner, pid, command.confinement);
  } catch (error) {
    for (const pipe of [gate, stdin, stdout, stderr]) pipe?.destroy();
    throw error;
  }
  // A task that is killed at the gate is reported like any other.
  gate?.on('error', () => {}).write('\n', () => gate.destroy());
  return child;
}
