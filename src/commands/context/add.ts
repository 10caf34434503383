import { resolve } from 'node:path';
import { Args, Flags } from '@oclif/core';
import { Contexts, parseContextName } from '../../core/client/contexts/contexts.js';
import { readAddress, readCredentialAt } from '../../core/client/contexts/target.js';
import { reportContext } from '../../core/client/reports/contexts.js';
import { parsedFrom } from '../../core/flags/bad-value.js';
import { parseSecretPath } from '../../core/flags/secrets.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { addressFlag, jsonFlag, yesFlag } from '../../ui/flags.js';
import { describeCurrent } from '../../ui/views/contexts.js';

/** A `file://` address is kept as one, so that a password in the file stays there. */
function addressToKeep(text: string, flag: string): string {
  readAddress(text, flag);
  return text.replace(/(?<=^file:\/\/).*/s, (path) => resolve(path));
}

async function checkedCredentialFile(text: string): Promise<string> {
  const path = parsedFrom('--credential', () => parseSecretPath(text));
  await readCredentialAt(path);
  return path;
}

export default class ContextAdd extends BaseCommand {
  static override summary = 'Give a cluster a name, so that its address and credentials are typed once';
  static override description =
    "The first context becomes the current one. A secure cluster needs none of this: 'cluster login' makes its context.";
  static override examples = [
    'mesosctl context add staging --master 10.0.1.1:5050',
    'mesosctl context add prod --master zk://zk1:2181,zk2:2181/mesos --credential ~/prod.credential',
    'mesosctl context add legacy --master 10.0.2.1:5050 --scheduler 10.0.2.1:5055',
  ];
  static override args = {
    name: Args.string({
      description: 'What to call it',
      required: true,
      ignoreStdin: true,
      parse: async (text) => parseContextName(text),
    }),
  };
  static override flags = {
    master: addressFlag({
      summary: 'host:port, a comma list, a URL such as zk://..., or file://PATH of a file that holds one',
      helpValue: 'ADDRESS',
      required: true,
    }),
    credential: Flags.string({
      summary: "A file that holds 'PRINCIPAL SECRET'. Its path is kept, and it is read by each command",
      helpValue: 'FILE',
    }),
    scheduler: addressFlag({
      summary: "Where 'scheduler start' listens, for an Apache Mesos master",
      helpValue: 'URL',
    }),
    yes: { ...yesFlag, summary: 'Replace a context of the same name without asking' },
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ContextAdd);
    const { name } = args;
    const context = {
      name,
      master: addressToKeep(flags.master, '--master'),
      scheduler: flags.scheduler === undefined ? undefined : addressToKeep(flags.scheduler, '--scheduler'),
      credential_file: flags.credential === undefined ? undefined : await checkedCredentialFile(flags.credential),
    };
    const contexts = new Contexts(process.env);
    const old = contexts.find(name);
    if (old && JSON.stringify(old) !== JSON.stringify(context))
      await confirm(`replace the context '${name}', which is for ${old.master}`, flags);
    contexts.add(context);
    const report = reportContext(context, process.env);
    const next = report.current
      ? describeCurrent(name, process.env)
      : `Give --context ${name}, or make it current with 'mesosctl context use ${name}'.`;
    this.presenter(flags).outcome(report, `'${name}' now means ${context.master}.\n${next}`);
  }
}
