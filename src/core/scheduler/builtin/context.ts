// What the built-in scheduler is handed by its host, and what its modules share.
import type { Guard } from '../../access/guard.js';
import type { SchedulerLink } from '../../client/framework/scheduler-connection.js';
import type { Metrics } from '../../metrics/metrics.js';
import type { FrameworkInfo } from '../../protocol/messages.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import type { Random } from '../../runtime/random.js';
import type { Store } from '../../store/store.js';
import type { ReadStored } from '../apps/deployable.js';
import type { Host } from '../matching/needs.js';
import type { Ledger } from './storage/ledger.js';

export interface Connection extends Omit<SchedulerLink, 'tearDown'> {
  close(): void;
}

/** All that the built-in scheduler is given of the world. */
export interface SchedulerEnvironment {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly store: Store;
  readonly connect: (info: FrameworkInfo) => Connection;
  readonly listHosts: () => Promise<Host[]>;
  readonly read: ReadStored;
  /** Its name, and the user of tasks that name none. */
  readonly identity: Pick<FrameworkInfo, 'name' | 'user'>;
  /** For a scheduler that runs on its own to tell its clients. It has no credentials. */
  readonly masterUrl?: string;
  /** Decides what the callers of its API may do. */
  readonly guard?: Guard;
  readonly tasksPerOfferMax?: number;
  /** The store has failed. The scheduler says nothing more, and its host should stop. */
  readonly onFailure: (error: unknown) => void;
}

export interface SchedulerContext extends SchedulerEnvironment {
  readonly ledger: Ledger;
}
