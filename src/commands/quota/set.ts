import { Flags } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { Operator } from '../../core/client/operator.js';
import {
  parseQuotaAmounts,
  type QuotaAmounts,
  quotaConfigs,
  unknownResources,
  updateQuota,
} from '../../core/client/allocation/quota-changes.js';
import { badValue } from '../../core/flags/bad-value.js';
import { BaseCommand } from '../../ui/base-command.js';
import { jsonFlag, masterFlags } from '../../ui/flags.js';
import { roleArgument } from '../../ui/sharing-flags.js';
import { prettyScalars } from '../../ui/views/roles.js';

const amountsFlag = Flags.custom<QuotaAmounts>({
  helpValue: 'AMOUNTS',
  parse: async (text) => parseQuotaAmounts(text),
});

function plain(amounts: QuotaAmounts = {}): Record<string, number> {
  return Object.fromEntries(Object.entries(amounts).map(([name, { value }]) => [name, value]));
}

export default class QuotaSet extends BaseCommand {
  static override summary = 'Guarantee resources to a role, or limit what it may hold';
  static override description =
    "Quota covers a role with its subroles. Whichever of --guarantee and --limit you leave out stays as it is; 'none' clears one. No running task is stopped.";
  static override examples = [
    "mesosctl quota set web --guarantee 'cpus:4;mem:8GB' --limit 'cpus:16;mem:32GB'",
    'mesosctl quota set eng/batch --limit cpus:8',
  ];
  static override args = { role: roleArgument() };
  static override flags = {
    guarantee: amountsFlag({ summary: 'What is kept free for the role', aliases: ['guarantees'] }),
    limit: amountsFlag({ summary: 'The most that it may hold', aliases: ['limits'] }),
    force: Flags.boolean({
      summary: 'Allow a guarantee beyond the cluster, or a limit below what is in use',
      default: false,
    }),
    ...masterFlags,
    json: jsonFlag,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(QuotaSet);
    const { role } = args;
    if (!flags.guarantee && !flags.limit)
      throw badValue('There is nothing to set.', "Give --guarantee or --limit, as in --limit 'cpus:8;mem:16GB'.");
    const operator = Operator.of(await findTarget(flags));
    const [unknown] = flags.force ? [] : await unknownResources(operator, { ...flags.guarantee, ...flags.limit });
    if (unknown)
      throw badValue(
        `No agent has an amount of '${unknown}'.`,
        'The usual names are cpus, mem, disk and gpus. To set it all the same, add --force.',
      );
    const old = (await quotaConfigs(operator)).find((config) => config.role === role);
    const [guarantees, limits] = [flags.guarantee ?? old?.guarantees, flags.limit ?? old?.limits];
    await updateQuota(operator, [{ role, guarantees, limits }], flags.force);
    const [guarantee, limit] = [plain(guarantees), plain(limits)];
    const remark = `Role '${role}' is guaranteed ${prettyScalars(guarantee) || 'nothing'}, and its limit is ${prettyScalars(limit) || 'none'}.`;
    this.presenter(flags).outcome({ role, guarantee, limit }, remark);
  }
}
