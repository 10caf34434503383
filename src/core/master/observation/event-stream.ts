import type { Permit } from '../../access/guard.js';
import type { ReplyStream } from '../../net/http/exchange.js';
import { piecesOf } from '../../protocol/lazy-messages.js';
import { type MediaType, serialize } from '../../protocol/media-types.js';
import type { master } from '../../protocol/messages.js';
import { toRecord } from '../../protocol/recordio.js';
import { isCheckUpdate } from '../../protocol/task-states.js';
import { every, SECOND, type Timer } from '../../runtime/clock.js';
import { inSlices } from '../../runtime/slices.js';
import { agentView, frameworkViewNow, getState } from '../api/views.js';
import type { MasterContext } from '../context.js';
import { HEARTBEAT_INTERVAL } from '../frameworks/frameworks.js';
import type { Framework } from '../model/framework.js';
import { snapshotOfAgent } from '../model/snapshots.js';
import { type Task, taskMessage } from '../model/task.js';
import { Feed } from './feed.js';

interface Subscriber {
  readonly feed: Feed;
  readonly type: MediaType;
  readonly permit: Permit;
}

const recordOf = (type: MediaType, event: master.Event): Buffer =>
  toRecord(serialize(type, 'mesos.v1.master.Event', event));

/** The operator API's SUBSCRIBE: the whole state, and then each change to it. */
export class EventStream {
  /** Oldest first. */
  readonly #subscribers = new Map<ReplyStream, Subscriber>();
  #heartbeats: Timer | undefined;

  constructor(private readonly context: MasterContext) {
    this.#followTasks();
    this.#followMembers();
  }

  get subscriberCount(): number {
    return this.#subscribers.size;
  }

  subscribe(stream: ReplyStream, type: MediaType, permit: Permit): void {
    const subscribed = {
      get_state: getState(this.context, permit),
      heartbeat_interval_seconds: HEARTBEAT_INTERVAL / SECOND,
    };
    const state = piecesOf(type, 'mesos.v1.master.Event', { type: 'SUBSCRIBED', subscribed });
    const feed = new Feed(stream, inSlices(state), this.context.clock, this.context.log);
    feed.write(recordOf(type, { type: 'HEARTBEAT' }));
    this.#subscribers.set(stream, { feed, type, permit });
    this.#heartbeats ??= every(this.context.clock, HEARTBEAT_INTERVAL, () =>
      this.#publish(() => ({ type: 'HEARTBEAT' })),
    );
    stream.onClose(() => this.#forget(stream));
    this.#dropOldestIfTooMany();
  }

  #dropOldestIfTooMany(): void {
    const { flags, log } = this.context;
    const [oldest] = this.#subscribers.keys();
    if (!oldest || this.#subscribers.size <= flags.max_operator_event_stream_subscribers) return;
    log.warning('Closing the oldest event stream, as there are more than --max_operator_event_stream_subscribers');
    this.#forget(oldest);
    oldest.drop();
  }

  #forget(stream: ReplyStream): void {
    this.#subscribers.get(stream)?.feed.abandon();
    this.#subscribers.delete(stream);
    if (this.#subscribers.size > 0) return;
    this.#heartbeats?.cancel();
    this.#heartbeats = undefined;
  }

  #followTasks(): void {
    const { events } = this.context;
    const ofTask = ({ record, framework }: Task, describe: () => master.Event): void =>
      this.#publish((permit) => (permit.seesTask(record, framework.info) ? describe() : undefined));
    events.on('taskAdded', (task) =>
      ofTask(task, () => ({ type: 'TASK_ADDED', task_added: { task: taskMessage(task) } })),
    );
    events.on('taskUpdated', (task, status, isRepeat) => {
      if (isRepeat && !isCheckUpdate(status)) return;
      const { framework, state } = task;
      ofTask(task, () => ({ type: 'TASK_UPDATED', task_updated: { framework_id: framework.wireId, status, state } }));
    });
  }

  #followMembers(): void {
    const { events } = this.context;
    const ofFramework = ({ info }: Framework, describe: (permit: Permit) => master.Event): void =>
      this.#publish((permit) => (permit.seesFramework(info) ? describe(permit) : undefined));
    events.on('agentAdded', (agent) =>
      this.#publish((permit) => ({
        type: 'AGENT_ADDED',
        agent_added: { agent: agentView(snapshotOfAgent(agent), permit) },
      })),
    );
    events.on('agentRemoved', ({ wireId }) =>
      this.#publish(() => ({ type: 'AGENT_REMOVED', agent_removed: { agent_id: wireId } })),
    );
    events.on('frameworkAdded', (framework) =>
      ofFramework(framework, (permit) => ({
        type: 'FRAMEWORK_ADDED',
        framework_added: { framework: frameworkViewNow(framework, permit) },
      })),
    );
    events.on('frameworkUpdated', (framework) =>
      ofFramework(framework, (permit) => ({
        type: 'FRAMEWORK_UPDATED',
        framework_updated: { framework: frameworkViewNow(framework, permit) },
      })),
    );
    events.on('frameworkRemoved', (framework) =>
      ofFramework(framework, () => ({
        type: 'FRAMEWORK_REMOVED',
        framework_removed: { framework_info: framework.info },
      })),
    );
  }

  /** The event is made only if someone listens. For all who may see everything it is encoded once in each media type. */
  #publish(describe: (permit: Permit) => master.Event | undefined): void {
    if (this.#subscribers.size === 0) return;
    const shared: Partial<Record<MediaType, Buffer>> = {};
    const encode = ({ type, permit }: Subscriber): Buffer | undefined => {
      const event = describe(permit);
      return event && recordOf(type, event);
    };
    for (const subscriber of this.#subscribers.values()) {
      const record = subscriber.permit.isUnlimited
        ? (shared[subscriber.type] ??= encode(subscriber))
        : encode(subscriber);
      if (record) subscriber.feed.write(record);
    }
  }
}
