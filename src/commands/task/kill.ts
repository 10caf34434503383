import { findTarget, schedulerOf } from '../../core/client/contexts/target.js';
import { ridingOutRestarts } from '../../core/client/polling.js';
import { hasEnded, isKept, type KeptTask, type ListedTask } from '../../core/client/reports/kept-tasks.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { UserError } from '../../core/runtime/errors.js';
import { systemClock } from '../../core/runtime/system.js';
import { BaseCommand } from '../../ui/base-command.js';
import { canAsk, confirm } from '../../ui/confirm.js';
import { jsonFlag, schedulerFlags, yesFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

function notOurs({ id, framework_id, framework_name }: ListedTask): UserError {
  const owner = framework_name ? `${framework_name} (${framework_id})` : framework_id;
  return new UserError(`The task ${id} belongs to the framework ${owner}, and only that can kill it.`, {
    code: 'NOT_OUR_TASK',
    nextStep:
      "Nothing was killed. Stop it through that framework (Ctrl-C, for 'run' or 'map'; --scheduler, for one that " +
      `'scheduler start' runs), or end all of its tasks with 'mesosctl framework teardown ${framework_id}'.`,
  });
}

function describeKill(task: KeptTask): string {
  if (hasEnded(task)) return `Killed ${task.id}, which was waiting to run.`;
  return task.kind === 'instance' ? `Killing ${task.id}. Its app will replace it.` : `Killing ${task.id}.`;
}

export default class TaskKill extends BaseCommand {
  static override summary = "Kill one of the built-in scheduler's tasks";
  static override description =
    "A submitted task or a job's run is not tried again, and the tasks that come after it fail. An app's instance is " +
    "replaced. This returns once the kill is stored; 'task wait' waits for the end.";
  static override examples = [
    'mesosctl task kill backup',
    'mesosctl task list --state queued -q | mesosctl task kill -',
  ];
  static override args = { task: idsArgument('Task') };
  static override flags = {
    yes: { ...yesFlag, summary: 'On a terminal, do not ask about tasks that are named by less than their ids' },
    ...schedulerFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TaskKill);
    const words = await expandIds(args.task);
    const target = await findTarget(flags);
    const directory = new TaskDirectory(target);
    const [ended, active] = [new Array<ListedTask>(), new Array<ListedTask>()];
    for (const task of await directory.pick(words)) (hasEnded(task) ? ended : active).push(task);
    const foreign = active.find((task) => !isKept(task));
    if (foreign) throw notOurs(foreign);
    const ids = active.map(({ id }) => id);
    if (canAsk() && ids.some((id) => !words.includes(id)))
      await confirm(`kill ${ids.length === 1 ? ids[0] : counted(ids.length, 'task')}`, flags, schedulerOf(target));

    const kill = (): Promise<{ tasks: KeptTask[] }> => directory.scheduler.request('POST', '/tasks/kill', { ids });
    const killed = ids.length > 0 ? (await ridingOutRestarts(systemClock, kill)).tasks : [];
    const presenter = this.presenter(flags);
    for (const task of ended) presenter.outcome(task, `${task.id} had already ended.`);
    for (const task of killed) presenter.outcome(task, describeKill(task));
  }
}
