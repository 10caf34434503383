import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import { type Naming, pickEach } from '../../core/client/pick.js';
import { quotaConfigs, updateQuota } from '../../core/client/allocation/quota-changes.js';
import type { quota } from '../../core/protocol/messages.js';
import { BaseCommand } from '../../ui/base-command.js';
import { confirm } from '../../ui/confirm.js';
import { jsonFlag, masterFlags, yesFlag } from '../../ui/flags.js';
import { expandIds, idsArgument } from '../../ui/ids.js';

const NAMING: Naming<quota.QuotaConfig> = {
  noun: 'quota',
  listCommand: 'mesosctl quota list',
  idOf: ({ role }) => role,
  namesOf: () => [],
  describe: ({ role }) => role,
};

export default class QuotaRemove extends BaseCommand {
  static override summary = "Remove a role's guarantee and limit";
  static override examples = ['mesosctl quota remove web', 'mesosctl quota list -q | mesosctl quota remove --yes -'];
  static override args = { role: idsArgument('Role') };
  static override flags = { yes: yesFlag, ...masterFlags, json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(QuotaRemove);
    const words = await expandIds(args.role);
    const target = await findTarget(flags);
    const operator = Operator.of(target);
    const roles = pickEach(words, await quotaConfigs(operator), NAMING).map(({ role }) => role);
    if (roles.length === 0) return;
    // Removing quota loses nothing, so only a guess at what was meant needs confirming.
    if (words.some((word) => !roles.includes(word)))
      await confirm(`remove the quota of ${roles.join(', ')}`, flags, target.master);
    await updateQuota(
      operator,
      roles.map((role) => ({ role })),
    );
    for (const role of roles) this.presenter(flags).outcome({ role }, `Role '${role}' has no quota now.`);
  }
}
