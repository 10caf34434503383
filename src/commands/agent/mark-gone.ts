import { findTarget } from '../../core/client/contexts/target.js';
import { pickAgentsOrIds } from '../../core/client/maintenance/agents.js';
import { Operator } from '../../core/client/operator.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { agentLabel, agentOutcome } from '../../ui/views/agents.js';

export default class AgentMarkGone extends BaseCommand {
  static override summary = 'Declare that an agent will never come back';
  static override description =
    'Frameworks are told that its tasks are gone, and it is shut down, now or whenever it returns. An unreachable ' +
    "agent is not listed, so give its whole id, which 'task list --all' shows.";
  static override examples = ['mesosctl agent mark-gone node1', 'mesosctl agent mark-gone S3 --yes'];
  static override args = { agent: idsArgument('Agent') };
  static override flags = { yes: yesFlag, ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AgentMarkGone);
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const agents = await pickAgentsOrIds(operator, await expandIds(args.agent));
    if (agents.length > 0)
      await confirm(
        `mark ${agents.map(agentLabel).join(', ')} gone for good, with every task there`,
        flags,
        target.master,
      );
    for (const agent of agents) {
      await operator.call({ type: 'MARK_AGENT_GONE', mark_agent_gone: { agent_id: { value: agent.id } } });
      this.presenter(flags).outcome(agentOutcome(agent, 'gone'), `Marked ${agentLabel(agent)} gone.`);
    }
  }
}
