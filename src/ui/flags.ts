// Flags that several commands share.
import { Flags, type Interfaces } from '@oclif/core';
import { badValue } from '../core/flags/bad-value.js';
import { holdsSecret } from '../core/flags/secrets.js';
import { parseDuration, parseSize } from '../core/flags/units.js';

/** Other users of this machine can read a command line. */
async function withoutSecret(address: string): Promise<string> {
  if (!holdsSecret(address)) return address;
  throw badValue(
    'The address holds a secret, which other users of this machine can see.',
    'Give credentials as --credential FILE, or put the address in a file and give file:///path/to/it.',
  );
}

export const addressFlag = Flags.custom<string>({ parse: withoutSecret });

const group = { helpGroup: 'Cluster' };

/** What `findTarget` takes. */
export const masterFlags = {
  context: Flags.string({
    ...group,
    summary: "A cluster that 'context list' shows [default: $MESOSCTL_CONTEXT, or the current one]",
    helpValue: 'CONTEXT',
    exclusive: ['master'],
  }),
  master: addressFlag({
    ...group,
    summary: "host:port, a comma list, or a URL such as zk://... [default: $MESOS_MASTER, or the context's]",
    helpValue: 'ADDRESS',
  }),
  credential: Flags.string({
    ...group,
    summary: "A file that holds 'PRINCIPAL SECRET' [default: $MESOSCTL_CREDENTIAL, or the context's]",
    helpValue: 'FILE',
  }),
};

/** For a command that also reaches the built-in scheduler. */
export const schedulerFlags = {
  ...masterFlags,
  scheduler: addressFlag({
    ...group,
    summary: "Where 'scheduler start' listens [default: $MESOSCTL_SCHEDULER, the context's, or the master's own]",
    helpValue: 'URL',
  }),
};

export const jsonFlag = Flags.boolean({ summary: 'Print JSON', default: false });

export const yesFlag = Flags.boolean({ char: 'y', summary: 'Go ahead without asking', default: false });

export const listFlags = {
  json: jsonFlag,
  quiet: Flags.boolean({ char: 'q', summary: 'Print ids only', default: false, exclusive: ['json'] }),
};

/** In milliseconds. */
export const durationFlag = Flags.custom<number>({ helpValue: 'DURATION', parse: async (text) => parseDuration(text) });

/** In MiB. */
export const sizeFlag = Flags.custom<number>({ helpValue: 'SIZE', parse: async (text) => parseSize(text) });

export const frameworkFlag = Flags.string({ summary: "Consider only this framework's tasks", helpValue: 'FRAMEWORK' });

function parseWhole(text: string, what: string, min: number, max: number): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw badValue(`'${text}' is not ${what}.`, `Give a whole number from ${min} to ${max}.`);
}

export function wholeFlag(what: string, min: number, max: number): Interfaces.FlagDefinition<number> {
  return Flags.custom<number>({ helpValue: 'N', parse: async (text) => parseWhole(text, what, min, max) });
}
