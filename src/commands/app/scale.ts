import { Args } from '@oclif/core';
import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { parsedFrom } from '../../core/flags/bad-value.js';
import { integer } from '../../core/flags/value-types.js';
import { INSTANCES_MAX } from '../../core/scheduler/apps/deployable.js';
import { AppChangeCommand, changeFlags } from '../../ui/apps/change-command.js';
import { expandIds } from '../../ui/ids.js';

export default class AppScale extends AppChangeCommand {
  static override summary = 'Change how many instances of a service or a worker run';
  static override description =
    'Those that stay are not restarted. The next deploy goes back to the number in its file.';
  static override examples = ['mesosctl app scale web 5', 'mesosctl app scale web 20 --dry-run'];
  static override args = {
    app: Args.string({
      description: 'App id or unique prefix; - reads them from stdin',
      required: true,
      ignoreStdin: true,
    }),
    instances: Args.string({ description: 'How many should run', required: true, ignoreStdin: true }),
  };
  static override flags = changeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppScale);
    const instances = parsedFrom('INSTANCES', () => integer(0, INSTANCES_MAX).parse(args.instances, () => undefined));
    const client = AppClient.of(await findTarget(flags));
    const ids = await client.pickIds(await expandIds([args.app]));
    await this.change(client, { action: 'scale', ids, instances }, flags);
  }
}
