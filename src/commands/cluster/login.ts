import { Args, Flags } from '@oclif/core';
import { parseContextName } from '../../core/client/contexts/contexts.js';
import { logIn, type LoginOutcome, renewLogin } from '../../core/client/trust/logging-in.js';
import { parsedFrom } from '../../core/flags/bad-value.js';
import { UsageError } from '../../core/runtime/errors.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { readToken } from '../../ui/daemons/tokens.js';
import { describeCurrent } from '../../ui/views/contexts.js';

async function logInWith(token: string | undefined, context: string | undefined): Promise<LoginOutcome> {
  const name = context === undefined ? undefined : parsedFrom('--context', () => parseContextName(context));
  if (token) return logIn(await readToken(token), process.env, name);
  throw new UsageError('There is no token to log in with.', {
    code: 'BAD_USAGE',
    nextStep: "Give one from 'mesosctl cluster token --operator NAME', which you run on the master's machine.",
  });
}

export default class ClusterLogin extends BaseCommand {
  static override summary = 'Get a certificate with which every command reaches a secure cluster';
  static override description =
    'It lasts a year. The cluster becomes the current context, so commands need no --master.';
  static override examples = [
    'ssh master1 mesosctl cluster token --operator ann | mesosctl cluster login - --context prod',
    'mesosctl cluster login --renew',
  ];
  static override args = {
    token: Args.string({
      description: "An operator's token, - for stdin, or file://PATH [default: $MESOSCTL_TOKEN]",
      ignoreStdin: true,
    }),
  };
  static override flags = {
    renew: Flags.boolean({ summary: 'Extend a login that has not expired, with no token' }),
    context: {
      ...masterFlags.context,
      summary: "The name for the cluster [default: its master's host]. With --renew, whose login to extend",
    },
    master: { ...masterFlags.master, summary: 'With --renew, the master whose login to extend', dependsOn: ['renew'] },
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ClusterLogin);
    const login = await (flags.renew && args.token === undefined
      ? renewLogin(flags, process.env)
      : logInWith(args.token ?? process.env.MESOSCTL_TOKEN, flags.context));
    const { master, principal, expires_at, context } = login;
    const lines = [`Logged in to ${master} as ${principal}, until ${expires_at}.`];
    if (!flags.renew && context !== null) lines.push(describeCurrent(context, process.env));
    this.presenter(flags).outcome(login, lines.join('\n'));
  }
}
