// How an app of the built-in scheduler fares, in the scheduler's own words. Other rules say what is behind it.
import type { AppReport } from '../../../client/reports/apps.js';
import { inUnits, NO_AMOUNTS } from '../../../resources/amounts.js';
import { Quantities } from '../../../resources/quantities.js';
import { needsOf } from '../../../scheduler/apps/app.js';
import { describeQuotaWait } from '../../../scheduler/matching/quota-wait.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';

const STDERR_LINES_QUOTED_MAX = 3;
const CHANGE_QUOTA = "Change that quota with 'mesosctl quota set', or wait for other tasks to end.";

type Standing = Known<'appStanding'>;

function hasFailedDeploy({ deployment, failed_at }: AppReport): boolean {
  return failed_at !== null && (deployment?.state === 'failed' || deployment?.state === 'reverting');
}

function isLooping({ backoff }: AppReport): boolean {
  return (backoff?.failures ?? 0) > 1;
}

function servingText({ serving }: AppReport): string {
  const versions = serving.map(({ version, ready }) => `Version ${version} is serving, with ${ready} ready.`);
  return versions.join(' ') || 'No version is serving.';
}

/** `opening` is followed by how the task failed. Its last words are the evidence. */
function failed(fact: Standing, opening: string, cure: string): Conclusion {
  const { failure, stderr, report } = fact;
  const how = failure ? ` Task ${failure.task_id} on ${failure.hostname} ${failure.cause}.` : '';
  const lastWords = { evidence: stderr.slice(-STDERR_LINES_QUOTED_MAX).map((line) => `its stderr: ${line}`), count: 1 };
  const logs = failure ? `'mesosctl task logs --stderr ${failure.task_id}' shows what it wrote. ` : '';
  return { summary: opening + how, fix: logs + cure, from: [fact, lastWords], about: report.id };
}

function* failedDeploys(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('appStanding')) {
    const { id, deployment } = fact.report;
    if (!deployment || !hasFailedDeploy(fact.report)) continue;
    const opening = `The ${deployment.action} of app ${id} at version ${deployment.version} has failed. ${servingText(fact.report)}`;
    yield failed(fact, opening, 'Put the definition or the program right, and deploy again.');
  }
}

export const deployFailed: Rule = {
  code: 'deploy-failed',
  title: "An app's latest deployment has failed",
  explanation:
    "The built-in scheduler fails a deployment when one of its new tasks exits, cannot start or does not become healthy, and goes back to the last good version if there is one. If no other finding explains it, the fault is most likely in the app's own command, and the task's stderr will say.",
  stage: 'running',
  check: failedDeploys,
};

function* crashLoops(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('appStanding')) {
    const { id, backoff } = fact.report;
    if (!backoff || !isLooping(fact.report)) continue;
    const next = backoff.until === null ? '' : `, and the next is not launched before ${backoff.until}`;
    const cure = `A new definition, or 'mesosctl app restart ${id}', ends the delay.`;
    yield failed(fact, `The tasks of app ${id} have failed ${backoff.failures} times in a row${next}.`, cure);
  }
}

export const crashLoop: Rule = {
  code: 'crash-loop',
  title: "An app's tasks keep failing, and are launched ever more slowly",
  explanation:
    'Each failure in a row multiplies the delay before the next launch by backoffFactor, up to maxLaunchDelaySeconds. A service that exits with status 0 has failed too, as when its command starts a daemon and returns: keep the program in the foreground.',
  stage: 'running',
  explains: ['deploy-failed'],
  check: crashLoops,
};

function isToldApart(report: AppReport): boolean {
  return isLooping(report) || hasFailedDeploy(report);
}

/** The allocator's verdicts miss this, because a role at its limit of cpus is still offered memory. */
function quotaWait(facts: Facts, { id, role }: AppReport): string | undefined {
  const definition = facts.of('definition').find(({ workload }) => workload.id === id);
  const quotas = facts.of('quota').flatMap(({ role: name, guarantees, limits = NO_AMOUNTS, consumed }) =>
    consumed
      ? {
          name,
          guarantee: inUnits(Quantities.of(guarantees)),
          limit: inUnits(limits),
          consumed: inUnits(Quantities.of(consumed)),
        }
      : [],
  );
  return definition && describeQuotaWait(needsOf(definition.workload, role), quotas);
}

function* standings(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('appStanding')) {
    const { id, state, version, ready, instances, waiting, runs, failed_at } = fact.report;
    const lastRun = runs.findLast(({ ended_at }) => ended_at !== null);
    if (waiting && state === 'waiting') {
      const quota = waiting.has_room ? quotaWait(facts, fact.report) : undefined;
      const reason = quota ?? waiting.reason.replaceAll(/\n */g, ' ');
      const summary = `App ${id} has had ${waiting.count} of its tasks waiting for ${waiting.duration_seconds} s. ${reason}`;
      const fix = waiting.has_room
        ? "See who holds the offers with 'mesosctl offer list', and the role's limit with 'mesosctl role list'."
        : 'They start as soon as that clears. In an update old instances keep their room until new ones are ready, unless upgradeStrategy.minimumHealthCapacity is below 1.';
      yield { severity: 'warning', summary, fix: quota ? CHANGE_QUOTA : fix, from: [fact], about: `${id} waits` };
    }
    if (lastRun?.state === 'failed' && failed_at !== null) {
      yield failed(fact, `The latest run of app ${id} has failed.`, `'mesosctl app run ${id}' tries again.`);
    } else if (
      state !== 'waiting' &&
      !isToldApart(fact.report) &&
      (fact.isAsked || state === 'degraded' || state === 'failing')
    ) {
      const counts = ready === null ? '' : `, with ${ready} of ${instances} instances ready`;
      const severity = state === 'degraded' || state === 'failing' ? 'warning' : 'info';
      const summary = `App ${id} is ${state} at version ${version}${counts}.`;
      yield { severity, summary, fix: `'mesosctl app show ${id}' shows its tasks.`, from: [fact] };
    }
  }
}

export const appStatus: Rule = {
  code: 'app-status',
  title: 'Where an app of the built-in scheduler stands',
  explanation:
    "'mesosctl diagnose --app' says what state the app is in, unless a crash loop or a failed deployment has said it. Tasks that wait are a warning, with the verdict of the matcher that would place them, and so are instances that are not ready. A job whose latest run failed is an error.",
  stage: 'running',
  check: standings,
};
