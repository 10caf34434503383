import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget, schedulerOf } from '../../core/client/contexts/target.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { confirm } from '../../ui/confirm.js';
import { yesFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class AppDestroy extends AppChangeCommand {
  static override summary = "Kill an app's tasks, and forget it with its history";
  static override description = "'app pause' stops an app and keeps it.";
  static override examples = ['mesosctl app destroy web', 'mesosctl app list -q | mesosctl app destroy --yes -'];
  static override args = { app: idsArgument('App') };
  static override flags = { yes: yesFlag, ...changeFlags };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppDestroy);
    const target = await findTarget(flags);
    const client = AppClient.of(target);
    const apps = await client.pick(await expandIds(args.app));
    const ids = apps.map(({ id }) => id);
    const taskCount = apps.reduce((sum, { active_tasks }) => sum + active_tasks, 0);
    if (apps.length > 0 && !flags['dry-run'])
      await confirm(`destroy ${ids.join(', ')} and kill ${counted(taskCount, 'task')}`, flags, schedulerOf(target));
    await this.change(client, { action: 'destroy', ids }, flags);
  }
}
