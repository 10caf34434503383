// What a dry run reports.
import type { FieldChangeReport, PlanReport } from '../../../client/reports/apps.js';
import { isLongRunning } from '../../apps/deployable.js';
import { diffDefinitions } from '../../apps/deployables.js';
import { describeWait } from '../../matching/wording.js';
import type { Proposal } from '../deployments/apps.js';
import type { Rehearsal, Rehearsed } from '../deployments/rehearsal.js';

/** The number of instances is what the app has been scaled to, and not what its definition says. */
function changesOf({ before, definition, instances }: Proposal): FieldChangeReport[] {
  if (!before) return [];
  const others = diffDefinitions(before.definition, definition).filter(({ field }) => field !== 'instances');
  if (before.instances === instances) return others;
  return [{ field: 'instances', before: before.instances, after: instances }, ...others];
}

function describeStuck(
  { definition }: Proposal,
  { unplaced, oldOnes, verdict }: NonNullable<Rehearsed['stuck']>,
): string {
  const who = isLongRunning(definition) ? `${unplaced} ${unplaced === 1 ? 'instance' : 'instances'}` : 'A run';
  const lines = [`${who} would wait. ${describeWait(verdict)}`];
  if (oldOnes > 0) {
    const cure = definition.rollout.keepsOldToTheEnd
      ? 'Scale it down first'
      : 'Lower upgradeStrategy.minimumHealthCapacity';
    lines.push(`Old instances keep their place until new ones are ready. ${cure}, or make room.`);
  }
  return lines.join('\n');
}

/** `refusal` is why the change would not be accepted at all. */
export function reportPlan(rehearsal: Rehearsal, proposal: Proposal, refusal: string | undefined): PlanReport {
  const { starts, restarts, stops, stuck } = rehearsal.play(proposal);
  const reason = refusal ?? (stuck && describeStuck(proposal, stuck));
  return {
    app_id: proposal.appId,
    action: proposal.action,
    new: !proposal.before,
    changed: !proposal.done,
    changes: changesOf(proposal),
    start_count: starts,
    restarts,
    stops,
    fits: reason === undefined,
    refused: refusal !== undefined,
    reason: reason ?? null,
  };
}
