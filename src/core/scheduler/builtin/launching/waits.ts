// Why tasks that are due have not been launched, from the verdicts of the matcher that would launch them.
import { UserError } from '../../../runtime/errors.js';
import { matchCluster } from '../../matching/matcher.js';
import { describeWait } from '../../matching/wording.js';
import type { SchedulerParts } from '../parts.js';
import type { Waiter } from './due-queue.js';

export interface Wait {
  readonly reason: string;
  /** An agent could take the task now, so only an offer is lacking. */
  readonly hasRoom?: boolean;
}

/** A `recent` list of agents is for those who may ask often. */
export async function explainWait(
  parts: SchedulerParts,
  waiter: Waiter,
  agents: 'fresh' | 'recent' = 'fresh',
): Promise<Wait> {
  const { subscription, census, evacuations } = parts;
  const { needs, outlooks } = waiter;
  const refusal = subscription.refusedRoles.get(needs.role);
  if (refusal !== undefined) return { reason: `Waiting for the master to allow the role '${needs.role}'. ${refusal}` };
  if (subscription.trouble !== undefined) return { reason: `Waiting for the master. ${subscription.trouble}` };
  try {
    const hosts = (await census[agents]()).map((host) =>
      outlooks.includes(evacuations.outlookOf(host.agentId)) ? host : { ...host, isInactive: true },
    );
    const verdict = matchCluster(needs, hosts, waiter.siblings());
    return { reason: describeWait(verdict), hasRoom: verdict.outlook === 'now' };
  } catch (error) {
    if (error instanceof UserError) return { reason: `Waiting for the master. ${error.message}` };
    throw error;
  }
}
