import { findTarget } from '../../core/client/contexts/target.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { pickToWaitFor } from '../../core/client/tasks/task-waiting.js';
import { systemClock } from '../../core/runtime/system.js';
import { BaseCommand } from '../../ui/base-command.js';
import { durationFlag, frameworkFlag, jsonFlag, schedulerFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { presentEnds } from '../../ui/tasks/ends.js';

export default class TaskWait extends BaseCommand {
  static override summary = 'Wait for a task to end, and exit with its code';
  static override description =
    "Exits as 'run' does: with the task's code, 128+n for signal n, 124 on --timeout, or 125 if the cluster could not " +
    'run it. Given several tasks, it waits for all and exits as the first that failed. A submitted task is ' +
    'waited for through all of its attempts, and gives the code of the last.';
  static override examples = [
    'mesosctl task wait backup --timeout 10m',
    'mesosctl task list -q | mesosctl task wait -',
  ];
  static override args = { task: idsArgument('Task') };
  static override flags = {
    timeout: durationFlag({ summary: 'Stop waiting after this long. The task is left running' }),
    framework: frameworkFlag,
    ...schedulerFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskWait);
    const words = await expandIds(args.task);
    const directory = new TaskDirectory(await findTarget(flags));
    const tasks = await pickToWaitFor(directory, words, { ...flags, clock: systemClock });
    await presentEnds(this.presenter(flags), directory, tasks, flags);
  }
}
