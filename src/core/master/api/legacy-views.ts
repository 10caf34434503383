// The cluster as /state shows it.
import type { Permit } from '../../access/guard.js';
import { hasCapability } from '../../protocol/frameworks.js';
import { toMilliseconds } from '../../protocol/int64.js';
import { toJsonValue } from '../../protocol/json/write.js';
import {
  legacyAttributes,
  legacyExecutor,
  legacyLabels,
  type LegacyObject,
  legacyResources,
  legacyResourcesByRole,
  legacyTaskText,
} from '../../protocol/legacy-json.js';
import type { AgentInfo } from '../../protocol/messages.js';
import type { Resources } from '../../resources/resources.js';
import { SECOND } from '../../runtime/clock.js';
import { lazyList } from '../../runtime/slices.js';
import type { Offer } from '../model/offer.js';
import { type AgentSnapshot, type FrameworkSnapshot } from '../model/snapshots.js';
import type { TaskSnapshot } from '../model/task.js';
import { sumOf, usedOn } from '../model/usage.js';
import { executorsSeen } from '../model/visibility.js';
import type { Document } from './json-document.js';
import { taskList, type TasksOf } from './lazy-lists.js';
import { inBothFormats } from './views.js';

const secondsOf = (instant: number | undefined): number | undefined => instant && instant / SECOND;

export const taskJson = ({ record, resources }: TaskSnapshot): string => legacyTaskText(record, resources);

function offerJson({ id, framework, agent, role, resources, madeAt }: Offer): LegacyObject {
  return {
    id,
    framework_id: framework.id,
    allocation_info: { role },
    slave_id: agent.id,
    resources: legacyResources(resources),
    offered_time: secondsOf(madeAt),
  };
}

export function agentInfoJson({ id, hostname, port = 5051, attributes }: AgentInfo): LegacyObject {
  return { id: id?.value, hostname, port, attributes: legacyAttributes(attributes) };
}

export function agentJson(agent: AgentSnapshot, permit: Permit): LegacyObject {
  const { total, withdrawal } = agent;
  const { drain_info, drain_started, drain_reason } = withdrawal ?? {};
  const { id, hostname, port, attributes } = agentInfoJson(agent.info);
  return {
    id,
    hostname,
    port,
    attributes,
    pid: agent.pid,
    registered_time: secondsOf(agent.registeredAt),
    reregistered_time: secondsOf(agent.reregisteredAt),
    resources: legacyResources(total),
    used_resources: legacyResources(usedOn(agent.usedByTasks, agent.executors)),
    offered_resources: legacyResources(sumOf(agent.offers)),
    reserved_resources: legacyResourcesByRole(permit.visible(total).byReservedRole()),
    unreserved_resources: legacyResources(total.unreserved()),
    active: agent.isActive,
    deactivated: withdrawal !== undefined,
    drain_info: drain_info && toJsonValue('mesos.v1.DrainInfo', drain_info),
    estimated_drain_start_time_seconds: secondsOf(drain_started && toMilliseconds(drain_started)),
    drain_reason,
    version: agent.version,
    capabilities: [...agent.capabilities],
  };
}

function fullJson(resources: Resources): unknown[] {
  return inBothFormats(resources).map((resource) => toJsonValue('mesos.v1.Resource', resource));
}

/** With each resource spelt out, for tools that release reservations and destroy volumes. */
export function fullAgentJson(agent: AgentSnapshot, permit: Permit): LegacyObject {
  const total = permit.visible(agent.total);
  return Object.assign(agentJson(agent, permit), {
    reserved_resources_full: Object.fromEntries(
      Array.from(total.byReservedRole(), ([role, reserved]) => [role, fullJson(reserved)]),
    ),
    unreserved_resources_full: fullJson(total.unreserved()),
    used_resources_full: fullJson(permit.visible(usedOn(agent.usedByTasks, agent.executors))),
    offered_resources_full: fullJson(permit.visible(sumOf(agent.offers))),
  });
}

export function frameworkJson(framework: FrameworkSnapshot, used: Resources, permit: Permit): Document {
  const { id, pid, info, roles, isActive, isConnected, isRecovered, registeredAt, reregisteredAt, removedAt } =
    framework;
  const { offerConstraints = {} } = framework.wishes;
  const listed = (tasksOf: TasksOf): unknown => taskList([framework], tasksOf, permit, taskJson);
  const offered = sumOf(framework.offers);
  return {
    id,
    name: info.name,
    pid,
    used_resources: legacyResources(used),
    offered_resources: legacyResources(offered),
    capabilities: (info.capabilities ?? []).map(({ type = 'UNKNOWN' }) => type),
    hostname: info.hostname ?? '',
    webui_url: info.webui_url ?? '',
    active: isActive,
    connected: isConnected,
    recovered: isRecovered,
    user: info.user,
    principal: info.principal,
    failover_timeout: info.failover_timeout ?? 0,
    checkpoint: info.checkpoint ?? false,
    registered_time: secondsOf(registeredAt) ?? 0,
    reregistered_time: secondsOf(reregisteredAt),
    unregistered_time: secondsOf(removedAt) ?? 0,
    resources: legacyResources(used.plus(offered)),
    ...(hasCapability(info, 'MULTI_ROLE') ? { roles } : { role: roles[0] }),
    labels: legacyLabels(info.labels),
    tasks: listed(({ tasks }) => tasks),
    unreachable_tasks: listed(({ unreachableTasks }) => unreachableTasks),
    completed_tasks: listed(({ completedTasks }) => completedTasks),
    offers: lazyList(framework.offers, offerJson),
    executors: lazyList(executorsSeen(permit, framework), (each) =>
      Object.assign(legacyExecutor(each.info, each.resources), { slave_id: each.agent.id }),
    ),
    offer_constraints: toJsonValue('mesos.v1.scheduler.OfferConstraints', offerConstraints),
  };
}
