import { Flags } from '@oclif/core';
import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class AppRollback extends AppChangeCommand {
  static override summary = 'Go back to an earlier version of an app';
  static override description =
    'It cancels a deployment that has not ended. If there is none, it goes to the last good version that was different. ' +
    'After a failed deploy, which goes back by itself, it changes nothing unless --to is given.';
  static override examples = ['mesosctl app rollback web', 'mesosctl app rollback web --to 3'];
  static override args = { app: idsArgument('App') };
  static override flags = {
    to: Flags.integer({ summary: "The version, as 'app history' numbers them", helpValue: 'N', min: 1 }),
    ...changeFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppRollback);
    const client = AppClient.of(await findTarget(flags));
    const ids = await client.pickIds(await expandIds(args.app));
    await this.change(client, { action: 'rollback', ids, version: flags.to }, flags);
  }
}
