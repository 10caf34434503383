import { SCHEDULER_FLAGS } from '../../core/flags/scheduler-flags.js';
import { describeFlags } from '../../ui/daemons/flag-help.js';
import { DaemonCommand } from '../../ui/daemons/start-command.js';

export default class SchedulerStart extends DaemonCommand {
  static override summary = 'Run the built-in scheduler on its own, for an Apache Mesos master';
  static override description =
    "A mesosctl master has one already. The 'app' and 'task' commands reach this one with --scheduler or " +
    "MESOSCTL_SCHEDULER. Flags have the syntax of a master's, and MESOS_<FLAG> variables set them too.";
  static override usage = 'scheduler start [FLAGS]';
  static override examples = [
    'mesosctl scheduler start --master=10.0.0.1:5050',
    'mesosctl scheduler start --detach --master=10.0.0.1:5050,10.0.0.2:5050 --work_dir=/var/lib/mesosctl-scheduler',
  ];
  static override flags = describeFlags(SCHEDULER_FLAGS);

  protected readonly kind = 'scheduler';
}
