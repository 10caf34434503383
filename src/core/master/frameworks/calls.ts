// What a master does with each call of a subscribed framework, whichever protocol brought it.
import type { scheduler } from '../../protocol/messages.js';
import type { Framework } from '../model/framework.js';
import type { CounterName } from '../observation/counters.js';
import type { MasterParts } from '../parts.js';

const COUNTERS: Partial<Record<scheduler.Call.Type, CounterName>> = {
  TEARDOWN: 'messages_unregister_framework',
  ACCEPT: 'messages_launch_tasks',
  DECLINE: 'messages_decline_offers',
  REVIVE: 'messages_revive_offers',
  SUPPRESS: 'messages_suppress_offers',
  KILL: 'messages_kill_task',
  ACKNOWLEDGE: 'messages_status_update_acknowledgement',
  RECONCILE: 'messages_reconcile_tasks',
  ACKNOWLEDGE_OPERATION_STATUS: 'messages_operation_status_update_acknowledgement',
  RECONCILE_OPERATIONS: 'messages_reconcile_operations',
  MESSAGE: 'messages_framework_to_executor',
  REQUEST: 'messages_resource_request',
};

/** The call must be valid. Gives false for one that this master does not implement. */
export function performCall(parts: MasterParts, framework: Framework, call: scheduler.Call): boolean {
  const { type = 'UNKNOWN' } = call;
  framework.counts.calls.add(type);
  const counter = COUNTERS[type];
  if (counter) parts.context.counters.count(counter);
  if (type === 'ACKNOWLEDGE' && call.acknowledge) parts.statusUpdates.acknowledge(framework, call.acknowledge);
  else if (type === 'ACCEPT' && call.accept) parts.offerAnswers.accept(framework, call.accept);
  else if (type === 'DECLINE' && call.decline) parts.offerAnswers.decline(framework, call.decline);
  else if (type === 'ACCEPT_INVERSE_OFFERS' && call.accept_inverse_offers)
    parts.inverseOffers.answer(framework, 'ACCEPT', call.accept_inverse_offers);
  else if (type === 'DECLINE_INVERSE_OFFERS' && call.decline_inverse_offers)
    parts.inverseOffers.answer(framework, 'DECLINE', call.decline_inverse_offers);
  else if (type === 'REVIVE') parts.frameworks.revive(framework, call.revive?.roles ?? []);
  else if (type === 'SUPPRESS') parts.frameworks.suppress(framework, call.suppress?.roles ?? []);
  else if (type === 'KILL' && call.kill) parts.kills.kill(framework, call.kill);
  else if (type === 'RECONCILE') parts.reconciliation.reconcile(framework, call.reconcile?.tasks ?? []);
  else if (type === 'ACKNOWLEDGE_OPERATION_STATUS' && call.acknowledge_operation_status)
    parts.operations.feedback.acknowledge(framework, call.acknowledge_operation_status);
  else if (type === 'RECONCILE_OPERATIONS')
    parts.operations.feedback.reconcile(framework, call.reconcile_operations?.operations ?? []);
  else if (type === 'SHUTDOWN' && call.shutdown) parts.executors.shutDown(framework, call.shutdown);
  else if (type === 'MESSAGE' && call.message) parts.executors.messageToExecutor(framework, call.message);
  else if (type === 'TEARDOWN') void parts.frameworks.remove(framework);
  // A request is only a hint, and Mesos's own allocator ignores it too.
  else return type === 'REQUEST';
  return true;
}
