import { Flags } from '@oclif/core';
import { stopDetached } from '../../core/daemon/stop-detached.js';
import { BaseCommand } from '../../ui/base-command.js';
import { describeStopped, stopFlags } from '../../ui/daemons/stopping.js';
import { withSpinner } from '../../ui/spinner.js';

export default class AgentStop extends BaseCommand {
  static override summary = 'Stop an agent that was started with --detach';
  static override description = 'The tasks of checkpointing frameworks keep running, for the next agent to take over.';
  static override examples = ['mesosctl agent stop', 'mesosctl agent stop --port 5052 --kill-tasks'];
  static override flags = {
    ...stopFlags,
    'kill-tasks': Flags.boolean({ summary: "Kill the agent's tasks and leave the cluster" }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(AgentStop);
    const signal = flags['kill-tasks'] ? 'SIGUSR1' : 'SIGTERM';
    const stopped = await withSpinner('Stopping the agent', stopDetached('agent', flags, signal));
    this.presenter(flags).outcome(stopped, describeStopped('agent', stopped));
  }
}
