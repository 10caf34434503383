// Why a task asked for more than its offers held: the wrong role, a port that was not there, or simply too much.
import type { Resources } from '../../../resources/resources.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { fromMilli } from '../../../resources/scalar.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { amountsText, listed, taskName, withoutRoles } from '../../words.js';
import { definedShortages } from '../apps/verdicts.js';
import { refusalsIn } from './refusals.js';
import { neverPlaced } from './small-offers.js';

export interface Gap {
  readonly fact: Known<'shortfall'>;
  readonly from: Conclusion['from'];
  /** Not in the offer under any role. */
  readonly absent: Resources;
  /** In the offer, but not under the role that was asked for. */
  readonly misfiled: Resources;
}

export function gapsIn(facts: Facts): Gap[] {
  const alike = ({ needed, available }: Known<'shortfall'>): string => `${needed.toString()} ${available.toString()}`;
  return refusalsIn(facts.of('shortfall'), alike).map(({ fact, from }) => {
    const { needed, available, isCutShort } = fact;
    // What the text may have lost is not held against the offer.
    const names = new Set(available.items.map(({ kind }) => kind.name));
    const judged = needed.filter(({ kind }) => !isCutShort || names.has(kind.name));
    const absent = withoutRoles(judged).minus(withoutRoles(available));
    const absentNames = new Set(absent.items.map(({ kind }) => kind.name));
    return { fact, from, absent, misfiled: judged.minus(available).filter(({ kind }) => !absentNames.has(kind.name)) };
  });
}

function rolesText(resources: Resources, byAllocation: boolean): string {
  const describe = ({ kind }: Resources['items'][number]): string => {
    const [reservation] = kind.reservations.slice(-1);
    if (byAllocation) return `allocated to '${kind.allocationRole ?? DEFAULT_ROLE}'`;
    if (!reservation) return 'unreserved (*)';
    return `reserved for role '${reservation.role}'${reservation.principal ? ` by '${reservation.principal}'` : ''}`;
  };
  return listed([...new Set(resources.items.map(describe))]);
}

function* wrongRoles(facts: Facts): Generator<Conclusion> {
  for (const { fact, from, misfiled } of gapsIn(facts)) {
    if (misfiled.isEmpty) continue;
    const names = new Set(misfiled.items.map(({ kind }) => kind.name));
    const offered = fact.available.filter(({ kind }) => names.has(kind.name));
    const byAllocation = offered.unallocated().contains(misfiled.unallocated());
    const [asked, has] = [rolesText(misfiled, byAllocation), rolesText(offered, byAllocation)];
    yield {
      summary: `${taskName(fact.taskId)} asks for ${listed([...names])} that are ${asked}, but the offer has them ${has}. The amounts are not the problem.`,
      fix: `Have the scheduler copy the role and reservation of each offered resource onto the task's, which here means asking for resources that are ${has}. It must split an amount that no one role covers.`,
      from,
    };
  }
}

function* tooMuch(facts: Facts): Generator<Conclusion> {
  for (const { fact, from, absent } of gapsIn(facts)) {
    const lacking = absent.filter(({ kind }) => kind.name !== 'ports');
    if (lacking.isEmpty) continue;
    const names = [...new Set(lacking.items.map(({ kind }) => kind.name))];
    const figures = names.map(
      (name) =>
        `${name} (asked ${fromMilli(fact.needed.scalar(name))}, offered ${fromMilli(fact.available.scalar(name))})`,
    );
    yield {
      summary: `${taskName(fact.taskId)} and its executor ask for more ${listed(figures)} than the offer holds: ${amountsText(lacking)} too much.`,
      fix: `Ask for less ${listed(names)}, or have the scheduler add the executor's resources to the task's, and subtract earlier tasks, before it picks an offer.`,
      from,
    };
  }
}

export const taskResourcesWrongRole: Rule = {
  code: 'task-resources-wrong-role',
  title: "A task's resources name another role than the offer's",
  explanation:
    'Mesos matches resources by name and by reservation. A task that asks for unreserved cpus cannot have reserved ones, or the reverse, and the error only says that it asks for more than is available. The scheduler must build each resource of a task from the offered one.',
  stage: 'launching',
  check: wrongRoles,
};

export const insufficientResources: Rule = {
  code: 'insufficient-resources',
  title: 'A task needs more than any offer holds',
  explanation:
    "One task must fit within one agent, together with its executor. A scheduler either declines every offer and waits for ever, or launches anyway and gets TASK_ERROR. Lower the task's needs, or add an agent that is large enough.",
  stage: 'launching',
  check: (facts) => [...tooMuch(facts), ...neverPlaced(facts), ...definedShortages(facts)],
};
