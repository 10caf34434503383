// The cluster as the v1 operator API shows it. Its lists are lazy, and read from snapshots that are taken at the call.
import type { Permit } from '../../access/guard.js';
import { downgradeResources } from '../../protocol/compatibility.js';
import { toNanoseconds } from '../../protocol/int64.js';
import type { Lazy } from '../../protocol/lazy-messages.js';
import type { AgentInfo, master, Offer, Resource, Task, TimeInfo } from '../../protocol/messages.js';
import { toWire } from '../../protocol/resources.js';
import type { Resources } from '../../resources/resources.js';
import { type LazyList, lazyList } from '../../runtime/slices.js';
import type { MasterContext } from '../context.js';
import type { Framework } from '../model/framework.js';
import { offerMessage } from '../model/offer.js';
import {
  type AgentSnapshot,
  type FrameworkSnapshot,
  snapshotOfAgent,
  snapshotOfFramework,
} from '../model/snapshots.js';
import { taskMessage } from '../model/task.js';
import { sumOf, usedBy, usedOn } from '../model/usage.js';
import { executorsSeen, frameworksSeen } from '../model/visibility.js';
import { frameworkList, taskList, type TasksOf } from './lazy-lists.js';

export const inBothFormats = (resources: Resources): readonly Resource[] =>
  downgradeResources(toWire(resources), 'endpoint');
const timeOf = (instant: number | undefined): TimeInfo | undefined =>
  instant === undefined ? undefined : toNanoseconds(instant);

export function agentView(agent: AgentSnapshot, permit: Permit): master.Response.GetAgents.Agent {
  return {
    agent_info: permit.visibleOf(agent.info),
    active: agent.isActive,
    deactivated: agent.withdrawal !== undefined,
    drain_info: agent.withdrawal?.drain_info,
    estimated_drain_start_time: agent.withdrawal?.drain_started,
    drain_reason: agent.withdrawal?.drain_reason,
    version: agent.version,
    pid: agent.pid,
    registered_time: timeOf(agent.registeredAt),
    reregistered_time: timeOf(agent.reregisteredAt),
    total_resources: inBothFormats(permit.visible(agent.total)),
    allocated_resources: inBothFormats(permit.visible(usedOn(agent.usedByTasks, agent.executors))),
    offered_resources: inBothFormats(permit.visible(sumOf(agent.offers))),
    capabilities: Array.from(agent.capabilities, (type) => ({ type })),
    resource_providers: Array.from(agent.providers, ([id, { info }]) => ({
      resource_provider_info: info,
      total_resources: inBothFormats(permit.visible(agent.total.filter(({ kind }) => kind.providerId === id))),
    })),
  };
}

function frameworkView(
  framework: FrameworkSnapshot,
  used: Resources,
  offers: readonly Offer[],
  permit: Permit,
): master.Response.GetFrameworks.Framework {
  return {
    framework_info: framework.info,
    active: framework.isActive,
    connected: framework.isConnected,
    recovered: framework.isRecovered,
    registered_time: timeOf(framework.registeredAt),
    reregistered_time: timeOf(framework.reregisteredAt),
    unregistered_time: timeOf(framework.removedAt),
    offers,
    inverse_offers: framework.inverseOffers,
    allocated_resources: inBothFormats(permit.visible(used)),
    offered_resources: inBothFormats(permit.visible(sumOf(framework.offers))),
    offer_constraints: framework.wishes.offerConstraints ?? {},
  };
}

/** For an event, which is made at once. */
export function frameworkViewNow(framework: Framework, permit: Permit): master.Response.GetFrameworks.Framework {
  const used = usedBy(framework.tasks.values(), framework.executors());
  return frameworkView(snapshotOfFramework(framework), used, Array.from(framework.offers, offerMessage), permit);
}

/** The agents in the registry that have not come back since the master started. */
export function awaitedAgents({ cluster, registry }: MasterContext, isWanted = (_id: string) => true): AgentInfo[] {
  const awaited: AgentInfo[] = [];
  // Every agent in the cluster is in the registry.
  if (registry.admitted.size === cluster.agents.size) return awaited;
  registry.admitted.forEach((info, id) => {
    if (!cluster.agents.has(id) && isWanted(id)) awaited.push(info);
  });
  return awaited;
}

export function getAgents(context: MasterContext, permit: Permit): Lazy<master.Response.GetAgents> {
  const agents = [...context.cluster.agents.values()].map(snapshotOfAgent);
  return {
    agents: lazyList(agents, (agent) => agentView(agent, permit)),
    recovered_agents: lazyList(awaitedAgents(context), (info) => permit.visibleOf(info)),
  };
}

/** The frameworks that one caller may see, at one moment. */
export class FrameworkViews {
  readonly #current: readonly FrameworkSnapshot[];
  readonly #completed: readonly FrameworkSnapshot[];

  constructor(
    { cluster }: MasterContext,
    private readonly permit: Permit,
  ) {
    const seen = (all: Iterable<Framework>): FrameworkSnapshot[] =>
      frameworksSeen(permit, all).map(snapshotOfFramework);
    this.#current = seen(cluster.frameworks.values());
    this.#completed = seen(cluster.completedFrameworks());
  }

  frameworks(): Lazy<master.Response.GetFrameworks> {
    // An offer's message describes its agent, which may have changed by the time that the list is read.
    const offers = new Map(this.#current.map((framework) => [framework, framework.offers.map(offerMessage)]));
    const view = (framework: FrameworkSnapshot, used: Resources): master.Response.GetFrameworks.Framework =>
      frameworkView(framework, used, offers.get(framework) ?? [], this.permit);
    return {
      frameworks: frameworkList(this.#current, view),
      completed_frameworks: frameworkList(this.#completed, view),
    };
  }

  tasks(): Lazy<master.Response.GetTasks> {
    const frameworks = [...this.#completed, ...this.#current];
    const listed = (tasksOf: TasksOf): LazyList<Task> => taskList(frameworks, tasksOf, this.permit, taskMessage);
    return {
      tasks: listed(({ tasks }) => tasks),
      unreachable_tasks: listed(({ unreachableTasks }) => unreachableTasks),
      completed_tasks: listed(({ completedTasks }) => completedTasks),
    };
  }

  executors(): Lazy<master.Response.GetExecutors> {
    const executors = this.#current.flatMap((framework) => executorsSeen(this.permit, framework));
    return { executors: lazyList(executors, ({ info, agent }) => ({ executor_info: info, agent_id: agent.wireId })) };
  }
}

export function getState(context: MasterContext, permit: Permit): Lazy<master.Response.GetState> {
  const views = new FrameworkViews(context, permit);
  return {
    get_tasks: views.tasks(),
    get_executors: views.executors(),
    get_frameworks: views.frameworks(),
    get_agents: getAgents(context, permit),
  };
}
