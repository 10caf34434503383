import { findTarget } from '../../core/client/contexts/target.js';
import { MaintenancePlan } from '../../core/client/maintenance/plan.js';
import { Operator } from '../../core/client/operator.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { MACHINE_LISTING } from '../../ui/views/maintenance.js';

export default class MaintenanceStatus extends BaseCommand {
  static override summary = 'List the machines that are scheduled or down, with what frameworks have answered';
  static override examples = ['mesosctl maintenance status', "mesosctl maintenance status --json | jq '.[].answers'"];
  static override flags = { ...masterFlags, ...listFlags };

  async run(): Promise<void> {
    const { flags } = await this.parse(MaintenanceStatus);
    const plan = await MaintenancePlan.read(Operator.of(await findTarget(flags)));
    await this.presenter(flags).list(plan.report(), MACHINE_LISTING);
  }
}
