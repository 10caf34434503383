import type { Caller, Guard } from '../../access/guard.js';
import { authorizeAll } from '../../net/http/authorization.js';
import type { HttpRequest, Reply } from '../../net/http/exchange.js';
import { jsonReply, OK } from '../../net/http/replies.js';
import type { WeightInfo } from '../../protocol/messages.js';
import type { Weights } from '../sharing/weights.js';
import { arrayIn } from './bodies.js';
import { type ApiSurface, detailsOf } from './surface.js';

const weightsIn = (request: HttpRequest): WeightInfo[] =>
  arrayIn(request, 'mesos.v1.WeightInfo', '[{"role": "web", "weight": 2}]');

export function weightsApi(weights: Weights, guard: Guard): ApiSurface {
  function list(caller: Caller): WeightInfo[] {
    const permit = guard.permitOf(caller);
    return weights.list().filter(({ role }) => permit.may('view_roles', role));
  }

  /** The role that is authorized is the one that is stored, which is trimmed. */
  async function update(caller: Caller, infos: readonly WeightInfo[]): Promise<Reply> {
    const roles = infos.length > 0 ? infos.map(({ role = '' }) => role.trim()) : [undefined];
    authorizeAll(
      guard,
      caller,
      roles.map((role) => ['update_weights', role]),
    );
    await weights.update(infos);
    return OK;
  }

  const serve = (request: HttpRequest): Reply | Promise<Reply> =>
    request.method === 'GET'
      ? jsonReply(list(request).map(({ role, weight }) => ({ role, weight })))
      : update(request, weightsIn(request));
  return {
    calls: {
      GET_WEIGHTS: (_call, caller) => ({ type: 'GET_WEIGHTS', get_weights: { weight_infos: list(caller) } }),
      UPDATE_WEIGHTS: (call, caller) => update(caller, detailsOf(call, 'update_weights').weight_infos ?? []),
    },
    routes: [{ path: '/weights', methods: ['GET', 'PUT'], handle: serve }],
  };
}
