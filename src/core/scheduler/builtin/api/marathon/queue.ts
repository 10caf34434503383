// /v2/queue. Marathon counts the offers that it has declined. We ask the matcher about each active agent as it is now.
import { instant } from '../../../../client/reports/values.js';
import type { HttpRequest, Reply } from '../../../../net/http/exchange.js';
import { jsonReply } from '../../../../net/http/replies.js';
import { SECOND } from '../../../../runtime/clock.js';
import type { Blocker } from '../../../matching/blockers.js';
import { matchCluster, type Refusal as HostRefusal } from '../../../matching/matcher.js';
import type { Host } from '../../../matching/needs.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { SchedulerParts } from '../../parts.js';
import type { Endpoint } from '../api.js';
import { currentDefinitionJson } from './app-json.js';
import { changeableApp, shownApps } from './requests.js';

/** In the order in which Marathon tests an offer. */
const REASONS = [
  'UnfulfilledRole',
  'UnfulfilledConstraint',
  'NoCorrespondingReservationFound',
  'InsufficientCpus',
  'InsufficientMemory',
  'InsufficientDisk',
  'InsufficientGpus',
  'InsufficientPorts',
] as const;
type Reason = (typeof REASONS)[number];

const SHORTAGES: Readonly<Record<string, Reason>> = {
  cpus: 'InsufficientCpus',
  mem: 'InsufficientMemory',
  gpus: 'InsufficientGpus',
  ports: 'InsufficientPorts',
};

function reasonFor(blocker: Blocker): Reason {
  if (blocker.type === 'constraint') return 'UnfulfilledConstraint';
  if (blocker.type === 'port') return 'InsufficientPorts';
  if (blocker.type !== 'shortage') return 'NoCorrespondingReservationFound';
  if (blocker.total === 0 && blocker.reservedForOthers > 0) return 'UnfulfilledRole';
  return SHORTAGES[blocker.resource] ?? 'InsufficientDisk';
}

function reasonsFor({ blockers }: HostRefusal): Reason[] {
  const found = new Set(blockers.map(reasonFor));
  return REASONS.filter((reason) => found.has(reason));
}

/** Each test sees only the agents that passed those before it. */
function summaryOf(hostCount: number, refusals: readonly HostRefusal[]): object {
  const firsts = refusals.map((refusal) => reasonsFor(refusal)[0]);
  let left = hostCount;
  const steps = REASONS.map((reason) => {
    const step = { reason, declined: firsts.filter((first) => first === reason).length, processed: left };
    left -= step.declined;
    return step;
  });
  const counts = { processedOffersCount: hostCount, unusedOffersCount: refusals.length };
  return { ...counts, rejectSummaryLastOffers: steps, rejectSummaryLaunchAttempt: steps };
}

/** How many instances are yet to be launched. During a backoff they are not in the queue, so they are counted here. */
function countOf({ app, instances }: Keeper, now: number): number {
  const { fleet, waiting } = instances;
  const isDelayed = (app.record.delayedUntil ?? 0) > now;
  return isDelayed && fleet ? fleet.wanted - fleet.current.length - fleet.moving.length : waiting.length;
}

function entryJson(keeper: Keeper, hosts: readonly Host[], now: number, embedsOffers: boolean): object {
  const { app, instances } = keeper;
  const timeLeftSeconds = Math.max(Math.ceil(((app.record.delayedUntil ?? 0) - now) / SECOND), 0);
  const { refusals } = matchCluster(instances.needs, hosts, instances.siblings());
  const unused = (refusal: HostRefusal): object => {
    const { agentId, hostname } = refusal.host;
    return { offer: { agentId, hostname }, timestamp: instant(now), reason: reasonsFor(refusal) };
  };
  return {
    app: currentDefinitionJson(keeper),
    count: countOf(keeper, now),
    delay: { timeLeftSeconds, overdue: timeLeftSeconds === 0 },
    since: instant(instances.waiting[0]?.dueAt ?? app.deployments.at(-1)?.startedAt),
    processedOffersSummary: summaryOf(hosts.length, refusals),
    lastUnusedOffers: embedsOffers ? refusals.map(unused) : undefined,
  };
}

async function list(parts: SchedulerParts, request: HttpRequest): Promise<Reply> {
  const { query } = request;
  const hosts = (await parts.census.recent()).filter(({ isInactive }) => !isInactive);
  const [now, embedsOffers] = [parts.context.clock.now(), query.getAll('embed').includes('lastUnusedOffers')];
  const queued = shownApps(parts, request).filter((keeper) => countOf(keeper, now) > 0);
  return jsonReply({ queue: queued.map((keeper) => entryJson(keeper, hosts, now, embedsOffers)) });
}

export const queueEndpoints: readonly Endpoint[] = [
  { method: 'GET', path: /^\/queue$/, handle: list },
  {
    method: 'DELETE',
    path: /^\/queue\/(?<id>.+)\/delay$/,
    handle(parts, request, { id }) {
      const keeper = changeableApp(parts, request, id);
      keeper.app.change({ failures: 0, delayedUntil: undefined });
      keeper.lookSoon();
      return { status: 204 };
    },
  },
];
