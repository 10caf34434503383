// POST /api/v1/scheduler. The order of the checks and their status codes are what clients expect.
import { readCall, replyTypeFor } from '../../net/http/api-calls.js';
import { HttpError, type HttpRequest, type Reply, type ReplyStream } from '../../net/http/exchange.js';
import { ACCEPTED, OK } from '../../net/http/replies.js';
import { post, type Route } from '../../net/http/router.js';
import { type MediaType, serialize } from '../../protocol/media-types.js';
import type { FrameworkInfo, scheduler } from '../../protocol/messages.js';
import { toRecord } from '../../protocol/recordio.js';
import { every } from '../../runtime/clock.js';
import { messageOf } from '../../runtime/errors.js';
import { performCall } from '../frameworks/calls.js';
import { HEARTBEAT_INTERVAL, HOSTED_ID_PROBLEM } from '../frameworks/frameworks.js';
import type { Framework, SchedulerConnection } from '../model/framework.js';
import type { MasterParts } from '../parts.js';
import { callProblem } from '../validation/call.js';
import { isRefusal } from './refusals.js';

function serveSubscription(
  parts: MasterParts,
  call: scheduler.Call.Subscribe,
  stream: ReplyStream,
  type: MediaType,
  identity: Pick<SchedulerConnection, 'streamId' | 'isInternal'>,
): void {
  const connection: SchedulerConnection = {
    ...identity,
    send: (event) => stream.write(toRecord(serialize(type, 'mesos.v1.scheduler.Event', event))),
    close: () => stream.end(),
  };
  const framework = parts.frameworks.subscribe(call, connection);
  if (!framework) return;
  // An ended stream closes only once it has been read. The timer stops itself sooner, or it would keep the framework in memory.
  const beat = (): void =>
    framework.connection === connection ? framework.send({ type: 'HEARTBEAT' }) : heartbeats.cancel();
  const heartbeats = every(parts.context.clock, HEARTBEAT_INTERVAL, beat);
  beat();
  stream.onClose(() => {
    heartbeats.cancel();
    parts.frameworks.connectionClosed(framework, connection);
  });
}

function principalMismatch(principal: string, claimed = ''): string {
  return `Authenticated principal '${principal}' does not match principal '${claimed}' set in \`FrameworkInfo\``;
}

/** A caller that has proved who it is may name no other principal, and is given its own if it names none. */
function asCaller<Call extends { readonly framework_info: FrameworkInfo }>(
  { principal }: HttpRequest,
  call: Call,
): Call {
  const { principal: claimed = principal } = call.framework_info;
  if (principal === undefined) return call;
  if (claimed !== principal)
    throw new HttpError(400, `Failed to validate scheduler::Call: ${principalMismatch(principal, claimed)}`);
  return { ...call, framework_info: { ...call.framework_info, principal } };
}

function subscribe(parts: MasterParts, request: HttpRequest, call: scheduler.Call.Subscribe): Reply {
  const streamId = parts.context.random.uuid();
  const type = replyTypeFor(request);
  if ('mesos-stream-id' in request.headers)
    throw new HttpError(400, "Subscribe calls should not include the 'Mesos-Stream-Id' header");
  return {
    status: 200,
    headers: { 'Content-Type': type, 'Mesos-Stream-Id': streamId },
    open: (stream) => serveSubscription(parts, call, stream, type, { streamId, isInternal: request.isInternal }),
  };
}

function callerOf(
  { context }: MasterParts,
  { headers, principal, isInternal }: HttpRequest,
  { framework_id }: scheduler.Call,
): Framework {
  const framework = context.cluster.frameworks.get(framework_id?.value ?? '');
  if (!framework) throw new HttpError(400, 'Framework cannot be found');
  if (framework.connection?.isInternal && !isInternal) throw new HttpError(403, HOSTED_ID_PROBLEM);
  if (principal !== undefined && principal !== framework.info.principal)
    throw new HttpError(400, principalMismatch(principal, framework.info.principal));
  if (!framework.connection) throw new HttpError(403, 'Framework is not subscribed');
  if (framework.pid) throw new HttpError(403, 'Framework is not connected via HTTP');
  const streamId = headers['mesos-stream-id'];
  if (streamId === undefined)
    throw new HttpError(400, "All non-subscribe calls should include the 'Mesos-Stream-Id' header");
  if (streamId === framework.connection.streamId) return framework;
  const mismatch = `The stream ID '${String(streamId)}' included in this request didn't match the stream ID currently associated with framework ID ${framework.id}`;
  throw new HttpError(400, mismatch);
}

function perform(parts: MasterParts, request: HttpRequest, call: scheduler.Call, framework: Framework): Reply {
  if (call.type === 'UPDATE_FRAMEWORK' && call.update_framework) {
    const refusal = parts.frameworks.update(framework, asCaller(request, call.update_framework));
    if (refusal) throw new HttpError(refusal.isDenial ? 403 : 400, refusal.message);
    return OK;
  }
  if (performCall(parts, framework, call)) return ACCEPTED;
  throw new HttpError(501, `This master does not implement the ${call.type} call`);
}

/** A call is accepted as soon as it is in line, except UPDATE_FRAMEWORK, whose reply says how it went. */
function performInTurn(
  parts: MasterParts,
  request: HttpRequest,
  call: scheduler.Call,
  framework: Framework,
): Reply | Promise<Reply> {
  let onTurn: (isStale: boolean) => void = () => {};
  const outcome = new Promise<Reply>((resolve, reject) => {
    onTurn = (isStale) => {
      try {
        if (isStale) throw new HttpError(403, 'Framework is not subscribed');
        resolve(perform(parts, request, call, framework));
      } catch (error) {
        if (isRefusal(error) && !isStale) recordRefusal(parts, request, call, error.message);
        if (!isRefusal(error)) parts.context.log.error(`Failed to process a ${call.type} call: ${messageOf(error)}`);
        reject(error);
      }
    };
  });
  const problem = parts.throttle.enqueue(framework, {
    type: call.type ?? 'UNKNOWN',
    bytes: request.body.length,
    onTurn,
  });
  if (problem) throw new HttpError(429, problem);
  if (call.type === 'UPDATE_FRAMEWORK') return outcome;
  outcome.catch(() => {});
  return ACCEPTED;
}

function answer(parts: MasterParts, request: HttpRequest, call: scheduler.Call): Reply | Promise<Reply> {
  const problem = callProblem(call);
  if (problem) throw new HttpError(400, `Failed to validate scheduler::Call: ${problem}`);
  if (call.type === 'SUBSCRIBE' && call.subscribe) return subscribe(parts, request, asCaller(request, call.subscribe));
  const framework = callerOf(parts, request, call);
  if (parts.throttle.isLimited(framework)) return performInTurn(parts, request, call, framework);
  parts.throttle.countUnlimited(framework);
  return perform(parts, request, call, framework);
}

function recordRefusal(
  { context }: MasterParts,
  { peer, principal }: HttpRequest,
  call: scheduler.Call,
  why: string,
): void {
  const id = call.framework_id?.value;
  const info = call.subscribe?.framework_info ?? context.cluster.frameworks.get(id ?? '')?.info;
  const kind = call.type === 'SUBSCRIBE' ? 'subscription' : 'call';
  context.refusals.record(kind, { id, name: info?.name, address: peer, principal }, call.type ?? 'UNKNOWN', why);
}

export function schedulerRoute(parts: MasterParts): Route {
  const { verbosity, log } = parts.context;
  const route = post('/api/v1/scheduler', (request) => {
    let call: scheduler.Call = {};
    try {
      call = readCall(request, 'mesos.v1.scheduler.Call');
      if (verbosity.level >= 1)
        log.info(`Received scheduler call ${call.type} from ${call.framework_id?.value ?? 'a new framework'}`);
      return answer(parts, request, call);
    } catch (error) {
      if (isRefusal(error)) recordRefusal(parts, request, call, error.message);
      throw error;
    }
  });
  return { ...route, realm: 'scheduler' };
}
