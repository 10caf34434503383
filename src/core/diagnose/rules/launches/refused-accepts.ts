// Launches that the master refused for their offers, their id or their executor.
import { parseDuration } from '../../../flags/units.js';
import { SECOND } from '../../../runtime/clock.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { listed, secondsText, taskName } from '../../words.js';
import { masterFlag } from '../lookups.js';
import { refusalsIn } from './refusals.js';

function lostText(taskIds: readonly string[]): string {
  const quoted = listed(taskIds.map((id) => `'${id}'`));
  if (taskIds.length === 0) return 'nothing was launched';
  return taskIds.length === 1 ? `task ${quoted} was not launched` : `tasks ${quoted} were not launched`;
}

function whyStale({ age, fate, why }: Known<'staleOffer'>, timeout: string | undefined): string {
  if (fate === 'accepted' || fate === 'declined')
    return `The scheduler had already ${fate} it, and an offer can be answered only once.`;
  const answered = age === undefined ? '' : `The scheduler answered after ${secondsText(age)}. `;
  if (why) return `${answered}The master had rescinded it: ${why}.`;
  const limit =
    timeout !== undefined && /^\d+(?:\.\d+)?(?:ms|secs|mins|hrs)$/.test(timeout) ? parseDuration(timeout) : undefined;
  if (limit !== undefined && age !== undefined && age + SECOND >= limit)
    return `${answered}The master's --offer_timeout of ${timeout} had already rescinded it.`;
  const byTimeout =
    limit !== undefined && age !== undefined ? '' : `it outlived --offer_timeout${timeout ? ` (${timeout})` : ''}, `;
  return `${answered}Either ${byTimeout}it was used or declined before, its agent went away, or the master failed over.`;
}

function* expired(facts: Facts): Generator<Conclusion> {
  const timeout = masterFlag(facts, 'offer_timeout');
  const all = facts.of('staleOffer');
  const isExplained = all.some(({ offerId }) => offerId) || facts.of('mixedOffers').length > 0;
  const stale = all.filter(({ offerId }) => offerId !== undefined || !isExplained);
  const certain = new Set(stale.filter(({ isGuess }) => !isGuess).map(({ offerId }) => offerId));
  for (const { fact, taskIds, from } of refusalsIn(stale, ({ offerId }) => offerId ?? '')) {
    const isReused = fact.fate === 'accepted' || fact.fate === 'declined';
    const isCertain = certain.has(fact.offerId);
    const offer = fact.offerId ? `Offer ${fact.offerId}` : 'An offer';
    yield {
      severity: isCertain ? 'error' : 'warning',
      summary: `${offer} was ${isCertain ? '' : 'most likely '}no longer valid when it was accepted, so ${lostText(taskIds)}. ${whyStale(fact, timeout)}`,
      fix: isReused
        ? 'Put all tasks for one offer into one accept call, forget an offer once it is answered, and retry the launch on a new offer.'
        : "Retry the launch on a new offer. Have the scheduler answer sooner and forget rescinded offers, or raise the master's --offer_timeout.",
      from,
    };
  }
}

function* mixed(facts: Facts): Generator<Conclusion> {
  const hostnames = new Map(facts.of('agent').map(({ id, hostname }) => [id, hostname]));
  const named = (id: string): string => (hostnames.get(id) ? `${id} (${hostnames.get(id)})` : id);
  for (const { fact, taskIds, from } of refusalsIn(facts.of('mixedOffers'), ({ offerId }) => offerId ?? '')) {
    const { differIn, values, offerId } = fact;
    const which = values.length > 0 ? ` (${listed(values.map(named))})` : '';
    yield {
      summary: `One accept call combined offers of different ${differIn}s${which}, so ${lostText(taskIds)}.${offerId ? ` The first that did not belong was ${offerId}.` : ''}`,
      fix: `Have the scheduler group offers by ${differIn === 'role' ? 'agent and role' : 'agent'}, and send one accept (or launchTasks) call for each group.`,
      from,
      about: values.toSorted().join(),
    };
  }
}

function* duplicates(facts: Facts): Generator<Conclusion> {
  const names = new Map([
    ...facts.of('offerTraffic').flatMap(({ frameworkId, name }) => (name ? [[frameworkId, name] as const] : [])),
    ...facts.of('framework').map(({ id, name }) => [id, name] as const),
  ]);
  for (const { fact, from } of refusalsIn(facts.of('duplicateTask'), ({ taskId }) => taskId)) {
    const { taskId, frameworkId, isUnreachable } = fact;
    const name = frameworkId && names.get(frameworkId);
    const who = frameworkId ? `Framework ${name ? `${name} (${frameworkId})` : frameworkId}` : 'The framework';
    const earlier = isUnreachable ? 'is on an unreachable agent, and may come back' : 'was still known to the master';
    yield {
      summary: `${who} launched task ID '${taskId}' again while an earlier task with that ID ${earlier}.`,
      fix: 'Generate a unique task ID for every launch, retries included. An ID stays taken until its task has ended and the last status update is acknowledged.',
      from,
    };
  }
}

function differenceText({ field, running, given }: Known<'executorMismatch'>['differences'][number]): string {
  return running || given ? `${field} ('${running ?? ''}' is running, '${given ?? ''}' was given)` : field;
}

function* mismatches(facts: Facts): Generator<Conclusion> {
  const all = facts.of('executorMismatch');
  const [someId] = all.flatMap(({ executorId }) => executorId ?? []);
  const fullestFirst = all.toSorted((a, b) => b.differences.length - a.differences.length);
  for (const { fact, from } of refusalsIn(fullestFirst, ({ executorId = someId }) => executorId ?? '')) {
    const id = fact.executorId ?? someId;
    const differences = listed(fact.differences.map(differenceText));
    yield {
      summary: `${taskName(fact.taskId)} reuses ${id ? `executor ID '${id}'` : 'an executor ID'}, which is already running on the agent with a different ExecutorInfo.${differences && ` They differ in ${differences}.`}`,
      fix: 'Use a new executor ID whenever its definition changes, or stop the old executor first. Keep whatever varies by task in the TaskInfo.',
      from,
    };
  }
}

export const offerExpired: Rule = {
  code: 'offer-expired',
  title: 'An offer was accepted when it was no longer valid',
  explanation:
    "An offer ends when it is answered, when the master's --offer_timeout passes, when its agent goes away and when the master fails over. A launch on it then gives TASK_LOST or TASK_DROPPED, though nothing ran. Schedulers must answer promptly, use each offer once, and retry on a new one.",
  stage: 'launching',
  check: expired,
};

export const offersSpanAgents: Rule = {
  code: 'offers-span-agents',
  title: 'One accept call combines offers of several agents',
  explanation:
    'Offers can be pooled in one call only if they are of the same agent and the same role. Otherwise the master takes them all back and every task of the call is lost. Send one call for each agent.',
  stage: 'launching',
  explains: ['offer-expired'],
  check: mixed,
};

export const duplicateTaskId: Rule = {
  code: 'duplicate-task-id',
  title: 'A task ID is launched again while it is in use',
  explanation:
    'Task IDs are unique within a framework. One stays taken while its task runs or is unreachable, and until its last update is acknowledged. The TASK_ERROR for the second launch is easily mistaken for news of the first. Give every launch a new ID.',
  stage: 'launching',
  check: duplicates,
};

export const executorInfoMismatch: Rule = {
  code: 'executor-info-mismatch',
  title: "A task's executor differs from the running one with the same ID",
  explanation:
    'Tasks that share an executor ID on an agent must describe that executor identically, down to its resources, URIs and environment. This usually breaks after an upgrade or a change of configuration, while old executors still run. Derive the ID from the definition, or stop the old executor.',
  stage: 'launching',
  check: mismatches,
};
