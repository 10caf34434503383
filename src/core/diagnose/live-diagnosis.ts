import type { MasterEndpoint } from '../client/master-endpoint.js';
import type { Field } from '../documents/field.js';
import { type Diagnosis, diagnose } from './diagnosis.js';
import { Facts } from './facts/facts.js';
import type { Conclusion, Rule } from './finding.js';
import { readSpec } from './readers/apps/definition-reader.js';
import { APPS_ORIGIN } from './readers/live/apps.js';
import { FAILURES_ORIGIN } from './readers/live/failures.js';
import { type LiveOptions, readLiveCluster } from './readers/live/live-cluster.js';
import { RULES } from './rules/all.js';
import { noLeader } from './rules/daemons/daemon-health.js';
import { isLaunched } from './rules/lookups.js';

/** The catalogue, with each rule cut down to the conclusions that rest on such a fact. */
function rulesRestingOn(isRelevant: (fact: object) => boolean): Rule[] {
  const rests = ({ from }: Conclusion): boolean => from.some(isRelevant);
  return RULES.map((rule) => ({ ...rule, check: (facts) => [...rule.check(facts)].filter(rests) }));
}

/**
 * `--task`, `--framework` and `--app` keep only the conclusions about their subject. Those rest on a fact that names it,
 * or on a failure or an app, since no others' were read. A task that is not launched yet goes by its framework.
 */
function rulesFor(facts: Facts): readonly Rule[] {
  const [question] = facts.of('question');
  const isOfApp = facts.of('appStanding').some(({ isAsked }) => isAsked);
  if (!question && !isOfApp) return RULES;
  const marks = new Set<unknown>([FAILURES_ORIGIN, APPS_ORIGIN]);
  if (question) marks.add(isLaunched(facts, question) ? question.taskId : question.frameworkId);
  return rulesRestingOn((fact) => Object.values(fact).some((value) => marks.has(value)));
}

export async function diagnoseLive(endpoint: MasterEndpoint, options: LiveOptions): Promise<Diagnosis> {
  const facts = new Facts();
  const reading = await readLiveCluster(endpoint, facts, options);
  return diagnose(facts, [reading], rulesFor(facts));
}

/** Whether what `document` defines would launch now. Findings about the cluster alone are left out. */
export async function diagnoseSpec(
  endpoint: MasterEndpoint,
  document: Field,
  options: LiveOptions,
): Promise<Diagnosis> {
  const facts = new Facts();
  const what = await facts.keepingAll(() => readSpec(document, document.file, facts));
  const spec = { name: document.file, what, unexplained: [] };
  const cluster = { ...(await readLiveCluster(endpoint, facts, options)), unexplained: [] };
  if (facts.of('leaderless').length > 0) return diagnose(facts, [spec, cluster], [noLeader]);
  const rules = rulesRestingOn((fact) => 'workload' in fact);
  return diagnose(facts, [spec, cluster], rules);
}
