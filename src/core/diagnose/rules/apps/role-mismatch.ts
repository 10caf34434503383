import type { Resources } from '../../../resources/resources.js';
import { ancestorRoles, DEFAULT_ROLE } from '../../../resources/roles.js';
import type { Workload } from '../../../scheduler/apps/app.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed, withoutRoles } from '../../words.js';
import { appName, type Decline, mayBeSame, standingDeclines } from './declines.js';
import { blockedBy, nameOf, untriedIn } from './trials.js';

/** DC/OS reserves its public agents for this role as a matter of course. */
export const PUBLIC_AGENTS_ROLE = 'slave_public';

function rolesText(roles: readonly string[]): string {
  return listed(
    roles.map((role) => (role === DEFAULT_ROLE ? 'unreserved resources (*)' : `resources reserved for role '${role}'`)),
  );
}

function rolesOf(resources: Resources): string[] {
  return [...new Set(resources.items.map(({ kind }) => kind.reservedRole ?? DEFAULT_ROLE))];
}

function fixFor(accepted: readonly string[], present: readonly string[]): string {
  const [wanted] = accepted;
  if (wanted !== undefined && !accepted.includes(DEFAULT_ROLE))
    return `Add "*" to acceptedResourceRoles, or reserve resources for '${wanted}' on an agent (--resources='cpus(${wanted}):N;mem(${wanted}):N', or --default_role) and register the scheduler in that role (Marathon's --mesos_role).`;
  const roles =
    listed(present.filter((role) => !accepted.includes(role)).map((role) => `"${role}"`)) || "the agents' role";
  return `Add ${roles} to acceptedResourceRoles (or to Marathon's --default_accepted_resource_roles), with the scheduler in that role (--mesos_role, or the app's role), or add an agent with unreserved resources.`;
}

function isForRoles({ fact, offered }: Decline<'amountDecline'>): boolean {
  if (!offered) return fact.isAllUncounted;
  const counted = offered.filter(
    ({ kind }) => fact.acceptedRoles?.includes(kind.reservedRole ?? DEFAULT_ROLE) ?? !fact.isAllUncounted,
  );
  return withoutRoles(offered).contains(fact.needed) && !withoutRoles(counted).contains(fact.needed);
}

function* declined(facts: Facts): Generator<Conclusion> {
  const amounts = standingDeclines(facts, 'amountDecline');
  const forRoles = amounts.filter(isForRoles);
  const offers = new Set(forRoles.map(({ fact }) => fact.offerId));
  const others = [
    ...amounts,
    ...standingDeclines(facts, 'constraintDecline'),
    ...standingDeclines(facts, 'portDecline'),
  ];
  const otherwise = [...new Set(others.filter(({ fact }) => !offers.has(fact.offerId)).map(({ appId }) => appId))];
  for (const { fact, appId, hostname, offered, from } of forRoles) {
    const { acceptedRoles: accepted = [] } = fact;
    const present = offered ? rolesOf(offered) : [];
    const accepts = accepted.length > 0 ? `accepts only ${rolesText(accepted)}` : 'accepts only some roles';
    const has = offered
      ? `the offer${hostname ? ` of ${hostname}` : ''} holds ${rolesText(present)}`
      : 'what is offered is under other roles';
    yield {
      // Where other offers got past the roles, these are just the agents that it is not meant for.
      severity: otherwise.some((other) => mayBeSame(other, appId)) ? 'info' : 'error',
      summary: `${appName(appId)} ${accepts}, but ${has}, so the cpus and mem that are there do not count.`,
      fix: fixFor(accepted, present),
      from,
      about: `${appId} ${accepted.join()}`,
    };
  }
}

/** A scheduler is offered what is unreserved, and what is reserved for its role or for one above it. */
function isNeverOffered({ role, acceptedResourceRoles: accepted }: Workload): boolean {
  return (
    role !== undefined &&
    accepted !== undefined &&
    ![DEFAULT_ROLE, role, ...ancestorRoles(role)].some((each) => accepted.includes(each))
  );
}

function* defined(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('definition').filter(({ workload }) => isNeverOffered(workload))) {
    const { role, acceptedResourceRoles: accepted = [] } = fact.workload;
    yield {
      summary: `${nameOf(fact.workload)} runs in role '${role}' but accepts only ${rolesText(accepted)}, which that role is never offered.`,
      fix: `Set acceptedResourceRoles to ["*"] or ["${role}"], or change its role to '${accepted[0]}'.`,
      from: [fact],
    };
  }
  for (const fact of untriedIn(facts)) {
    const { format, role, acceptedResourceRoles: accepted = [DEFAULT_ROLE] } = fact.workload;
    if (accepted.includes(DEFAULT_ROLE) || format === 'task' || isNeverOffered(fact.workload)) continue;
    yield {
      severity: role !== undefined || accepted.includes(PUBLIC_AGENTS_ROLE) ? 'info' : 'warning',
      summary: `${nameOf(fact.workload)} accepts only ${rolesText(accepted)}. Agents reserve nothing by default, so unless one has been set up for that, it will wait for ever.`,
      fix: fixFor(accepted, []),
      from: [fact],
    };
  }
}

function* check(facts: Facts): Generator<Conclusion> {
  yield* declined(facts);
  yield* defined(facts);
  for (const { fact, needs, refusals, summary } of blockedBy(facts, 'role')) {
    const accepted = needs.acceptedRoles ?? [...new Set([DEFAULT_ROLE, needs.role])];
    const present = [...new Set(refusals.flatMap(({ host }) => rolesOf(host.total)))];
    yield {
      summary: `${summary} It can use only ${rolesText(accepted)}, and there it finds ${rolesText(present)}.`,
      fix: fixFor(accepted, present),
      from: [fact],
    };
  }
  for (const fact of facts.of('rolesRejected'))
    yield {
      summary: `The scheduler refuses roles that it would never be offered: ${fact.words}.`,
      fix: "Accept only \"*\" and the scheduler's own role in acceptedResourceRoles, or change that role (Marathon's --mesos_role, or the app's role).",
      from: [fact],
    };
}

export const roleMismatch: Rule = {
  code: 'role-mismatch',
  title: 'The resources on offer are under roles that an app does not accept',
  explanation:
    "Marathon counts only resources whose role is in the app's acceptedResourceRoles, where * means unreserved. It then reports 0.0 cpus and 0.0 mem for an agent that is idle, and the app waits for ever. Accept the role that the agents have, or reserve resources for the one that the app wants and register the scheduler in it.",
  stage: 'offering',
  explains: ['insufficient-resources'],
  check,
};
