import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { reportFrameworks } from '../../core/client/reports/frameworks.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { FRAMEWORK_COLUMNS } from '../../ui/views/frameworks.js';

export default class FrameworkList extends BaseCommand {
  static override summary = 'List frameworks, with what they use';
  static override examples = ['mesosctl framework list', 'mesosctl framework list --all --json'];
  static override flags = {
    all: Flags.boolean({ char: 'a', summary: 'Include frameworks that have completed' }),
    ...masterFlags,
    ...listFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(FrameworkList);
    const frameworks = reportFrameworks(await Operator.of(await findTarget(flags)).read('get_state'));
    const shown = frameworks.filter(({ state }) => flags.all || state !== 'completed');
    const whenEmpty = flags.all ? 'No frameworks.' : 'No frameworks. --all shows those that have completed.';
    await this.presenter(flags).list(shown, { columns: FRAMEWORK_COLUMNS, whenEmpty });
  }
}
