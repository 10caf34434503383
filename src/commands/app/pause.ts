import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class AppPause extends AppChangeCommand {
  static override summary = "Stop an app's tasks and its schedule, and keep its definition";
  static override description = "It stays paused, even through a deploy, until 'app resume'.";
  static override examples = ['mesosctl app pause web'];
  static override args = { app: idsArgument('App') };
  static override flags = changeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppPause);
    const client = AppClient.of(await findTarget(flags));
    const ids = await client.pickIds(await expandIds(args.app));
    await this.change(client, { action: 'pause', ids }, flags);
  }
}
