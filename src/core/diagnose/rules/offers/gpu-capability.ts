import { fromMilli } from '../../../resources/scalar.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule, Severity } from '../../finding.js';
import { frameworksText, isOlder, listed } from '../../words.js';
import { masterFlag } from '../lookups.js';
import { activeAgents, activeFrameworks, dealingsIn, holdsNothing, isUsable, unusedOf } from './demand.js';

const CAPABILITY = 'GPU_RESOURCES';
const FIRST_WITH_GPUS = '1.0.0';
const FIX = `Add the ${CAPABILITY} capability to the framework (Marathon: --enable_features gpu_resources; Spark: spark.mesos.gpus.max), or start the master with --no-filter_gpu_resources.`;

interface Candidate {
  readonly id: string;
  readonly name: string;
  readonly isCapable: boolean;
  /** It is known to have had no offer. */
  readonly isUnserved: boolean;
  readonly isIdle: boolean;
  readonly from: Conclusion['from'];
}

function candidatesIn(facts: Facts): Candidate[] {
  const known = activeFrameworks(facts).flatMap((framework) => {
    const { id, name, capabilities, used, offered } = framework;
    const state = { isUnserved: holdsNothing(offered), isIdle: holdsNothing(used), from: [framework] };
    return capabilities ? [{ id, name, isCapable: capabilities.includes(CAPABILITY), ...state }] : [];
  });
  if (known.length > 0) return known;
  const byName = new Map(dealingsIn(facts).map((dealings) => [dealings.name, dealings]));
  const latest = new Map(
    facts
      .of('subscribedCapabilities')
      .sort((a, b) => a.lastSeen - b.lastSeen)
      .map((fact) => [fact.name, fact]),
  );
  return [...latest.values()].map((fact) => {
    const dealings = byName.get(fact.name);
    const isUnserved =
      !dealings?.isQuiet && (dealings?.lastSeen('offered', 'declined', 'accepted') ?? -1) < fact.lastSeen;
    return {
      id: dealings?.id ?? fact.name,
      name: fact.name,
      isCapable: fact.capabilities.includes(CAPABILITY),
      isUnserved,
      isIdle: isUnserved,
      from: [fact],
    };
  });
}

function* shutOut(facts: Facts): Generator<Conclusion> {
  const agents = activeAgents(facts);
  const withGpus = agents.filter(({ total }) => total.scalar('gpus') > 0);
  const idleGpuAgents = withGpus.filter((agent) => isUsable(unusedOf(agent)));
  if (withGpus.length === 0) return;
  const isEvery = withGpus.length === agents.length;
  const hasRoomElsewhere = agents.some((agent) => agent.total.scalar('gpus') === 0 && isUsable(unusedOf(agent)));
  const candidates = candidatesIn(facts);
  const isAnyCapable = candidates.some(({ isCapable }) => isCapable);
  const hosts = listed(
    withGpus.map(
      ({ hostname, id, total }) => `${hostname ?? id ?? 'one'} with ${fromMilli(total.scalar('gpus'))} gpus`,
    ),
  );
  const which = isEvery
    ? `Every agent has GPUs (${hosts})`
    : `${hasRoomElsewhere ? 'Some agents have GPUs' : 'Only agents with GPUs have room'} (${hosts})`;
  for (const framework of candidates) {
    if (framework.isCapable || !framework.isUnserved || (!isEvery && idleGpuAgents.length === 0)) continue;
    // Keeping other work off GPU agents is what the filter is for, so in a mixed cluster it may well be meant.
    const isSuspect = !hasRoomElsewhere || (framework.isIdle && !isAnyCapable);
    if (!isSuspect && isAnyCapable) continue;
    const severity: Severity = isEvery && framework.isIdle ? 'error' : isSuspect ? 'warning' : 'info';
    yield {
      severity,
      summary: `${which}, and framework ${frameworksText([framework])} lacks the ${CAPABILITY} capability, so the master offers it nothing from them, not even cpus.${severity === 'error' ? '' : ' If it is waiting, this may be why.'}`,
      fix: FIX,
      from: [...framework.from, ...withGpus],
    };
  }
}

/** A scheduler that wants gpus, and has seen none in any offer. */
function* neverOffered(facts: Facts): Generator<Conclusion> {
  const wanting = facts
    .of('offerTooSmall')
    .filter(({ needed, lacking }) => needed?.scalar('gpus') || lacking?.includes('gpus'));
  const agents = activeAgents(facts);
  const [first] = wanting;
  if (!first || wanting.some(({ offered }) => offered?.scalar('gpus'))) return;
  if (agents.length > 0 && agents.every(({ total }) => total.scalar('gpus') === 0)) return;
  yield {
    severity: 'warning',
    summary: `${first.wanter ?? 'A task'} needs gpus, and no offer has any. If agents do have GPUs, the framework most likely lacks the ${CAPABILITY} capability, without which they are never offered.`,
    fix: FIX,
    from: wanting,
  };
}

function* check(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('gpusNotEnabled')) {
    const summary = `The scheduler refuses work that needs gpus, because it runs without ${fact.flag} and so lacks the ${CAPABILITY} capability.`;
    yield { summary, fix: `Restart the scheduler with ${fact.flag}.`, from: [fact] };
  }
  const isTooOld = facts
    .of('version')
    .some(({ component, version }) => component === 'master' && isOlder(version, FIRST_WITH_GPUS));
  if (isTooOld || masterFlag(facts, 'filter_gpu_resources') === 'false') return;
  yield* shutOut(facts);
  yield* neverOffered(facts);
}

export const gpuCapabilityMissing: Rule = {
  code: 'gpu-capability-missing',
  title: 'A framework without GPU_RESOURCES is offered nothing from agents with GPUs',
  explanation:
    'To keep GPU machines free for GPU work, the master offers no part of such an agent to a framework that has not declared the GPU_RESOURCES capability, and logs nothing about it. Where every agent has GPUs, that framework never gets an offer. Declare the capability, or turn the filter off.',
  stage: 'offering',
  explains: ['offer-starvation', 'offer-hoarding', 'quota-headroom', 'insufficient-resources'],
  check,
};
