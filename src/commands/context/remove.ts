import { Args } from '@oclif/core';
import { Contexts, LOCAL_CONTEXT } from '../../core/client/contexts/contexts.js';
import { loginsLeftBy } from '../../core/client/contexts/login-contexts.js';
import { Logins } from '../../core/client/trust/logins.js';
import { badValue } from '../../core/flags/bad-value.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, yesFlag } from '../../ui/flags.js';
import { expandIds } from '../../ui/ids.js';
import { describeCurrent } from '../../ui/views/contexts.js';

export default class ContextRemove extends BaseCommand {
  static override summary = "Forget a cluster's name, and its login";
  static override description =
    'The cluster and the file of credentials are left alone. A login that no other context uses is deleted, after asking.';
  static override examples = ['mesosctl context remove staging'];
  static override args = {
    context: Args.string({
      description: 'Its name; - reads them from stdin',
      required: true,
      multiple: true,
      ignoreStdin: true,
    }),
  };
  static override flags = { yes: yesFlag, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ContextRemove);
    const [contexts, presenter] = [new Contexts(process.env), this.presenter(flags)];
    const removed = [...new Set(await expandIds(args.context))].map((name) => contexts.get(name));
    if (removed.includes(LOCAL_CONTEXT))
      throw badValue(`The context '${LOCAL_CONTEXT.name}' is always there.`, 'Leave it out. Nothing was removed.');
    const logins = loginsLeftBy(removed, process.env);
    const masters = logins.map(({ master }) => master).join(', ');
    const names = removed.map(({ name }) => `'${name}'`).join(', ');
    if (logins.length > 0) await confirm(`remove ${names} and delete the login to ${masters}`, flags);

    const wasCurrent = removed.some(({ name }) => name === contexts.currentName());
    for (const login of logins) new Logins(process.env).remove(login);
    for (const context of removed) {
      contexts.remove(context);
      presenter.outcome({ name: context.name, master: context.master }, `Removed the context '${context.name}'.`);
    }
    if (wasCurrent && !flags.json) presenter.remark(describeCurrent(LOCAL_CONTEXT.name, process.env));
  }
}
