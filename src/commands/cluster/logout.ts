import { logOut } from '../../core/client/trust/logging-in.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';

export default class ClusterLogout extends BaseCommand {
  static override summary = "Delete this user's key and certificate for a secure cluster";
  static override description = 'Its context goes too, unless that has a credential or a scheduler of its own.';
  static override examples = ['mesosctl cluster logout', 'mesosctl cluster logout --context prod'];
  static override flags = { context: masterFlags.context, master: masterFlags.master, yes: yesFlag, json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(ClusterLogout);
    const { master, principal } = await logOut(flags, process.env, (login) =>
      confirm(`delete the key of '${login.principal}' for ${login.master}`, flags),
    );
    this.presenter(flags).outcome({ master, principal }, `Logged out of ${master}.`);
  }
}
