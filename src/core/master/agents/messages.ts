// What a master does with each message that an agent can send it.
import type { Pid } from '../../net/libprocess/pid.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { AgentID, AgentInfo, MessageName, Messages } from '../../protocol/messages.js';
import type { Agent } from '../model/agent.js';
import type { CounterName } from '../observation/counters.js';
import type { MasterParts } from '../parts.js';

export function receiveAgentMessages({
  context,
  admission,
  presence,
  statusUpdates,
  executors,
  operations,
}: MasterParts): void {
  const { actor, cluster, counters, log } = context;

  function on<Name extends MessageName>(
    name: Name,
    counter: CounterName,
    handle: (message: Messages[Name], from: Pid, principal: string | undefined) => void,
  ): void {
    actor.on(name, (message, from, sender) => {
      counters.count(counter);
      if (context.verbosity.level >= 2) log.info(`Received ${name} from ${from}`);
      if (context.flags.authenticate_agents && sender?.principal === undefined) refuseStranger(name, from);
      handle(message, from, sender?.principal);
    });
  }

  function refuseStranger(name: string, address: Pid): never {
    const why = 'Agent is not authenticated: start it with --credential';
    counters.count('authentication_failures');
    context.refusals.record('authentication', { address }, name, why);
    throw new MalformedError(why);
  }

  /** The agent that a message is about, if it also sent it. Otherwise the message is to be dropped. */
  function senderOf(id: AgentID | undefined, from: Pid, what: string): Agent | undefined {
    const agent = id ? cluster.agents.get(id.value) : cluster.agentsByPid.get(from);
    if (agent?.pid === from) return agent;
    counters.count('dropped_messages');
    log.warning(`Ignoring ${what} from unknown agent ${from} with id ${id?.value}`);
    return undefined;
  }

  function recordingRefusal({ id, hostname }: AgentInfo, address: Pid, admit: () => void): void {
    try {
      admit();
    } catch (error) {
      if (error instanceof MalformedError)
        context.refusals.record(
          'agent-registration',
          { id: id?.value, name: hostname, address },
          'REGISTER',
          error.message,
        );
      throw error;
    }
  }

  // A master that has credentials puts its authenticator in this one's place.
  actor.on('mesos.internal.AuthenticateMessage', ({ mesosctl_nonce }, address) => {
    counters.count('messages_authenticate');
    const error = 'This master does not authenticate: start the agent or scheduler without a credential';
    context.refusals.record('call', { address }, 'AUTHENTICATE', error);
    actor.send(address, 'mesos.internal.AuthenticationErrorMessage', { error, mesosctl_nonce });
    throw new MalformedError(error);
  });
  on('mesos.internal.RegisterSlaveMessage', 'messages_register_slave', (message, from, principal) =>
    recordingRefusal(message.slave, from, () => admission.register(message, from, principal)),
  );
  on('mesos.internal.ReregisterSlaveMessage', 'messages_reregister_slave', (message, from, principal) =>
    recordingRefusal(message.slave, from, () => admission.reregister(message, from, principal)),
  );
  on('mesos.internal.UnregisterSlaveMessage', 'messages_unregister_slave', ({ slave_id }, from) => {
    const agent = senderOf(slave_id, from, 'unregistration');
    if (agent) presence.remove(agent, 'the agent unregistered', 'reason_unregistered');
  });
  on('mesos.internal.StatusUpdateMessage', 'messages_status_update', ({ update }, from) => {
    const agent = senderOf(update.slave_id, from, 'status update');
    if (agent) statusUpdates.receive(agent, update);
    else counters.count('invalid_status_updates');
  });
  on('mesos.internal.UpdateSlaveMessage', 'messages_update_slave', (message, from) => {
    const agent = senderOf(message.slave_id, from, 'update');
    if (agent) operations.agentUpdates.receive(agent, message);
  });
  on('mesos.internal.UpdateOperationStatusMessage', 'messages_operation_status_update', (message, from) => {
    const agent = senderOf(message.slave_id, from, 'operation status');
    if (agent) operations.feedback.receive(agent, message);
  });
  on('mesos.internal.ExitedExecutorMessage', 'messages_exited_executor', (message, from) => {
    const agent = senderOf(message.slave_id, from, 'exited executor');
    if (agent) executors.exited(agent, message);
  });
  on('mesos.internal.ExecutorToFrameworkMessage', 'messages_executor_to_framework', (message, from) => {
    const agent = senderOf(message.slave_id, from, 'executor message');
    if (agent) executors.messageToScheduler(agent, message);
  });
}
