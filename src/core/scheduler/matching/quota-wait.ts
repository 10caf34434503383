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
    : `Waiting for role '${name}' to use less: it uses ${amountOf(resource, used)}, ${figures}.`;
}

function askedBy({ task }: TaskNeeds): [resource: string, amount: number][] {
  return Object.entries(task.scalars).filter(([, amount]) => amount > 0);
}

function covers({ name }: RoleQuota, role: string): boolean {
  return name === role || isStrictSubrole(role, name);
}

/** A limit holds whether or not an agent has room. */
export function describeLimitWait(needs: TaskNeeds, roles: readonly RoleQuota[]): string | undefined {
  const [reason] = roles
    .filter((quota) => covers(quota, needs.role))
    .flatMap((quota) => askedBy(needs).flatMap(([resource, amount]) => overLimit(quota, resource, amount) ?? []));
  return reason && `${reason} ${SEE_QUOTA}`;
}

function describeGuaranteeWait(needs: TaskNeeds, roles: readonly RoleQuota[]): string | undefined {
  const isOwed = ({ guarantee, consumed }: RoleQuota): boolean =>
    askedBy(needs).some(([resource]) => (guarantee[resource] ?? 0) > (consumed[resource] ?? 0));
  const owed = roles.find((quota) => !covers(quota, needs.role) && isOwed(quota));
  return (
    owed &&
    `Waiting for an offer. There is room, but it may be kept for the guarantee of role '${owed.name}', or on offer to another framework. ${SEE_QUOTA}`
  );
}

export function describeQuotaWait(needs: TaskNeeds, roles: readonly RoleQuota[]): string | undefined {
  return describeLimitWait(needs, roles) ?? describeGuaranteeWait(needs, roles);
}
