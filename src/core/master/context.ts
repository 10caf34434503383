import type { Guard } from '../access/guard.js';
import type { Allocator } from '../allocator/allocator.js';
import type { MasterFlags } from '../flags/master-flags.js';
import type { Actor } from '../net/libprocess/transport.js';
import type { MasterInfo } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Random } from '../runtime/random.js';
import type { Verbosity } from '../runtime/verbosity.js';
import type { MasterEvents } from './events.js';
import type { Cluster } from './model/cluster.js';
import type { MasterCounters } from './observation/counters.js';
import type { Refusals } from './observation/refusals.js';
import type { Tally } from './observation/tally.js';
import type { Registry } from './registry.js';

/** What every part of a master shares. */
export interface MasterContext {
  readonly info: MasterInfo;
  readonly flags: MasterFlags;
  readonly startedAt: number;
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  readonly verbosity: Verbosity;
  readonly refusals: Refusals;
  readonly guard: Guard;
  readonly actor: Actor;
  readonly counters: MasterCounters;
  readonly tally: Tally;
  readonly events: MasterEvents;
  readonly cluster: Cluster;
  readonly registry: Registry;
  readonly allocator: Allocator;
}
