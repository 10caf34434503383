// The second, flatter JSON model, which `/state` and the other endpoints from before the v1 APIs use.
import { formatAmount } from '../resources/notation.js';
import { milliOf, type Resource as Item } from '../resources/resource.js';
import type { Resources } from '../resources/resources.js';
import { fromMilli } from '../resources/scalar.js';
import { Kind } from '../resources/kind.js';
import { memoized } from '../runtime/collections.js';
import { attributeTextOf } from './attributes.js';
import { escaped, toJson, toJsonValue } from './json/write.js';
import type { Attribute, ContainerStatus, ExecutorInfo, Labels, Task, TaskStatus } from './messages.js';
import { fromWire } from './resources.js';
import { setEntry } from './wire-format.js';

/** Keys whose value is `undefined` vanish in `JSON.stringify`. */
export type LegacyObject = Record<string, unknown>;

const REMEMBERED_RESOURCES_MAX = 256;

function plainKind({ name, type, revocable }: Kind): Kind {
  return Kind.of({ name: revocable ? `${name}_revocable` : name, type });
}

function legacyAmount(item: Item): number | string {
  return item.kind.type === 'SCALAR' ? fromMilli(milliOf(item)) : formatAmount(item);
}

function totalsByName(resources: Resources): LegacyObject {
  const json: LegacyObject = { disk: 0, mem: 0, gpus: 0, cpus: 0 };
  for (const item of resources.mapKinds(plainKind).items) {
    if (item.kind.name === '__proto__') setEntry<unknown>(json, item.kind.name, legacyAmount(item));
    else json[item.kind.name] = legacyAmount(item);
  }
  return json;
}

/** One total for each name, whatever the reservations. Tasks of one size mostly share one value, as do agents. */
export const legacyResources: (resources: Resources) => Readonly<LegacyObject> = memoized(
  REMEMBERED_RESOURCES_MAX,
  totalsByName,
);

export function legacyResourcesByRole(groups: ReadonlyMap<string, Resources>): LegacyObject {
  return Object.fromEntries([...groups].map(([role, resources]) => [role, legacyResources(resources)]));
}

export function legacyAttributes(attributes: readonly Attribute[] = []): LegacyObject {
  return Object.fromEntries(attributes.map((each) => [each.name, each.scalar?.value ?? attributeTextOf(each)]));
}

export function legacyLabels(labels: Labels | undefined): LegacyObject[] | undefined {
  return labels && (labels.labels ?? []).map(({ key, value }) => ({ key, value }));
}

function legacyContainerStatus({ container_id, network_infos, cgroup_info }: ContainerStatus): LegacyObject {
  return {
    container_id: container_id && toJsonValue('mesos.v1.ContainerID', container_id),
    network_infos: network_infos?.map((info) => ({
      ...(toJsonValue('mesos.v1.NetworkInfo', info) as LegacyObject),
      labels: legacyLabels(info.labels),
    })),
    cgroup_info: cgroup_info && toJsonValue('mesos.v1.CgroupInfo', cgroup_info),
  };
}

/** `message`, `source` and `reason` are our additions: without them a saved `/state` cannot say why a task failed. */
function legacyStatus({
  state,
  timestamp = 0,
  labels,
  container_status,
  healthy,
  message,
  source,
  reason,
}: TaskStatus): LegacyObject {
  const container = container_status && legacyContainerStatus(container_status);
  return {
    state,
    timestamp,
    labels: legacyLabels(labels),
    container_status: container,
    healthy,
    message,
    source,
    reason,
  };
}

function legacyLimits(limits: NonNullable<Task['limits']>): LegacyObject {
  return Object.fromEntries(
    Object.entries(limits).map(([name, { value }]) => [name, Number.isFinite(value) ? value : String(value)]),
  );
}

/** `,"key":text`, or nothing for a value that is absent. */
function member(key: string, text: string | undefined): string {
  return text === undefined ? '' : `,"${key}":${text}`;
}

const resourceMembers = memoized(REMEMBERED_RESOURCES_MAX, (resources: Resources) => {
  const role = resources.items[0]?.kind.allocationRole;
  return JSON.stringify({ resources: totalsByName(resources), role }).slice(1, -1);
});

let previous: { readonly task: Task; readonly resources: Resources; readonly text: string } | undefined;

/** Tasks that were launched or taken back together are listed together, and mostly differ only in id and name. */
function commonMembers(task: Task, resources: Resources): string {
  const { framework_id, executor_id, agent_id, state } = task;
  if (
    previous?.resources === resources &&
    previous.task.agent_id === agent_id &&
    previous.task.framework_id === framework_id &&
    previous.task.executor_id === executor_id &&
    previous.task.state === state
  )
    return previous.text;
  const text = [
    `"framework_id":"${escaped(framework_id.value)}","executor_id":"${escaped(executor_id?.value ?? '')}"`,
    `"slave_id":"${escaped(agent_id.value)}","state":"${state}"`,
    resourceMembers(resources),
  ].join(',');
  previous = { task, resources, text };
  return text;
}

/** Tasks are most of a master's `/state`, and this is quicker than an object and its `stringify`. */
export function legacyTaskText(task: Task, resources: Resources): string {
  const { limits, statuses, user, labels, discovery, container, health_check } = task;
  return (
    `{"id":"${escaped(task.task_id.value)}","name":"${escaped(task.name)}",${commonMembers(task, resources)}` +
    (statuses ? `,"statuses":${JSON.stringify(statuses.map(legacyStatus))}` : ',"statuses":[]') +
    member('limits', limits && JSON.stringify(legacyLimits(limits))) +
    member('user', user === undefined ? undefined : JSON.stringify(user)) +
    member('labels', labels && JSON.stringify(legacyLabels(labels))) +
    member('discovery', discovery && toJson('mesos.v1.DiscoveryInfo', discovery)) +
    member('container', container && toJson('mesos.v1.ContainerInfo', container)) +
    member('health_check', health_check && toJson('mesos.v1.HealthCheck', health_check)) +
    '}'
  );
}

export function legacyTask(task: Task, resources = fromWire(task.resources)): LegacyObject {
  return JSON.parse(legacyTaskText(task, resources)) as LegacyObject;
}

export function legacyExecutor(executor: ExecutorInfo, resources = fromWire(executor.resources)): LegacyObject {
  const { shell, value, arguments: argv = [], environment, uris = [] } = executor.command ?? {};
  return {
    executor_id: executor.executor_id.value,
    name: executor.name ?? '',
    framework_id: executor.framework_id?.value ?? '',
    command: {
      shell,
      value,
      argv,
      environment: environment && toJsonValue('mesos.v1.Environment', environment),
      uris: uris.map((uri) => ({ value: uri.value, executable: uri.executable ?? false })),
    },
    resources: legacyResources(resources),
    role: resources.items[0]?.kind.allocationRole,
    labels: legacyLabels(executor.labels),
    type: executor.type,
  };
}
