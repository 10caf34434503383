import { AppClient } from '../../core/client/apps/app-client.js';
import { findTarget } from '../../core/client/contexts/target.js';
import { ridingOutRestarts } from '../../core/client/polling.js';
import { TaskDirectory } from '../../core/client/tasks/task-directory.js';
import { UserError } from '../../core/runtime/errors.js';
import { systemClock } from '../../core/runtime/system.js';
import { changeFlags } from '../../ui/apps/change-command.js';
import { unlessStopped } from '../../ui/signals.js';
import { placementFlags } from '../../ui/tasks/attached-command.js';
import { BaseCommand } from '../../ui/base-command.js';
import { durationFlag, jsonFlag, schedulerFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { presentEnds } from '../../ui/tasks/ends.js';

function leftRunning(ids: readonly string[], exitCode: number): UserError {
  const nextStep = `Nothing was killed. 'mesosctl task wait' and 'mesosctl task kill' take ${ids.join(' ')}.`;
  return new UserError('Stopped waiting. The run goes on.', { code: 'INTERRUPTED', nextStep, exitCode });
}

export default class AppRun extends BaseCommand {
  static override summary = "Run a job now, print the run's id, and exit with its code";
  static override description = "It waits through all of the run's attempts, and exits as 'task wait' does.";
  static override examples = ['mesosctl app run backup', 'mesosctl app run backup --no-wait | mesosctl task logs -f -'];
  static override args = { app: idsArgument('App') };
  static override flags = {
    wait: changeFlags.wait,
    timeout: durationFlag({ summary: 'Stop waiting after this long, and exit 124. The run goes on' }),
    queue: placementFlags.queue,
    ...schedulerFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AppRun);
    const [directory, presenter] = [new TaskDirectory(await findTarget(flags)), this.presenter(flags)];
    const client = new AppClient(directory.scheduler);
    const ids: string[] = [];
    for (const appId of await client.pickIds(await expandIds(args.app))) {
      const run = await client.run(appId, flags);
      ids.push(run.id);
      if (!flags.json || !flags.wait) presenter.data(run, run.id);
    }
    if (!flags.wait || ids.length === 0) return;
    const ended = ridingOutRestarts(systemClock, () => directory.pick(ids)).then((tasks) =>
      presentEnds(presenter, directory, tasks, { ...flags, explainsWaits: true }),
    );
    await unlessStopped(ended, (exitCode) => leftRunning(ids, exitCode));
  }
}
