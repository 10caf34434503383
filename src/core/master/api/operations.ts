import type { Caller, Guard } from '../../access/guard.js';
import { HttpError, type Reply } from '../../net/http/exchange.js';
import { ACCEPTED } from '../../net/http/replies.js';
import { post, type Route } from '../../net/http/router.js';
import { parseJson } from '../../protocol/json/parse.js';
import { fromJsonValue } from '../../protocol/json/read.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { AgentID, Offer, Resource } from '../../protocol/messages.js';
import type { Operations } from '../operations/operations.js';
import { formIn, requiredField } from './bodies.js';
import { type ApiSurface, detailsOf } from './surface.js';

function resourcesIn(form: URLSearchParams, name: string): Resource[] {
  try {
    const list = parseJson(requiredField(form, name));
    if (!Array.isArray(list)) throw new MalformedError('Expecting a JSON array of resources');
    return list.map((each: unknown) => fromJsonValue('mesos.v1.Resource', each));
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    throw new HttpError(400, `Error parsing '${name}' query parameter in the request body: ${error.message}`);
  }
}

export function operationsApi({ requests, book }: Operations, guard: Guard): ApiSurface {
  function apply(caller: Caller, agentId: AgentID | undefined, operation: Offer.Operation): Reply {
    requests.fromOperator(agentId, operation, caller);
    return ACCEPTED;
  }

  const formRoute = (path: string, read: (form: URLSearchParams) => Offer.Operation): Route =>
    post(path, (request) => {
      const form = formIn(request);
      return apply(request, { value: requiredField(form, 'slaveId') }, read(form));
    });

  return {
    calls: {
      GET_OPERATIONS: (_call, caller) => {
        const permit = guard.permitOf(caller);
        const seen = book.all().filter(({ plan }) => permit.seesAll(plan.consumed) && permit.seesAll(plan.converted));
        return { type: 'GET_OPERATIONS', get_operations: { operations: seen.map(({ message }) => message) } };
      },
      RESERVE_RESOURCES: (call, caller) => {
        const { agent_id, ...reserve } = detailsOf(call, 'reserve_resources');
        return apply(caller, agent_id, { type: 'RESERVE', reserve });
      },
      UNRESERVE_RESOURCES: (call, caller) => {
        const { agent_id, ...unreserve } = detailsOf(call, 'unreserve_resources');
        return apply(caller, agent_id, { type: 'UNRESERVE', unreserve });
      },
      CREATE_VOLUMES: (call, caller) => {
        const { agent_id, ...create } = detailsOf(call, 'create_volumes');
        return apply(caller, agent_id, { type: 'CREATE', create });
      },
      DESTROY_VOLUMES: (call, caller) => {
        const { agent_id, ...destroy } = detailsOf(call, 'destroy_volumes');
        return apply(caller, agent_id, { type: 'DESTROY', destroy });
      },
      GROW_VOLUME: (call, caller) => {
        const { agent_id, volume, addition } = detailsOf(call, 'grow_volume');
        return apply(caller, agent_id, { type: 'GROW_VOLUME', grow_volume: { volume, addition } });
      },
      SHRINK_VOLUME: (call, caller) => {
        const { agent_id, volume, subtract } = detailsOf(call, 'shrink_volume');
        return apply(caller, agent_id, { type: 'SHRINK_VOLUME', shrink_volume: { volume, subtract } });
      },
    },
    routes: [
      formRoute('/reserve', (form) => ({
        type: 'RESERVE',
        reserve: {
          resources: resourcesIn(form, 'resources'),
          source: form.has('source') ? resourcesIn(form, 'source') : undefined,
        },
      })),
      formRoute('/unreserve', (form) => ({
        type: 'UNRESERVE',
        unreserve: { resources: resourcesIn(form, 'resources') },
      })),
      formRoute('/create-volumes', (form) => ({ type: 'CREATE', create: { volumes: resourcesIn(form, 'volumes') } })),
      formRoute('/destroy-volumes', (form) => ({
        type: 'DESTROY',
        destroy: { volumes: resourcesIn(form, 'volumes') },
      })),
    ],
  };
}
