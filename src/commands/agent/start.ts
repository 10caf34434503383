import { AGENT_FLAGS } from '../../core/flags/agent-flags.js';
import { DAEMON_FLAG_SYNTAX, describeFlags } from '../../ui/daemons/flag-help.js';
import { DaemonCommand } from '../../ui/daemons/start-command.js';

export default class AgentStart extends DaemonCommand {
  static override summary = "Run an agent, which offers this machine's resources and runs its tasks";
  static override description = `It needs no flag. It then detects its resources, and joins the master on this machine. SIGTERM stops it and leaves its tasks running. SIGUSR1 kills them and leaves the cluster.\n${DAEMON_FLAG_SYNTAX}`;
  static override usage = 'agent start [FLAGS]';
  static override examples = [
    'mesosctl agent start',
    'ssh master1 mesosctl cluster token | mesosctl agent start --detach --join -',
    "mesosctl agent start --detach --master=127.0.0.1:6060 --resources='cpus:4;mem:8192' --attributes=rack:r1",
  ];
  static override flags = describeFlags(AGENT_FLAGS);

  protected readonly kind = 'agent';
}
