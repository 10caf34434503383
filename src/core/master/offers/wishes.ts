import type { AgentTest, Minimums } from '../../allocator/profiles.js';
import type { MasterFlags } from '../../flags/master-flags.js';
import { rolesOf } from '../../protocol/frameworks.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { FrameworkInfo, scheduler } from '../../protocol/messages.js';
import { firstProblem, within } from '../../protocol/problems.js';
import { amountsFromWire } from '../../resources/amounts.js';
import { frameworkProblem, unlistedRoleProblem, unsubscribedRoleProblem } from '../validation/framework.js';
import { compileOfferConstraints } from './constraints.js';

/** What a framework has said of the offers it wants, beyond its roles. */
export interface OfferWishes {
  /** As it gave them. */
  readonly offerConstraints?: scheduler.OfferConstraints;
  readonly constraints?: ReadonlyMap<string, AgentTest>;
  readonly minimums?: ReadonlyMap<string, Minimums>;
}

function minimumsOf({ offer_filters = {} }: FrameworkInfo): Map<string, Minimums> {
  const minimums = new Map<string, Minimums>();
  for (const [role, { min_allocatable_resources: given }] of Object.entries(offer_filters)) {
    const each = given?.quantities?.map(({ quantities }) => amountsFromWire(quantities)) ?? [];
    if (each.some((amounts) => amounts.size === 0 || [...amounts.values()].some((milli) => !(milli >= 0)))) {
      throw new MalformedError(
        `The min_allocatable_resources of role '${role}' must each name a resource, and none may be negative`,
      );
    }
    if (given) minimums.set(role, each);
  }
  return minimums;
}

/** Checks all that a SUBSCRIBE or an UPDATE_FRAMEWORK says by itself. Gives the framework's wishes, or what is wrong. */
export function readWishes(call: scheduler.Call.UpdateFramework, flags: MasterFlags): OfferWishes | string {
  const { framework_info: info, suppressed_roles, offer_constraints } = call;
  const problem =
    frameworkProblem(info) ??
    firstProblem(rolesOf(info), (role) => unlistedRoleProblem(role, flags.roles)) ??
    within('Cannot suppress', unsubscribedRoleProblem(info, suppressed_roles)) ??
    within(
      'Cannot constrain offers',
      unsubscribedRoleProblem(info, Object.keys(offer_constraints?.role_constraints ?? {})),
    );
  if (problem) return problem;
  try {
    const constraints = compileOfferConstraints(offer_constraints, flags.offer_constraints_re2_max_program_size);
    return { offerConstraints: offer_constraints, constraints, minimums: minimumsOf(info) };
  } catch (error) {
    if (error instanceof MalformedError) return error.message;
    throw error;
  }
}
