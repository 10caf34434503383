import type { NamedAgent } from '../../core/client/maintenance/agents.js';
import type { AgentReport } from '../../core/client/reports/agents.js';
import { pairs, size } from '../format.js';
import type { Column, Field, Listing } from '../presenter.js';
import type { Colour } from '../terminal.js';
import { amountsField, instantField } from './fields.js';

const colour = ({ state }: AgentReport): Colour => (state === 'active' ? 'green' : 'yellow');

export function agentLabel({ id, report }: NamedAgent): string {
  return report ? `${report.hostname} (${id})` : id;
}

/** What `--json` prints for each agent that a command has changed. */
interface AgentOutcome {
  readonly id: string;
  readonly hostname: string | null;
  readonly state: AgentReport['state'] | 'gone';
}

export function agentOutcome({ id, report }: NamedAgent, state: AgentOutcome['state']): AgentOutcome {
  return { id, hostname: report?.hostname ?? null, state };
}

/** Used of total. */
function useColumn(name: 'cpus' | 'mem' | 'disk', format: (amount: number) => string): Column<AgentReport> {
  return {
    header: name.toUpperCase(),
    value: ({ used, total }) => `${used[name]}/${total[name]}`,
    pretty: ({ used, total }) => `${format(used[name])}/${format(total[name])}`,
    align: 'right',
    whenNarrow: 'dropped',
  };
}

export const AGENT_COLUMNS: Listing<AgentReport>['columns'] = [
  { header: 'ID', value: (agent) => agent.id },
  { header: 'HOSTNAME', value: (agent) => agent.hostname, whenNarrow: 'cut' },
  { header: 'STATE', value: (agent) => agent.state, colour },
  useColumn('cpus', String),
  useColumn('mem', size),
  useColumn('disk', size),
  { header: 'ADDRESS', value: (agent) => agent.address, whenNarrow: 'dropped' },
  { header: 'ATTRIBUTES', value: (agent) => pairs(agent.attributes), whenNarrow: 'dropped' },
  { header: 'REASON', value: (agent) => agent.drain_reason, whenNarrow: 'cut', isOccasional: true },
];

export const AGENT_FIELDS: readonly Field<AgentReport>[] = [
  { header: 'id', value: (agent) => agent.id },
  { header: 'hostname', value: (agent) => agent.hostname },
  { header: 'address', value: (agent) => agent.address },
  { header: 'state', value: (agent) => agent.state, colour },
  { header: 'drain_reason', value: (agent) => agent.drain_reason },
  instantField('drain_started_at', (agent) => agent.drain_started_at),
  { header: 'version', value: (agent) => agent.version },
  amountsField('total', (agent) => agent.total),
  amountsField('used', (agent) => agent.used),
  amountsField('offered', (agent) => agent.offered),
  { header: 'reservations', value: (agent) => agent.reservations },
  { header: 'attributes', value: (agent) => pairs(agent.attributes) },
  instantField('registered_at', (agent) => agent.registered_at),
];
