// Brings the master's records into line with what a returning agent says that it is running.
import type { internal, Task as TaskMessage, TaskStatus } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import { SECOND } from '../../runtime/clock.js';
import { changed, groupBy } from '../../runtime/collections.js';
import type { MasterContext } from '../context.js';
import type { Frameworks } from '../frameworks/frameworks.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import type { Task } from '../model/task.js';
import { sendLaunch } from '../tasks/dispatch.js';
import type { Executors } from '../tasks/executors.js';
import type { Kills } from '../tasks/kills.js';
import type { Tasks } from '../tasks/tasks.js';
import type { Workload } from '../validation/agent.js';
import type { Relaunch } from './relaunches.js';

/** Why frameworks may believe the agent's tasks lost. After a restart of the master they have no reason to. */
export type Absence = 'Disconnected' | 'Unreachable' | 'Unknown';

export class AgentWorkloads {
  constructor(
    private readonly context: MasterContext,
    private readonly frameworks: Frameworks,
    private readonly tasks: Tasks,
    private readonly executors: Executors,
    private readonly kills: Kills,
  ) {}

  /** Tasks that the agent did not list. */
  unreported(agent: Agent, { tasks }: Workload): Task[] {
    const listed = new Set(tasks.map(({ record }) => `${record.framework_id.value}/${record.task_id.value}`));
    return [...agent.tasks].filter((task) => !listed.has(`${task.framework.id}/${task.id}`));
  }

  /** Asks the agent about the `missing` tasks. A launch may still be on its way there, so only the agent can call them lost. */
  reconciliationsOf(agent: Agent, missing: readonly Task[]): internal.ReconcileTasksMessage[] {
    const details = {
      source: 'SOURCE_MASTER',
      reason: 'REASON_RECONCILIATION',
      timestamp: this.context.clock.now() / SECOND,
    } as const;
    return Array.from(
      groupBy(missing, (task) => task.framework),
      ([framework, ofFramework]) => ({
        framework_id: framework.wireId,
        framework: framework.info,
        statuses: ofFramework.map(({ record, state }): TaskStatus => ({
          task_id: record.task_id,
          agent_id: agent.wireId,
          state,
          ...details,
        })),
      }),
    );
  }

  takeBack(agent: Agent, workload: Workload, absence: Absence | undefined): void {
    const { cluster, actor } = this.context;
    for (const [id, info] of workload.frameworks) {
      if (cluster.wasRemoved(id)) {
        actor.send(agent.pid, 'mesos.internal.ShutdownFrameworkMessage', { framework_id: { value: id } });
        continue;
      }
      const framework = cluster.frameworks.get(id) ?? this.frameworks.recover(id, info);
      framework.recordWorkOn(agent);
      if (!framework.isRecovered) this.frameworks.describeTo(agent, framework);
    }
    this.#takeBackExecutors(agent, workload);
    this.#takeBackTasks(agent, workload, absence);
    if (absence === 'Unreachable') this.#endUnlistedTasks(agent);
    if (absence === undefined) this.#takeBackHistory(agent, workload);
    this.kills.repeatOn(agent);
  }

  /** After `takeBack`, which drops any executor that the agent did not list. */
  relaunch(agent: Agent, { framework, dispatch, tasks, executor }: Relaunch): void {
    const { actor, log } = this.context;
    const startsExecutor = !executor || !agent.frameworks.get(framework)?.has(executor.info.executor_id.value);
    if (executor && startsExecutor) this.executors.adopt(executor);
    for (const { id } of tasks)
      log.info(`Sending task ${id} of framework ${framework.toString()} again, as its agent restarted without it`);
    sendLaunch(actor, { agent, framework }, dispatch, startsExecutor);
  }

  /**
   * Ends the unreachable tasks that the agent came back without, whose launches were lost in the partition.
   * Mesos leaves it to the framework to ask, and then answers the same.
   */
  #endUnlistedTasks(agent: Agent): void {
    const message = 'Reconciliation: Task is unknown to the agent';
    const ruling = { state: 'TASK_GONE', reason: 'REASON_RECONCILIATION', message } as const;
    for (const framework of this.context.cluster.frameworks.values()) {
      for (const [id, { record }] of framework.unreachableTasks)
        if (record.agent_id.value === agent.id && framework.tasks.has(id)) framework.unreachableTasks.delete(id);
      this.tasks.abandonUnreachable(framework, ruling, agent.id);
    }
  }

  /** A new master has no history but the agents'. As in Mesos, that of a framework that it does not know is dropped. */
  #takeBackHistory(agent: Agent, { completedTasks }: Workload): void {
    for (const { record: given, resources } of completedTasks) {
      const record = changed(given, { agent_id: agent.wireId });
      this.context.cluster.frameworks.get(record.framework_id.value)?.completedTasks.add({ record, resources });
    }
  }

  #takeBackExecutors(agent: Agent, { executors }: Workload): void {
    for (const executor of agent.allExecutors()) this.executors.remove(executor);
    for (const executor of executors) {
      const framework = this.context.cluster.frameworks.get(executor.info.framework_id?.value ?? '');
      if (framework) this.executors.adopt({ framework, agent, ...executor });
    }
  }

  #takeBackTasks(agent: Agent, { tasks }: Workload, absence: Absence | undefined): void {
    for (const [id, listed] of groupBy(tasks, ({ record }) => record.framework_id.value)) {
      const framework = this.context.cluster.frameworks.get(id);
      if (!framework) continue;
      const found = listed.filter(({ record }) => this.#isToBeAdopted(agent, framework, record, absence));
      this.tasks.adopt(framework, agent, found);
      if (absence === undefined || !framework.isConnected) continue;
      for (const { record } of found)
        this.tasks.informOfLatest(framework, record, 'REASON_AGENT_REREGISTERED', `${absence} agent reregistered`);
    }
  }

  #isToBeAdopted(agent: Agent, framework: Framework, record: TaskMessage, absence: Absence | undefined): boolean {
    const namesake = framework.tasks.get(record.task_id.value);
    if (namesake && namesake.agent !== agent) this.#killDuplicate(agent, framework, record, namesake.agent);
    // One that has ended, and that this master has already forgotten, only awaits an acknowledgement.
    return !namesake && !(absence === 'Disconnected' && isTerminal(record.state));
  }

  /** The framework gave the task up for lost and used its id again. Two tasks cannot share one. */
  #killDuplicate(agent: Agent, framework: Framework, { task_id }: TaskMessage, other: Agent): void {
    const { log, actor } = this.context;
    log.warning(
      `Killing task ${task_id.value} of framework ${framework.toString()} on agent ${agent.id}: its ID is in use on agent ${other.id}`,
    );
    actor.send(agent.pid, 'mesos.internal.KillTaskMessage', { framework_id: framework.wireId, task_id });
  }
}
