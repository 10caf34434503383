// Every task that the built-in scheduler has launched: its updates, its deadlines and its history.
import type { scheduler, TaskState, TaskStatus } from '../../../protocol/messages.js';
import { ACTIVE_STATES, isTerminal } from '../../../protocol/task-states.js';
import { every, MINUTE } from '../../../runtime/clock.js';
import { ensure } from '../../../runtime/collections.js';
import { Reconciler } from '../../reconciler.js';
import type { TaskIds } from '../../task-spec.js';
import { acknowledge, isHearsayOfAnExit, killTask, mayReturn } from '../../task-updates.js';
import type { SchedulerContext } from '../context.js';
import { counterOf } from '../metrics.js';
import type { TaskEvent, TaskRecord } from '../storage/records.js';
import type { Subscription } from '../subscription.js';
import { endOf } from './endings.js';
import { type Deadline, nextDeadline, type Task } from './task.js';

const RECONCILE_INTERVAL = 10 * MINUTE;
/** For an executor that tidies up after its task. */
const EXECUTOR_LINGER = MINUTE;
const HISTORY_EVENTS_MAX = 50;
/** The first events stay however many follow, since they tell how it started. */
const HISTORY_EVENTS_PINNED = 5;
const MESSAGE_CHARACTERS_MAX = 2000;
const NONE: ReadonlySet<Task> = new Set();

const progressOf = (state: TaskState): number => (ACTIVE_STATES as readonly TaskState[]).indexOf(state);
const idsOf = ({ id, site }: TaskRecord): TaskIds => ({ taskId: id, agentId: site.agentId });

export type TaskNews = 'ready' | 'changed' | 'written off' | 'ended';

export class Tasks {
  readonly live = new Map<string, Task>();
  /** Each stays until its app or its run has it forgotten. */
  readonly ended = new Map<string, TaskRecord>();
  readonly #byApp = new Map<string, Set<Task>>();
  readonly #byAgent = new Map<string, Set<Task>>();
  readonly #reconciler: Reconciler;

  constructor(
    private readonly context: SchedulerContext,
    private readonly subscription: Subscription,
    private readonly tell: (task: Task, news: TaskNews) => void,
  ) {
    this.#reconciler = new Reconciler(subscription, context.clock);
    every(context.clock, RECONCILE_INTERVAL, () => this.#reconcile());
  }

  record(id: string): TaskRecord | undefined {
    return this.live.get(id)?.record ?? this.ended.get(id);
  }

  ofApp(appId: string): ReadonlySet<Task> {
    return this.#byApp.get(appId) ?? NONE;
  }

  onAgent(agentId: string): ReadonlySet<Task> {
    return this.#byAgent.get(agentId) ?? NONE;
  }

  adopt(task: Task): void {
    const { id, appId, site } = task.record;
    this.live.set(id, task);
    if (appId !== undefined) ensure(this.#byApp, appId, () => new Set()).add(task);
    ensure(this.#byAgent, site.agentId, () => new Set()).add(task);
  }

  add(task: Task): void {
    this.adopt(task);
    counterOf(this.context, 'tasks_launched').increment();
    this.#note(task.record, { state: 'TASK_STAGING', message: `Launched on ${task.record.site.hostname}` });
    this.#arm(task);
  }

  /** `cause` completes "The task ...". The first cause given is the one that counts. */
  kill(task: Task, cause: string, { isFailure = false } = {}): void {
    if (task.record.kill) return;
    task.record.kill = { cause, isFailure };
    this.#note(task.record, { message: `Killing it: it ${cause}` });
    this.#arm(task);
  }

  forget(id: string): void {
    const task = this.live.get(id);
    if (task) this.#drop(task);
    this.ended.delete(id);
    this.context.ledger.remove('task', id);
  }

  onSubscribed(): void {
    this.#reconcile();
    for (const task of this.live.values()) this.#arm(task);
  }

  onDisconnected(): void {
    this.#reconciler.stop();
    for (const task of this.live.values()) task.timer?.cancel();
  }

  onFrameworkRemoved(): void {
    const message = "The scheduler's framework was torn down";
    for (const task of this.live.values())
      this.#end(task, { task_id: { value: task.record.id }, state: 'TASK_GONE_BY_OPERATOR', message });
  }

  onUpdate(status: TaskStatus): void {
    const id = status.task_id.value;
    const task = this.live.get(id);
    this.#reconciler.settle(id);
    if (task?.isUnheardOf) this.#hearOf(task);
    if (task) this.#apply(task, status);
    else this.#killIfResurfaced(this.ended.get(id), status);
    acknowledge(this.subscription, status);
  }

  /** A custom executor has the id of its task. */
  onMessage({ executor_id, data }: scheduler.Event.Message): void {
    const record = this.record(executor_id.value);
    if (record) this.#note(record, { message: `Its executor says: ${Buffer.from(data).toString()}` });
  }

  onFailure({ agent_id, executor_id, status }: scheduler.Event.Failure): void {
    if (executor_id) {
      const record = this.record(executor_id.value);
      const how = status === undefined ? '' : ` with wait status ${status}`;
      if (record) this.#note(record, { message: `Its executor has ended${how}` });
    } else if (agent_id) {
      this.context.log.warning(`The built-in scheduler has lost agent ${agent_id.value}`);
      for (const { record } of this.onAgent(agent_id.value)) this.#note(record, { message: 'Its agent was lost' });
    }
  }

  #reconcile(): void {
    if (this.subscription.subscribedAt === undefined) return;
    this.#reconciler.ask([...this.live.values()].map(({ record }) => idsOf(record)));
  }

  /** A task that was reported lost has been replaced, so it is killed if it turns out to be running. */
  #killIfResurfaced(record: TaskRecord | undefined, { state }: TaskStatus): void {
    const wasGivenUp = record?.end?.outcome === 'lost' || record?.end?.outcome === 'unstarted';
    if (record && wasGivenUp && progressOf(state) >= 0) killTask(this.subscription, idsOf(record));
  }

  /** The first news of a task since a restart. Any kill is sent again, as the master drops one whose agent is not back. */
  #hearOf(task: Task): void {
    task.isUnheardOf = task.killSentAt = undefined;
    this.tell(task, 'changed');
    this.#arm(task);
  }

  #apply(task: Task, status: TaskStatus): void {
    const { record } = task;
    const { state, healthy = record.healthy } = status;
    if (isHearsayOfAnExit(status)) return;
    if (isTerminal(state) || (state === 'TASK_UNKNOWN' && record.isWrittenOff)) return this.#end(task, status);
    const isStale = !mayReturn(status) && progressOf(state) < progressOf(record.state);
    if (isStale || (state === record.state && healthy === record.healthy)) return;
    const now = this.context.clock.now();
    Object.assign(record, { state, healthy });
    if (mayReturn(status)) record.unreachableAt ??= now;
    else if (record.unreachableAt !== undefined) this.#welcomeBack(task);
    if (state === 'TASK_RUNNING') record.runningAt ??= now;
    const isFirstReady = state === 'TASK_RUNNING' && healthy === true && record.readyAt === undefined;
    if (isFirstReady) record.readyAt = now;
    this.#note(record, status);
    this.tell(task, isFirstReady ? 'ready' : 'changed');
    this.#arm(task);
  }

  #welcomeBack(task: Task): void {
    task.record.unreachableAt = task.killSentAt = undefined;
    // A run has moved on without it. An instance counts again, and if that makes one too many, one goes.
    if (task.record.runId === undefined) task.record.isWrittenOff = undefined;
  }

  #end(task: Task, status: TaskStatus): void {
    const { record } = task;
    record.end = endOf(record, status, this.context.clock.now());
    record.state = status.state;
    this.#note(record, status);
    this.#drop(task);
    this.ended.set(record.id, record);
    if (record.hasExecutor) this.context.clock.after(EXECUTOR_LINGER, () => this.#shutDownExecutor(record));
    this.tell(task, 'ended');
  }

  /** It will never get another task. If it has gone already, the agent ignores this. */
  #shutDownExecutor({ id, site }: TaskRecord): void {
    const shutdown = { executor_id: { value: id }, agent_id: { value: site.agentId } };
    this.subscription.send({ type: 'SHUTDOWN', shutdown });
  }

  #drop(task: Task): void {
    const { id, appId = '', site } = task.record;
    task.timer?.cancel();
    this.live.delete(id);
    this.#reconciler.settle(id);
    for (const [index, key] of [[this.#byApp, appId] as const, [this.#byAgent, site.agentId] as const])
      if (index.get(key)?.delete(task) && index.get(key)?.size === 0) index.delete(key);
  }

  #note(record: TaskRecord, { state, reason, message, healthy }: Omit<TaskEvent, 'at'>): void {
    const { clock, ledger } = this.context;
    record.history.push({
      at: clock.now(),
      state,
      reason,
      message: message?.slice(0, MESSAGE_CHARACTERS_MAX),
      healthy,
    });
    if (record.history.length > HISTORY_EVENTS_MAX) record.history.splice(HISTORY_EVENTS_PINNED, 1);
    ledger.put('task', record);
  }

  #arm(task: Task): void {
    const [{ clock }, { subscribedAt }] = [this.context, this.subscription];
    task.timer?.cancel();
    const deadline = subscribedAt === undefined ? undefined : nextDeadline(task, subscribedAt);
    if (deadline && this.live.has(task.record.id))
      task.timer = clock.after(deadline.at - clock.now(), () => this.#meet(task, deadline));
  }

  #meet(task: Task, deadline: Deadline): void {
    const [{ record }, now] = [task, this.context.clock.now()];
    switch (deadline.action) {
      case 'send kill':
        task.killSentAt = now;
        killTask(this.subscription, idsOf(record));
        break;
      case 'fail':
        this.kill(task, deadline.cause, { isFailure: true });
        this.tell(task, 'changed');
        break;
      case 'call ready':
        record.readyAt = now;
        this.context.ledger.put('task', record);
        this.tell(task, 'ready');
        break;
      case 'write off':
        record.isWrittenOff = true;
        this.#note(record, { message: 'Given up on, as its agent is unreachable' });
        this.tell(task, 'written off');
    }
    this.#arm(task);
  }
}
