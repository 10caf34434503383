import { logOut } from '../../core/client/trust/logging-in.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';

export default class ClusterLogout extends BaseCommand {
  static override summary = "Delete this user's key and certificate for a secure cluster";
  static override description = 'Its context goes too, unless that has a credential or a scheduler of its own.';
  static override examples = ['mesosctl cluster logout', 'mesosctl cluster logout --context prod'];
  static override flags = { context: masterFlags.context, master: masterFlags.master, json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(ClusterLogout);
    const { master, principal } = logOut(flags, process.env);
    this.presenter(flags).outcome({ master, principal }, `Logged out of ${master}.`);
  }
}
