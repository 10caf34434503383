import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { reportCluster, type ClusterReport } from '../../core/client/reports/cluster.js';
import type { DetachedDaemon } from '../../core/daemon/detached-records.js';
import { LocalCluster } from '../../core/daemon/local-cluster.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import type { Field } from '../../ui/presenter.js';
import { amountsField } from '../../ui/views/fields.js';

const FIELDS: readonly Field<ClusterReport>[] = [
  { header: 'master', value: ({ master }) => master },
  {
    header: 'agents',
    value: ({ agents }) => agents,
    pretty: (cluster) => `${cluster.agents} (${cluster.active_agents} active)`,
  },
  { header: 'frameworks', value: ({ frameworks }) => frameworks },
  { header: 'active_tasks', value: ({ active_tasks }) => active_tasks },
  amountsField('total', ({ total }) => total),
  amountsField('used', ({ used }) => used),
];

function daemonField({ kind, address, pid, log_file }: DetachedDaemon): Field<ClusterReport> {
  return { header: 'daemon', value: () => `${kind} at ${address}, pid ${pid}, log ${log_file}` };
}

export default class ClusterStatus extends BaseCommand {
  static override summary = 'Say whether the cluster is up, and how much of it is in use';
  static override description =
    "Without --master or --context, a running cluster of 'cluster up' comes before variables and the current context. Exits 3 if it is down.";
  static override examples = ['mesosctl cluster status', 'mesosctl cluster status --json'];
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(ClusterStatus);
    const local = new LocalCluster(process.env);
    const localMaster = local.master()?.address;
    const isNamed = (flags.master ?? flags.context) !== undefined;
    const cluster = await reportCluster(
      Operator.of(await findTarget(isNamed ? flags : { ...flags, master: localMaster })),
    );
    const daemons = cluster.master === localMaster ? local.daemons() : [];
    this.presenter(flags).details([{ ...cluster, daemons }], [...FIELDS, ...daemons.map(daemonField)]);
  }
}
