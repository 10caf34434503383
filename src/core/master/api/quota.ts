import type { Caller, Guard } from '../../access/guard.js';
import { isRationed } from '../../allocator/roles.js';
import { authorizeAll } from '../../net/http/authorization.js';
import { HttpError, type HttpRequest, type Reply } from '../../net/http/exchange.js';
import { jsonReply, OK } from '../../net/http/replies.js';
import { fromJson } from '../../protocol/json/read.js';
import { toJsonValue } from '../../protocol/json/write.js';
import type { quota, Resource } from '../../protocol/messages.js';
import type { Problem } from '../../protocol/problems.js';
import { itemFromWire } from '../../protocol/resources.js';
import { amountsToWire } from '../../resources/amounts.js';
import { milliOf } from '../../resources/resource.js';
import type { Quotas } from '../sharing/quotas.js';
import { type ApiSurface, detailsOf } from './surface.js';

/** The quotas as one caller may read and change them. */
interface QuotaDesk extends Pick<Quotas, 'configs' | 'update'> {
  mayRead(role: string): boolean;
}

function deskFor(quotas: Quotas, guard: Guard, caller: Caller): QuotaDesk {
  const permit = guard.permitOf(caller);
  return {
    get configs() {
      return quotas.configs;
    },
    mayRead: (role) => permit.may('get_quotas', role),
    update(change) {
      authorizeAll(
        guard,
        caller,
        change.configs.map(({ role }) => ['update_quotas', role]),
      );
      return quotas.update(change);
    },
  };
}

function statusOf(quotas: QuotaDesk): quota.QuotaStatus {
  const configs = [...quotas.configs.values()].filter(({ role }) => quotas.mayRead(role));
  const infos = configs.map(({ role, guarantees = {} }) => ({
    role,
    guarantee: Object.entries(guarantees).map(([name, scalar]): Resource => ({ name, type: 'SCALAR', scalar })),
  }));
  return { infos, configs };
}

/** The older form, in which a guarantee is also the limit, and a role's quota can only be set or removed. */
async function setQuota(quotas: QuotaDesk, { role = '', guarantee = [], force }: quota.QuotaRequest): Promise<Reply> {
  const items = guarantee.map((resource) => itemFromWire(resource));
  const amounts = new Map(items.map((item) => [item.kind.name, milliOf(item)]));
  if (items.length === 0 || amounts.size < items.length || items.some((item) => !isRationed(item) || item.kind.disk)) {
    throw new HttpError(
      400,
      "Failed to validate set quota request: 'guarantee' must list plain, unreserved scalars, each once",
    );
  }
  const precondition = (): Problem =>
    quotas.configs.has(role) ? `Cannot set quota for role '${role}' which already has quota` : undefined;
  const config = { role, guarantees: amountsToWire(amounts), limits: amountsToWire(amounts) };
  await quotas.update({ configs: [config], force, precondition, overcommitStatus: 409, mayUndercutUse: true });
  return OK;
}

async function removeQuota(quotas: QuotaDesk, role: string): Promise<Reply> {
  const precondition = (): Problem => (quotas.configs.has(role) ? undefined : `Role '${role}' has no quota set`);
  await quotas.update({ configs: [{ role }], precondition });
  return OK;
}

function serveQuota(quotas: QuotaDesk, { method, path, body }: HttpRequest): Reply | Promise<Reply> {
  if (method === 'GET') return jsonReply(toJsonValue('mesos.v1.quota.QuotaStatus', statusOf(quotas)));
  if (method === 'POST') return setQuota(quotas, fromJson('mesos.v1.quota.QuotaRequest', body.toString(), 'bounded'));
  const [, role] = /\/quota\/(.+?)\/?$/.exec(path) ?? [];
  if (role === undefined) throw new HttpError(400, 'Expecting a role in the path, as in DELETE /quota/web');
  return removeQuota(quotas, role);
}

export function quotaApi(quotas: Quotas, guard: Guard): ApiSurface {
  const desk = (caller: Caller): QuotaDesk => deskFor(quotas, guard, caller);
  return {
    calls: {
      GET_QUOTA: (_call, caller) => ({ type: 'GET_QUOTA', get_quota: { status: statusOf(desk(caller)) } }),
      SET_QUOTA: (call, caller) => setQuota(desk(caller), detailsOf(call, 'set_quota').quota_request),
      REMOVE_QUOTA: (call, caller) => removeQuota(desk(caller), detailsOf(call, 'remove_quota').role),
      UPDATE_QUOTA: (call, caller) => {
        const { quota_configs: configs = [], force } = detailsOf(call, 'update_quota');
        return desk(caller)
          .update({ configs, force })
          .then(() => OK);
      },
    },
    routes: [
      { path: '/quota', methods: ['GET', 'POST', 'DELETE'], handle: (request) => serveQuota(desk(request), request) },
    ],
  };
}
