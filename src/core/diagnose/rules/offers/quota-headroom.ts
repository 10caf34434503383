import { Resources } from '../../../resources/resources.js';
import { isStrictSubrole } from '../../../resources/roles.js';
import { SECOND } from '../../../runtime/clock.js';
import { counted } from '../../../runtime/plurals.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { amountsText, frameworksText, listed, withoutRoles } from '../../words.js';
import {
  activeAgents,
  activeFrameworks,
  dealingsIn,
  latestTime,
  scalarsOf,
  unusedIn,
  USABLE_MIN,
  WAITED_MIN,
  type Waiter,
  waitersIn,
} from './demand.js';

/** If the allocator logs its rounds, a framework that one round has passed over has waited long enough. */
const ALLOCATION_INTERVAL = SECOND;

interface Guarantee {
  readonly quota: Known<'quota'>;
  readonly unmet: Resources;
}

const isWithin = (role: string, parent: string): boolean => role === parent || isStrictSubrole(role, parent);

/** A parent's guarantee includes those of its children. */
function unmetGuarantees(facts: Facts): Guarantee[] {
  const inOrder = facts.of('quota').sort((a, b) => a.lastSeen - b.lastSeen);
  const quotas = [...new Map(inOrder.map((quota) => [quota.role, quota])).values()].filter(
    ({ guarantees }) => !guarantees.isEmpty,
  );
  const [frameworks, agents] = [facts.of('framework'), activeAgents(facts)];
  const consumedBy = (role: string): Resources => {
    const said = inOrder.findLast((quota) => quota.role === role && quota.consumed)?.consumed;
    const used = frameworks
      .filter(({ roles, isCompleted }) => !isCompleted && roles?.some((each) => isWithin(each, role)))
      .flatMap((each) => each.used ?? []);
    const reserved = agents.flatMap(({ total }) =>
      [...total.byReservedRole()].flatMap(([owner, resources]) => (isWithin(owner, role) ? [resources] : [])),
    );
    const [inUse, setAside] = [scalarsOf(Resources.sum(used)), scalarsOf(Resources.sum(reserved))];
    return said ?? inUse.plus(setAside.minus(inUse));
  };
  return quotas
    .filter(({ role }) => !quotas.some((other) => other.role !== role && isWithin(role, other.role)))
    .map((quota) => ({ quota, unmet: withoutRoles(quota.guarantees).minus(consumedBy(quota.role)) }))
    .filter(({ unmet }) => !unmet.isEmpty);
}

function wording(guarantees: readonly Guarantee[], idle: string, others: string): Pick<Conclusion, 'summary' | 'fix'> {
  const roles = listed(guarantees.map(({ quota }) => `'${quota.role}'`));
  const whose = listed(guarantees.map(({ quota }) => `role '${quota.role}' (${amountsText(quota.guarantees)})`));
  return {
    summary: `${idle} held back to cover the unused quota guarantee of ${whose || 'some role'}, and so not offered to ${others || 'other roles'}.`,
    fix: `Lower or remove the guarantee${roles ? ` of ${roles}` : " ('mesosctl role list' shows whose it is)"}, or add capacity. A quota limit caps a role without holding anything back.`,
  };
}

/** From the allocator's own word that it holds resources back. */
function observed(facts: Facts, guarantees: readonly Guarantee[]): Conclusion | undefined {
  const [held] = facts.of('heldBack').sort((a, b) => b.lastSeen - a.lastSeen);
  if (!held) return undefined;
  const waiters = waitersIn(facts).filter(({ seen }) => seen < held.lastSeen);
  const isFlowing = dealingsIn(facts).some((dealings) => dealings.lastSeen('offered') > held.firstSeen);
  const where = held.agentCount ? ` on ${counted(held.agentCount, 'agent')}` : '';
  return {
    severity: waiters.length > 0 ? 'error' : isFlowing ? 'info' : 'warning',
    ...wording(guarantees, `Idle resources (${amountsText(held.resources)}${where}) are`, frameworksText(waiters)),
    from: [held, ...guarantees.map(({ quota }) => quota), ...waiters.flatMap(({ asks }) => asks)],
  };
}

/** From the figures alone, where no log says so. */
function computed(facts: Facts, guarantees: readonly Guarantee[]): Conclusion | undefined {
  const agents = activeAgents(facts);
  const isOutside = (role: string): boolean => !guarantees.some(({ quota }) => isWithin(role, quota.role));
  const from = guarantees.map(({ quota }) => quota);
  if (agents.length === 0) {
    const roles = facts
      .of('role')
      .filter(({ name, frameworkIds, allocated }) => isOutside(name) && frameworkIds.length > 0 && allocated.isEmpty);
    const others = `${listed(roles.map(({ name }) => `role '${name}'`))}, where frameworks have nothing`;
    return roles.length > 0
      ? { severity: 'warning', ...wording(guarantees, 'Idle resources may be', others), from: [...from, ...roles] }
      : undefined;
  }
  const free = unusedIn(agents);
  const unmet = Resources.sum(guarantees.map((guarantee) => guarantee.unmet));
  const isAllHeld = Object.entries(USABLE_MIN).some(
    ([name, least]) => free.scalar(name) >= least && free.scalar(name) - unmet.scalar(name) < least,
  );
  const frameworks = activeFrameworks(facts).filter(({ roles }) => roles?.every(isOutside) ?? true);
  const [now, [round]] = [latestTime(facts), facts.of('allocationRound')];
  const hasWaited = ({ time }: Waiter): boolean =>
    time === undefined || now - time >= WAITED_MIN || (round?.lastTime ?? 0) - time >= ALLOCATION_INTERVAL;
  const waiters =
    facts.of('framework').length > 0
      ? frameworks.filter(({ offered }) => !offered?.scalar('cpus') || !offered.scalar('mem'))
      : waitersIn(facts).filter(hasWaited);
  if (!isAllHeld || waiters.length === 0) return undefined;
  const idle = `Going by the figures, idle resources (${amountsText(free.intersection(unmet))}) are`;
  return {
    severity: 'warning',
    ...wording(guarantees, idle, frameworksText(waiters)),
    from: [...from, ...frameworks, ...agents],
  };
}

function check(facts: Facts): Conclusion[] {
  const guarantees = unmetGuarantees(facts);
  const conclusion = observed(facts, guarantees) ?? (guarantees.length > 0 ? computed(facts, guarantees) : undefined);
  return conclusion ? [conclusion] : [];
}

export const quotaHeadroom: Rule = {
  code: 'quota-headroom',
  title: "Idle resources are held back for another role's quota guarantee",
  explanation:
    'The allocator keeps enough free to meet every guarantee, even that of a role with no framework. When the unused guarantees are as large as what is free, other roles get no offers from a cluster that looks idle. Lower the guarantee, use a limit instead, or add agents. A saved /state has no quota in it, so give /roles or /quota with it.',
  stage: 'offering',
  explains: ['offer-starvation', 'offer-hoarding', 'insufficient-resources'],
  check,
};
