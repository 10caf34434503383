// From the task flags to a definition that the built-in scheduler can keep.
import { Flags, type Interfaces } from '@oclif/core';
import { badValue } from '../../core/flags/bad-value.js';
import { SECOND } from '../../core/runtime/clock.js';
import { UsageError } from '../../core/runtime/errors.js';
import type { JsonObject } from '../../core/scheduler/apps/deployable.js';
import { ANY_PORT } from '../../core/scheduler/matching/needs.js';
import type { TaskCommand } from '../../core/scheduler/task-spec.js';
import { durationFlag, wholeFlag } from '../flags.js';
import { taskFlags } from './flags.js';

const RETRIES_MAX = 1000;

/** Why each is refused, and what to do instead. */
const NOT_DURABLE = {
  file: [
    'the files are on this machine, and the task may start after this command has gone',
    "Serve them, or put them on the agents, and give --fetch. 'mesosctl run' takes --file.",
  ],
  volume: ['the built-in scheduler does not place tasks on persistent volumes', "'mesosctl run' takes --volume."],
  revocable: ['the built-in scheduler does not use revocable resources', "'mesosctl run' takes --revocable."],
} as const;

function parsePriority(text: string): number {
  if (Number(text) > 0 && Number(text) <= 1) return Number(text);
  throw badValue(`'${text}' is not a priority.`, 'Give a number above 0 and at most 1, such as 0.9.');
}

const priorityFlag = Flags.custom<number>({ helpValue: 'N', parse: async (text) => parsePriority(text) });

const hidden = <Flag>(flag: Flag): Flag => ({ ...flag, hidden: true });

export const definitionFlags = {
  ...taskFlags,
  file: hidden(taskFlags.file),
  volume: hidden(taskFlags.volume),
  revocable: hidden(taskFlags.revocable),
  timeout: durationFlag({ helpGroup: 'Task', summary: 'Kill an attempt that has run this long, as 30s or 5m' }),
  retries: wholeFlag('a number of retries', 0, RETRIES_MAX)({ summary: 'How often to try again after a failure' }),
  priority: priorityFlag({ summary: 'Above 0 and at most 1. A higher one is launched sooner' }),
};

export type DefinitionFlags = Partial<Interfaces.InferredFlags<typeof definitionFlags>>;

export function refuseWhatIsNotDurable(flags: DefinitionFlags): void {
  for (const name of ['file', 'volume', 'revocable'] as const) {
    const [why, nextStep] = NOT_DURABLE[name];
    if (flags[name])
      throw new UsageError(`A submitted task cannot take --${name}: ${why}.`, { code: 'BAD_USAGE', nextStep });
  }
}

function portFields({ ports, port }: DefinitionFlags): JsonObject {
  if (ports === undefined && port === undefined) return {};
  const numbers = [...Array<number>(ports ?? 0).fill(ANY_PORT), ...new Set(port)];
  return { portDefinitions: numbers.map((number) => ({ port: number })), requirePorts: port !== undefined };
}

/** Without an init the command would be process 1, which ignores every signal that it does not handle. */
function containerOf(image: string): JsonObject {
  return { type: 'DOCKER', docker: { image, network: 'HOST', parameters: [{ key: 'init', value: 'true' }] } };
}

export function commandFields(command: TaskCommand): JsonObject {
  if ('shell' in command) return { cmd: command.shell };
  return command.argv.length > 0 ? { args: command.argv } : {};
}

/** `base`, with the field of each flag that has a value. Variables are added to its own. */
export function withFlags(base: JsonObject, flags: DefinitionFlags): JsonObject {
  const { cpus, mem, disk, gpus, role, user, retries, priority, env, timeout, image } = flags;
  const variables = env?.map(({ name, value }) => [name, value] as const);
  const fields: JsonObject = {
    cpus,
    mem,
    disk,
    gpus,
    role,
    user,
    retries,
    priority,
    ...portFields(flags),
    env: variables && { ...(base.env as JsonObject | undefined), ...Object.fromEntries(variables) },
    constraints: flags.constraint?.map(({ field, operator, value }) => [field, operator, value ?? []].flat()),
    fetch: flags.fetch?.map(({ value, output_file }) => ({
      uri: value,
      ...(output_file && { destPath: output_file }),
    })),
    container: image === undefined ? undefined : containerOf(image),
    timeLimitSeconds: timeout && timeout / SECOND,
  };
  return { ...base, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) };
}
