import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class AppResume extends AppChangeCommand {
  static override summary = 'Start a paused app again';
  static override description = 'Scheduled runs that fell due while it was paused are not made up.';
  static override examples = ['mesosctl app resume web'];
  static override args = { app: idsArgument('App') };
  static override flags = changeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppResume);
    const client = AppClient.of(await findTarget(flags));
    const ids = await client.pickIds(await expandIds(args.app));
    await this.change(client, { action: 'resume', ids }, flags);
  }
}
