import { findTarget } from '../../core/client/contexts/target.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { BaseCommand } from '../../ui/base-command.js';
import { frameworkFlag, jsonFlag, schedulerFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { taskFields } from '../../ui/views/tasks.js';

export default class TaskShow extends BaseCommand {
  static override summary = 'Show a task in full, with why it waits or how it ended';
  static override examples = [
    'mesosctl task show web-1',
    'mesosctl task list --state failed -q | mesosctl task show -',
  ];
  static override args = { task: idsArgument('Task') };
  static override flags = { framework: frameworkFlag, ...schedulerFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskShow);
    const words = await expandIds(args.task);
    const tasks = await new TaskDirectory(await findTarget(flags)).pick(words, flags.framework);
    this.presenter(flags).details(tasks, taskFields(tasks));
  }
}
