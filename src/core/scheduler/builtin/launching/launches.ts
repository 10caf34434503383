// From a place on an agent to the TaskInfo that is sent and the record that is stored.
import type { Attribute } from '../../../protocol/messages.js';
import { fromMilli } from '../../../resources/scalar.js';
import type { Assignment, Deployable } from '../../apps/deployable.js';
import { RACK_ATTRIBUTE } from '../../apps/singularity.js';
import type { OfferedHost } from '../../matching/hosts.js';
import { dependsOnSiblings, type TaskNeeds } from '../../matching/needs.js';
import type { Placed } from '../../matching/placement.js';
import { fieldOf, Siblings } from '../../matching/siblings.js';
import type { TaskRecord } from '../storage/records.js';
import type { Task } from '../tasks/task.js';
import type { PlannedLaunch } from './due-queue.js';

export interface Intent extends Pick<Assignment, 'taskId' | 'instance' | 'version' | 'runId'> {
  readonly definition: Deployable;
  readonly name?: string;
  readonly appId: string | undefined;
  readonly now: number;
}

/** What constraints need to know of the agent, in a form that can be stored as JSON. */
function siteOf(host: OfferedHost): TaskRecord['site'] {
  const { agentId, hostname } = host;
  const attributes = host.attributes?.map(({ name }): Attribute => ({
    name,
    type: 'TEXT',
    text: { value: fieldOf(host, name) ?? '' },
  }));
  const { region, zone } = host.domain?.fault_domain ?? {};
  const domain = region && zone && { fault_domain: { region: { name: region.name }, zone: { name: zone.name } } };
  return { agentId, hostname, attributes, domain };
}

export function planLaunch(
  { definition, name, appId, now, ...ids }: Intent,
  { host, grant }: Placed<OfferedHost>,
  commit: (task: Task) => void,
): PlannedLaunch {
  const rack = fieldOf(host, definition.rackAttribute ?? RACK_ATTRIBUTE);
  const [{ health, job }, { mem = 0, disk = 0 }] = [definition, definition.needs.task.scalars];
  const info = definition.buildTask({ agentId: host.agentId, hostname: host.hostname, rack, grant, ...ids });
  const record: TaskRecord = {
    id: ids.taskId,
    appId,
    version: ids.version?.number,
    runId: ids.runId,
    instance: ids.instance,
    site: siteOf(host),
    ports: grant.ports,
    limits: { timeLimit: job.timeLimit, memMib: fromMilli(mem), diskMib: fromMilli(disk), ...health },
    hasExecutor: info.executor && true,
    launchedAt: now,
    state: 'TASK_STAGING',
    history: [],
  };
  return {
    info: name === undefined ? info : { ...info, name },
    commit: () => commit({ record, granted: grant.task }),
  };
}

/** `tasks` is called only if a constraint would look at them. */
export function siblingsAmong(needs: TaskNeeds, tasks: () => Iterable<Task>): Siblings {
  const siblings = new Siblings();
  if (dependsOnSiblings(needs)) for (const { record } of tasks()) if (!record.isWrittenOff) siblings.add(record.site);
  return siblings;
}
