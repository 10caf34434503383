import { stopDetached } from '../../core/daemon/stop-detached.js';
import { BaseCommand } from '../../ui/base-command.js';
import { describeStopped, stopFlags } from '../../ui/daemons/stopping.js';
import { withSpinner } from '../../ui/spinner.js';

export default class SchedulerStop extends BaseCommand {
  static override summary = 'Stop a scheduler that was started with --detach';
  static override description = 'Its tasks keep running, and it takes them over when it starts again.';
  static override examples = ['mesosctl scheduler stop', 'mesosctl scheduler stop --port 5055'];
  static override flags = stopFlags;

  async run(): Promise<void> {
    const { flags } = await this.parse(SchedulerStop);
    const stopped = await withSpinner('Stopping the scheduler', stopDetached('scheduler', flags, 'SIGTERM'));
    this.presenter(flags).outcome(stopped, describeStopped('scheduler', stopped));
  }
}
