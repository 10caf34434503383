import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { hasQuota, reportRoles } from '../../core/client/reports/roles.js';
import { BaseCommand } from '../../ui/base-command.js';
import { listFlags, masterFlags } from '../../ui/flags.js';
import { QUOTA_COLUMNS } from '../../ui/views/roles.js';

export default class QuotaList extends BaseCommand {
  static override summary = 'List guarantees and limits, beside what each role consumes';
  static override description = 'A role consumes all that is reserved for it, and what it uses besides.';
  static override examples = ['mesosctl quota list'];
  static override flags = { ...masterFlags, ...listFlags };

  async run(): Promise<void> {
    const { flags } = await this.parse(QuotaList);
    const roles = (await reportRoles(Operator.of(await findTarget(flags)))).filter(hasQuota);
    const quotas = roles.map(({ name: role, guarantee, limit, consumed }) => ({ role, guarantee, limit, consumed }));
    await this.presenter(flags).list(quotas, {
      columns: QUOTA_COLUMNS,
      whenEmpty: "No role has quota. 'mesosctl quota set' gives one.",
    });
  }
}
