// The tasks launched on offers that were chosen by hand. Each has had its one chance: none is launched again.
import type { SchedulerLink } from '../../client/framework/scheduler-connection.js';
import type { TaskStatus } from '../../protocol/messages.js';
import type { Clock, Timer } from '../../runtime/clock.js';
import type { Random } from '../../runtime/random.js';
import type { Launch } from '../launch-queue.js';
import type { OfferedHost } from '../matching/hosts.js';
import { dependsOnSiblings } from '../matching/needs.js';
import { Siblings } from '../matching/siblings.js';
import { Reconciler } from '../reconciler.js';
import type { TaskSpec } from '../task-spec.js';
import { acknowledge, hasEnded, isHearsayOfAnExit, killTask, mayReturn, taskIdSeries } from '../task-updates.js';

/** What to launch on an offer. The task runs in the offer's role. */
export interface Order {
  readonly spec: TaskSpec;
  /** By default, the framework's. */
  readonly user?: string;
  /** Counted from the launch. */
  readonly timeout?: number;
}

/** As much of a task as a verdict needs. A person may not have given the command yet. */
export type Workload = Pick<TaskSpec, 'needs'> & Partial<Pick<TaskSpec, 'command'>>;

export interface AcceptedTask extends Launch {
  readonly frameworkId: string;
  /** The first status that shows whether it has reached its agent. */
  readonly arrived: Promise<TaskStatus>;
  readonly ended: Promise<TaskStatus>;
  /** Safe to repeat, and safe after the end. */
  kill(): void;
}

interface Live {
  readonly launch: Launch;
  readonly commandJson: string;
  readonly deadline: Timer | undefined;
  isDoomed: boolean;
  onArrived?: (status: TaskStatus) => void;
  onEnded?: (status: TaskStatus) => void;
}

export class AcceptedTasks {
  readonly #link: SchedulerLink;
  readonly #clock: Clock;
  readonly #reconciler: Reconciler;
  readonly #nextTaskId: () => string;
  readonly #live = new Map<string, Live>();

  constructor(
    { link, clock, random }: { readonly link: SchedulerLink; readonly clock: Clock; readonly random: Random },
    private readonly onEnded: () => void,
  ) {
    this.#link = link;
    this.#clock = clock;
    this.#reconciler = new Reconciler(link, clock);
    this.#nextTaskId = taskIdSeries('offer', random);
  }

  get liveCount(): number {
    return this.#live.size;
  }

  add(order: Order, host: OfferedHost, frameworkId: string): AcceptedTask {
    const launch = { taskId: this.#nextTaskId(), agentId: host.agentId, host };
    const kill = (): void => this.#kill(launch.taskId);
    const deadline = order.timeout ? this.#clock.after(order.timeout, kill) : undefined;
    const live: Live = { launch, commandJson: JSON.stringify(order.spec.command), deadline, isDoomed: false };
    this.#live.set(launch.taskId, live);
    const arrived = new Promise<TaskStatus>((resolve) => (live.onArrived = resolve));
    const ended = new Promise<TaskStatus>((resolve) => (live.onEnded = resolve));
    return { ...launch, frameworkId, arrived, ended, kill };
  }

  /** For constraints such as `hostname:UNIQUE`, the other instances are the live tasks with the same command. */
  siblingsOf({ needs, command }: Workload): Siblings {
    const siblings = new Siblings();
    if (!dependsOnSiblings(needs)) return siblings;
    const wanted = JSON.stringify(command);
    for (const { commandJson, launch } of this.#live.values()) if (commandJson === wanted) siblings.add(launch.host);
    return siblings;
  }

  reconcile(): void {
    this.#reconciler.ask([...this.#live.values()].map(({ launch }) => launch));
  }

  onUpdate(status: TaskStatus): void {
    acknowledge(this.#link, status);
    const live = this.#live.get(status.task_id.value);
    if (live === undefined || isHearsayOfAnExit(status)) return;
    this.#reconciler.settle(live.launch.taskId);
    if (status.state !== 'TASK_STAGING') live.onArrived?.(status);
    if (hasEnded(status)) this.#end(live, status);
    // The earlier KILL may have been lost with a connection, or have overtaken the launch.
    else if (live.isDoomed && status.state !== 'TASK_KILLING') killTask(this.#link, live.launch);
  }

  stop(): void {
    this.#reconciler.stop();
    for (const { deadline } of this.#live.values()) deadline?.cancel();
  }

  #kill(taskId: string): void {
    const live = this.#live.get(taskId);
    if (live === undefined) return;
    live.isDoomed = true;
    killTask(this.#link, live.launch);
  }

  #end({ launch, deadline, onEnded }: Live, status: TaskStatus): void {
    this.#live.delete(launch.taskId);
    deadline?.cancel();
    if (mayReturn(status)) killTask(this.#link, launch);
    onEnded?.(status);
    this.onEnded();
  }
}
