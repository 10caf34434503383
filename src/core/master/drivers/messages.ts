// What a master does with each message that a scheduler driver can send it.
import type { Pid } from '../../net/libprocess/pid.js';
import type { Sender } from '../../net/libprocess/transport.js';
import { DRIVER_CALLS } from '../../protocol/driver-calls.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { FrameworkID, MessageName, scheduler, v0 } from '../../protocol/messages.js';
import { encode } from '../../protocol/protobuf.js';
import { performCall } from '../frameworks/calls.js';
import type { Framework } from '../model/framework.js';
import { askerOf } from '../observation/refusals.js';
import { isLaunch } from '../offers/answers.js';
import type { MasterParts } from '../parts.js';
import { callProblem } from '../validation/call.js';
import { DISCONNECTED } from './subscriptions.js';

const NO_FEEDBACK =
  "The 'id' field was set in an offer operation, but operation feedback is not supported for the SchedulerDriver API: use the HTTP scheduler API for it";

/** A driver stops when it is sent an error. */
function fail({ context }: MasterParts, framework: Framework, what: string, message: string): void {
  context.log.warning(`Refusing ${what} call from framework ${framework.toString()}: ${message}`);
  context.refusals.record('call', askerOf(framework), what, message);
  if (framework.pid) context.actor.send(framework.pid, 'mesos.internal.FrameworkErrorMessage', { message });
}

function drop({ context }: MasterParts, what: string, id: FrameworkID | undefined, from: Pid, why: string): never {
  context.counters.count('dropped_messages');
  context.refusals.record('call', { id: id?.value, address: from }, what, why);
  throw new MalformedError(`${what} call of framework ${id?.value}: ${why}`);
}

/** Gives nothing for a framework that has been told that it is disconnected. */
function callerOf(
  parts: MasterParts,
  what: string,
  id: FrameworkID | undefined,
  from: Pid,
  { principal }: Sender,
): Framework | undefined {
  const { cluster, flags } = parts.context;
  const framework = cluster.frameworks.get(id?.value ?? '');
  if (!framework) drop(parts, what, id, from, 'Framework cannot be found');
  if (framework.pid !== from) drop(parts, what, id, from, 'Call is not from registered framework');
  if (!framework.isConnected) {
    fail(parts, framework, what, DISCONNECTED);
    return undefined;
  }
  const isImpostor = principal === undefined ? flags.authenticate_frameworks : principal !== framework.info.principal;
  if (isImpostor) drop(parts, what, id, from, "Call is not from the framework's principal");
  return framework;
}

function update(parts: MasterParts, framework: Framework, call: scheduler.Call.UpdateFramework): void {
  // If the master filled in the principal at subscription, the driver does not know to repeat it.
  const { principal = framework.info.principal } = call.framework_info;
  const refusal = parts.frameworks.update(framework, {
    ...call,
    framework_info: { ...call.framework_info, principal },
  });
  if (refusal) fail(parts, framework, 'UPDATE_FRAMEWORK', refusal.message);
}

function perform(parts: MasterParts, framework: Framework, call: v0.scheduler.Call): void {
  const { type = 'UNKNOWN', accept, update_framework } = call;
  if (type === 'UPDATE_FRAMEWORK' && update_framework) {
    update(parts, framework, update_framework);
  } else if (type === 'ACCEPT' && accept) {
    const operations = accept.operations?.filter((operation) => !operation.id || isLaunch(operation));
    if (operations?.length !== accept.operations?.length) fail(parts, framework, type, NO_FEEDBACK);
    performCall(parts, framework, { type, accept: { ...accept, operations } });
  } else {
    performCall(parts, framework, call);
  }
}

function performInTurn(parts: MasterParts, framework: Framework, call: v0.scheduler.Call): void {
  const { throttle } = parts;
  if (!throttle.isLimited(framework)) {
    throttle.countUnlimited(framework);
    return perform(parts, framework, call);
  }
  throttle.enqueue(framework, {
    type: call.type ?? 'UNKNOWN',
    bytes: encode('mesos.scheduler.Call', call).length,
    onTurn(isStale) {
      if (!isStale) perform(parts, framework, call);
    },
  });
}

function receiveCall(parts: MasterParts, call: v0.scheduler.Call, from: Pid, sender: Sender): void {
  const { type = 'UNKNOWN', framework_id, subscribe } = call;
  const isForHttp = type === 'ACKNOWLEDGE_OPERATION_STATUS' || type === 'RECONCILE_OPERATIONS' || type === 'UNKNOWN';
  const problem = callProblem(call) ?? (isForHttp ? `'${type}' is not supported by the v0 API` : undefined);
  if (problem) drop(parts, type, framework_id, from, problem);
  if (type === 'SUBSCRIBE' && subscribe) return parts.drivers.subscribe(subscribe, from, sender);
  const framework = callerOf(parts, type, framework_id, from, sender);
  if (framework) performInTurn(parts, framework, call);
}

export function receiveDriverMessages(parts: MasterParts): void {
  const { context, drivers, frameworks } = parts;
  const { actor, counters } = context;

  function asCall<Name extends MessageName>(name: Name): void {
    const upgrade = DRIVER_CALLS[name];
    if (upgrade) actor.on(name, (message, from, sender = {}) => receiveCall(parts, upgrade(message), from, sender));
  }

  for (const name of Object.keys(DRIVER_CALLS)) asCall(name as MessageName);
  actor.on('mesos.internal.RegisterFrameworkMessage', ({ framework }, from, sender = {}) => {
    if (framework.id?.value) drivers.refuse(framework, from, sender, "Registering with 'id' already set");
    else drivers.subscribe({ framework_info: framework }, from, sender);
  });
  actor.on('mesos.internal.ReregisterFrameworkMessage', ({ framework, failover }, from, sender = {}) => {
    if (!framework.id?.value) drivers.refuse(framework, from, sender, "Re-registering without an 'id'");
    else drivers.subscribe({ framework_info: framework, force: failover }, from, sender);
  });
  actor.on('mesos.internal.DeactivateFrameworkMessage', ({ framework_id }, from, sender = {}) => {
    counters.count('messages_deactivate_framework');
    // A driver sends this as it stops after an error, so another error would be of no use to it.
    if (!context.cluster.frameworksByPid.get(from)?.isConnected)
      drop(parts, 'DEACTIVATE', framework_id, from, 'No framework is connected there');
    const framework = callerOf(parts, 'DEACTIVATE', framework_id, from, sender);
    if (framework) frameworks.deactivate(framework);
  });
}
