import { findTarget } from '../../core/client/contexts/target.js';
import { idOfMachine, MaintenancePlan } from '../../core/client/maintenance/plan.js';
import { Operator } from '../../core/client/operator.js';
import { UserError } from '../../core/runtime/errors.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class MaintenanceStop extends BaseCommand {
  static override summary = 'Bring a machine up again, and take it out of the schedule';
  static override description = 'Agents may then join from it. They do not start by themselves.';
  static override examples = ['mesosctl maintenance stop node1'];
  static override args = { machine: idsArgument('Machine') };
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(MaintenanceStop);
    const words = await expandIds(args.machine);
    const operator = Operator.of(await findTarget(flags));
    const machines = (await MaintenancePlan.read(operator)).pickScheduled(words);
    const notDown = machines.find(({ state }) => state !== 'down');
    if (notDown) {
      throw new UserError(`${notDown.id} is scheduled, but is not down.`, {
        code: 'NOT_DOWN',
        nextStep: `'mesosctl maintenance schedule --cancel ${notDown.id}' takes it out of the schedule.`,
      });
    }
    if (machines.length > 0)
      await operator.call({ type: 'STOP_MAINTENANCE', stop_maintenance: { machines: machines.map(idOfMachine) } });
    for (const { id } of machines)
      this.presenter(flags).outcome({ id, state: 'up' }, `Brought ${id} up. Its agents can be started again.`);
  }
}
