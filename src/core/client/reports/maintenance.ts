import { toMilliseconds } from '../../protocol/int64.js';
import { machineName, scheduledMachines } from '../../protocol/machines.js';
import type { MachineID, maintenance } from '../../protocol/messages.js';
import { groupBy } from '../../runtime/collections.js';
import type { AgentReport } from './agents.js';
import { instantOf } from './values.js';

export interface MachineReport {
  /** `hostname/ip` */
  readonly id: string;
  readonly hostname: string;
  readonly ip: string;
  readonly state: 'scheduled' | 'down';
  readonly starts_at: string;
  /** `null` if the window never ends. */
  readonly ends_at: string | null;
  readonly agent_ids: readonly string[];
  /** Each framework's latest answer to an inverse offer, for each agent. */
  readonly answers: readonly { framework_id: string; answer: string; answered_at: string | null }[];
}

/** As the master derives it. A recovered agent has no address yet, and so no machine. */
export function machineOfAgent({ hostname, address }: AgentReport): MachineID | undefined {
  return address === null ? undefined : { hostname, ip: address.replace(/:\d+$/, '') };
}

export function agentsByMachine(agents: readonly AgentReport[]): Map<string, AgentReport[]> {
  return groupBy(agents, (agent) => machineName(machineOfAgent(agent) ?? {}));
}

/** Soonest first. */
export function reportMachines(
  schedule: maintenance.Schedule,
  { draining_machines = [], down_machines = [] }: maintenance.ClusterStatus,
  agents: readonly AgentReport[],
): MachineReport[] {
  const down = new Set(down_machines.map(machineName));
  const answers = new Map(draining_machines.map(({ id, statuses }) => [machineName(id), statuses]));
  const agentsOn = agentsByMachine(agents);
  const reports = Array.from(scheduledMachines(schedule), ([name, { id, unavailability }]): MachineReport => {
    const [start, { duration }] = [toMilliseconds(unavailability.start), unavailability];
    return {
      id: name,
      hostname: id.hostname ?? '',
      ip: id.ip ?? '',
      state: down.has(name) ? 'down' : 'scheduled',
      starts_at: new Date(Math.round(start)).toJSON(),
      ends_at: duration ? new Date(Math.round(start + toMilliseconds(duration))).toJSON() : null,
      agent_ids: (agentsOn.get(name) ?? []).map((agent) => agent.id),
      answers: (answers.get(name) ?? []).map(({ framework_id, status, timestamp }) => ({
        framework_id: framework_id.value,
        answer: status.toLowerCase(),
        answered_at: instantOf(timestamp),
      })),
    };
  });
  return reports.sort((a, b) => a.starts_at.localeCompare(b.starts_at));
}
