import { once } from 'node:events';
import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { KeptTaskOutput } from '../../core/client/tasks/kept-task-output.js';
import { isKept, isMasters } from '../../core/client/reports/kept-tasks.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { TaskOutput } from '../../core/client/tasks/task-output.js';
import type { master } from '../../core/protocol/messages.js';
import { systemClock } from '../../core/runtime/system.js';
import { BaseCommand } from '../../ui/base-command.js';
import { frameworkFlag, schedulerFlags } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

async function print(chunks: AsyncIterable<Uint8Array>): Promise<void> {
  for await (const chunk of chunks) if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
}

export default class TaskLogs extends BaseCommand {
  static override summary = "Print a task's output, byte for byte";
  static override description =
    "It is read from the task's sandbox, on its agent. Several tasks' output comes one after another. Of a submitted " +
    "task it is the last attempt's; ID.1, ID.2 and so on name the others.";
  static override examples = ['mesosctl task logs web-1', 'mesosctl task logs -f --stderr web-1'];
  static override args = { task: idsArgument('Task') };
  static override flags = {
    follow: Flags.boolean({ char: 'f', summary: 'Keep printing until the task ends' }),
    stderr: Flags.boolean({ summary: "Print the task's stderr, not its stdout" }),
    framework: frameworkFlag,
    ...schedulerFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskLogs);
    const words = await expandIds(args.task);
    const directory = new TaskDirectory(await findTarget(flags));
    const name = flags.stderr ? 'stderr' : 'stdout';
    const remark = (text: string): void => this.presenter().remark(text);
    let cluster: master.Response.GetState | undefined;
    for (const task of await directory.pick(words, flags.framework)) {
      const onDropped = (bytes: number): void =>
        remark(`Skipping ${counted(bytes, 'byte')} of ${task.id}'s output, which rotation has dropped.`);
      if (isKept(task)) {
        const output = new KeptTaskOutput(directory, task, { name, clock: systemClock, onDropped, remark });
        await print(flags.follow ? output.follow() : output.read());
      } else if (isMasters(task)) {
        cluster ??= { get_agents: await directory.operator.read('get_agents') };
        const output = new TaskOutput(cluster, directory.operator.access, task, name, onDropped);
        await print(flags.follow ? output.follow(directory.operator, systemClock) : output.read());
      }
    }
  }
}
