import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { reportRoles } from '../../core/client/reports/roles.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { ROLE_COLUMNS } from '../../ui/views/roles.js';

export default class RoleList extends BaseCommand {
  static override summary = 'List roles, with their share and use beside their guarantee and limit';
  static override description =
    "A role's figures include its subroles'. Its share is the largest fraction of any one resource that it uses.";
  static override examples = ['mesosctl role list', "mesosctl role list --json | jq '.[] | {name, share}'"];
  static override flags = { ...masterFlags, ...listFlags };

  async run(): Promise<void> {
    const { flags } = await this.parse(RoleList);
    const roles = await reportRoles(Operator.of(await findTarget(flags)));
    const whenEmpty = 'No roles. One appears once a framework, a weight, a quota or a reservation names it.';
    await this.presenter(flags).list(roles, { columns: ROLE_COLUMNS, whenEmpty });
  }
}
