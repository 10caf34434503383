import { MASTER_FLAGS } from '../../core/flags/master-flags.js';
import { DAEMON_FLAG_SYNTAX, DaemonCommand, describeFlags } from '../../ui/daemons/start-command.js';

export default class MasterStart extends DaemonCommand {
  static override summary = 'Run a master';
  static override description = DAEMON_FLAG_SYNTAX;
  static override usage = 'master start [--detach] [FLAG...]';
  static override examples = [
    'mesosctl master start',
    'mesosctl master start --secure --ip=10.0.0.1 --detach',
    'mesosctl master start --detach --port=6060 --work_dir=/var/lib/mesos',
  ];
  static override flags = describeFlags(MASTER_FLAGS);

  protected readonly kind = 'master';
}
