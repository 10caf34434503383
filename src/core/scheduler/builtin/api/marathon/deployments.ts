// /v2/deployments, and the reply of every call that starts one.
import type { HttpRequest, Reply } from '../../../../net/http/exchange.js';
import { ACCEPTED, jsonReply } from '../../../../net/http/replies.js';
import { isLongRunning } from '../../../apps/deployable.js';
import type { App } from '../../deployments/app.js';
import type { Proposal } from '../../deployments/apps.js';
import type { Keeper } from '../../deployments/keeper.js';
import type { SchedulerParts } from '../../parts.js';
import type { DeploymentRecord } from '../../storage/records.js';
import type { Endpoint } from '../api.js';
import { Clearance } from '../clearance.js';
import { flagOf, Refusal } from './requests.js';
import { versionName } from './task-json.js';
import type { Change } from './updates.js';

export function start({ apps }: SchedulerParts, { proposal, notices = [] }: Change): DeploymentRecord {
  const deployment = apps.apply(proposal);
  if (!proposal.done) for (const notice of notices) apps.get(proposal.appId).app.note(notice);
  return deployment;
}

export function deploymentReply({ apps }: SchedulerParts, { id, appId }: DeploymentRecord): Reply {
  const reply = jsonReply({ version: versionName(apps.get(appId).app), deploymentId: id });
  return { ...reply, headers: { ...reply.headers, 'Marathon-Deployment-Id': id } };
}

function underWay(keepers: readonly Keeper[]): { app: App; deployment: DeploymentRecord }[] {
  return keepers.flatMap(({ app }) =>
    app.deployment && isLongRunning(app.target.definition) ? { app, deployment: app.deployment } : [],
  );
}

function actionOf({ deployments }: App, { action, version }: DeploymentRecord): string {
  const previous = deployments.at(-2);
  if (action === 'destroy') return 'StopApplication';
  if (!previous) return 'StartApplication';
  return previous.version === version ? 'ScaleApplication' : 'RestartApplication';
}

function deploymentJson(app: App, deployment: DeploymentRecord): object {
  const action = { action: actionOf(app, deployment), app: app.id };
  return {
    id: deployment.id,
    version: versionName(app, deployment.version),
    affectedApps: [app.id],
    affectedPods: [],
    steps: [{ actions: [action] }],
    currentActions: [{ ...action, readinessCheckResults: [] }],
    currentStep: 1,
    totalSteps: 1,
  };
}

/** The change that cancels a deployment. For an app's first deployment, that is to remove the app. */
function undoing({ apps }: SchedulerParts, app: App, { action, state }: DeploymentRecord): Proposal {
  if (action === 'pause') return apps.resume(app.id, { force: true });
  if (action === 'resume') return apps.pause(app.id, { force: true });
  const previous = app.deployments.at(-2);
  if (!previous) return apps.destroy(app.id);
  const { lastGood = previous, target, instances } = app.record;
  const isOffCourse = state === 'reverting' || lastGood.version !== target || lastGood.instances !== instances;
  const before = isOffCourse ? lastGood : previous;
  return { ...apps.rollback(app.id, before.version), instances: before.instances, done: undefined };
}

function cancel(parts: SchedulerParts, request: HttpRequest, id: string | undefined): Reply {
  const found = underWay(parts.apps.all()).find(({ deployment }) => deployment.id === id);
  if (!found) throw new Refusal(404, `DeploymentPlan ${id} does not exist`);
  const { app, deployment } = found;
  const clearance = new Clearance(parts, request);
  clearance.demandApp(app.id);
  if (app.isBeingDestroyed) throw new Refusal(409, `The deletion of app '${app.id}' cannot be called off.`);
  if (!flagOf(request, 'force'))
    return deploymentReply(parts, parts.apps.apply(clearance.approve(undoing(parts, app, deployment))));
  app.finish('superseded', "It was cancelled through Marathon's API");
  return ACCEPTED;
}

export const deploymentEndpoints: readonly Endpoint[] = [
  {
    method: 'GET',
    path: /^\/deployments$/,
    handle(parts, request) {
      const seen = parts.apps.all().filter(new Clearance(parts, request).seesApp);
      return jsonReply(underWay(seen).map(({ app, deployment }) => deploymentJson(app, deployment)));
    },
  },
  {
    method: 'DELETE',
    path: /^\/deployments\/(?<id>[^/]+)$/,
    handle: (parts, request, { id }) => cancel(parts, request, id),
  },
];
