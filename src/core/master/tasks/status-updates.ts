// Updates on their way from an agent to a scheduler, and acknowledgements on their way back.
import { MalformedError } from '../../protocol/malformed.js';
import type { internal, scheduler, TaskID, TaskStatus } from '../../protocol/messages.js';
import { isForMasterToSay, isTerminal } from '../../protocol/task-states.js';
import { changed, RecentSet } from '../../runtime/collections.js';
import { UUID_BYTES } from '../../runtime/random.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import type { Task } from '../model/task.js';
import type { Tasks } from './tasks.js';

const ACKNOWLEDGED_ENDS_MAX = 10_000;

/** A key for a set, with one character for each byte. Every task's end needs one, and this makes no `Buffer` for it. */
const uuidAsKey = (uuid: Uint8Array): string => Reflect.apply(String.fromCharCode, undefined, uuid) as string;

/** An older agent gives these fields only in the update, and not in the status inside it. */
function completeStatus({ status, executor_id, timestamp, uuid }: internal.StatusUpdate, agent: Agent): TaskStatus {
  return changed(status, {
    agent_id: status.agent_id ?? agent.wireId,
    executor_id: status.executor_id ?? executor_id,
    timestamp: status.timestamp ?? timestamp,
    uuid,
  });
}

function taskOn(agent: Agent, framework: Framework, taskId: string): Task | undefined {
  const task = framework.tasks.get(taskId);
  return task?.agent === agent ? task : undefined;
}

/** Whether `uuid` is that of the update that tells the task's end. */
function isEndOf(
  { record: { status_update_state: state, status_update_uuid: awaited } }: Task,
  uuid: Uint8Array,
): boolean {
  return state !== undefined && awaited !== undefined && isTerminal(state) && Buffer.compare(awaited, uuid) === 0;
}

export class StatusUpdates {
  /** The uuids of terminal updates, since a retry can cross its acknowledgement and find the task's id in use again. */
  readonly #acknowledgedEnds = new RecentSet<string>(ACKNOWLEDGED_ENDS_MAX);

  constructor(
    private readonly context: MasterContext,
    private readonly tasks: Tasks,
  ) {}

  receive(agent: Agent, update: internal.StatusUpdate): void {
    const { cluster, counters, log, actor } = this.context;
    const { framework_id, uuid, latest_state: latestState } = update;
    const { state, task_id } = update.status;
    if (uuid?.length !== UUID_BYTES || isForMasterToSay(state) || isForMasterToSay(latestState)) {
      counters.count('invalid_status_updates');
      throw new MalformedError(
        `An agent's update needs a uuid of ${UUID_BYTES} bytes, and a state that an agent can know`,
      );
    }
    if (!log.isQuiet)
      log.info(
        `Status update ${state} for task ${task_id.value} of framework ${framework_id.value} from agent ${agent.toString()}`,
      );
    const framework = cluster.frameworks.get(framework_id.value);
    const task = framework && taskOn(agent, framework, task_id.value);
    counters.count(task && framework.isConnected ? 'valid_status_updates' : 'invalid_status_updates');
    const isIdReusedElsewhere = !task && framework?.tasks.has(task_id.value);
    if (framework && (isIdReusedElsewhere || (isTerminal(state) && this.#acknowledgedEnds.has(uuidAsKey(uuid))))) {
      // It is not forwarded, as the framework would take it for news of the task that has that id now.
      this.#acknowledgeTo(agent, framework, task_id, uuid);
      // An agent that missed the acknowledgement, or lost its record of it, has brought the ended task back.
      if (task?.state === state) this.tasks.forget(task);
    } else if (framework) {
      this.tasks.update(framework, completeStatus(update, agent), { task, latestState });
    } else if (cluster.wasRemoved(framework_id.value)) {
      // Nobody will ever acknowledge it, so the agent would retry for ever.
      actor.send(agent.pid, 'mesos.internal.ShutdownFrameworkMessage', { framework_id });
    }
  }

  acknowledge(framework: Framework, { agent_id, task_id, uuid }: scheduler.Call.Acknowledge): void {
    const { cluster, counters, log } = this.context;
    const agent = cluster.agents.get(agent_id.value);
    const task = agent && taskOn(agent, framework, task_id.value);
    // If the update came through an earlier master, the agent must send it again, or this one would never see the task end.
    if (!agent?.isConnected || (task && !task.record.status_update_uuid)) {
      counters.count('invalid_status_update_acknowledgements');
      const why = agent?.isConnected ? 'the update was not sent by this master' : 'the agent is not connected';
      return log.warning(
        `Ignoring status update acknowledgement for task ${task_id.value} of framework ${framework.toString()} because ${why}`,
      );
    }
    if (task && isEndOf(task, uuid)) {
      this.#acknowledgedEnds.add(uuidAsKey(uuid));
      this.tasks.forget(task);
    }
    counters.count('valid_status_update_acknowledgements');
    this.#acknowledgeTo(agent, framework, task_id, uuid);
  }

  #acknowledgeTo(agent: Agent, framework: Framework, task_id: TaskID, uuid: Uint8Array): void {
    const message = {
      slave_id: agent.wireId,
      framework_id: framework.wireId,
      task_id,
      uuid,
      mesosctl_link: agent.linkStamp,
    };
    this.context.actor.send(agent.pid, 'mesos.internal.StatusUpdateAcknowledgementMessage', message);
  }
}
