import { findTarget } from '../../core/client/contexts/target.js';
import { idOfMachine, MaintenancePlan } from '../../core/client/maintenance/plan.js';
import { Operator } from '../../core/client/operator.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { counted } from '../../ui/format.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

export default class MaintenanceStart extends BaseCommand {
  static override summary = 'Take a scheduled machine down';
  static override description =
    "Its agents are shut down, its tasks are lost, and no agent may join from it until 'maintenance stop'.";
  static override examples = ['mesosctl maintenance start node1', 'mesosctl maintenance start node1 node2 --yes'];
  static override args = { machine: idsArgument('Machine') };
  static override flags = { yes: yesFlag, ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(MaintenanceStart);
    const words = await expandIds(args.machine);
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const machines = (await MaintenancePlan.read(operator)).pickScheduled(words);
    const up = machines.filter(({ state }) => state !== 'down');
    if (up.length > 0) {
      const agents = counted(up.flatMap(({ agent_ids }) => agent_ids).length, 'agent');
      await confirm(
        `take down ${up.map(({ id }) => id).join(', ')} and end every task on ${agents}`,
        flags,
        target.master,
      );
      await operator.call({ type: 'START_MAINTENANCE', start_maintenance: { machines: up.map(idOfMachine) } });
    }
    for (const { id, state, agent_ids } of machines) {
      const remark =
        state === 'down' ? `${id} was already down.` : `Took ${id} down, with ${counted(agent_ids.length, 'agent')}.`;
      this.presenter(flags).outcome({ id, state: 'down', agent_ids }, remark);
    }
  }
}
