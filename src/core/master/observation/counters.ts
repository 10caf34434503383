import type { Counter, Metrics } from '../../metrics/metrics.js';
import { outcomeName } from '../../metrics/task-outcomes.js';
import type { TaskState, TaskStatus } from '../../protocol/messages.js';
import { TERMINAL_STATES } from '../../protocol/task-states.js';
import type { Framework } from '../model/framework.js';

const NAMES = [
  'authentication_failures',
  'dropped_messages',
  'invalid_executor_to_framework_messages',
  'invalid_framework_to_executor_messages',
  'invalid_operation_status_update_acknowledgements',
  'invalid_operation_status_updates',
  'invalid_status_update_acknowledgements',
  'invalid_status_updates',
  'messages_authenticate',
  'messages_deactivate_framework',
  'messages_decline_offers',
  'messages_executor_to_framework',
  'messages_exited_executor',
  'messages_framework_to_executor',
  'messages_kill_task',
  'messages_launch_tasks',
  'messages_operation_status_update',
  'messages_operation_status_update_acknowledgement',
  'messages_reconcile_operations',
  'messages_reconcile_tasks',
  'messages_register_framework',
  'messages_register_slave',
  'messages_reregister_framework',
  'messages_reregister_slave',
  'messages_resource_request',
  'messages_revive_offers',
  'messages_status_update',
  'messages_status_update_acknowledgement',
  'messages_suppress_offers',
  'messages_unregister_framework',
  'messages_unregister_slave',
  'messages_update_slave',
  'recovery_slave_removals',
  'slave_registrations',
  'slave_removals',
  'slave_removals/reason_registered',
  'slave_removals/reason_unhealthy',
  'slave_removals/reason_unregistered',
  'slave_reregistrations',
  // Nothing shuts an agent down for missing pings, here or in Mesos.
  'slave_shutdowns_canceled',
  'slave_shutdowns_completed',
  'slave_shutdowns_scheduled',
  'slave_unreachable_canceled',
  'slave_unreachable_completed',
  'slave_unreachable_scheduled',
  'valid_executor_to_framework_messages',
  'valid_framework_to_executor_messages',
  'valid_operation_status_update_acknowledgements',
  'valid_operation_status_updates',
  'valid_status_update_acknowledgements',
  'valid_status_updates',
] as const;

export type CounterName = (typeof NAMES)[number];

/** `master/tasks_lost` for TASK_LOST. */
export function taskStateMetric(state: TaskState): string {
  return state.toLowerCase().replace('task_', 'master/tasks_');
}

/** The counters under `master/`. Each is listed from the start, since monitoring treats an absent one as an outage. */
export class MasterCounters {
  readonly #named: ReadonlyMap<CounterName, Counter>;
  readonly #ended: ReadonlyMap<TaskState, Counter>;

  constructor(private readonly metrics: Metrics) {
    this.#named = new Map(NAMES.map((name) => [name, metrics.counter(`master/${name}`)]));
    this.#ended = new Map(TERMINAL_STATES.map((state) => [state, metrics.counter(taskStateMetric(state))]));
  }

  count(name: CounterName): void {
    this.#named.get(name)?.increment();
  }

  countEndedTask(framework: Framework, state: TaskState): void {
    framework.counts.endedTasks.add(state);
    this.#ended.get(state)?.increment();
  }

  countOutcome(status: TaskStatus): void {
    const name = outcomeName(status);
    if (name) this.metrics.counter(`master/${name}`).increment();
  }
}
