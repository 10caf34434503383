// Puts what was stored back in the modules that it came from.
import { ensure, groupBy } from '../../../runtime/collections.js';
import type { Deployable, JsonObject } from '../../apps/deployable.js';
import { App } from '../deployments/app.js';
import type { SchedulerParts } from '../parts.js';
import type { Stored } from './ledger.js';

const byNumber = (a: { number: number }, b: { number: number }): number => a.number - b.number;

export function recover(parts: SchedulerParts, stored: Stored): void {
  const { context, apps, runs, tasks } = parts;
  const known = new Map<string, Deployable>();
  const read = (document: JsonObject): Deployable =>
    ensure(known, JSON.stringify(document), () => context.read(document));
  const versions = groupBy(stored.version.sort(byNumber), ({ appId }) => appId);
  const deployments = groupBy(stored.deployment.sort(byNumber), ({ appId }) => appId);
  for (const record of stored.app) {
    const app = new App(context, record);
    for (const version of versions.get(record.id) ?? [])
      app.versions.set(version.number, { record: version, definition: read(version.document) });
    app.deployments.push(...(deployments.get(record.id) ?? []));
    apps.adopt(app);
  }
  runs.recover(stored.run.map((record) => ({ record, definition: read(record.document) })));
  for (const record of stored.task.sort((a, b) => (a.end?.at ?? a.launchedAt) - (b.end?.at ?? b.launchedAt))) {
    if (record.end) tasks.ended.set(record.id, record);
    else tasks.adopt({ record, isUnheardOf: true });
    if (record.end && record.runId === undefined) apps.find(record.appId ?? '')?.app.endedTaskIds.push(record.id);
  }
  parts.subscription.resume();
}
