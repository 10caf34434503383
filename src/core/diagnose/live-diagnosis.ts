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

/**
 * With a question, a conclusion must rest on a fact that names its subject, or on a failure, since only the subject's
 * own failures have been read. A task that has yet to be launched stands or falls with its framework.
 */
function rulesFor(facts: Facts): readonly Rule[] {
  const [question] = facts.of('question');
  const isOfApp = facts.of('appStanding').some(({ isAsked }) => isAsked);
  if (!question && !isOfApp) return RULES;
  const isLaunched = [...facts.of('task'), ...facts.of('endedTask')].some(({ id }) => id === question?.taskId);
  const marks = new Set<unknown>([FAILURES_ORIGIN, APPS_ORIGIN]);
  if (question) marks.add(isLaunched ? question.taskId : question.frameworkId);
  const isRelevant = ({ from }: Conclusion): boolean =>
    from.some((fact) => Object.values(fact).some((value) => marks.has(value)));
  return RULES.map((rule) => ({ ...rule, check: (all) => [...rule.check(all)].filter(isRelevant) }));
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
  facts.isBounded = false;
  const spec = { name: document.file, what: readSpec(document, document.file, facts), unexplained: [] };
  const cluster = { ...(await readLiveCluster(endpoint, facts, options)), unexplained: [] };
  if (facts.of('leaderless').length > 0) return diagnose(facts, [spec, cluster], [noLeader]);
  const isOfSpec = ({ from }: Conclusion): boolean => from.some((fact) => 'workload' in fact);
  const rules = RULES.map((rule): Rule => ({ ...rule, check: (all) => [...rule.check(all)].filter(isOfSpec) }));
  return diagnose(facts, [spec, cluster], rules);
}
