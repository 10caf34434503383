// Agents, frameworks and tasks, through the operator API.
import type { Caller, Permit } from '../../access/guard.js';
import { replyTypeFor } from '../../net/http/api-calls.js';
import { authorize } from '../../net/http/authorization.js';
import { HttpError, type HttpRequest, type Reply } from '../../net/http/exchange.js';
import { OK } from '../../net/http/replies.js';
import { post } from '../../net/http/router.js';
import { REMOVED } from '../frameworks/frameworks.js';
import type { MasterParts } from '../parts.js';
import { formIn, requiredField } from './bodies.js';
import { type ApiSurface, detailsOf } from './surface.js';
import { FrameworkViews, getAgents, getState } from './views.js';

async function tearDown({ context, frameworks }: MasterParts, caller: Caller, frameworkId: string): Promise<Reply> {
  const framework = context.cluster.frameworks.get(frameworkId);
  if (!framework) throw new HttpError(400, 'No framework found with specified ID');
  authorize(context.guard, caller, ['teardown_frameworks', framework.info.principal]);
  framework.send({ type: 'ERROR', error: { message: REMOVED } });
  await frameworks.remove(framework);
  return OK;
}

function subscribe({ eventStream, context }: MasterParts, request: HttpRequest): Reply {
  const permit = context.guard.permitOf(request);
  const type = replyTypeFor(request);
  return {
    status: 200,
    headers: { 'Content-Type': type },
    open: (stream) => eventStream.subscribe(stream, type, permit),
  };
}

export function clusterApi(parts: MasterParts): ApiSurface {
  const { context } = parts;
  const permitOf = (caller: Caller): Permit => context.guard.permitOf(caller);
  const viewsFor = (caller: Caller): FrameworkViews => new FrameworkViews(context, permitOf(caller));
  return {
    calls: {
      GET_STATE: (_call, caller) => ({ type: 'GET_STATE', get_state: getState(context, permitOf(caller)) }),
      GET_AGENTS: (_call, caller) => ({ type: 'GET_AGENTS', get_agents: getAgents(context, permitOf(caller)) }),
      GET_FRAMEWORKS: (_call, caller) => ({ type: 'GET_FRAMEWORKS', get_frameworks: viewsFor(caller).frameworks() }),
      GET_TASKS: (_call, caller) => ({ type: 'GET_TASKS', get_tasks: viewsFor(caller).tasks() }),
      GET_EXECUTORS: (_call, caller) => ({ type: 'GET_EXECUTORS', get_executors: viewsFor(caller).executors() }),
      SUBSCRIBE: (_call, request) => subscribe(parts, request),
      TEARDOWN: (call, caller) => tearDown(parts, caller, detailsOf(call, 'teardown').framework_id.value),
    },
    routes: [post('/teardown', (request) => tearDown(parts, request, requiredField(formIn(request), 'frameworkId')))],
  };
}
