// /v2/apps, but for an app's tasks.
import type { HttpRequest, Reply } from '../../../../net/http/exchange.js';
import { jsonReply } from '../../../../net/http/replies.js';
import type { Json, JsonObject } from '../../../apps/deployable.js';
import { appOf } from '../../../apps/deployables.js';
import type { SchedulerParts } from '../../parts.js';
import type { Endpoint } from '../api.js';
import { Clearance } from '../clearance.js';
import { appJson } from './app-json.js';
import { definitionJson } from './definition-json.js';
import { deploymentReply, start } from './deployments.js';
import { parseLabelSelector } from './label-selector.js';
import {
  appIdOf,
  jsonIn,
  changeableApp,
  flagOf,
  invalid,
  malformed,
  objectIn,
  Refusal,
  shownApp,
  shownApps,
  unlessLocked,
} from './requests.js';
import { versionName } from './task-json.js';
import { type Change, idIn, proposeCreation, proposeUpdate, versionNamed } from './updates.js';

const ALL = /^\/apps$/;
const ONE = /^\/apps\/(?<id>.+)$/;

function embedsIn({ query }: HttpRequest): string[] {
  return query.getAll('embed').map((embed) => embed.replace(/^apps?\./, ''));
}

function list(parts: SchedulerParts, request: HttpRequest): Reply {
  const passes = (filter: string, text = ''): boolean =>
    text.toLowerCase().includes(request.query.get(filter)?.toLowerCase() ?? '');
  const selects = parseLabelSelector(request.query.get('label') ?? '');
  const chosen = shownApps(parts, request).filter(({ app }) => {
    const { id, cmd, labels } = appOf(app.target.definition);
    return passes('id', id) && passes('cmd', cmd) && selects(labels);
  });
  return jsonReply({ apps: chosen.map((keeper) => appJson(parts, keeper, embedsIn(request))) });
}

function approved(parts: SchedulerParts, request: HttpRequest, change: Change): Change {
  new Clearance(parts, request).approve(change.proposal);
  return change;
}

function create(parts: SchedulerParts, request: HttpRequest): Reply {
  const body = objectIn(jsonIn(request));
  const { id, appId } = start(parts, approved(parts, request, proposeCreation(parts, idIn(body), body)));
  const reply = jsonReply(appJson(parts, parts.apps.get(appId), ['tasks']));
  const Location = encodeURI(`/v2/apps${appId}`);
  return { ...reply, status: 201, headers: { ...reply.headers, Location, 'Marathon-Deployment-Id': id } };
}

/** PUT creates an app that is not there, and PATCH does not. */
function propose(parts: SchedulerParts, request: HttpRequest, id: string, body: JsonObject): Change {
  const isPatch = request.method === 'PATCH';
  const existing = parts.apps.find(id)?.app;
  if (!isPatch && (!existing || existing.isBeingDestroyed))
    return approved(parts, request, proposeCreation(parts, id, body));
  const options = { force: flagOf(request, 'force'), isPartial: isPatch || flagOf(request, 'partialUpdate', true) };
  return approved(parts, request, proposeUpdate(parts, changeableApp(parts, request, id), body, options));
}

function update(parts: SchedulerParts, request: HttpRequest, { id }: Partial<Record<string, string>>): Reply {
  const change = propose(parts, request, appIdOf(id), objectIn(jsonIn(request)));
  return { ...deploymentReply(parts, start(parts, change)), status: change.proposal.before ? 200 : 201 };
}

/** None changes unless all may. Each has a deployment of its own, and the reply names the first that is new. */
function updateMany(parts: SchedulerParts, request: HttpRequest): Reply {
  const body = jsonIn(request);
  if (!Array.isArray(body)) throw malformed('Expected a JSON array of apps.');
  const byId = new Map(body.map((each: Json) => [idIn(objectIn(each)), objectIn(each)]));
  if (byId.size < body.length) throw invalid({ path: '/', errors: ['Two of the apps have the same id.'] });
  const changes = Array.from(byId, ([id, each]) => propose(parts, request, id, each));
  const deployments = changes.map((change) => start(parts, change));
  const named = deployments.find((deployment, index) => deployment !== changes[index]?.proposal.done) ?? deployments[0];
  if (!named) throw invalid({ path: '/', errors: ['The list has no apps.'] });
  return deploymentReply(parts, named);
}

/** An id may hold slashes, so the longer paths come first. */
export const appEndpoints: readonly Endpoint[] = [
  { method: 'GET', path: ALL, handle: list },
  { method: 'POST', path: ALL, handle: create },
  { method: 'PUT', path: ALL, handle: updateMany },
  { method: 'PATCH', path: ALL, handle: updateMany },
  {
    method: 'POST',
    path: /^\/apps\/(?<id>.+)\/restart$/,
    handle(parts, request, { id }) {
      const { app } = changeableApp(parts, request, id);
      const proposal = unlessLocked(app, () => parts.apps.restart(app.id, { force: flagOf(request, 'force') }));
      return deploymentReply(parts, parts.apps.apply(proposal));
    },
  },
  {
    method: 'GET',
    path: /^\/apps\/(?<id>.+)\/versions$/,
    handle(parts, request, { id }) {
      const { app } = shownApp(parts, request, id);
      return jsonReply({ versions: [...app.versions.keys()].reverse().map((number) => versionName(app, number)) });
    },
  },
  {
    method: 'GET',
    path: /^\/apps\/(?<id>.+)\/versions\/(?<version>\d{4}-[^/]+:[^/]+)$/,
    handle(parts, request, { id, version }) {
      const { app } = shownApp(parts, request, id);
      const { definition, record } = versionNamed(app, version);
      if (!new Clearance(parts, request).sees(definition))
        throw new Refusal(404, `App '${app.id}' does not exist in version ${version}`);
      return jsonReply({ ...definitionJson(definition), version: versionName(app, record.number) });
    },
  },
  {
    method: 'GET',
    path: ONE,
    handle: (parts, request, { id }) =>
      jsonReply({
        app: appJson(parts, shownApp(parts, request, id), ['tasks', 'lastTaskFailure', ...embedsIn(request)]),
      }),
  },
  { method: 'PUT', path: ONE, handle: update },
  { method: 'PATCH', path: ONE, handle: update },
  {
    method: 'DELETE',
    path: ONE,
    handle: (parts, request, { id }) =>
      deploymentReply(parts, parts.apps.apply(parts.apps.destroy(changeableApp(parts, request, id).app.id))),
  },
];
