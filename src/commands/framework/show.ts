import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { pickEach } from '../../core/client/pick.js';
import { FRAMEWORK_NAMING, reportFrameworks } from '../../core/client/reports/frameworks.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { FRAMEWORK_FIELDS } from '../../ui/views/frameworks.js';

export default class FrameworkShow extends BaseCommand {
  static override summary = 'Show a framework in full';
  static override examples = ['mesosctl framework show spark'];
  static override args = { framework: idsArgument('Framework') };
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(FrameworkShow);
    const words = await expandIds(args.framework);
    const frameworks = reportFrameworks(await Operator.of(await findTarget(flags)).read('get_state'));
    this.presenter(flags).details(pickEach(words, frameworks, FRAMEWORK_NAMING), FRAMEWORK_FIELDS);
  }
}
