// The metrics under `allocator/mesos/`.
import type { Role } from '../../allocator/roles.js';
import type { Reading } from '../../metrics/metrics.js';
import { counterFamily, gaugeFamily } from '../../metrics/series.js';
import type { Amounts } from '../../resources/amounts.js';
import { fromMilli } from '../../resources/scalar.js';
import type { MasterContext } from '../context.js';
import type { Quotas } from '../sharing/quotas.js';

const PREFIX = 'allocator/mesos';
const ALWAYS_LISTED = ['cpus', 'mem', 'disk'];

const RUNS = counterFamily('allocator_runs_total', 'Rounds of allocation.');
const RUN = gaugeFamily('allocator_run_ms', 'Milliseconds that a round of allocation took');
const LATENCY = gaugeFamily('allocator_run_latency_ms', 'Milliseconds from a change to the round that saw it');
const TOTAL = gaugeFamily('allocator_resources', 'Resources of all agents. Sizes are in MiB.');
const HELD = gaugeFamily('allocator_resources_held', 'Resources that are offered or in use. Sizes are in MiB.');
const SHARE = gaugeFamily('role_dominant_share', "The role's dominant share, divided by its weight.");
const FILTERS = gaugeFamily('role_offer_filters', "Filters that keep declined resources from the role's frameworks.");
const QUOTA = {
  guarantee: gaugeFamily('role_quota_guarantee', 'What the role is guaranteed. Sizes are in MiB.'),
  limit: gaugeFamily('role_quota_limit', 'The most that the role may have. Sizes are in MiB.'),
  consumed: gaugeFamily(
    'role_quota_consumed',
    'What the role and its subroles use or have reserved. Sizes are in MiB.',
  ),
  offered_or_allocated: gaugeFamily(
    'role_quota_held',
    'What the role and its subroles use or are offered. Sizes are in MiB.',
  ),
};

function* quotaFigures(
  role: string,
  figure: keyof typeof QUOTA,
  amounts: Iterable<[string, number]>,
): Generator<Reading> {
  for (const [resource, milli] of amounts) {
    const series = { family: QUOTA[figure], labels: { role, resource } };
    yield [`${PREFIX}/quota/roles/${role}/resources/${resource}/${figure}`, fromMilli(milli), series];
  }
}

function* quotaReadings({ name, ledger, node }: Role, quotas: Quotas, total: Amounts): Generator<Reading> {
  const { guarantees, limits } = ledger.quota;
  const rationed = new Set([...guarantees.keys(), ...limits.keys()]);
  const consumed = [...quotas.consumed(name, new Set([...rationed, ...total.keys()]))];
  yield* quotaFigures(name, 'guarantee', guarantees);
  yield* quotaFigures(name, 'limit', limits);
  yield* quotaFigures(
    name,
    'consumed',
    consumed.filter(([resource, milli]) => milli > 0 || rationed.has(resource)),
  );
  yield* quotaFigures(
    name,
    'offered_or_allocated',
    Array.from(rationed, (resource) => [resource, node.held.amount(resource)]),
  );
}

function* shareReadings({ name, node, claimants }: Role, now: number): Generator<Reading> {
  const labels = { role: name };
  let filters = 0;
  for (const claimant of claimants) filters += claimant.filters.countActive(now);
  yield [`${PREFIX}/roles/${name}/shares/dominant`, node.share, { family: SHARE, labels }];
  yield [`${PREFIX}/offer_filters/roles/${name}/active`, filters, { family: FILTERS, labels }];
}

export function* allocatorReadings({ allocator, clock }: MasterContext, quotas: Quotas): Generator<Reading> {
  const { roles, timings } = allocator;
  yield [`${PREFIX}/allocation_runs`, timings.runs, { family: RUNS, labels: {} }];
  yield* timings.run.readings(`${PREFIX}/allocation_run_ms`, RUN);
  yield* timings.latency.readings(`${PREFIX}/allocation_run_latency_ms`, LATENCY);
  for (const resource of new Set([...ALWAYS_LISTED, ...roles.total.keys()])) {
    const [name, labels] = [`${PREFIX}/resources/${resource}`, { resource }];
    yield [`${name}/total`, fromMilli(roles.total.get(resource) ?? 0), { family: TOTAL, labels }];
    yield [`${name}/offered_or_allocated`, fromMilli(roles.root.held.amount(resource)), { family: HELD, labels }];
  }
  for (const role of roles.all()) {
    if (role.hasFrameworks) yield* shareReadings(role, clock.now());
    yield* quotaReadings(role, quotas, roles.firmTotal);
  }
}
