// The endpoints from before the v1 APIs, which monitoring tools and older clients read.
import type { Permit } from '../../access/guard.js';
import { versionJson } from '../../net/http/daemon-routes.js';
import { slicedJsonReply } from '../../net/http/replies.js';
import { get, type Route } from '../../net/http/router.js';
import { SECOND } from '../../runtime/clock.js';
import { lazyList } from '../../runtime/slices.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';
import { snapshotOfAgent, snapshotOfFramework } from '../model/snapshots.js';
import { frameworksSeen } from '../model/visibility.js';
import { type Document, jsonPieces } from './json-document.js';
import { frameworkList } from './lazy-lists.js';
import { stateSummary } from './legacy-summary.js';
import { selector, taskPage } from './legacy-tasks.js';
import { agentInfoJson, agentJson, frameworkJson, fullAgentJson } from './legacy-views.js';
import { awaitedAgents } from './views.js';

type Selector = (id: string) => boolean;

function agentLists(context: MasterContext, permit: Permit, isWanted: Selector, describe: typeof agentJson): Document {
  const agents = [...context.cluster.agents.values()].filter(({ id }) => isWanted(id));
  return {
    slaves: lazyList(agents.map(snapshotOfAgent), (agent) => describe(agent, permit)),
    recovered_slaves: lazyList(awaitedAgents(context, isWanted), agentInfoJson),
  };
}

function frameworkLists({ cluster }: MasterContext, permit: Permit, isWanted: Selector): Document {
  const listOf = (frameworks: readonly Framework[]): unknown => {
    const wanted = frameworksSeen(permit, frameworks).filter(({ id }) => isWanted(id));
    return frameworkList(wanted.map(snapshotOfFramework), (framework, used) => frameworkJson(framework, used, permit));
  };
  return {
    frameworks: listOf([...cluster.frameworks.values()]),
    completed_frameworks: listOf(cluster.completedFrameworks()),
    unregistered_frameworks: [],
  };
}

function state(context: MasterContext, permit: Permit): Document {
  const { info, flags, startedAt, cluster, registry } = context;
  const { id, pid, port, hostname, capabilities = [] } = info;
  const agents = [...cluster.agents.values()];
  const active = agents.filter((agent) => agent.isActive).length;
  return {
    ...versionJson(),
    start_time: startedAt / SECOND,
    elected_time: startedAt / SECOND,
    id,
    pid,
    hostname,
    capabilities: capabilities.map(({ type }) => type),
    activated_slaves: active,
    deactivated_slaves: agents.length - active,
    unreachable_slaves: registry.unreachable.size,
    cluster: flags.cluster,
    leader: pid,
    leader_info: { id, pid, port, hostname },
    ...(permit.may('view_flags') ? { log_dir: flags.log_dir, flags: flags.texts } : {}),
    ...agentLists(context, permit, () => true, agentJson),
    ...frameworkLists(context, permit, () => true),
    orphan_tasks: [],
  };
}

export function legacyRoutes(context: MasterContext): Route[] {
  const { hostname, port } = context.info;
  const sliced = (path: string, capture: (permit: Permit, query: URLSearchParams) => Document): Route =>
    get(path, (request) => slicedJsonReply(jsonPieces(capture(context.guard.permitOf(request), request.query))));
  return [
    sliced('/state', (permit) => state(context, permit)),
    get('/state-summary', (request) => slicedJsonReply(stateSummary(context, context.guard.permitOf(request)))),
    sliced('/slaves', (permit, query) => agentLists(context, permit, selector(query, 'slave_id'), fullAgentJson)),
    sliced('/frameworks', (permit, query) => frameworkLists(context, permit, selector(query, 'framework_id'))),
    get('/tasks', (request) => slicedJsonReply(taskPage(context, context.guard.permitOf(request), request.query))),
    get('/redirect', () => ({ status: 307, headers: { Location: `//${hostname}:${port}` } })),
  ];
}
