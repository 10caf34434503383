import { Args, Flags } from '@oclif/core';
import { findTarget } from '../core/client/contexts/target.js';
import { Operator } from '../core/client/operator.js';
import { reportMetrics, type MetricReport } from '../core/client/reports/metrics.js';
import { BaseCommand } from '../ui/base-command.js';
import { listFlags, masterFlags } from '../ui/flags.js';
import type { Listing } from '../ui/presenter.js';

const LISTING: Listing<MetricReport> = {
  columns: [
    { header: 'NAME', value: ({ name }) => name, whenNarrow: 'cut' },
    {
      header: 'VALUE',
      value: ({ value }) => value,
      pretty: ({ value }) => String(Number(value.toFixed(3))),
      align: 'right',
    },
  ],
  whenEmpty: 'No metric matches.',
};

export default class Metrics extends BaseCommand {
  static override summary = "Print a snapshot of the master's metrics, or an agent's";
  static override examples = [
    'mesosctl metrics tasks_',
    "mesosctl metrics 'master/task_*/reason_*'",
    'mesosctl metrics --agent S0',
  ];
  static override args = {
    pattern: Args.string({
      description: 'Show only names that contain this; * stands for anything',
      ignoreStdin: true,
    }),
  };
  static override flags = {
    agent: Flags.string({ summary: "Read this agent's metrics", helpValue: 'AGENT' }),
    ...masterFlags,
    ...listFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Metrics);
    const metrics = await reportMetrics(Operator.of(await findTarget(flags)), args.pattern, flags.agent);
    await this.presenter(flags).list(metrics, LISTING);
  }
}
