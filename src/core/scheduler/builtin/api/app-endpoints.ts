// What the `app` commands call. An app's id is a path, so it goes in the query or the body.
import type { PlanReport, ProgressReport } from '../../../client/reports/apps.js';
import type { Field } from '../../../documents/field.js';
import { fieldOfValue } from '../../../documents/value-field.js';
import type { HttpRequest } from '../../../net/http/exchange.js';
import { jsonReply } from '../../../net/http/replies.js';
import { messageOf, UserError } from '../../../runtime/errors.js';
import { INSTANCES_MAX, isLongRunning } from '../../apps/deployable.js';
import { checkDefinitions } from '../../apps/deployables.js';
import { type Apps, type ChangeOptions, type Proposal } from '../deployments/apps.js';
import type { Keeper } from '../deployments/keeper.js';
import { Rehearsal } from '../deployments/rehearsal.js';
import type { SchedulerParts } from '../parts.js';
import type { Endpoint } from './api.js';
import { reportPlan } from './app-plans.js';
import { reportApp, reportHistory, reportProgress, summariseApp } from './app-reports.js';
import { Clearance } from './clearance.js';
import { bodyOf } from './request-body.js';
import { reportRun } from './task-reports.js';

const SWITCHES = ['dry_run', 'force', 'queue'] as const;

type Switches = Partial<Record<(typeof SWITCHES)[number], Field>>;
type Propose = (apps: Apps, options: ChangeOptions, clearance: Clearance) => Proposal[];

function keeperOf(parts: SchedulerParts, request: HttpRequest): Keeper {
  return parts.apps.get(request.query.get('id') ?? '', new Clearance(parts, request).seesApp);
}

/** A change that launches nothing is not refused for want of an agent. */
function needsAnAgent({ action, before, definition, instances, isPaused, version, done }: Proposal): boolean {
  if (done || isPaused || action === 'destroy' || (isLongRunning(definition) && instances === 0)) return false;
  return (
    version === undefined || action === 'resume' || definition !== before?.definition || instances > before.instances
  );
}

async function assertCouldHold({ census }: SchedulerParts, proposal: Proposal): Promise<void> {
  const { appId, definition } = proposal;
  const what = `${isLongRunning(definition) ? 'an instance' : 'a run'} of ${appId}`;
  if (needsAnAgent(proposal)) await census.assertCouldHold(what, definition.needs);
}

async function plan(parts: SchedulerParts, propose: () => Proposal[], mayQueue: boolean): Promise<PlanReport[]> {
  const refusals = new Map<string, string>();
  const hosts = await parts.census.fresh();
  for (const proposal of mayQueue ? [] : propose())
    await assertCouldHold(parts, proposal).catch((error: unknown) => refusals.set(proposal.appId, messageOf(error)));
  const rehearsal = new Rehearsal(parts, hosts);
  return propose().map((proposal) => reportPlan(rehearsal, proposal, refusals.get(proposal.appId)));
}

/** Every app is changed, or none. Proposals go stale while the master is asked, so they are made again after that. */
async function carryOut(
  parts: SchedulerParts,
  propose: () => Proposal[],
  mayQueue: boolean,
): Promise<ProgressReport[]> {
  for (const proposal of mayQueue ? [] : propose()) await assertCouldHold(parts, proposal);
  return Promise.all(
    propose().map(async (proposal) => {
      const deployment = parts.apps.apply(proposal);
      const progress = await reportProgress(parts, parts.apps.get(proposal.appId), deployment, deployment.noteCount);
      return { ...progress, changed: !proposal.done };
    }),
  );
}

function change(action: string, read: (body: Field) => Switches & { propose: Propose }): Endpoint {
  return {
    method: 'POST',
    path: new RegExp(`^/apps/${action}$`),
    async handle(parts, request) {
      const { dry_run, force, queue, propose } = read(bodyOf(request));
      const options = { force: force?.boolean() };
      const act = dry_run?.boolean() ? plan : carryOut;
      const clearance = new Clearance(parts, request);
      const approved = (): Proposal[] => propose(parts.apps, options, clearance).map(clearance.approve);
      return jsonReply(await act(parts, approved, queue?.boolean() ?? false));
    },
  };
}

function forEachId(ids: Field, propose: (apps: Apps, id: string, options: ChangeOptions) => Proposal): Propose {
  const distinct = [...new Set(ids.items().map((id) => id.text()))];
  return (apps, options, clearance) => distinct.map((id) => propose(apps, clearance.demandApp(id).app.id, options));
}

const CHANGES: readonly Endpoint[] = [
  change('deploy', (body) => {
    const { document, ...switches } = body.fields(['document'], SWITCHES);
    const { definitions } = checkDefinitions(fieldOfValue(document.value(), 'The definition'));
    const propose: Propose = (apps, options, clearance) =>
      definitions.map((each) => {
        if (apps.find(each.id)) clearance.demandApp(each.id);
        return apps.deploy(each, options);
      });
    return { ...switches, propose };
  }),
  change('scale', (body) => {
    const { ids, instances, ...switches } = body.fields(['ids', 'instances'], SWITCHES);
    const count = instances.count(INSTANCES_MAX);
    return { ...switches, propose: forEachId(ids, (apps, id, options) => apps.scale(id, count, options)) };
  }),
  change('rollback', (body) => {
    const { ids, version, ...switches } = body.fields(['ids'], ['version', ...SWITCHES]);
    return { ...switches, propose: forEachId(ids, (apps, id) => apps.rollback(id, version?.count())) };
  }),
  ...(['restart', 'pause', 'resume', 'destroy'] as const).map((action) =>
    change(action, (body) => {
      const { ids, ...switches } = body.fields(['ids'], SWITCHES);
      return { ...switches, propose: forEachId(ids, (apps, id, options) => apps[action](id, options)) };
    }),
  ),
];

export const APP_ENDPOINTS: readonly Endpoint[] = [
  ...CHANGES,
  {
    method: 'GET',
    path: /^\/apps$/,
    handle(parts, request) {
      const summaries = parts.apps
        .all()
        .filter(new Clearance(parts, request).seesApp)
        .map((keeper) => summariseApp(parts, keeper));
      return jsonReply(summaries.sort((a, b) => (a.id < b.id ? -1 : 1)));
    },
  },
  {
    method: 'GET',
    path: /^\/apps\/show$/,
    handle: async (parts, request) => jsonReply(await reportApp(parts, keeperOf(parts, request))),
  },
  {
    method: 'GET',
    path: /^\/apps\/history$/,
    handle: (parts, request) => jsonReply(reportHistory(parts, keeperOf(parts, request))),
  },
  {
    method: 'GET',
    path: /^\/apps\/progress$/,
    async handle(parts, request) {
      const [keeper, id] = [keeperOf(parts, request), request.query.get('deployment')];
      const deployment = keeper.app.deployments.find((each) => each.id === id);
      const notesSeen = Number(request.query.get('notes_seen')) || 0;
      if (deployment) return jsonReply(await reportProgress(parts, keeper, deployment, notesSeen));
      const nextStep = `'mesosctl app history ${keeper.app.id}' shows its deployments.`;
      throw new UserError(`App ${keeper.app.id} has no deployment ${id}.`, { code: 'NOT_FOUND', nextStep });
    },
  },
  {
    method: 'POST',
    path: /^\/apps\/run$/,
    async handle(parts, request) {
      const { id, queue } = bodyOf(request).fields(['id'], ['queue']);
      const runnable = (): Keeper => parts.apps.runnable(new Clearance(parts, request).demandApp(id.text()).app.id);
      const { app } = runnable();
      if (!queue?.boolean()) await parts.census.assertCouldHold(`a run of ${app.id}`, app.target.definition.needs);
      return jsonReply(reportRun(parts, runnable().startRun('demand')));
    },
  },
];
