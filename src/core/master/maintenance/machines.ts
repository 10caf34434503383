import { HttpError } from '../../net/http/exchange.js';
import { machineName, type ScheduledMachine, scheduledMachines, withoutMachines } from '../../protocol/machines.js';
import type { allocator, MachineID, maintenance, Unavailability } from '../../protocol/messages.js';
import { firstProblem, type Problem } from '../../protocol/problems.js';
import { groupBy } from '../../runtime/collections.js';
import type { AgentPresence } from '../agents/presence.js';
import type { MasterContext } from '../context.js';
import type { Agent } from '../model/agent.js';
import type { Offers } from '../offers/offers.js';
import type { Edit } from '../registry-table.js';
import { machinesProblem, scheduleProblem } from '../validation/maintenance.js';
import type { InverseOffers } from './inverse-offers.js';

export const SCHEDULE_KEY = 'schedule';
const DOWN_MESSAGE = "Operator initiated 'Machine DOWN'";

/** Mesos's names. DRAINING means only that maintenance is scheduled, and has nothing to do with DRAIN_AGENT. */
type Mode = 'DRAINING' | 'DOWN';

function refuseIf(problem: Problem): void {
  if (problem !== undefined) throw new HttpError(400, problem);
}

function isSameWindow(a: Unavailability | undefined, b: Unavailability | undefined): boolean {
  return a?.start.nanoseconds === b?.start.nanoseconds && a?.duration?.nanoseconds === b?.duration?.nanoseconds;
}

/** The maintenance schedule, and the machines that are down. Nothing here follows the clock: a window only informs. */
export class Machines {
  #scheduled: ReadonlyMap<string, ScheduledMachine>;

  constructor(
    private readonly context: MasterContext,
    private readonly offers: Offers,
    private readonly inverseOffers: InverseOffers,
    private readonly presence: AgentPresence,
  ) {
    this.#scheduled = scheduledMachines(this.schedule);
    context.events.on('agentAdded', (agent) => this.#applySchedule(agent));
    context.events.on('agentReturned', (agent) => this.#applySchedule(agent));
  }

  get schedule(): maintenance.Schedule {
    return this.context.registry.maintenance.rows.get(SCHEDULE_KEY) ?? {};
  }

  status(): maintenance.ClusterStatus {
    const { cluster, registry } = this.context;
    const agents = groupBy(cluster.agents.values(), (agent) => agent.machine);
    const answersOn = (name: string): allocator.InverseOfferStatus[] | undefined =>
      agents.get(name)?.flatMap((agent) => this.inverseOffers.answersFor(agent));
    return {
      draining_machines: [...this.#scheduled]
        .filter(([name]) => !this.#isDown(name))
        .map(([name, { id }]) => ({ id, statuses: answersOn(name) })),
      down_machines: [...registry.downMachines.rows.values()],
    };
  }

  /** Replaces the whole schedule. */
  setSchedule(schedule: maintenance.Schedule): Promise<void> {
    const { registry, log } = this.context;
    return registry.inTurn(async () => {
      refuseIf(scheduleProblem(schedule, registry.downMachines.rows.keys()));
      await this.#saveSchedule(schedule);
      log.info(`Updated the maintenance schedule, which has ${this.#scheduled.size} machines`);
    });
  }

  takeDown(machines: readonly MachineID[]): Promise<void> {
    const { registry, cluster, log } = this.context;
    return registry.inTurn(async () => {
      refuseIf(this.#modeProblem(machines, 'DRAINING'));
      await registry.save(machines.map((id) => registry.downMachines.put(machineName(id), id)));
      log.info(`Started maintenance of ${machines.map(machineName).join(', ')}`);
      const agents = [...cluster.agents.values()].filter((agent) => this.#isDown(agent.machine));
      await Promise.all(agents.map((agent) => this.#shutDown(agent)));
    });
  }

  /** They leave the schedule too. */
  bringUp(machines: readonly MachineID[]): Promise<void> {
    const { registry, log } = this.context;
    return registry.inTurn(async () => {
      refuseIf(this.#modeProblem(machines, 'DOWN'));
      const edits = machines.map((id) => registry.downMachines.remove(machineName(id)));
      await this.#saveSchedule(withoutMachines(this.schedule, machines), edits);
      log.info(`Stopped maintenance of ${machines.map(machineName).join(', ')}`);
    });
  }

  #isDown(name: string): boolean {
    return this.context.registry.downMachines.rows.has(name);
  }

  #modeProblem(machines: readonly MachineID[], needed: Mode): Problem {
    const problemOf = (name: string): Problem => {
      if (!this.#scheduled.has(name)) return `Machine '${name}' is not part of a maintenance schedule`;
      const mode: Mode = this.#isDown(name) ? 'DOWN' : 'DRAINING';
      return mode === needed ? undefined : `Machine '${name}' is not in ${needed} mode: it is ${mode}`;
    };
    return machinesProblem(machines) ?? firstProblem(machines.map(machineName), problemOf);
  }

  async #saveSchedule(schedule: maintenance.Schedule, otherEdits: readonly Edit[] = []): Promise<void> {
    const { registry, cluster } = this.context;
    await registry.save([registry.maintenance.put(SCHEDULE_KEY, schedule), ...otherEdits]);
    this.#scheduled = scheduledMachines(schedule);
    for (const agent of cluster.agents.values()) this.#updateUnavailability(agent);
  }

  /** Its machine may have gone down while its admission was being stored. */
  #applySchedule(agent: Agent): void {
    if (this.#scheduled.size === 0 && this.context.registry.downMachines.rows.size === 0 && !agent.unavailability)
      return;
    if (this.#isDown(agent.machine)) void this.#shutDown(agent);
    this.#updateUnavailability(agent);
  }

  /** What frameworks hold, and what they refused, was judged by the old window. */
  #updateUnavailability(agent: Agent): void {
    const unavailability = this.#scheduled.get(agent.machine)?.unavailability;
    if (isSameWindow(agent.unavailability, unavailability)) return;
    agent.unavailability = unavailability;
    for (const offer of agent.offers) this.offers.rescind(offer, "its agent's maintenance window changed");
    this.context.allocator.clearAgentFilters(agent.id);
    this.inverseOffers.startOver(agent);
  }

  /** One that is in transition is either leaving already, or is shut down by `#applySchedule` once it is admitted. */
  async #shutDown(agent: Agent): Promise<void> {
    this.context.actor.send(agent.pid, 'mesos.internal.ShutdownMessage', { message: DOWN_MESSAGE });
    if (this.presence.inTransition.has(agent.id)) return;
    await new Promise<void>((resolve) => this.presence.remove(agent, DOWN_MESSAGE, undefined, resolve));
  }
}
