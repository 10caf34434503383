import type { Caller } from '../../access/guard.js';
import { WEIGHT_DEFAULT } from '../../allocator/roles.js';
import { jsonReply } from '../../net/http/replies.js';
import { get } from '../../net/http/router.js';
import type { LegacyObject } from '../../protocol/legacy-json.js';
import type { Resource, Role } from '../../protocol/messages.js';
import { type Amounts, amountsFromWire, inUnits } from '../../resources/amounts.js';
import { Quantities } from '../../resources/quantities.js';
import { fromMilli } from '../../resources/scalar.js';
import type { MasterContext } from '../context.js';
import { type RoleUsage, usageByRole } from '../sharing/role-usage.js';
import type { ApiSurface } from './surface.js';

function heldBy({ allocated, offered }: RoleUsage): Amounts {
  const held = new Quantities(allocated);
  for (const [name, milli] of offered) held.adjust(name, milli);
  return held;
}

function weightOf({ allocator }: MasterContext, name: string): number {
  return allocator.roles.find(name)?.node.weight ?? WEIGHT_DEFAULT;
}

function roleJson(context: MasterContext, name: string, usage: RoleUsage): LegacyObject {
  const { guarantees, limits } = context.registry.quotas.rows.get(name) ?? {};
  return {
    name,
    weight: weightOf(context, name),
    quota: {
      role: name,
      guarantee: inUnits(amountsFromWire(guarantees)),
      limit: inUnits(amountsFromWire(limits)),
      consumed: inUnits(usage.consumed),
    },
    resources: inUnits(heldBy(usage)),
    allocated: inUnits(usage.allocated),
    offered: inUnits(usage.offered),
    reserved: inUnits(usage.reserved),
    frameworks: usage.frameworkIds,
  };
}

/** Only scalars have a total that can be written as a resource. */
function roleView(context: MasterContext, name: string, usage: RoleUsage): Role {
  const scalars = [...heldBy(usage)].filter(([each]) => context.allocator.roles.total.has(each));
  return {
    name,
    weight: weightOf(context, name),
    frameworks: usage.frameworkIds.map((value) => ({ value })),
    resources: scalars.map(([each, milli]): Resource => ({
      name: each,
      type: 'SCALAR',
      scalar: { value: fromMilli(milli) },
    })),
  };
}

export function rolesApi(context: MasterContext): ApiSurface {
  const listed = <View>(
    caller: Caller,
    view: (context: MasterContext, name: string, usage: RoleUsage) => View,
  ): View[] => {
    const permit = context.guard.permitOf(caller);
    const roles = [...usageByRole(context)].filter(([name]) => permit.may('view_roles', name));
    return roles.map(([name, usage]) => view(context, name, usage));
  };
  return {
    calls: { GET_ROLES: (_call, caller) => ({ type: 'GET_ROLES', get_roles: { roles: listed(caller, roleView) } }) },
    routes: [get('/roles', (caller) => jsonReply({ roles: listed(caller, roleJson) }))],
  };
}
