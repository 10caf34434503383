import { Args, Flags } from '@oclif/core';
import { logIn, type LoginReport, renewLogin } from '../../core/client/trust/logging-in.js';
import { UsageError } from '../../core/runtime/errors.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlag } from '../../ui/flags.js';
import { readToken } from '../../ui/daemons/tokens.js';

async function logInWith(token: string | undefined): Promise<LoginReport> {
  if (token) return logIn(await readToken(token), process.env);
  throw new UsageError('There is no token to log in with.', {
    code: 'BAD_USAGE',
    nextStep: "Give one from 'mesosctl cluster token --operator NAME', which you run on the master's machine.",
  });
}

export default class ClusterLogin extends BaseCommand {
  static override summary = 'Get a certificate with which every command reaches a secure cluster';
  static override description = 'It lasts a year. With only one login, commands need no --master.';
  static override examples = [
    'ssh master1 mesosctl cluster token --operator ann | mesosctl cluster login -',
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
    master: { ...masterFlag, summary: 'With --renew, the master whose login to extend', dependsOn: ['renew'] },
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ClusterLogin);
    const login = await (flags.renew && args.token === undefined
      ? renewLogin(flags.master, process.env)
      : logInWith(args.token ?? process.env.MESOSCTL_TOKEN));
    this.presenter(flags).outcome(login, `Logged in to ${login.master} as ${login.name}, until ${login.expires_at}.`);
  }
}
