import type { Caller } from '../../access/guard.js';
import type { FrameworkProfile } from '../../allocator/profiles.js';
import type { Pid } from '../../net/libprocess/pid.js';
import { rolesOf } from '../../protocol/frameworks.js';
import type { FrameworkID, FrameworkInfo, InverseOffer, scheduler } from '../../protocol/messages.js';
import type { Timer } from '../../runtime/clock.js';
import { History } from '../../runtime/collections.js';
import type { OfferWishes } from '../offers/wishes.js';
import type { Agent } from './agent.js';
import type { Executor } from './executor.js';
import { FrameworkCounts, UnreachableTasks } from './framework-counts.js';
import type { Offer } from './offer.js';
import { type Task, type TaskSnapshot, TaskSnapshots } from './task.js';

/** The way to a subscribed scheduler, whatever protocol it speaks. */
export interface SchedulerConnection {
  /** An HTTP scheduler's. */
  readonly streamId?: string;
  /** A scheduler driver's. */
  readonly pid?: Pid;
  /** It is the scheduler that this master hosts. */
  readonly isInternal?: boolean;
  send(event: scheduler.Event): void;
  close(): void;
}

export interface HistoryLimits {
  readonly completedTasks: number;
  readonly unreachableTasks: number;
}

export class Framework {
  readonly wireId: FrameworkID;
  readonly counts = new FrameworkCounts();
  /** Those that have not ended, and those whose end is not yet acknowledged. */
  readonly tasks = new Map<string, Task>();
  readonly unreachableTasks: UnreachableTasks;
  readonly completedTasks: History<TaskSnapshot>;
  readonly offers = new Set<Offer>();
  readonly inverseOffers = new Map<string, InverseOffer>();
  /** Those that have had work of this framework, and so must hear when it changes or ends. */
  readonly agents = new Set<Agent>();
  suppressedRoles: ReadonlySet<string> = new Set();
  wishes: OfferWishes = {};
  connection: SchedulerConnection | undefined;
  /** Of its scheduler driver, also while that is disconnected. */
  pid: Pid | undefined;
  /** Its driver has stopped without ending it. It gets no offers until it subscribes again. */
  isDeactivated = false;
  /** Present while it is disconnected: the time it has left to come back. */
  failoverDeadline: Timer | undefined;
  /** Absent while it is known only from the agents that run its tasks. */
  registeredAt: number | undefined;
  reregisteredAt: number | undefined;
  removedAt: number | undefined;
  /** Present while the tasks are still as it shows them. */
  #taskSnapshots: TaskSnapshots | undefined;

  constructor(
    readonly id: string,
    public info: FrameworkInfo,
    limits: HistoryLimits,
  ) {
    this.wireId = { value: id };
    this.unreachableTasks = new UnreachableTasks(limits.unreachableTasks);
    this.completedTasks = new History(limits.completedTasks);
  }

  get roles(): readonly string[] {
    return rolesOf(this.info);
  }

  /** Who its calls are authorized as. */
  get caller(): Caller {
    return { principal: this.info.principal, isInternal: this.connection?.isInternal };
  }

  get isConnected(): boolean {
    return this.connection !== undefined;
  }

  get isActive(): boolean {
    return this.isConnected && !this.isDeactivated;
  }

  get isRecovered(): boolean {
    return this.registeredAt === undefined;
  }

  get profile(): FrameworkProfile {
    const capabilities = new Set(this.info.capabilities?.map(({ type }) => type ?? 'UNKNOWN'));
    return {
      roles: new Set(this.roles),
      suppressedRoles: this.suppressedRoles,
      capabilities,
      isActive: this.isActive,
      ...this.wishes,
    };
  }

  snapshotOfTasks(): Iterable<TaskSnapshot> {
    return (this.#taskSnapshots ??= new TaskSnapshots(this.tasks));
  }

  /** Must come before a task is added, removed or given another record. */
  willChangeTasks(): void {
    this.#taskSnapshots?.detach();
    this.#taskSnapshots = undefined;
  }

  executors(): Executor[] {
    const all: Executor[] = [];
    for (const agent of this.agents) {
      const executors = agent.frameworks.get(this);
      if (executors) for (const each of executors.values()) all.push(each);
    }
    return all;
  }

  recordWorkOn(agent: Agent): void {
    this.agents.add(agent);
    if (!agent.frameworks.has(this)) agent.frameworks.set(this, undefined);
  }

  /** A disconnected framework misses the event, and catches up by reconciling. */
  send(event: scheduler.Event): void {
    if (!this.connection) return;
    this.counts.events.add(event.type ?? 'UNKNOWN');
    this.connection.send(event);
  }

  /** As Mesos's logs name it. */
  toString(): string {
    return `${this.id} (${this.info.name})${this.pid ? ` at ${this.pid}` : ''}`;
  }
}
