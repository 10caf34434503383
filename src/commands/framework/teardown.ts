import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { pickEach } from '../../core/client/pick.js';
import { FRAMEWORK_NAMING, reportFrameworks, type FrameworkReport } from '../../core/client/reports/frameworks.js';
import { printable } from '../../core/flags/printable.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

function label({ name, id }: FrameworkReport): string {
  return printable(`${name} (${id})`);
}

export default class FrameworkTeardown extends BaseCommand {
  static override summary = 'Kill every task of a framework, and remove it for good';
  static override description = 'It can never subscribe again with the same id.';
  static override examples = [
    'mesosctl framework teardown spark',
    'mesosctl framework list -q | mesosctl framework teardown --yes -',
  ];
  static override args = { framework: idsArgument('Framework') };
  static override flags = { yes: yesFlag, ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(FrameworkTeardown);
    const words = await expandIds(args.framework);
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const frameworks = pickEach(words, reportFrameworks(await operator.read('get_state')), FRAMEWORK_NAMING);
    const current = frameworks.filter(({ state }) => state !== 'completed');
    const taskCount = current.reduce((sum, { active_tasks }) => sum + active_tasks, 0);
    if (current.length > 0)
      await confirm(
        `tear down ${current.map(label).join(', ')} and kill ${counted(taskCount, 'task')}`,
        flags,
        target.master,
      );

    const presenter = this.presenter(flags);
    for (const framework of frameworks) {
      const { id, name, active_tasks } = framework;
      const isCurrent = current.includes(framework);
      if (isCurrent) await operator.call({ type: 'TEARDOWN', teardown: { framework_id: { value: id } } });
      const remark = isCurrent ? `Tore down ${label(framework)}.` : `${label(framework)} had already completed.`;
      presenter.outcome({ id, name, killed_tasks: active_tasks }, remark);
    }
  }
}
