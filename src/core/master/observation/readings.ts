// Joins all of the master's gauges to its metrics.
import { MASTER_INTERNALS, readingsOf } from '../../metrics/mesos-internals.js';
import type { Metrics, Reading } from '../../metrics/metrics.js';
import { gaugeFamily } from '../../metrics/series.js';
import type { MasterParts } from '../parts.js';
import type { Registry } from '../registry.js';
import { allocatorReadings } from './allocator-readings.js';
import { clusterReadings } from './cluster-readings.js';
import { countOffersAndOperations, frameworkReadings } from './framework-readings.js';

const STORE = gaugeFamily('registrar_state_store_ms', 'Milliseconds that storing a change took');

function* registryReadings({ timings, sizeBytes }: Registry): Generator<Reading> {
  // A master has these readings only once it has read its store.
  yield ['registrar/log/recovered', 1];
  yield ['registrar/queued_operations', timings.queued];
  yield ['registrar/registry_size_bytes', sizeBytes];
  yield ['registrar/state_fetch_ms', timings.fetch];
  yield* timings.store.readings('registrar/state_store_ms', STORE);
}

export function addMasterReadings(
  metrics: Metrics,
  { context, quotas, eventStream, operations, throttle }: MasterParts,
): void {
  metrics.gauges(() => clusterReadings(context));
  metrics.gauges(() => allocatorReadings(context, quotas));
  metrics.gauges(() => registryReadings(context.registry));
  metrics.gauges(() => operations.book.census.readings());
  metrics.gauges(() => throttle.readings());
  metrics.gauges(() => readingsOf(MASTER_INTERNALS));
  metrics.gauge('master/operator_event_stream_subscribers', () => eventStream.subscriberCount);
  if (!context.flags.publish_per_framework_metrics) return;
  countOffersAndOperations(context);
  metrics.gauges(() => frameworkReadings(context));
}
