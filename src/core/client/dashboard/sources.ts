import type { master } from '../../protocol/messages.js';
import type { Clock } from '../../runtime/clock.js';
import { operatorEvents } from '../operator-events.js';
import type { Operator } from '../operator.js';
import { reportRoles, type RoleReport } from '../reports/roles.js';
import type { OpenFinding } from './report.js';

/** All that a dashboard reads. */
export interface DashboardSources {
  /** Of the master that answered last. */
  address(): string;
  /** A snapshot and then each change. It ends only by throwing. */
  events(): AsyncGenerator<master.Event>;
  metrics(): Promise<ReadonlyMap<string, number | undefined>>;
  roles(): Promise<readonly RoleReport[]>;
  agents(): Promise<master.Response.GetAgents>;
  executors(): Promise<master.Response.GetExecutors>;
  findings(): Promise<readonly OpenFinding[]>;
}

/** `findings` is handed in because diagnosis is a later layer. */
export function sourcesAt(operator: Operator, clock: Clock, findings: DashboardSources['findings']): DashboardSources {
  return {
    address: () => operator.endpoint.address,
    events: () => operatorEvents(operator, clock),
    async metrics() {
      const { metrics = [] } = await operator.read('get_metrics', { get_metrics: {} });
      return new Map(metrics.map(({ name, value }) => [name, value]));
    },
    roles: () => reportRoles(operator),
    agents: () => operator.read('get_agents'),
    executors: () => operator.read('get_executors'),
    findings,
  };
}
