import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { pickEach } from '../../core/client/pick.js';
import { AGENT_NAMING, reportAgents } from '../../core/client/reports/agents.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';
import { AGENT_FIELDS } from '../../ui/views/agents.js';

export default class AgentShow extends BaseCommand {
  static override summary = 'Show an agent in full';
  static override description = 'An agent also goes by its hostname, its address, or the end of its id.';
  static override examples = ['mesosctl agent show S0', 'mesosctl agent show node1.example.com --json'];
  static override args = { agent: idsArgument('Agent') };
  static override flags = { ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AgentShow);
    const words = await expandIds(args.agent);
    const agents = reportAgents(await Operator.of(await findTarget(flags)).read('get_agents'));
    this.presenter(flags).details(pickEach(words, agents, AGENT_NAMING), AGENT_FIELDS);
  }
}
