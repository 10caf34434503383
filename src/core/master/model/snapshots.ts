// Agents and frameworks at one moment. Taking one copies only references, and what it refers to never changes, so a
// large answer is consistent although other work goes on while it is written.
import type { InverseOffer } from '../../protocol/messages.js';
import type { Agent } from './agent.js';
import type { Executor } from './executor.js';
import type { Framework } from './framework.js';
import type { Offer } from './offer.js';
import type { TaskSnapshot } from './task.js';

const NO_OFFERS: readonly Offer[] = [];

// prettier-ignore
type AgentFacts = Pick<Agent,
  | 'id' | 'pid' | 'info' | 'version' | 'capabilities' | 'total' | 'providers' | 'isActive' | 'withdrawal'
  | 'registeredAt' | 'reregisteredAt' | 'usedByTasks'
>;

export interface AgentSnapshot extends Readonly<AgentFacts> {
  readonly executors: readonly Executor[];
  readonly offers: readonly Offer[];
}

export function snapshotOfAgent(agent: Agent): AgentSnapshot {
  return {
    id: agent.id,
    pid: agent.pid,
    info: agent.info,
    version: agent.version,
    capabilities: agent.capabilities,
    total: agent.total,
    providers: agent.providers,
    isActive: agent.isActive,
    withdrawal: agent.withdrawal,
    registeredAt: agent.registeredAt,
    reregisteredAt: agent.reregisteredAt,
    usedByTasks: agent.usedByTasks,
    executors: agent.allExecutors(),
    offers: agent.offers.size > 0 ? [...agent.offers] : NO_OFFERS,
  };
}

// prettier-ignore
type FrameworkFacts = Pick<Framework,
  | 'id' | 'pid' | 'info' | 'roles' | 'wishes' | 'isActive' | 'isConnected' | 'isRecovered'
  | 'registeredAt' | 'reregisteredAt' | 'removedAt'
>;

export interface FrameworkSnapshot extends Readonly<FrameworkFacts> {
  readonly tasks: Iterable<TaskSnapshot>;
  readonly unreachableTasks: Iterable<TaskSnapshot>;
  readonly completedTasks: Iterable<TaskSnapshot>;
  readonly executors: readonly Executor[];
  readonly offers: readonly Offer[];
  readonly inverseOffers: readonly InverseOffer[];
}

export function snapshotOfFramework(framework: Framework): FrameworkSnapshot {
  return {
    id: framework.id,
    pid: framework.pid,
    info: framework.info,
    roles: framework.roles,
    wishes: framework.wishes,
    isActive: framework.isActive,
    isConnected: framework.isConnected,
    isRecovered: framework.isRecovered,
    registeredAt: framework.registeredAt,
    reregisteredAt: framework.reregisteredAt,
    removedAt: framework.removedAt,
    tasks: framework.snapshotOfTasks(),
    unreachableTasks: [...framework.unreachableTasks.values()],
    completedTasks: framework.completedTasks.toArray(),
    executors: framework.executors(),
    offers: [...framework.offers],
    inverseOffers: [...framework.inverseOffers.values()],
  };
}

/** Current, unreachable and completed. */
export function* allTasksOf({ tasks, unreachableTasks, completedTasks }: FrameworkSnapshot): Generator<TaskSnapshot> {
  yield* tasks;
  yield* unreachableTasks;
  yield* completedTasks;
}
