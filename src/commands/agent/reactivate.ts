import { findTarget } from '../../core/client/contexts/target.js';
import { pickAgentsOrIds } from '../../core/client/maintenance/agents.js';
import { Operator } from '../../core/client/operator.js';
import { UserError } from '../../core/runtime/errors.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { agentLabel, agentOutcome } from '../../ui/views/agents.js';

export default class AgentReactivate extends BaseCommand {
  static override summary = "Offer a deactivated or drained agent's resources again";
  static override examples = ['mesosctl agent reactivate node1'];
  static override args = { agent: idsArgument('Agent') };
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AgentReactivate);
    const operator = Operator.of(await findTarget(flags));
    const agents = await pickAgentsOrIds(operator, await expandIds(args.agent));
    const draining = agents.find(({ report }) => report?.state === 'draining');
    if (draining) {
      throw new UserError(`${agentLabel(draining)} is still draining, and a drain cannot be called off.`, {
        code: 'STILL_DRAINING',
        nextStep: `'mesosctl task list --agent ${draining.id}' shows what is left. Try again when it is drained.`,
      });
    }
    for (const agent of agents) {
      const isActive = agent.report?.state === 'active';
      if (!isActive)
        await operator.call({ type: 'REACTIVATE_AGENT', reactivate_agent: { agent_id: { value: agent.id } } });
      const remark = isActive ? `${agentLabel(agent)} was already active.` : `Reactivated ${agentLabel(agent)}.`;
      this.presenter(flags).outcome(agentOutcome(agent, 'active'), remark);
    }
  }
}
