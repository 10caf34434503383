import { Ranges } from '../../../resources/ranges.js';
import type { Resources } from '../../../resources/resources.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { amountsText, listed, portsText, taskName, withoutRoles } from '../../words.js';
import { definedTakenPorts } from '../apps/verdicts.js';
import { holdersOf } from '../port-holders.js';
import { type Gap, gapsIn } from './shortfalls.js';
import { unbindablePorts } from './unbindable-ports.js';

/** The run of `count` offered ports that starts nearest to `wanted`, or else the lowest ones. */
function nearestFit(offered: Ranges, count: number, wanted: number): Ranges | undefined {
  const starts = offered.list
    .filter(({ begin, end }) => end - begin + 1 >= count)
    .map(({ begin, end }) => Math.min(Math.max(wanted, begin), end - count + 1));
  const [begin] = starts.sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
  if (begin !== undefined) return Ranges.of([{ begin, end: begin + count - 1 }]);
  return offered.count >= count ? Ranges.ofValues(offered.lowest(count)) : undefined;
}

/** Some schedulers put a task's own ports in its id, which leaves the rest for the executor. */
function whoWants({ ofTask, taskId = '', needed }: Known<'shortfall'>, missing: Ranges): string {
  const inId = Ranges.ofValues(
    taskId
      .split(/[^\w.]+/)
      .filter((word) => /^\d{2,5}$/.test(word))
      .map(Number),
  ).intersection(needed.ranges('ports'));
  const own = ofTask?.ranges('ports') ?? (inId.isEmpty ? undefined : inId);
  if (!own) return 'the task or its executor wants';
  if (own.contains(missing)) return 'the task itself wants';
  return own.intersection(missing).isEmpty
    ? `${ofTask ? '' : "going by the task's id "}its executor wants`
    : 'the task and its executor want';
}

function agentOf(facts: Facts, { agentId, available }: Known<'shortfall'>): Known<'agent'> | undefined {
  const agents = facts.of('agent').filter(({ total }) => total !== undefined);
  const named = agents.find(({ id }) => id !== undefined && id === agentId);
  const possible = agents.filter(({ total }) => total?.ranges('ports').contains(available.ranges('ports')));
  return named ?? (possible.length === 1 ? possible[0] : undefined);
}

function whereItIs(facts: Facts, agent: Known<'agent'> | undefined, missing: Ranges, available: Resources): string {
  if (!agent?.total)
    return 'Either the agent does not have it, or a task, a reservation or another offer holds it, which netstat cannot show.';
  const all = agent.total.ranges('ports');
  if (all.intersection(missing).isEmpty) return `The agent does not have it: its ports are ${portsText(all)}.`;
  const holders = holdersOf(facts, agent, missing);
  if (holders.length > 0) return `The agent has it, but it is now held by ${listed(holders)}.`;
  const elsewhere = withoutRoles(agent.total)
    .minus(withoutRoles(available))
    .filter(({ kind }) => kind.name === 'ports' || kind.name === 'cpus');
  return `The agent does have it: ${amountsText(elsewhere)} were in use, reserved or offered elsewhere, which netstat cannot show.`;
}

function explain(facts: Facts, { fact, from, absent }: Gap): Conclusion {
  const [missing, wanted, offered] = [
    absent.ranges('ports'),
    fact.needed.ranges('ports'),
    fact.available.ranges('ports'),
  ];
  const lacking = new Set(absent.items.map(({ kind }) => kind.name));
  const fitting = [...new Set(fact.needed.items.map(({ kind }) => kind.name))].filter(
    (name) => !lacking.has(name) && fact.available.scalar(name) > 0,
  );
  const [first] = wanted.lowest(1);
  const [firstRange] = offered.list;
  const countedUp = wanted.list.length === 1 && firstRange && firstRange.begin === first;
  const agent = agentOf(facts, fact);
  const fit = nearestFit(offered, wanted.count, first ?? 0);
  const sentences = [
    `${taskName(fact.taskId)} was refused because ${missing.count === 1 ? 'port' : 'ports'} ${portsText(missing)}, which ${whoWants(fact, missing)}, ${missing.count === 1 ? 'is' : 'are'} not in the offer (${offered.isEmpty ? 'it has no ports' : portsText(offered)}).`,
    fitting.length > 0 && `Its ${listed(fitting)} ${fitting.length === 1 ? 'fits' : 'fit'}.`,
    countedUp &&
      `The framework seems to count ${wanted.count} ports up from the lowest, but the first offered range holds only ${firstRange.end - firstRange.begin + 1}.`,
    whereItIs(facts, agent, missing, fact.available),
  ];
  const remedy = agent?.total?.ranges('ports').intersection(missing).isEmpty
    ? `add ${portsText(missing)} to the ports in the agent's --resources`
    : `release what holds ${portsText(missing)}`;
  return {
    summary: sentences.filter(Boolean).join(' '),
    fix: fit
      ? `Pick ports from the offered ranges (${portsText(fit)} would fit), or ${remedy}.`
      : `Wait for an offer with ${wanted.count} free, or ${remedy}.`,
    from: agent ? [...from, agent] : from,
  };
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const gap of gapsIn(facts)) if (!gap.absent.ranges('ports').isEmpty) yield explain(facts, gap);
  yield* definedTakenPorts(facts);
  yield* unbindablePorts(facts);
}

export const portRangeConflict: Rule = {
  code: 'port-range-conflict',
  title: 'A port that is asked for is not among those offered, or is not really free',
  explanation:
    "Ports are offered as ranges with holes where tasks, reservations and other offers hold some. A scheduler that takes the lowest offered port and counts up falls into a hole, and Mesos answers with every resource of both sides and no word of which is missing. Such a hole is only bookkeeping, so netstat shows nothing. The reverse happens too: an offered port cannot be bound if two agents on one host both offer it, if it is a daemon's own or in the kernel's ephemeral range, or if another process has it.",
  stage: 'launching',
  check,
};
