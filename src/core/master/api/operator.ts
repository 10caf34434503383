// POST /api/v1
import { readCall, replyTypeFor } from '../../net/http/api-calls.js';
import { HttpError, type HttpRequest, type Reply } from '../../net/http/exchange.js';
import { missingField } from '../../net/http/operator-calls.js';
import { slicedReply } from '../../net/http/replies.js';
import { post, type Route } from '../../net/http/router.js';
import { piecesOf } from '../../protocol/lazy-messages.js';
import type { master } from '../../protocol/messages.js';
import type { MasterContext } from '../context.js';
import { isRefusal, recordOperatorRefusal } from './refusals.js';
import type { ApiSurface } from './surface.js';

export function operatorRoute(context: MasterContext, surfaces: readonly ApiSurface[]): Route {
  const { verbosity, log } = context;
  const handlers = new Map(surfaces.flatMap(({ calls = {} }) => Object.entries(calls)));

  async function perform(call: master.Call, request: HttpRequest): Promise<Reply> {
    if (call.type === undefined) throw missingField('master', 'type');
    if (verbosity.level >= 1) log.info(`Received operator call ${call.type} from ${request.peer}`);
    const replyType = replyTypeFor(request);
    const handle = handlers.get(call.type);
    if (!handle) throw new HttpError(501, `This master does not implement the ${call.type} call`);
    const answer = await handle(call, request);
    return 'status' in answer
      ? answer
      : slicedReply(replyType, piecesOf(replyType, 'mesos.v1.master.Response', answer));
  }

  return post('/api/v1', async (request) => {
    let call: master.Call = {};
    try {
      call = readCall(request, 'mesos.v1.master.Call');
      return await perform(call, request);
    } catch (error) {
      if (isRefusal(error)) recordOperatorRefusal(context, request, call.type ?? 'UNKNOWN', error.message);
      throw error;
    }
  });
}
