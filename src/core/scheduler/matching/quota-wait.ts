// Why a task that an agent has room for is offered nothing, where quota can tell.
import type { RoleReport } from '../../client/reports/roles.js';
import { isStrictSubrole } from '../../resources/roles.js';
import { fromMilli, toMilli } from '../../resources/scalar.js';
import type { TaskNeeds } from './needs.js';
import { amountOf } from './wording.js';

export type RoleQuota = Pick<RoleReport, 'name' | 'guarantee' | 'limit' | 'consumed'>;

const SEE_QUOTA = "See 'mesosctl quota list'.";

function overLimit({ name, limit, consumed }: RoleQuota, resource: string, asked: number): string | undefined {
  const [most, used] = [limit[resource], consumed[resource] ?? 0];
  if (most === undefined || toMilli(used) + asked <= toMilli(most)) return undefined;
  const figures = `its limit of ${resource} is ${amountOf(resource, most)}, and the task asks for ${amountOf(resource, fromMilli(asked))}`;
  return asked > toMilli(most)
    ? `Waiting for role '${name}' to be given a higher limit: ${figures}.`
    : `Waiting for role '${name}' to use less than its ${amountOf(resource, used)}: ${figures}.`;
}

export function describeQuotaWait({ role, task }: TaskNeeds, roles: readonly RoleQuota[]): string | undefined {
  const asked = Object.entries(task.scalars).filter(([, amount]) => amount > 0);
  const isOwn = ({ name }: RoleQuota): boolean => name === role || isStrictSubrole(role, name);
  const [limited] = roles
    .filter(isOwn)
    .flatMap((quota) => asked.flatMap(([resource, amount]) => overLimit(quota, resource, amount) ?? []));
  if (limited) return `${limited} ${SEE_QUOTA}`;
  const isOwed = ({ guarantee, consumed }: RoleQuota): boolean =>
    asked.some(([resource]) => (guarantee[resource] ?? 0) > (consumed[resource] ?? 0));
  const owed = roles.find((quota) => !isOwn(quota) && isOwed(quota));
  return (
    owed &&
    `Waiting for an offer. There is room, but it may be kept for the guarantee of role '${owed.name}', or on offer to another framework. ${SEE_QUOTA}`
  );
}
