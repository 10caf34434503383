// The flags that describe a task, for every command that launches one.
import { Flags, type Interfaces } from '@oclif/core';
import { badValue } from '../../core/flags/bad-value.js';
import type { CommandInfo } from '../../core/protocol/messages.js';
import { idProblem } from '../../core/protocol/problems.js';
import { DEFAULT_ROLE } from '../../core/resources/roles.js';
import { toMilli } from '../../core/resources/scalar.js';
import { UsageError } from '../../core/runtime/errors.js';
import { ownUserName } from '../../core/runtime/own-user.js';
import { parseConstraint, type Constraint } from '../../core/scheduler/matching/constraints.js';
import { ANY_PORT, type TaskNeeds } from '../../core/scheduler/matching/needs.js';
import { taskNameOf, type TaskCommand, type TaskSpec } from '../../core/scheduler/task-spec.js';
import { durationFlag, sizeFlag, wholeFlag } from '../flags.js';
import { roleFlag } from '../sharing-flags.js';

const PORT_MAX = 65_535;
const GPUS_MAX = 1_000_000;

interface Variable {
  readonly name: string;
  readonly value: string;
}

const group = { helpGroup: 'Task' };
const repeatable = { ...group, multiple: true, multipleNonGreedy: true } as const;

function parseCpus(text: string): number {
  const cpus = /^(?:\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  if (Number.isSafeInteger(toMilli(cpus)) && (cpus === 0 || toMilli(cpus) > 0)) return cpus;
  throw badValue(`'${text}' is not a number of cpus.`, 'Give a number such as 0.5 or 2, in steps of 0.001.');
}

function parseVariable(text: string): Variable {
  const equals = text.indexOf('=');
  if (equals > 0) return { name: text.slice(0, equals), value: text.slice(equals + 1) };
  throw badValue(`'${text}' is not NAME=VALUE.`, 'Write --env NAME=VALUE, or --env NAME="$NAME" to pass on your own.');
}

function parseVolume(text: string): string {
  const problem = idProblem(text);
  if (problem === undefined) return text;
  throw badValue(
    `${problem}.`,
    "Give the volume's name alone, as 'mesosctl volume list' shows it, and its role with --role.",
  );
}

function parseWord(text: string): string {
  if (text.trim() !== '') return text;
  throw badValue('The value is empty.', 'Give a value, or leave the flag out.');
}

/** An agent would make a URL's query part of the file's name, and so not know an archive. */
function parseUri(text: string): CommandInfo.URI {
  const value = parseWord(text);
  return { value, output_file: /^https?:\/\/[^?#]*\/([^/?#]+)[?#]/i.exec(value)?.[1] };
}

const cpusFlag = Flags.custom<number>({ helpValue: 'N', parse: async (text) => parseCpus(text) });
const wordFlag = Flags.custom<string>({ parse: async (text) => parseWord(text) });
const uriFlag = Flags.custom<CommandInfo.URI>({ helpValue: 'URI', parse: async (text) => parseUri(text) });
const volumeFlag = Flags.custom<string>({ helpValue: 'VOLUME', parse: async (text) => parseVolume(text) });
const variableFlag = Flags.custom<Variable>({ helpValue: 'NAME=VALUE', parse: async (text) => parseVariable(text) });
const constraintFlag = Flags.custom<Constraint>({
  helpValue: 'FIELD:OPERATOR[:VALUE]',
  parse: async (text) => parseConstraint(text),
});

export const taskFlags = {
  cpus: cpusFlag({ ...group, summary: 'How many CPUs it needs, as 0.5 or 2', default: 0.1 }),
  mem: sizeFlag({ ...group, summary: 'Memory, as 512 (MiB), 512M or 2GB', default: 128 }),
  disk: sizeFlag({ ...group, summary: 'Space in its sandbox, as 512M or 2GB' }),
  gpus: wholeFlag('a number of GPUs', 0, GPUS_MAX)({ ...group, summary: 'How many GPUs it needs' }),
  ports: wholeFlag('a number of ports', 0, PORT_MAX)({ ...group, summary: 'Any N ports, given as $PORT0, $PORT1...' }),
  port: wholeFlag(
    'a port',
    1,
    PORT_MAX,
  )({ ...repeatable, helpValue: 'PORT', summary: 'A port that it needs, by its number' }),
  volume: volumeFlag({ ...repeatable, summary: "A persistent volume of the task's role, to link into the sandbox" }),
  revocable: Flags.boolean({ ...group, summary: 'Take the CPUs from those that are revocable', default: false }),
  env: variableFlag({ ...repeatable, summary: 'An environment variable' }),
  role: roleFlag({ ...group, summary: 'The role to run in', default: DEFAULT_ROLE }),
  user: wordFlag({ helpValue: 'USER', ...group, summary: 'The user to run as [default: you]' }),
  constraint: constraintFlag({ ...repeatable, summary: 'Where it may run, as rack:IS:r1 or hostname:LIKE:web-.*' }),
  file: wordFlag({ ...repeatable, helpValue: 'PATH', summary: 'A file or directory to copy into the sandbox' }),
  image: wordFlag({ helpValue: 'IMAGE', ...group, summary: 'A Docker image to run it in' }),
  fetch: uriFlag({ ...repeatable, summary: 'A URL, or a path on the agent, to fetch into the sandbox and unpack' }),
  shell: Flags.boolean({ ...group, summary: "Give the command to the agent's shell", default: false }),
  timeout: durationFlag({ ...group, summary: 'Kill it after this long, as 30s or 5m' }),
  name: wordFlag({ helpValue: 'NAME', ...group, summary: "The task's name [default: its command]" }),
};

export type TaskFlags = Interfaces.InferredFlags<typeof taskFlags>;

/** Memory cannot be taken back from a task without killing it, so agents seldom have any that is revocable. */
export function revocableNames(isRevocable: boolean): TaskNeeds['revocable'] {
  return isRevocable ? ['cpus'] : undefined;
}

export function taskNeedsFrom({
  cpus,
  mem,
  disk = 0,
  gpus = 0,
  ports = 0,
  port,
  role,
  constraint,
  volume,
  revocable,
}: TaskFlags): TaskNeeds {
  const scalars = { cpus: toMilli(cpus), mem: toMilli(mem), disk: toMilli(disk), gpus: toMilli(gpus) };
  if (scalars.cpus === 0 && scalars.mem === 0) {
    throw badValue('--cpus and --mem are both 0.', 'A task needs some of at least one, such as --cpus 0.01.');
  }
  const allPorts = [...Array<number>(ports).fill(ANY_PORT), ...new Set(port)];
  return {
    role,
    task: { scalars, ports: allPorts },
    constraints: constraint,
    volumes: volume,
    revocable: revocableNames(revocable),
  };
}

/** `words` are what followed `--`. */
export function taskSpecFrom(flags: TaskFlags, needs: TaskNeeds, words: readonly string[]): TaskSpec {
  const line = words.join(' ');
  const isOfImage = flags.image !== undefined && words.length === 0 && !flags.shell;
  if (!words[0] && !isOfImage) {
    throw new UsageError('There is no command to run.', {
      code: 'MISSING_COMMAND',
      nextStep: "Put it after '--', as in: mesosctl run -- echo hello",
    });
  }
  const command: TaskCommand = flags.shell ? { shell: line } : { argv: words };
  const name = flags.name ?? taskNameOf(isOfImage ? [flags.image ?? ''] : words);
  return {
    name,
    needs,
    command,
    image: flags.image,
    uris: flags.fetch,
    env: new Map(flags.env?.map((variable) => [variable.name, variable.value])),
  };
}

export function taskUserFrom({ user }: Pick<TaskFlags, 'user'>): string {
  return user ?? ownUserName();
}
