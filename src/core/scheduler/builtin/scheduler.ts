// The built-in scheduler. It subscribes once it has work, and says nothing that it has not stored.
import { StoppableClock } from '../../runtime/stoppable-clock.js';
import type { SchedulerEnvironment } from './context.js';
import { publishMetrics } from './metrics.js';
import { SchedulerParts } from './parts.js';
import { Ledger, loadRecords } from './storage/ledger.js';
import { recover } from './storage/recovery.js';

export interface BuiltInScheduler {
  readonly parts: SchedulerParts;
  /** Resolves once all that has changed so far is stored. Nobody may be told of a change before that. */
  stored(): Promise<void>;
  /** Its tasks run on, and the next scheduler on the same store takes them over. */
  stop(): void;
}

export async function startScheduler(environment: SchedulerEnvironment): Promise<BuiltInScheduler> {
  const stored = await loadRecords(environment.store);
  const clock = new StoppableClock(environment.clock);
  const ledger = new Ledger(environment.store, clock, (error) => {
    stop();
    environment.onFailure(error);
  });
  const parts = new SchedulerParts({ ...environment, clock, ledger }, stored.framework[0]);
  function stop(): void {
    clock.stop();
    ledger.close();
    parts.subscription.close();
  }
  recover(parts, stored);
  publishMetrics(parts);
  return { parts, stored: () => new Promise((resolve) => ledger.onceStored(resolve)), stop };
}
