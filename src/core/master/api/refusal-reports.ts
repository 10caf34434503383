// GET /mesosctl/refusals: what the master has said no to, and why each framework last went without an offer.
// GET /mesosctl/verdicts: what keeps each agent from one framework now.
import type { Caller, Permit } from '../../access/guard.js';
import type { Claimant } from '../../allocator/claimant.js';
import { HttpError, type RequestHead } from '../../net/http/exchange.js';
import { slicedJsonReply } from '../../net/http/replies.js';
import { get } from '../../net/http/router.js';
import { SECOND } from '../../runtime/clock.js';
import { type LazyList, lazyList } from '../../runtime/slices.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';
import { frameworksSeen } from '../model/visibility.js';
import type { Refusal } from '../observation/refusals.js';
import { jsonPieces } from './json-document.js';
import type { ApiSurface } from './surface.js';

const FORMAT_VERSION = 1;

// As in Mesos's own routes, times are in seconds since 1970.
interface RefusalJson extends Pick<Refusal, 'kind' | 'who' | 'what' | 'why' | 'count'> {
  readonly first_time: number;
  readonly last_time: number;
}

interface StandingJson {
  readonly role: string;
  readonly passed_over: { readonly reason: string; readonly agent_id?: string; readonly time?: number } | null;
  readonly last_offer_time: number | null;
  readonly active_filters: number;
}

export type RefusalsReport = Readonly<{
  format_version: number;
  time: number;
  refusals: LazyList<RefusalJson>;
  frameworks: LazyList<{ id: string; name: string; roles: StandingJson[] }>;
}>;

export type VerdictsReport = Readonly<{
  format_version: number;
  time: number;
  verdicts: LazyList<{ agent_id: string; role: string; reasons: readonly string[]; filtered_until: number | null }>;
}>;

function refusalJson({ kind, who, what, why, count, firstAt, lastAt }: Refusal): RefusalJson {
  return { kind, who, what, why, count, first_time: firstAt / SECOND, last_time: lastAt / SECOND };
}

/** The allocator does not consider a disconnected or suppressed framework, so its last verdict on one is out of date. */
function standingJson(framework: Framework, claimant: Claimant, now: number): StandingJson {
  const { role, lastPassedOver: last, lastGrantAt } = claimant;
  const absence = !framework.isActive ? 'disconnected' : framework.suppressedRoles.has(role.name) && 'suppressed';
  const verdict = last.reason ? { reason: last.reason, agent_id: last.agentId, time: last.at / SECOND } : null;
  return {
    role: role.name,
    passed_over: absence ? { reason: absence } : verdict,
    last_offer_time: lastGrantAt === undefined ? null : lastGrantAt / SECOND,
    active_filters: claimant.filters.countActive(now),
  };
}

/** A caller sees its own refusals, and those of frameworks whose tasks it may view. For the rest, it must be allowed to view all. */
function seesRefusal({ cluster }: MasterContext, caller: Caller, permit: Permit, { who }: Refusal): boolean {
  if (caller.principal !== undefined && who.principal === caller.principal) return true;
  const user = cluster.frameworks.get(who.id ?? '')?.info.user;
  return permit.may('view_frameworks', user) && permit.may('view_tasks', user);
}

function report(context: MasterContext, caller: Caller): RefusalsReport {
  const { refusals, cluster, allocator, clock, guard } = context;
  const [now, permit] = [clock.now(), guard.permitOf(caller)];
  const frameworks = frameworksSeen(permit, cluster.frameworks.values()).map((framework) => {
    const subscribed = new Set(framework.roles);
    const claimants = [...allocator.claimantsOf(framework.id)].filter(({ role }) => subscribed.has(role.name));
    const roles = claimants.map((claimant) => standingJson(framework, claimant, now));
    return { id: framework.id, name: framework.info.name, roles };
  });
  return {
    format_version: FORMAT_VERSION,
    time: now / SECOND,
    refusals: lazyList(
      refusals.list().filter((refusal) => seesRefusal(context, caller, permit, refusal)),
      refusalJson,
    ),
    frameworks: lazyList(frameworks, (framework) => framework),
  };
}

function verdicts({ cluster, allocator, clock, guard }: MasterContext, request: RequestHead): VerdictsReport {
  const frameworkId = request.query.get('framework_id') ?? '';
  const framework = cluster.frameworks.get(frameworkId);
  if (!framework || !guard.permitOf(request).seesFramework(framework.info))
    throw new HttpError(404, "Give a current framework's id as ?framework_id=ID.");
  return {
    format_version: FORMAT_VERSION,
    time: clock.now() / SECOND,
    verdicts: lazyList(allocator.hearingsOf(frameworkId), ({ agentId, role, reasons, until }) => ({
      agent_id: agentId,
      role,
      reasons,
      filtered_until: until === undefined ? null : until / SECOND,
    })),
  };
}

export function refusalReportsApi(context: MasterContext): ApiSurface {
  return {
    routes: [
      get('/mesosctl/refusals', (request) => slicedJsonReply(jsonPieces(report(context, request)))),
      get('/mesosctl/verdicts', (request) => slicedJsonReply(jsonPieces(verdicts(context, request)))),
    ],
  };
}
