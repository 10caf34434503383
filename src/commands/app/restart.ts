import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class AppRestart extends AppChangeCommand {
  static override summary = 'Replace every instance of an app, as a deploy would';
  static override description = 'It makes a new version with the same definition, so it is rolling and health-gated.';
  static override examples = [
    'mesosctl app restart web',
    'mesosctl app list -q | grep ^/shop/ | mesosctl app restart -',
  ];
  static override args = { app: idsArgument('App') };
  static override flags = changeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppRestart);
    const client = AppClient.of(await findTarget(flags));
    const ids = await client.pickIds(await expandIds(args.app));
    await this.change(client, { action: 'restart', ids }, flags);
  }
}
