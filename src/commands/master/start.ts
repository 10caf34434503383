import { MASTER_FLAGS } from '../../core/flags/master-flags.js';
import { DAEMON_FLAG_SYNTAX, describeFlags } from '../../ui/daemons/flag-help.js';
import { DaemonCommand } from '../../ui/daemons/start-command.js';

export default class MasterStart extends DaemonCommand {
  static override summary = "Run a master, which shares out the cluster's resources";
  static override description = `It needs no flag. It then serves only this machine, on port 5050. With --secure and --ip, other machines can join.\n${DAEMON_FLAG_SYNTAX}`;
  static override usage = 'master start [FLAGS]';
  static override examples = [
    'mesosctl master start',
    'mesosctl master start --secure --ip=10.0.0.1 --detach',
    'mesosctl master start --detach --port=6060 --work_dir=/var/lib/mesos',
  ];
  static override flags = describeFlags(MASTER_FLAGS);

  protected readonly kind = 'master';
}
