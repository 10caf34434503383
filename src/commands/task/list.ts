import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import type { ListedState } from '../../core/client/reports/kept-tasks.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { parseTaskState } from '../../core/client/tasks/task-queries.js';
import { BaseCommand } from '../../ui/base-command.js';
import { frameworkFlag, listFlags, schedulerFlags } from '../../ui/flags.js';
import { TASK_COLUMNS } from '../../ui/views/tasks.js';

const stateFlag = Flags.custom<ListedState>({ parse: async (text) => parseTaskState(text) });

export default class TaskList extends BaseCommand {
  static override summary = 'List the tasks of every framework';
  static override examples = [
    'mesosctl task list',
    'mesosctl task list --state failed,lost --json',
    'mesosctl task list --framework spark -q | mesosctl task wait -',
  ];
  static override flags = {
    all: Flags.boolean({ char: 'a', summary: 'Include tasks that have ended' }),
    state: stateFlag({
      summary: 'Show only tasks in these states, such as queued, running or failed',
      helpValue: 'STATE',
      multiple: true,
      delimiter: ',',
    }),
    framework: frameworkFlag,
    agent: Flags.string({ summary: "Consider only this agent's tasks", helpValue: 'AGENT' }),
    ...schedulerFlags,
    ...listFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(TaskList);
    const tasks = await new TaskDirectory(await findTarget(flags)).list(flags);
    const whenEmpty = flags.all || flags.state ? 'No tasks.' : 'No active tasks. --all shows those that have ended.';
    await this.presenter(flags).list(tasks, { columns: TASK_COLUMNS, whenEmpty });
  }
}
