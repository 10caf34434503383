// Turns the names that a user gives machines into their ids, and edits a maintenance schedule.
import { isIPv4 } from 'node:net';
import { badValue } from '../../flags/bad-value.js';
import { nearest, suggesting } from '../../flags/nearest.js';
import { narrowed } from '../../protocol/int64.js';
import { machineName, scheduledMachines, withoutMachines } from '../../protocol/machines.js';
import type { MachineID, maintenance, TimeInfo, Unavailability } from '../../protocol/messages.js';
import { ensure } from '../../runtime/collections.js';
import { UsageError, UserError } from '../../runtime/errors.js';
import type { Operator } from '../operator.js';
import { pick, type Naming } from '../pick.js';
import { AGENT_NAMING, type AgentReport, reportAgents } from '../reports/agents.js';
import { agentsByMachine, machineOfAgent, type MachineReport, reportMachines } from '../reports/maintenance.js';

const NANOSECONDS_MAX = 2n ** 63n - 1n;

/** A time or a duration that the protocol can carry. */
export function withinRange({ nanoseconds }: TimeInfo): TimeInfo {
  if (nanoseconds >= 0 && nanoseconds <= NANOSECONDS_MAX) return { nanoseconds: narrowed(BigInt(nanoseconds)) };
  throw badValue(
    `${nanoseconds} nanoseconds is out of range.`,
    'A time must be between 1970 and 2262, and a duration from 0 to 292 years.',
  );
}

export function checkedIp(ip: string): string {
  if (isIPv4(ip)) return ip;
  throw badValue(`'${ip}' is not an IPv4 address.`, "Give the one that 'mesosctl agent list' shows, without the port.");
}

interface KnownMachine {
  readonly id: MachineID;
  readonly agents: readonly AgentReport[];
}

const MACHINE_NAMING: Naming<KnownMachine> = {
  noun: 'machine',
  listCommand: 'mesosctl agent list',
  idOf: ({ id }) => machineName(id),
  namesOf: ({ id: { hostname, ip }, agents }) =>
    [hostname, hostname?.toLowerCase(), ip]
      .flatMap((name) => name || [])
      .concat(agents.flatMap((agent) => [agent.id, ...AGENT_NAMING.namesOf(agent)])),
  // No name may be shortened. If `node1` is away, its name must not pick `node10`.
  abbreviable: () => [],
  isCurrent: ({ agents }) => agents.length > 0,
  describe: ({ id }) => machineName(id),
  whenAmbiguous: 'Give it in full, as HOSTNAME/IP.',
};

/** A cluster's maintenance at one moment, and the machines that a user can name. */
export class MaintenancePlan {
  readonly #known = new Map<string, KnownMachine>();
  readonly #byHostnameOrIp = new Map<string, KnownMachine[]>();

  constructor(
    readonly schedule: maintenance.Schedule,
    private readonly status: maintenance.ClusterStatus,
    private readonly agents: readonly AgentReport[],
  ) {
    const agentsOn = agentsByMachine(agents);
    const scheduled = Array.from(scheduledMachines(schedule).values(), ({ id }) => id);
    for (const id of [...scheduled, ...agents.flatMap((agent) => machineOfAgent(agent) ?? [])])
      this.#known.set(machineName(id), { id, agents: agentsOn.get(machineName(id)) ?? [] });
    for (const machine of this.#known.values()) {
      for (const word of new Set([machine.id.hostname?.toLowerCase(), machine.id.ip]))
        if (word) ensure(this.#byHostnameOrIp, word, () => []).push(machine);
    }
  }

  static async read(operator: Pick<Operator, 'read'>): Promise<MaintenancePlan> {
    const [{ schedule }, { status }, agents] = await Promise.all([
      operator.read('get_maintenance_schedule'),
      operator.read('get_maintenance_status'),
      operator.read('get_agents'),
    ]);
    return new MaintenancePlan(schedule, status, reportAgents(agents));
  }

  /** The machines of this schedule, or of one that is to replace it and that no framework has answered yet. */
  report(replacement?: maintenance.Schedule): MachineReport[] {
    const status = replacement ? { down_machines: this.status.down_machines } : this.status;
    return reportMachines(replacement ?? this.schedule, status, this.agents);
  }

  /** Machines as they are named on a command line, each once. `HOSTNAME/IP` need not have an agent. */
  pick(words: readonly string[], naming = MACHINE_NAMING): MachineID[] {
    const known = [...this.#known.values()];
    const ids = words.map((word) => (word.includes('/') ? this.identify(word) : pick(word, known, naming).id));
    return [...new Map(ids.map((id) => [machineName(id), id])).values()];
  }

  /** As `pick`, for machines that must be in the schedule. */
  pickScheduled(words: readonly string[]): MachineReport[] {
    const reports = new Map(this.report().map((report) => [report.id, report]));
    return this.pick(words, { ...MACHINE_NAMING, isCurrent: ({ id }) => reports.has(machineName(id)) })
      .map(machineName)
      .map((name) => reports.get(name) ?? notScheduled(name));
  }

  /** A whole hostname, an IP address, or `HOSTNAME/IP`. A machine matches an agent only by both, so the other is filled in. */
  identify(word: string): MachineID {
    const [, hostname, ip] = /^(.*)\/(.*)$/.exec(word) ?? [];
    if (hostname && ip) return { hostname, ip: checkedIp(ip) };
    const known = this.#known.get(word.toLowerCase());
    if (known) return known.id;
    const matches = this.#byHostnameOrIp.get(word.toLowerCase()) ?? [];
    if (matches.length > 0) return pick(word.toLowerCase(), matches, MACHINE_NAMING).id;
    const meant = nearest(word, this.#byHostnameOrIp.keys());
    throw new UsageError(`No agent is on a machine called '${word}'.`, {
      code: 'NOT_FOUND',
      nextStep: suggesting(meant && `'${meant}'`, 'For a machine that has no agent now, give HOSTNAME/IP.'),
    });
  }

  /** A machine that already has a window moves to the new one. */
  adding(machine_ids: readonly MachineID[], unavailability: Unavailability): maintenance.Schedule {
    const { windows = [] } = withoutMachines(this.schedule, machine_ids);
    return { windows: machine_ids.length > 0 ? [...windows, { machine_ids, unavailability }] : windows };
  }
}

function notScheduled(name: string): never {
  throw new UserError(`No maintenance is scheduled for ${name}.`, {
    code: 'NOT_SCHEDULED',
    nextStep: `'mesosctl maintenance status' shows what is, and 'mesosctl maintenance schedule ${name}' adds it.`,
  });
}

/** The id to send back for a machine in a report. Mesos tells an empty field from an absent one. */
export function idOfMachine({ hostname, ip }: MachineReport): MachineID {
  return { hostname: hostname || undefined, ip: ip || undefined };
}
