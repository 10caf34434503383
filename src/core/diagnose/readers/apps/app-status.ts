// What Marathon's replies say of how an app fares.
import type { Field } from '../../../documents/field.js';
import { Resources } from '../../../resources/resources.js';
import { fixedPortsOf } from '../../../scheduler/apps/app.js';
import type { Definition } from '../../../scheduler/apps/definitions.js';
import { formatConstraint } from '../../../scheduler/matching/constraints.js';
import type { AppFacts } from '../../facts/apps.js';
import type { Facts } from '../../facts/facts.js';
import { plainAmounts } from '../log/marathon-text.js';
import type { MessageReader } from '../log/messages.js';

const SHORT_OF: Readonly<Record<string, string>> = {
  InsufficientCpus: 'cpus',
  InsufficientMemory: 'mem',
  InsufficientDisk: 'disk',
  InsufficientGpus: 'gpus',
};

function objectsAt(list: Field | undefined): ReturnType<Field['members']>[] {
  return list?.items().flatMap((item) => (item.isObject ? [item.members()] : [])) ?? [];
}

export function standingOf({ field }: Definition): Omit<AppFacts['definition'], 'workload'> {
  const { tasksRunning, tasksHealthy, tasks, lastTaskFailure, deployments } = field.members();
  const running = tasksRunning?.count() ?? objectsAt(tasks).length;
  const isDeploying = objectsAt(deployments).length > 0;
  return {
    running,
    healthy: tasksHealthy?.count(),
    hasLaunched: running > 0 || lastTaskFailure !== undefined,
    isDeploying,
  };
}

/** The last failure of an app which has since been changed, and is up, is history. */
export function readFailures(definition: Definition, messages: MessageReader): void {
  const { workload, field } = definition;
  const { lastTaskFailure, tasks, version, healthChecks } = field.members();
  const { running = 0, healthy = 0, isDeploying } = standingOf(definition);
  const isUp = (objectsAt(healthChecks).length > 0 ? healthy : running) >= workload.instances;
  for (const { message, taskId, slaveId, version: failed } of objectsAt(lastTaskFailure)) {
    if (isUp && !isDeploying && failed && version && failed.text() !== version.text()) continue;
    const subject = { taskId: taskId?.text() ?? workload.id, agentId: slaveId?.text() };
    messages.readStatus(`lastTaskFailure of ${workload.id}`, message?.text() ?? '', subject);
  }
  for (const { lastFailureCause, lastSuccess } of objectsAt(tasks).flatMap((task) =>
    objectsAt(task.healthCheckResults),
  ))
    if (lastFailureCause && !lastSuccess)
      messages.readStatus(`health check of ${workload.id}`, `lastFailureCause: ${lastFailureCause.text()}`, {
        taskId: workload.id,
      });
}

/** Marathon passes offers through one test after another. The test that let none through is the one that blocks. */
function blockingReasons(entry: Field): string[] {
  const { processedOffersSummary, lastUnusedOffers } = entry.members();
  const { rejectSummaryLastOffers, rejectSummaryLaunchAttempt } = processedOffersSummary?.members() ?? {};
  const steps = objectsAt(rejectSummaryLastOffers ?? rejectSummaryLaunchAttempt);
  const final = steps.find(({ declined, processed }) => declined?.count() && declined.count() === processed?.count());
  if (steps.length > 0) return final?.reason ? [final.reason.text()] : [];
  const reasons = objectsAt(lastUnusedOffers).map(({ reason }) => reason?.items().map((each) => each.text()) ?? []);
  const nearest = reasons.sort((a, b) => a.length - b.length)[0] ?? [];
  return nearest.includes('UnfulfilledRole') ? ['UnfulfilledRole'] : nearest;
}

export function readQueueEntry({ workload, wrapper }: Definition, facts: Facts, origin: string): void {
  const { id: appId, acceptedResourceRoles: acceptedRoles } = workload;
  for (const reason of wrapper ? blockingReasons(wrapper) : []) {
    const seen = { evidence: `${origin}: the offers for ${appId} were declined as ${reason}`, origin };
    const short = SHORT_OF[reason];
    if (short)
      facts.add('offerTooSmall', { wanter: appId, lacking: [short], needed: plainAmounts(workload.amounts) }, seen);
    else if (reason === 'InsufficientPorts')
      facts.add('portDecline', { appId, ports: fixedPortsOf(workload), acceptedRoles }, seen);
    else if (reason === 'UnfulfilledRole')
      facts.add('amountDecline', { appId, acceptedRoles, needed: Resources.EMPTY, isAllUncounted: true }, seen);
    else if (reason === 'UnfulfilledConstraint')
      facts.add('constraintDecline', { appId, constraints: workload.constraints.map(formatConstraint) }, seen);
  }
}
