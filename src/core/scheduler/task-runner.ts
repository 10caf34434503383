// Runs any number of tasks on one subscription, and sees each through to exactly one end.
import type { SchedulerLink } from '../client/framework/scheduler-connection.js';
import type { Offer, scheduler, TaskStatus } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Random } from '../runtime/random.js';
import type { AgentVetting } from './agent-vetting.js';
import { LaunchQueue, type Launch } from './launch-queue.js';
import type { Host } from './matching/needs.js';
import { Reconciler } from './reconciler.js';
import type { TaskSpec } from './task-spec.js';
import {
  acknowledge,
  hasEnded,
  isHearsayOfAnExit,
  killTask,
  mayReturn,
  showsAStart,
  showsNothingRan,
  taskIdSeries,
} from './task-updates.js';

/** How often a task is launched in all, while each launch is known to have come to nothing. */
const LAUNCH_ATTEMPTS_MAX = 5;

export interface TaskObserver {
  onLaunched(launch: Launch): void;
  /** The launch came to nothing. The task waits again, and will get a new id. */
  onRequeued(): void;
  /** The command has reached its agent, and is not launched again. Called at most once, before `onEnded`. */
  onStarted(launch: Launch): void;
  /** The last call. It has no status if the task was killed while it waited. An unreachable task counts as ended. */
  onEnded(status: TaskStatus | undefined): void;
}

export interface RunnerListener {
  onConnected(frameworkId: string): void;
  onDisconnected(): void;
  /** The master has given up on an agent. Each task that still ran there gets its own `onEnded`. */
  onAgentLost?(agentId: string): void;
  /** Nothing more can be launched or learnt. Call `stop`. */
  onFailure(error: unknown): void;
}

export interface RunnerOptions {
  readonly link: SchedulerLink;
  readonly clock: Clock;
  readonly random: Random;
  /** Task ids are this, a random part and a counter. */
  readonly idPrefix: string;
  readonly listener: RunnerListener;
  /** With this, a task that is too big for any one offer may collect those of an agent that could hold it. */
  readonly listHosts?: () => Promise<Host[]>;
  /** With this, nothing is launched on an agent until it has been vetted. */
  readonly vetting?: AgentVetting;
}

export interface TaskHandle {
  /** Safe to repeat, and safe after the end. */
  kill(): void;
}

interface Task {
  readonly spec: TaskSpec;
  readonly observer: TaskObserver;
  launch: Launch | undefined;
  attempts: number;
  hasStarted: boolean;
  isDoomed: boolean;
}

export class TaskRunner {
  readonly #link: SchedulerLink;
  readonly #listener: RunnerListener;
  readonly #queue: LaunchQueue<Task>;
  readonly #reconciler: Reconciler;
  readonly #launched = new Map<string, { readonly task: Task; readonly launch: Launch }>();
  #hasSubscribed = false;

  constructor({ link, clock, random, idPrefix, listener, listHosts, vetting }: RunnerOptions) {
    this.#link = link;
    this.#listener = listener;
    const nextTaskId = taskIdSeries(idPrefix, random);
    this.#queue = new LaunchQueue({ link, clock, listHosts, nextTaskId, vetting, onVetted: () => this.#onOffers([]) });
    this.#reconciler = new Reconciler(link, clock);
  }

  start(): void {
    this.#link.open({
      onSubscribed: (frameworkId) => this.#onSubscribed(frameworkId),
      onEvent: (event) => this.#onEvent(event),
      onDisconnected: () => this.#listener.onDisconnected(),
      onFailure: (error) => this.#listener.onFailure(error),
    });
  }

  /** Removes the framework, which kills whatever still runs. Observers are told nothing more. */
  stop(): Promise<void> {
    this.#reconciler.stop();
    this.#queue.stop();
    return this.#link.tearDown();
  }

  submit(spec: TaskSpec, observer: TaskObserver): TaskHandle {
    const task: Task = { spec, observer, launch: undefined, attempts: 0, hasStarted: false, isDoomed: false };
    this.#queue.add(task);
    return { kill: () => this.#kill(task) };
  }

  #kill(task: Task): void {
    task.isDoomed = true;
    if (task.launch) killTask(this.#link, task.launch);
    else if (this.#queue.remove(task)) task.observer.onEnded(undefined);
  }

  #onSubscribed(frameworkId: string): void {
    this.#queue.onSubscribed(!this.#hasSubscribed);
    this.#hasSubscribed = true;
    this.#reconciler.ask([...this.#launched.values()].map(({ launch }) => launch));
    this.#listener.onConnected(frameworkId);
  }

  #onEvent({ offers, rescind, update, failure }: scheduler.Event): void {
    if (rescind) this.#queue.onRescinded(rescind.offer_id);
    if (failure?.agent_id && !failure.executor_id) this.#listener.onAgentLost?.(failure.agent_id.value);
    if (offers) this.#onOffers(offers.offers ?? []);
    if (update) this.#onUpdate(update.status);
  }

  #onOffers(offers: readonly Offer[]): void {
    let launches: Map<Task, Launch>;
    try {
      launches = this.#queue.answer(offers);
    } catch (error) {
      return this.#listener.onFailure(error);
    }
    for (const [task, launch] of launches) {
      task.launch = launch;
      task.attempts++;
      this.#launched.set(launch.taskId, { task, launch });
    }
    for (const [task, launch] of launches) task.observer.onLaunched(launch);
  }

  #onUpdate(status: TaskStatus): void {
    acknowledge(this.#link, status);
    const known = this.#launched.get(status.task_id.value);
    if (known === undefined || isHearsayOfAnExit(status)) return;
    const { task, launch } = known;
    this.#reconciler.settle(launch.taskId);
    if (!task.hasStarted && showsAStart(status)) {
      task.hasStarted = true;
      task.observer.onStarted(launch);
    }
    if (hasEnded(status)) this.#end(task, launch, status);
    // The earlier KILL may have been lost with a connection, or have overtaken the launch.
    else if (task.isDoomed && status.state !== 'TASK_KILLING') killTask(this.#link, launch);
  }

  #end(task: Task, launch: Launch, status: TaskStatus): void {
    this.#launched.delete(launch.taskId);
    this.#queue.release(task, launch);
    task.launch = undefined;
    // Should it ever return, nobody is waiting for it.
    if (mayReturn(status)) killTask(this.#link, launch);
    const mayRetry = !task.hasStarted && !task.isDoomed && task.attempts < LAUNCH_ATTEMPTS_MAX;
    if (!mayRetry || !showsNothingRan(status)) return task.observer.onEnded(status);
    this.#queue.add(task);
    task.observer.onRequeued();
  }
}
