import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { reportAgents } from '../../core/client/reports/agents.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { AGENT_COLUMNS } from '../../ui/views/agents.js';

export default class AgentList extends BaseCommand {
  static override summary = 'List agents, with what is used of what they have';
  static override examples = ['mesosctl agent list', "mesosctl agent list --json | jq '.[].total.cpus'"];
  static override flags = { ...masterFlags, ...listFlags };

  async run(): Promise<void> {
    const { flags } = await this.parse(AgentList);
    const agents = reportAgents(await Operator.of(await findTarget(flags)).read('get_agents'));
    const whenEmpty = "No agents. 'mesosctl agent start' starts one.";
    await this.presenter(flags).list(agents, { columns: AGENT_COLUMNS, whenEmpty });
  }
}
