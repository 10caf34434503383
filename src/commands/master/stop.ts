import { stopDetached } from '../../core/daemon/stop-detached.js';
import { BaseCommand } from '../../ui/base-command.js';
import { describeStopped, stopFlags } from '../../ui/daemons/stopping.js';
import { withSpinner } from '../../ui/spinner.js';

export default class MasterStop extends BaseCommand {
  static override summary = 'Stop a master that was started with --detach';
  static override description = 'Tasks keep running, and their agents rejoin when the master starts again.';
  static override examples = ['mesosctl master stop', 'mesosctl master stop --port 6060'];
  static override flags = stopFlags;

  async run(): Promise<void> {
    const { flags } = await this.parse(MasterStop);
    const stopped = await withSpinner('Stopping the master', stopDetached('master', flags, 'SIGTERM'));
    this.presenter(flags).outcome(stopped, describeStopped('master', stopped));
  }
}
