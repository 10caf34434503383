// A change to an app in words: what it would do, and what it came to.
import type { FieldChangeReport, PlanReport, ProgressReport } from '../../core/client/reports/apps.js';
import { printable } from '../../core/flags/printable.js';
import { counted } from '../format.js';
import { type Output, paint } from '../terminal.js';

const TASKS_NAMED_MAX = 10;

function changeLine(output: Output, { field, before, after }: FieldChangeReport): string {
  const [name, was, is] = [field, JSON.stringify(before), JSON.stringify(after)].map(printable);
  if (before === null) return paint(output, 'green', `  + ${name}: ${is}`);
  if (after === null) return paint(output, 'red', `  - ${name}: ${was}`);
  return paint(output, 'yellow', `  ~ ${name}: ${was} -> ${is}`);
}

function taskLines(verb: string, ids: readonly string[]): string[] {
  if (ids.length === 0) return [];
  const untold = ids.length > TASKS_NAMED_MAX ? [`and ${ids.length - TASKS_NAMED_MAX} more`] : [];
  const named = [...ids.slice(0, TASKS_NAMED_MAX), ...untold].map((id) => `  ${printable(id)}`);
  return [`Would ${verb} ${counted(ids.length, 'task')}:`, ...named];
}

export function planLines(output: Output, plan: PlanReport): string[] {
  const { app_id, action, changes, start_count: starts, restarts, stops, reason } = plan;
  const heading = plan.changed ? `Would ${plan.new ? 'create' : action} ${app_id}.` : `${app_id} would not change.`;
  const added = starts - restarts.length;
  const verdict =
    reason === null ? 'It fits.' : `It ${plan.refused ? 'would be refused' : 'does not fit now'}. ${reason}`;
  return [
    paint(output, 'bold', printable(heading)),
    ...changes.map((change) => changeLine(output, change)),
    ...taskLines('restart', restarts),
    ...taskLines('stop', stops),
    ...(added > 0 ? [`Would start ${counted(added, 'task')}.`] : []),
    ...(starts > 0 || reason !== null ? verdict.split('\n').map(printable) : []),
  ];
}

export function describeStart({ app_id, action, version, changed }: ProgressReport): string {
  if (!changed) return `${app_id}: the same ${action} is under way already.`;
  const isOfVersion = ['deploy', 'restart', 'rollback'].includes(action);
  return `${app_id}: the ${action} has started${isOfVersion ? `, to version ${version}` : ''}.`;
}

function describeServing({ serving }: ProgressReport): string {
  if (serving.length === 0) return 'No version is serving.';
  return serving
    .map(({ version, ready }) => `Version ${version} is serving, with ${counted(ready, 'instance')} ready.`)
    .join(' ');
}

function describeStanding({ app }: ProgressReport): string {
  if (app.state === 'paused') return `It is paused, at version ${app.version}.`;
  if (app.ready !== null)
    return `Version ${app.version} has ${app.ready} of ${counted(app.instances ?? 0, 'instance')} ready.`;
  if (app.next_run_at !== null) return `Version ${app.version} runs next at ${app.next_run_at}.`;
  if (app.kind === 'run-once') return `'mesosctl app show ${app.id}' shows how version ${app.version}'s run goes.`;
  return `'mesosctl app run ${app.id}' runs version ${app.version}.`;
}

export function describeSuccess(progress: ProgressReport): string {
  const { app_id, action, changed } = progress;
  if (action === 'destroy') return `${app_id} is destroyed.`;
  const what = changed ? `The ${action} of ${app_id} has succeeded.` : `${app_id} is unchanged.`;
  return `${what} ${describeStanding(progress)}`;
}

/** `progress` is of the failed deployment that a rollback had no need to undo. */
export function describeAlreadyBack(progress: ProgressReport): string {
  const { app_id, action, version, app } = progress;
  return [
    `${app_id} is already back at version ${app.version}: the ${action} to version ${version} failed, and was undone.`,
    describeStanding(progress),
    `To go further back, give --to a version from 'mesosctl app history ${app_id}'.`,
  ].join('\n');
}

export interface FailureWords {
  readonly code: string;
  readonly headline: string;
  readonly nextStep: string;
  /** The cause, and then the failed task's last words. */
  readonly ending: string;
}

export function describeFailure(progress: ProgressReport, stderr: readonly string[]): FailureWords {
  const { app_id, action, state, cause } = progress;
  const isSuperseded = state === 'superseded';
  const lastWords = stderr.length > 0 ? ['Its stderr ended with:', ...stderr.map((line) => `  ${line}`)] : [];
  return {
    code: isSuperseded ? 'DEPLOYMENT_SUPERSEDED' : 'DEPLOYMENT_FAILED',
    headline: `The ${action} of ${app_id} ${isSuperseded ? 'did not finish' : 'has failed'}. ${describeServing(progress)}`,
    nextStep: isSuperseded
      ? `'mesosctl app history ${app_id}' shows what came after it.`
      : `Put it right and deploy again. 'mesosctl diagnose --app ${app_id}' may say how.`,
    ending: [(cause ?? 'No cause was given').replace(/\.?$/, '.'), ...lastWords].join('\n'),
  };
}
