// How frameworks stand with the allocator: from our master's own accounts, or else from Mesos's metrics.
import type { Hearing } from '../../../allocator/verdict.js';
import { SECOND } from '../../../runtime/clock.js';
import type { LiveFacts } from '../../facts/live.js';
import type { Say } from '../say.js';
import { type Fields, fieldsOf, namesIn, objectsIn, stringOf } from '../state/loose.js';

const SUPPRESSION_METRIC = /^master\/frameworks\/[^/]*\/([^/]+)\/roles\/(.+)\/suppressed$/;

function sayStanding(say: Say, standing: LiveFacts['standing']): void {
  const { frameworkId, role, isSuppressed, filters } = standing;
  const words = `framework ${frameworkId} in role ${role}: ${isSuppressed ? '' : 'not '}suppressed, active filters: ${filters}`;
  say('standing', standing, words);
}

export function readStandings(say: Say, refusals: Fields | undefined, metrics: Fields): void {
  for (const { id, roles } of objectsIn(refusals?.frameworks)) {
    for (const { role, passed_over, active_filters } of objectsIn(roles))
      sayStanding(say, {
        frameworkId: String(id),
        role: String(role),
        isSuppressed: fieldsOf(passed_over).reason === 'suppressed',
        filters: Number(active_filters) || 0,
        areFiltersOfRole: false,
      });
  }
  if (refusals) return;
  for (const [name, value] of Object.entries(metrics)) {
    const [, frameworkId, role] = SUPPRESSION_METRIC.exec(name) ?? [];
    if (!frameworkId || !role) continue;
    const filters = Number(metrics[`allocator/mesos/offer_filters/roles/${role}/active`]) || 0;
    sayStanding(say, { frameworkId, role, isSuppressed: value === 1, filters, areFiltersOfRole: true });
  }
}

export function readHearings(say: Say, frameworkId: string, { time, verdicts }: Fields): void {
  const hearings = objectsIn(verdicts).map(({ agent_id, role, reasons, filtered_until }) => ({
    agentId: stringOf(agent_id) ?? '',
    role: stringOf(role) ?? '',
    reasons: (namesIn(reasons) ?? []) as Hearing['reasons'],
    until: typeof filtered_until === 'number' ? (filtered_until - Number(time)) * SECOND : undefined,
  }));
  say('hearings', { frameworkId, hearings }, `the allocator's verdicts on framework ${frameworkId}`);
}
