import { legacyAttributes } from '../../protocol/legacy-json.js';
import type { master } from '../../protocol/messages.js';
import { fromWire } from '../../protocol/resources.js';
import { formatResourcesFlag } from '../../resources/flag-syntax.js';
import type { Naming } from '../pick.js';
import { type Amounts, amountsIn, amountsOf, byId, instantOf } from './values.js';

export interface AgentReport {
  readonly id: string;
  readonly hostname: string;
  /** `ip:port`, and `null` until a recovered agent returns. */
  readonly address: string | null;
  /** A `recovered` agent is one that the master remembers from before its restart, and has not heard from since. */
  readonly state: 'active' | 'deactivated' | 'draining' | 'drained' | 'disconnected' | 'recovered';
  readonly version: string | null;
  readonly total: Amounts;
  readonly used: Amounts;
  readonly offered: Amounts;
  readonly reserved: Amounts;
  /** The same by role, in the syntax of `--resources`. */
  readonly reservations: string;
  readonly attributes: Readonly<Record<string, unknown>>;
  readonly registered_at: string | null;
  readonly drain_reason: string | null;
  readonly drain_started_at: string | null;
}

type Agent = master.Response.GetAgents.Agent;

export const AGENT_NAMING: Naming<AgentReport> = {
  noun: 'agent',
  listCommand: 'mesosctl agent list',
  idOf: ({ id }) => id,
  // Agents of one master differ only in the end of their ids, so that end (`S3`) serves as a name.
  namesOf: ({ id, hostname, address }) => [hostname, address ?? hostname, id.slice(id.lastIndexOf('-') + 1)],
  isCurrent: ({ state }) => state !== 'disconnected' && state !== 'recovered',
  describe: ({ id, hostname, address }) => `${id} (${hostname}, ${address ?? 'not connected'})`,
  whenAmbiguous: 'Give its whole id, or just the end of it, such as S0.',
};

function stateOf({ pid, active, deactivated, drain_info }: Agent): AgentReport['state'] {
  if (pid === undefined) return 'recovered';
  if (drain_info) return drain_info.state === 'DRAINED' ? 'drained' : 'draining';
  if (deactivated) return 'deactivated';
  return active ? 'active' : 'disconnected';
}

function reportAgent(agent: Agent): AgentReport {
  const { agent_info: info, total_resources: total = info.resources } = agent;
  const reserved = fromWire(total).filter(({ kind }) => kind.reservedRole !== undefined);
  return {
    id: info.id?.value ?? '',
    hostname: info.hostname,
    address: agent.pid?.replace(/^.*@/, '') ?? null,
    state: stateOf(agent),
    version: agent.version || null,
    total: amountsOf(total),
    used: amountsOf(agent.allocated_resources),
    offered: amountsOf(agent.offered_resources),
    reserved: amountsIn(reserved),
    reservations: formatResourcesFlag(reserved),
    attributes: legacyAttributes(info.attributes),
    registered_at: instantOf(agent.registered_time),
    drain_reason: agent.drain_reason ?? null,
    drain_started_at: instantOf(agent.estimated_drain_start_time),
  };
}

export function reportAgents({ agents = [], recovered_agents = [] }: master.Response.GetAgents = {}): AgentReport[] {
  const recovered = recovered_agents.map((agent_info) => ({ agent_info, active: false, version: '' }));
  return [...agents, ...recovered].map(reportAgent).sort(byId);
}
