import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, schedulerFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { APP_FIELDS, APP_RUN_COLUMNS, APP_TASK_COLUMNS } from '../../ui/views/apps.js';

export default class AppShow extends BaseCommand {
  static override summary = 'Show an app in full: its tasks, its last failure, and why any instance waits';
  static override examples = ['mesosctl app show web', `mesosctl app show web --json | jq -r '.tasks[].host'`];
  static override args = { app: idsArgument('App') };
  static override flags = { ...schedulerFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppShow);
    const [client, presenter] = [AppClient.of(await findTarget(flags)), this.presenter(flags)];
    for (const [index, id] of (await client.pickIds(await expandIds(args.app))).entries()) {
      const app = await client.show(id);
      if (index > 0) presenter.gap();
      presenter.details([app], APP_FIELDS);
      await presenter.section(app.tasks, APP_TASK_COLUMNS);
      await presenter.section(app.runs, APP_RUN_COLUMNS);
    }
  }
}
