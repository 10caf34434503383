import assert from 'node:assert';
import { Guard } from '../access/guard.js';
import type { Policy } from '../access/policy.js';
import { Allocator } from '../allocator/allocator.js';
import type { MasterFlags } from '../flags/master-flags.js';
import type { Metrics } from '../metrics/metrics.js';
import type { Route } from '../net/http/router.js';
import type { Transport } from '../net/libprocess/transport.js';
import { MESOS_VERSION } from '../protocol/extensions.js';
import type { Address, MasterInfo } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Random } from '../runtime/random.js';
import { Verbosity } from '../runtime/verbosity.js';
import { receiveAgentMessages } from './agents/messages.js';
import { recordOperatorRefusal } from './api/refusals.js';
import { masterRoutes } from './api/routes.js';
import { receiveDriverMessages } from './drivers/messages.js';
import { MasterEvents } from './events.js';
import { Cluster } from './model/cluster.js';
import { MasterCounters } from './observation/counters.js';
import { addMasterReadings } from './observation/readings.js';
import { Refusals } from './observation/refusals.js';
import { Tally } from './observation/tally.js';
import { MasterParts } from './parts.js';
import type { Registry } from './registry.js';

export const MASTER_ACTOR = 'master';

const CAPABILITIES = ['AGENT_UPDATE', 'AGENT_DRAINING', 'QUOTA_V2'] as const;

/** All that a master is given of the world. */
export interface MasterEnvironment {
  /** The id that it was elected under. Without one, it makes its own. */
  readonly id?: string;
  readonly flags: MasterFlags;
  readonly address: Required<Omit<Address, '$unknown'>>;
  readonly clock: Clock;
  readonly random: Random;
  readonly transport: Transport;
  readonly registry: Registry;
  readonly metrics: Metrics;
  readonly log: Logger;
  /** Needed if `flags` name ACLs or rate limits. */
  readonly policy?: Policy;
  /** Where `log` is written, if to a file. */
  readonly logFile?: string;
}

export interface Master {
  readonly parts: MasterParts;
  readonly routes: readonly Route[];
  /** For the scheduler that it hosts, whose denials join the master's refusals. */
  readonly schedulerGuard: Guard;
}

export function describeMaster(
  id: string,
  { address, flags }: Pick<MasterEnvironment, 'address' | 'flags'>,
): MasterInfo {
  const ip = Buffer.from(address.ip.split('.').map(Number)).readUInt32LE();
  const { port, hostname } = address;
  return {
    id,
    ip,
    port,
    pid: `${MASTER_ACTOR}@${address.ip}:${port}`,
    hostname,
    version: MESOS_VERSION,
    address,
    domain: flags.domain,
    capabilities: CAPABILITIES.map((type) => ({ type })),
  };
}

/** Starts a master. It has no stop of its own: it ends when its clock, transport and registry do. */
export function createMaster(environment: MasterEnvironment): Master {
  const { flags, clock, random, transport, registry, metrics, log } = environment;
  const { authorizer, rateLimits } = environment.policy ?? {};
  assert(!flags.acls === !authorizer && !flags.rate_limits === !rateLimits, 'the policy is not that of the flags');
  const actor = transport.actor(MASTER_ACTOR);
  const info = describeMaster(environment.id ?? random.uuid(), environment);
  const cluster = new Cluster(info.id, flags.max_completed_frameworks, registry.removedFrameworks.rows.keys());
  const policy = {
    minimums: flags.min_allocatable_resources,
    keepsGpuAgents: flags.filter_gpu_resources,
    region: flags.domain?.fault_domain?.region.name,
  };
  const allocator = new Allocator(clock, policy, (frameworkId, grants) => parts.offers.make(frameworkId, grants));
  const [counters, tally, events] = [new MasterCounters(metrics), new Tally(), new MasterEvents()];
  const context = {
    info,
    flags,
    startedAt: clock.now(),
    clock,
    random,
    log,
    verbosity: new Verbosity(clock, log),
    refusals: new Refusals(clock),
    guard: Guard.of(authorizer, { log, metrics }),
    actor,
    counters,
    tally,
    events,
    cluster,
    registry,
    allocator,
  };
  const parts: MasterParts = new MasterParts(context, transport.actor('slave-observer(1)'), rateLimits);

  log.info(`Master ${info.id} (${info.hostname}) started on ${environment.address.ip}:${info.port}`);
  addMasterReadings(metrics, parts);
  receiveAgentMessages(parts);
  receiveDriverMessages(parts);
  parts.presence.awaitRecoveredAgents();
  const schedulerGuard = Guard.of(authorizer, {
    log,
    metrics,
    onDenied: (caller, why) => recordOperatorRefusal(context, caller, 'SCHEDULER', why),
  });
  return { parts, schedulerGuard, routes: masterRoutes(parts, metrics, environment.logFile) };
}
