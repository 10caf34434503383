// What `run` and `map` share as commands: where their tasks go.
import { Flags, type Interfaces } from '@oclif/core';
import { findTarget } from '../../core/client/contexts/target.js';
import { masterAt } from '../../core/client/master-endpoint.js';
import { Operator } from '../../core/client/operator.js';
import { masterFlags } from '../flags.js';

export const placementFlags = {
  queue: Flags.boolean({ summary: 'Wait even if no agent could ever hold the task', default: false }),
  local: Flags.boolean({ summary: 'Use a throwaway cluster on this machine', exclusive: ['master', 'context'] }),
  ...masterFlags,
};

/** Gives `work` the master that the flags choose. A throwaway cluster lasts as long as the work. */
export async function withMaster<T>(
  flags: Interfaces.InferredFlags<typeof placementFlags>,
  work: (operator: Operator) => Promise<T>,
): Promise<T> {
  if (!flags.local) return work(Operator.of(await findTarget(flags)));
  const cluster = await (await import('../../core/daemon/throwaway-cluster.js')).startThrowawayCluster();
  try {
    // The user's contexts and logins are not even read.
    return await work(
      new Operator(masterAt(cluster.master, "Try again, or start a cluster with 'mesosctl cluster up'.", {})),
    );
  } finally {
    await cluster.stop();
  }
}
