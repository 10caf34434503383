import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { reservationsOn } from '../../core/client/reports/holdings.js';
import { readHoldings } from '../../core/client/allocation/reservation-changes.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { onlyAgentFlag, roleFlag } from '../../ui/sharing-flags.js';
import { RESERVATION_COLUMNS } from '../../ui/views/holdings.js';

export default class ReservationList extends BaseCommand {
  static override summary = 'List what each role has reserved on each agent';
  static override examples = ['mesosctl reservation list', 'mesosctl reservation list --agent node1 --json'];
  static override flags = {
    agent: onlyAgentFlag,
    role: roleFlag({ summary: 'Consider only this role' }),
    ...masterFlags,
    ...listFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ReservationList);
    const agents = await readHoldings(Operator.of(await findTarget(flags)), flags.agent);
    const reports = agents.flatMap(reservationsOn).map(({ report }) => report);
    const shown = reports.filter(({ role }) => role === (flags.role ?? role));
    const whenEmpty = "No reservations. 'mesosctl reservation create' makes one.";
    await this.presenter(flags).list(shown, { columns: RESERVATION_COLUMNS, whenEmpty });
  }
}
