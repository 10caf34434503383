import type { scheduler } from '../../protocol/messages.js';
import { isTerminal } from '../../protocol/task-states.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Framework } from '../model/framework.js';
import type { Task } from '../model/task.js';
import type { Reconciliation } from './reconciliation.js';

export class Kills {
  constructor(
    private readonly context: MasterContext,
    private readonly reconciliation: Reconciliation,
  ) {}

  kill(framework: Framework, { task_id, agent_id, kill_policy }: scheduler.Call.Kill): void {
    const { log } = this.context;
    const task = framework.tasks.get(task_id.value);
    const cannot = `Cannot kill task ${task_id.value} of framework ${framework.toString()} because`;
    if (!task) {
      log.warning(`${cannot} it is unknown; performing reconciliation`);
      return this.reconciliation.reconcile(framework, [{ task_id, agent_id }]);
    }
    if (agent_id && agent_id.value !== task.agent.id)
      return log.warning(`${cannot} it belongs to different agent ${task.agent.id}`);
    task.kill = { policy: kill_policy };
    if (task.agent.isConnected) this.#tellAgent(task);
    else
      log.warning(
        `${cannot} the agent ${task.agent.toString()} is disconnected. Kill will be retried if the agent reregisters`,
      );
  }

  /** A kill can be lost with the connection that carried it. */
  repeatOn(agent: Agent): void {
    for (const task of agent.tasks) if (task.kill && !isTerminal(task.state)) this.#tellAgent(task);
  }

  #tellAgent({ agent, framework, record, kill }: Task): void {
    this.context.log.info(
      `Telling agent ${agent.toString()} to kill task ${record.task_id.value} of framework ${framework.toString()}`,
    );
    const message = { framework_id: framework.wireId, task_id: record.task_id, kill_policy: kill?.policy };
    this.context.actor.send(agent.pid, 'mesos.internal.KillTaskMessage', message);
  }
}
