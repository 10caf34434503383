import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { volumesOn } from '../../core/client/reports/holdings.js';
import { readHoldings } from '../../core/client/allocation/reservation-changes.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { onlyAgentFlag, roleFlag } from '../../ui/sharing-flags.js';
import { VOLUME_COLUMNS } from '../../ui/views/holdings.js';

export default class VolumeList extends BaseCommand {
  static override summary = 'List persistent volumes, and whether tasks are using them';
  static override examples = ['mesosctl volume list', 'mesosctl volume list --agent node1 --json'];
  static override flags = {
    agent: onlyAgentFlag,
    role: roleFlag({ summary: 'Consider only this role' }),
    ...masterFlags,
    ...listFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(VolumeList);
    const agents = await readHoldings(Operator.of(await findTarget(flags)), flags.agent);
    const reports = agents.flatMap(volumesOn).map(({ report }) => report);
    const shown = reports.filter(({ role }) => role === (flags.role ?? role));
    const whenEmpty = "No volumes. 'mesosctl volume create' makes one.";
    await this.presenter(flags).list(shown, { columns: VOLUME_COLUMNS, whenEmpty });
  }
}
