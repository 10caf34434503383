import { Flags } from '@oclif/core';
import { LOCAL_CONTEXT } from '../../core/client/contexts/contexts.js';
import { bringClusterUp, LOCAL_AGENTS_MAX, type ClusterUp as Outcome } from '../../core/daemon/local-cluster-up.js';
import { PORT_MAX } from '../../core/flags/addresses.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { withSpinner } from '../../ui/spinner.js';
import { howToReach } from '../../ui/views/contexts.js';

function describe({ master, daemons, startedCount }: Outcome): string {
  const agents = counted(daemons.length - 1, 'agent');
  const lines = [`The cluster is ${startedCount === 0 ? 'already ' : ''}up: a master at ${master} and ${agents}.`];
  if (startedCount < daemons.length) lines.push("Running daemons keep their flags until 'mesosctl cluster down'.");
  lines.push(howToReach({ name: LOCAL_CONTEXT.name, master }, process.env) ?? 'Try it: mesosctl run -- echo hello');
  return lines.join('\n');
}

export default class ClusterUp extends BaseCommand {
  static override summary = 'Start a local cluster in the background';
  static override description =
    'Returns once every agent has joined. Daemons that are already running are left as they are. MESOS_* variables and contexts are ignored.';
  static override examples = ['mesosctl cluster up', "mesosctl cluster up --agents 3 --resources 'cpus:2;mem:2048'"];
  static override flags = {
    agents: Flags.integer({ summary: 'How many agents', helpValue: 'N', default: 1, min: 1, max: LOCAL_AGENTS_MAX }),
    resources: Flags.string({
      summary: 'What each agent offers. What is left out is detected',
      helpValue: 'RESOURCES',
    }),
    port: Flags.integer({
      summary: "The master's port, with the agents on those after it; 0 takes any free ports [default: 5050]",
      helpValue: 'PORT',
      min: 0,
      max: PORT_MAX,
    }),
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ClusterUp);
    const up = await withSpinner('Starting the cluster', bringClusterUp(flags, process.env));
    this.presenter(flags).outcome({ master: up.master, daemons: up.daemons }, describe(up));
  }
}
