import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import type { AppHistoryReport } from '../../core/client/reports/apps.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, schedulerFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { HISTORY_COLUMNS, historyRows } from '../../ui/views/apps.js';

export default class AppHistory extends BaseCommand {
  static override summary = "Show an app's versions, deployments and runs, oldest first";
  static override description = "With --json it also has each version's definition, and each deployment's steps.";
  static override examples = [
    'mesosctl app history web',
    `mesosctl app history web --json | jq '.versions[-1].changes'`,
  ];
  static override args = { app: idsArgument('App') };
  static override flags = { ...schedulerFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppHistory);
    const [client, presenter] = [AppClient.of(await findTarget(flags)), this.presenter(flags)];
    const histories: AppHistoryReport[] = [];
    for (const id of await client.pickIds(await expandIds(args.app))) histories.push(await client.history(id));
    if (flags.json) presenter.details(histories, []);
    else await presenter.table(histories.flatMap(historyRows), { columns: HISTORY_COLUMNS, whenEmpty: 'No apps.' });
  }
}
