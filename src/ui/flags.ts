// Flags that several commands share.
import { Flags, type Interfaces } from '@oclif/core';
import { badValue } from '../core/flags/bad-value.js';
import { holdsSecret, parseSecretPath } from '../core/flags/secrets.js';
import { parseDuration, parseSize } from '../core/flags/units.js';
import type { Credential } from '../core/net/auth/keyring.js';

/** Other users of this machine can read a command line. */
async function withoutSecret(address: string): Promise<string> {
  if (!holdsSecret(address)) return address;
  throw badValue(
    'The address holds a secret, which other users of this machine can see.',
    'Give credentials as --credential FILE, or put the address in MESOS_MASTER or MESOSCTL_SCHEDULER.',
  );
}

const credentialFlag = Flags.custom<Credential>({
  summary: "A file that holds 'PRINCIPAL SECRET', to present to the cluster",
  helpValue: 'FILE',
  env: 'MESOSCTL_CREDENTIAL',
  async parse(text) {
    const { readCredential } = await import('../core/net/auth/credential-files.js');
    return readCredential(parseSecretPath(text));
  },
})();

export const masterFlag = Flags.string({
  summary:
    'The master, as host:port, a comma list, or a URL such as zk://... [default: $MESOS_MASTER, your only login, or 127.0.0.1:5050]',
  helpValue: 'ADDRESS',
  parse: withoutSecret,
});

export const masterFlags = { master: masterFlag, credential: credentialFlag };

export const schedulerFlag = Flags.string({
  summary: "Where 'scheduler start' listens [default: $MESOSCTL_SCHEDULER, or the master's own scheduler]",
  helpValue: 'URL',
  parse: withoutSecret,
});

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

export const frameworkFlag = Flags.string({ summary: "Consider only this framework's tasks", helpValue: 'ID' });

function parseWhole(text: string, what: string, min: number, max: number): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw badValue(`'${text}' is not ${what}.`, `Give a whole number from ${min} to ${max}.`);
}

export function wholeFlag(what: string, min: number, max: number): Interfaces.FlagDefinition<number> {
  return Flags.custom<number>({ helpValue: 'N', parse: async (text) => parseWhole(text, what, min, max) });
}

