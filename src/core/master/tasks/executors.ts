import type { internal, scheduler } from '../../protocol/messages.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Executor } from '../model/executor.js';
import type { Framework } from '../model/framework.js';

/** Frameworks' own executors: their resources, their ends, and the messages between them and their schedulers. */
export class Executors {
  constructor(private readonly context: MasterContext) {}

  /** The allocator must already count its resources as held. */
  add(executor: Executor): void {
    const { framework, agent, info, resources } = executor;
    framework.recordWorkOn(agent);
    const siblings = agent.frameworks.get(framework) ?? new Map<string, Executor>();
    agent.frameworks.set(framework, siblings.set(info.executor_id.value, executor));
    this.context.tally.countUsed(agent.id, resources, 1);
  }

  /** For an executor that an agent reports as already there. */
  adopt(executor: Executor): void {
    this.context.allocator.charge(executor.framework.id, executor.agent.id, executor.resources);
    this.add(executor);
  }

  remove({ framework, agent, info, resources }: Executor): void {
    agent.frameworks.get(framework)?.delete(info.executor_id.value);
    this.context.tally.countUsed(agent.id, resources, -1);
    this.context.allocator.release(framework.id, agent.id, resources);
  }

  exited(agent: Agent, { framework_id, executor_id, status }: internal.ExitedExecutorMessage): void {
    const framework = this.context.cluster.frameworks.get(framework_id.value);
    const executor = framework && agent.frameworks.get(framework)?.get(executor_id.value);
    const name = `'${executor_id.value}' of framework ${framework_id.value} on agent ${agent.toString()}`;
    if (!executor) return this.context.log.warning(`Ignoring unknown exited executor ${name}`);
    this.context.log.info(`Executor ${name} exited with wait status ${status}`);
    this.remove(executor);
    executor.framework.send({ type: 'FAILURE', failure: { agent_id: agent.wireId, executor_id, status } });
  }

  shutDown(framework: Framework, { agent_id, executor_id }: scheduler.Call.Shutdown): void {
    const { cluster, actor, log } = this.context;
    const agent = cluster.agents.get(agent_id.value);
    if (!agent)
      return log.warning(`Unable to shut down executor '${executor_id.value}' on unknown agent ${agent_id.value}`);
    actor.send(agent.pid, 'mesos.internal.ShutdownExecutorMessage', { framework_id: framework.wireId, executor_id });
  }

  messageToExecutor(framework: Framework, { agent_id, executor_id, data }: scheduler.Call.Message): void {
    const { cluster, actor, counters } = this.context;
    const agent = cluster.agents.get(agent_id.value);
    counters.count(
      agent?.isConnected ? 'valid_framework_to_executor_messages' : 'invalid_framework_to_executor_messages',
    );
    if (!agent?.isConnected) return;
    const message = { slave_id: agent_id, framework_id: framework.wireId, executor_id, data };
    actor.send(agent.pid, 'mesos.internal.FrameworkToExecutorMessage', message);
  }

  messageToScheduler(agent: Agent, { framework_id, executor_id, data }: internal.ExecutorToFrameworkMessage): void {
    const { cluster, counters } = this.context;
    const framework = cluster.frameworks.get(framework_id.value);
    counters.count(
      framework?.isConnected ? 'valid_executor_to_framework_messages' : 'invalid_executor_to_framework_messages',
    );
    framework?.send({ type: 'MESSAGE', message: { agent_id: agent.wireId, executor_id, data } });
  }
}
