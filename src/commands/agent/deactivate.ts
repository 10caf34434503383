import { findTarget } from '../../core/client/contexts/target.js';
import { pickAgentsOrIds } from '../../core/client/maintenance/agents.js';
import { Operator } from '../../core/client/operator.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { agentLabel, agentOutcome } from '../../ui/views/agents.js';

export default class AgentDeactivate extends BaseCommand {
  static override summary = "Stop offering an agent's resources, and leave its tasks running";
  static override description = "It stays so, through restarts too, until 'agent reactivate'.";
  static override examples = ['mesosctl agent deactivate node1'];
  static override args = { agent: idsArgument('Agent') };
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AgentDeactivate);
    const operator = Operator.of(await findTarget(flags));
    for (const agent of await pickAgentsOrIds(operator, await expandIds(args.agent))) {
      await operator.call({ type: 'DEACTIVATE_AGENT', deactivate_agent: { agent_id: { value: agent.id } } });
      this.presenter(flags).outcome(agentOutcome(agent, 'deactivated'), `Deactivated ${agentLabel(agent)}.`);
    }
  }
}
