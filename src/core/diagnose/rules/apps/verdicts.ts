// The verdict of `--spec`. A trial's shortages and taken ports are worded here too, for the rules in launches/.
import { Ranges } from '../../../resources/ranges.js';
import { groupBy } from '../../../runtime/collections.js';
import { fixedPortsOf } from '../../../scheduler/apps/app.js';
import { nameHost } from '../../../scheduler/matching/wording.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed } from '../../words.js';
import { offersHolding } from '../port-holders.js';
import { holdersText } from './host-ports.js';
import { blockedBy, nameOf, portsBlocking, portsNamed, type Trial, trialsIn } from './trials.js';

export function* definedShortages(facts: Facts): Generator<Conclusion> {
  for (const { fact, refusals, summary } of blockedBy(facts, 'shortage')) {
    const blockers = refusals.flatMap((refused) => refused.blockers);
    const names = listed([...new Set(blockers.flatMap((each) => (each.type === 'shortage' ? [each.resource] : [])))]);
    const fewer = fact.workload.instances > 1 ? ', run fewer instances' : '';
    const mayWait = refusals.some(
      ({ host, blockers: its }) => !host.free.equals(host.total) && its.every(({ mayClear }) => mayClear),
    );
    yield {
      summary,
      fix: `Ask for less ${names}${fewer}${mayWait ? ', wait for other tasks to end' : ''}, or add an agent with room.`,
      from: [fact],
    };
  }
}

export function* definedTakenPorts(facts: Facts): Generator<Conclusion> {
  for (const { fact, refusals, summary } of blockedBy(facts, 'takenPort')) {
    const fix = `Release what holds ${portsNamed(portsBlocking(refusals))}, or ask for any free port (0) instead.`;
    yield { summary: [summary, ...holdersText(facts, refusals)].join(' '), fix, from: [fact] };
  }
}

function wouldLaunch(facts: Facts, { fact, placed }: Trial): Conclusion {
  const { workload } = fact;
  const byHost = [...groupBy(placed, (host) => host)];
  const where = listed(byHost.map(([host, { length }]) => `${length} on ${nameHost(host)}`));
  const ports = fixedPortsOf(workload);
  const offers = byHost.flatMap(([{ agent }]) => offersHolding(facts, agent, Ranges.ofValues(ports)));
  const wait = offers.length > 0 ? ` Its ${portsNamed(ports)} must first come back from ${listed(offers)}.` : '';
  return {
    severity: 'info',
    summary:
      placed.length === 0
        ? `${nameOf(workload)} asks for no instances.`
        : `${nameOf(workload)} would launch: ${where}.${wait}`,
    fix: 'None is needed for room. Its scheduler must still be offered those agents.',
    from: [fact],
  };
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const trial of trialsIn(facts).filter(({ fact }) => fact.isAsked)) {
    if (trial.isComplete && trial.fact.isDeployed) continue;
    if (trial.isComplete) yield wouldLaunch(facts, trial);
    else if (trial.refusals.length === 0)
      yield {
        summary: `${nameOf(trial.fact.workload)} cannot launch: the cluster has no agents.`,
        fix: "Start one with 'mesosctl agent start'.",
        from: [trial.fact],
      };
  }
  for (const { fact, summary } of blockedBy(facts, 'inactive'))
    yield {
      summary,
      fix: "Bring those agents back, or reactivate them. 'mesosctl agent list' shows their states.",
      from: [fact],
    };
}

export const specVerdict: Rule = {
  code: 'spec-verdict',
  title: 'Where a definition would launch, or that no active agent is there for it',
  explanation:
    "'mesosctl diagnose --spec' places every instance of a definition on the agents as they are now, and launches nothing. If all fit, this says where. If not, each blocker comes under its own cause, and this one is left with agents that are absent or inactive.",
  stage: 'running',
  check,
};
