import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, schedulerFlags } from '../../ui/flags.js';
import { APP_COLUMNS } from '../../ui/views/apps.js';

export default class AppList extends BaseCommand {
  static override summary = 'List the services and jobs';
  static override examples = ['mesosctl app list', 'mesosctl app list --json'];
  static override flags = { ...schedulerFlags, ...listFlags };

  async run(): Promise<void> {
    const { flags } = await this.parse(AppList);
    const whenEmpty = "No apps. 'mesosctl app deploy FILE' creates one.";
    await this.presenter(flags).list(await AppClient.of(await findTarget(flags)).list(), {
      columns: APP_COLUMNS,
      whenEmpty,
    });
  }
}
