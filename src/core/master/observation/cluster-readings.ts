import type { Reading } from '../../metrics/metrics.js';
import { ACTIVE_STATES } from '../../protocol/task-states.js';
import { fromMilli } from '../../resources/scalar.js';
import { SECOND } from '../../runtime/clock.js';
import type { MasterContext } from '../context.js';
import { taskStateMetric } from './counters.js';

const RESOURCE_NAMES = ['cpus', 'gpus', 'mem', 'disk'].flatMap((name) => [name, `${name}_revocable`]);

function connections(
  noun: string,
  members: ReadonlyMap<string, { readonly isConnected: boolean; readonly isActive: boolean }>,
): Reading[] {
  let [connected, active] = [0, 0];
  for (const { isConnected, isActive } of members.values()) {
    if (isConnected) connected++;
    if (isActive) active++;
  }
  return [
    [`master/${noun}_connected`, connected],
    [`master/${noun}_disconnected`, members.size - connected],
    [`master/${noun}_active`, active],
    [`master/${noun}_inactive`, members.size - active],
  ];
}

/** The master's state as figures. None of them visits the tasks. */
export function* clusterReadings({ cluster, registry, clock, startedAt, tally }: MasterContext): Generator<Reading> {
  yield ['master/elected', 1];
  yield ['master/uptime_secs', (clock.now() - startedAt) / SECOND];
  yield ['master/outstanding_offers', cluster.offers.size];
  yield* connections('frameworks', cluster.frameworks);
  yield* connections('slaves', cluster.agents);
  yield ['master/slaves_unreachable', registry.unreachable.size];
  for (const state of ACTIVE_STATES) yield [taskStateMetric(state), tally.tasksIn(state)];
  let unreachable = 0;
  for (const { unreachableTasks } of cluster.frameworks.values()) unreachable += unreachableTasks.unsettled;
  yield [taskStateMetric('TASK_UNREACHABLE'), unreachable];
  for (const name of RESOURCE_NAMES) {
    const [total, used] = [tally.total.amount(name), tally.used.amount(name)];
    yield [`master/${name}_total`, fromMilli(total)];
    yield [`master/${name}_used`, fromMilli(used)];
    yield [`master/${name}_percent`, total > 0 ? used / total : 0];
  }
}
