// Reservations and persistent volumes, as the master's list of agents shows them.
import type { master } from '../../protocol/messages.js';
import { fromWire } from '../../protocol/resources.js';
import type { Kind } from '../../resources/kind.js';
import { milliOf } from '../../resources/resource.js';
import { Resources } from '../../resources/resources.js';
import { fromMilli } from '../../resources/scalar.js';
import type { Naming } from '../pick.js';
import { AGENT_NAMING, type AgentReport, reportAgents } from './agents.js';
import { type Amounts, amountsIn, byId } from './values.js';

/** An agent's resources in full, with no allocation. */
export interface AgentHoldings {
  readonly agent: AgentReport;
  readonly total: Resources;
  readonly used: Resources;
}

export interface ReservationReport {
  /** `AGENT/ROLE`. */
  readonly id: string;
  readonly role: string;
  readonly agent_id: string;
  readonly hostname: string;
  /** What can be released. */
  readonly dynamic: Amounts;
  /** What the agent's flags reserve. */
  readonly static: Amounts;
  readonly used: Amounts;
  readonly volumes: readonly string[];
}

export interface VolumeReport {
  /** `AGENT/ROLE/NAME`. */
  readonly id: string;
  /** The persistence id. */
  readonly name: string;
  readonly role: string;
  readonly agent_id: string;
  readonly hostname: string;
  readonly size: number;
  readonly container_path: string | null;
  readonly disk_type: string;
  readonly disk_root: string | null;
  readonly shared: boolean;
  readonly in_use: boolean;
}

/** A report, with the resources that it tells of and the agent that has them. */
export interface Holding<Report> {
  readonly report: Report;
  readonly resources: Resources;
  readonly on: AgentHoldings;
}

export const isVolume = ({ disk }: Kind): boolean => disk?.persistence !== undefined;

export const isDynamic = ({ reservations }: Kind): boolean => reservations.at(-1)?.type === 'DYNAMIC';

export const diskRootOf = ({ disk }: Kind): string | undefined => (disk?.source?.mount ?? disk?.source?.path)?.root;

/** Of registered agents only: the master knows no others' reservations. */
export function holdingsOf({ agents = [] }: master.Response.GetAgents): AgentHoldings[] {
  const holdings = agents.flatMap((each) =>
    reportAgents({ agents: [each] }).map((agent) => ({
      agent,
      total: fromWire(each.total_resources),
      used: fromWire(each.allocated_resources).unallocated(),
    })),
  );
  return holdings.sort((a, b) => byId(a.agent, b.agent));
}

export function reservationsOn(on: AgentHoldings): Holding<ReservationReport>[] {
  const { id: agent_id, hostname } = on.agent;
  const byRole = [...on.total.byReservedRole()].sort(([a], [b]) => (a < b ? -1 : 1));
  return byRole.map(([role, resources]) => {
    const report = {
      id: `${agent_id}/${role}`,
      role,
      agent_id,
      hostname,
      dynamic: amountsIn(resources.filter(({ kind }) => isDynamic(kind))),
      static: amountsIn(resources.filter(({ kind }) => !isDynamic(kind))),
      used: amountsIn(resources.intersection(on.used)),
      volumes: resources.items.flatMap(({ kind }) => kind.disk?.persistence?.id ?? []),
    };
    return { report, resources, on };
  });
}

export function volumesOn(on: AgentHoldings): Holding<VolumeReport>[] {
  const { id: agent_id, hostname } = on.agent;
  const volumes = on.total.items
    .filter(({ kind }) => isVolume(kind))
    .map((item) => {
      const { disk, shared, reservedRole: role = '' } = item.kind;
      const [name, resources] = [disk?.persistence?.id ?? '', Resources.of([item])];
      const report = {
        id: `${agent_id}/${role}/${name}`,
        name,
        role,
        agent_id,
        hostname,
        size: fromMilli(milliOf(item)),
        container_path: disk?.volume?.container_path ?? null,
        disk_type: disk?.source?.type ?? 'ROOT',
        disk_root: diskRootOf(item.kind) ?? null,
        shared,
        in_use: on.used.contains(resources),
      };
      return { report, resources, on };
    });
  return volumes.sort((a, b) => (a.report.id < b.report.id ? -1 : 1));
}

/** Each goes by its own names, alone or after any name of its agent. */
function namingOf<Report extends { readonly id: string }>(
  noun: string,
  namesOf: (report: Report) => string[],
): Naming<Holding<Report>> {
  return {
    noun,
    listCommand: `mesosctl ${noun} list`,
    idOf: ({ report }) => report.id,
    namesOf: ({ report, on }) =>
      namesOf(report).flatMap((name) => [name, ...AGENT_NAMING.namesOf(on.agent).map((agent) => `${agent}/${name}`)]),
    describe: ({ report, on }) => `${report.id} (on ${on.agent.hostname})`,
    whenAmbiguous: 'Give the whole id, or add --agent.',
  };
}

export const RESERVATION_NAMING = namingOf<ReservationReport>('reservation', ({ role }) => [role]);
export const VOLUME_NAMING = namingOf<VolumeReport>('volume', ({ role, name }) => [name, `${role}/${name}`]);
