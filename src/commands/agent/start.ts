import { AGENT_FLAGS } from '../../core/flags/agent-flags.js';
import { DAEMON_FLAG_SYNTAX, DaemonCommand, describeFlags } from '../../ui/daemons/start-command.js';

export default class AgentStart extends DaemonCommand {
  static override summary = 'Run an agent';
  static override description = `SIGTERM stops it and leaves its tasks running. SIGUSR1 kills them and leaves the cluster.\n\n${DAEMON_FLAG_SYNTAX}`;
  static override usage = 'agent start [--detach] [FLAG...]';
  static override examples = [
    'mesosctl agent start',
    "mesosctl agent start --detach --master=127.0.0.1:6060 --resources='cpus:4;mem:8192' --attributes=rack:r1",
  ];
  static override flags = describeFlags(AGENT_FLAGS);

  protected readonly kind = 'agent';
}
