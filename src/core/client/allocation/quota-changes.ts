// Reads the amounts of a quota from a command line, and sets them on the master.
import { badValue } from '../../flags/bad-value.js';
import { parseSize } from '../../flags/units.js';
import type { quota, Value } from '../../protocol/messages.js';
import { UserError } from '../../runtime/errors.js';
import { readQuotaRefusal } from '../mesos-phrases.js';
import type { Operator } from '../operator.js';

export type QuotaAmounts = Readonly<Record<string, Value.Scalar>>;

const FORM = "Give amounts such as 'cpus:8;mem:16GB', or none.";

/** `cpus:8;mem:16GB`, or with `,` and `=` as other tools write it. `none` is no amounts at all. */
export function parseQuotaAmounts(text: string): QuotaAmounts {
  if (text.trim() === 'none') return {};
  const entries = text
    .split(/[;,]/)
    .filter((item, index) => index === 0 || item.trim() !== '')
    .map((item): [string, Value.Scalar] => {
      const [, name, amount = ''] = /^\s*([^\s:=]+)\s*[:=]\s*(\S+)\s*$/.exec(item) ?? [];
      if (name === 'mem' || name === 'disk') return [name, { value: parseSize(amount) }];
      if (name && /^(\d+\.?\d*|\.\d+)$/.test(amount)) return [name, { value: Number(amount) }];
      throw badValue(`'${item}' is not an amount of a resource.`, FORM);
    });
  const amounts = Object.fromEntries(entries);
  if (Object.keys(amounts).length < entries.length) throw badValue(`'${text}' names a resource twice.`, FORM);
  return amounts;
}

export async function quotaConfigs(operator: Operator): Promise<readonly quota.QuotaConfig[]> {
  return (await operator.read('get_quota')).status.configs ?? [];
}

/** A config with neither guarantees nor limits removes its role's quota. */
export async function updateQuota(
  operator: Operator,
  quota_configs: readonly quota.QuotaConfig[],
  force = false,
): Promise<void> {
  try {
    await operator.call({ type: 'UPDATE_QUOTA', update_quota: { quota_configs, force } });
  } catch (cause) {
    if (!(cause instanceof UserError) || cause.code !== 'CALL_REFUSED') throw cause;
    const { reason, mayForce } = readQuotaRefusal(cause.message);
    const nextStep = mayForce
      ? 'Nothing was changed. Change the amounts, or repeat the command with --force.'
      : "Nothing was changed. 'mesosctl quota list' shows what is set.";
    throw new UserError(`The master refused that quota: ${reason}.`, { code: 'QUOTA_REFUSED', nextStep, cause });
  }
}

/** Names that no agent has, which in a limit are more likely a slip than a wish: `cpu`, `memory`. */
export async function unknownResources(operator: Operator, amounts: QuotaAmounts): Promise<string[]> {
  const unusual = Object.keys(amounts).filter((name) => !['cpus', 'mem', 'disk', 'gpus'].includes(name));
  if (unusual.length === 0) return [];
  const { agents = [] } = await operator.read('get_agents');
  const scalars = agents.flatMap(({ total_resources = [] }) => total_resources).filter(({ type }) => type === 'SCALAR');
  return unusual.filter((name) => !scalars.some((resource) => resource.name === name));
}
