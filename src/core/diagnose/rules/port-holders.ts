// What holds an agent's ports, in words.
import type { Ranges } from '../../resources/ranges.js';
import type { Resources } from '../../resources/resources.js';
import type { Facts, Known } from '../facts/facts.js';

function holdsAny(resources: Resources, ports: Ranges): boolean {
  return !resources.ranges('ports').intersection(ports).isEmpty;
}

function frameworkName(facts: Facts, id: string): string {
  return facts.of('framework').find((framework) => framework.id === id)?.name ?? id;
}

export function offersHolding(facts: Facts, agent: Known<'agent'>, ports: Ranges): string[] {
  return facts
    .of('offer')
    .filter(({ agentId, resources }) => agentId === agent.id && holdsAny(resources, ports))
    .map(({ id, frameworkId }) => `offer ${id} to ${frameworkName(facts, frameworkId)}`);
}

/** The tasks, reservations and offers that hold any of these ports of the agent's. */
export function holdersOf(facts: Facts, agent: Known<'agent'>, ports: Ranges): string[] {
  const tasks = facts.of('task').filter(({ agentId, resources }) => agentId === agent.id && holdsAny(resources, ports));
  const reservations = [...(agent.total?.byReservedRole() ?? [])].filter(([, reserved]) => holdsAny(reserved, ports));
  return [
    ...tasks.map(({ id, frameworkId }) => `task '${id}' of ${frameworkName(facts, frameworkId)}`),
    ...reservations.map(([role]) => `a reservation for role '${role}'`),
    ...offersHolding(facts, agent, ports),
  ];
}
