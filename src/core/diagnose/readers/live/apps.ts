// What the built-in scheduler says of its apps. One that is in trouble is also tried as `--spec` tries a definition.
import type { AppClient } from '../../../client/apps/app-client.js';
import { lastStderrLines } from '../../../client/apps/last-words.js';
import type { AppReport, AppSummary, FailureReport } from '../../../client/reports/apps.js';
import type { TaskDirectory } from '../../../client/tasks/task-directory.js';
import { UserError } from '../../../runtime/errors.js';
import type { Workload } from '../../../scheduler/apps/app.js';
import type { JsonObject } from '../../../scheduler/apps/deployable.js';
import type { Facts } from '../../facts/facts.js';
import { MessageReader } from '../log/messages.js';
import { sayer } from '../say.js';
import { FAILURES_ORIGIN, RECENT } from './failures.js';

/** Each costs a few requests, and a trial on every agent. */
const TROUBLED_APPS_MAX = 20;

export const APPS_ORIGIN = 'the built-in scheduler';

export interface SeenApp {
  readonly report: AppReport;
  /** The failure that it still suffers from, or that ended its latest deployment or run. */
  readonly failure: FailureReport | undefined;
  /** Of the version that failed, if one did. */
  readonly document: object;
}

function isTroubled({ state, failed_at }: AppSummary, now: number): boolean {
  return ['waiting', 'failing', 'degraded'].includes(state) || now - Date.parse(failed_at ?? '') < RECENT;
}

async function see(client: AppClient, id: string): Promise<SeenApp> {
  const report = await client.show(id);
  const failure = (report.backoff || report.failed_at ? report.last_failure : null) ?? undefined;
  if (!failure || failure.version === report.version || report.waiting)
    return { report, failure, document: report.definition };
  const { versions } = await client.history(id);
  const failed = versions.find(({ version }) => version === failure.version);
  return { report, failure, document: failed?.definition ?? report.definition };
}

/** Throws a `UserError` if `word` names no app, or there is no scheduler to ask. */
export async function askedApps(client: AppClient, word: string): Promise<SeenApp[]> {
  return Promise.all((await client.pickIds([word])).map((id) => see(client, id)));
}

/** A cluster is examined whether or not it has a scheduler that answers. */
export async function troubledApps(client: AppClient, now: number): Promise<SeenApp[]> {
  const without = (error: unknown): never[] => {
    if (error instanceof UserError) return [];
    throw error;
  };
  const troubled = (await client.list().catch(without)).filter((app) => isTroubled(app, now));
  const seen = await Promise.all(troubled.slice(0, TROUBLED_APPS_MAX).map(({ id }) => see(client, id).catch(without)));
  return seen.flat();
}

async function workloadOf({ report, document }: SeenApp): Promise<Workload> {
  const { appOf, readStored } = await import('../../../scheduler/apps/deployables.js');
  const definition = readStored(document as JsonObject);
  const { constraints = [] } = definition.needs;
  return { ...appOf(definition), constraints, instances: report.waiting ? (report.instances ?? 1) : 0 };
}

/** The master forgets its ended tasks when it restarts, and does not know why the scheduler killed one. */
function readFailure(facts: Facts, appId: string, { task_id, agent_id, message, cause }: FailureReport): void {
  const messages = new MessageReader(facts, FAILURES_ORIGIN);
  const [label, subject] = [`the last failure of ${appId}`, { taskId: task_id, agentId: agent_id }];
  const isRemembered = facts.of('endedTask').some(({ id }) => id === task_id);
  if (!isRemembered && message && messages.readStatus(label, message, subject)) return;
  if (cause.includes('health')) messages.readStatus(label, cause, subject);
}

/** To be called once the master's ended tasks have been read. */
export async function readApp(
  facts: Facts,
  directory: Pick<TaskDirectory, 'query' | 'operator'>,
  app: SeenApp,
  isAsked: boolean,
): Promise<void> {
  const { report, failure } = app;
  const say = sayer(facts, APPS_ORIGIN);
  const stderr = failure ? await lastStderrLines(directory, failure.task_id) : [];
  say('appStanding', { report, failure, stderr, isAsked }, `app ${report.id} is ${report.state}`);
  if (failure) readFailure(facts, report.id, failure);
  if (!failure && report.state !== 'waiting') return;
  const healthy = report.serving.find(({ version }) => version === (failure?.version ?? report.version))?.ready;
  const standing = { isAsked: true, isDeployed: true, hasLaunched: true, healthy };
  say('definition', { workload: await workloadOf(app), ...standing }, `the definition of ${report.id}`);
}
