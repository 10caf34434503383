import { Args } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { parseAmounts, readOneAgent, reserve } from '../../core/client/allocation/reservation-changes.js';
import { amountsIn } from '../../core/client/reports/values.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { prettyAmounts } from '../../ui/format.js';
import { diskRootFlag, roleArgument, roleFlag, targetAgentFlag } from '../../ui/sharing-flags.js';

export default class ReservationCreate extends BaseCommand {
  static override summary = "Reserve some of an agent's resources for a role";
  static override description =
    'Only that role and its subroles are offered them. They add to what it has reserved there already.';
  static override examples = [
    "mesosctl reservation create web 'cpus:2;mem:4GB' --agent node1",
    "mesosctl reservation create eng/ci 'cpus:1;ports:[31000-31009]' --from eng",
  ];
  static override args = {
    role: roleArgument(),
    amounts: Args.string({ description: "What to reserve, as 'cpus:2;mem:4GB'", required: true, ignoreStdin: true }),
  };
  static override flags = {
    agent: targetAgentFlag,
    from: roleFlag({ summary: "Refine this parent role's reservation, rather than take what is unreserved" }),
    'disk-root': diskRootFlag,
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const {
      args: { role, amounts },
      flags,
    } = await this.parse(ReservationCreate);
    const wanted = parseAmounts(amounts);
    const operator = Operator.of(await findTarget(flags));
    const on = await readOneAgent(operator, flags.agent);
    const reserved = amountsIn(
      await reserve(operator, on, role, wanted, { from: flags.from, diskRoot: flags['disk-root'] }),
    );
    const { id: agent_id, hostname } = on.agent;
    this.presenter(flags).outcome(
      { id: `${agent_id}/${role}`, role, agent_id, hostname, reserved },
      `Reserved ${prettyAmounts(reserved)} for '${role}' on ${hostname}.`,
    );
  }
}
