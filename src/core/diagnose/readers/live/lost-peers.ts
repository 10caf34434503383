// Agents and drivers that the master has lost, and whether that is because it cannot connect to them.
import { SECOND } from '../../../runtime/clock.js';
import type { Say } from '../say.js';
import { addressOf, booleanOf, type Fields, objectsIn, stringOf } from '../state/loose.js';
import type { ListedAgent, Probe } from './agent-probes.js';

/** A peer that has had no answer asks again within a minute. */
const RETRY_INTERVAL_MAX = 70 * SECOND;
/** One restart of an agent replaces it once. */
const REPLACEMENTS_MIN = 2;

export interface Glimpses {
  /** By the master's clock. */
  readonly now: number;
  readonly state: Fields;
  /** The state a moment before, if it was read twice. */
  readonly earlier: Fields | undefined;
  readonly metrics: Fields;
}

function joinedAt({ registered_time, reregistered_time }: Fields): number {
  return Number(reregistered_time ?? registered_time) * SECOND;
}

export function isLostDriver(framework: Fields): boolean {
  return addressOf(framework.pid).ip !== undefined && booleanOf(framework.connected ?? framework.active) === false;
}

/** It was out of touch at both glimpses, and yet it has joined again between them. */
function hasAskedAgain(entry: Fields, earlier: unknown): boolean {
  return objectsIn(earlier).some(
    (before) => before.pid === entry.pid && !booleanOf(before.active) && joinedAt(before) < joinedAt(entry),
  );
}

/** An agent that never hears its id asks again as a new one, and the master replaces the old. */
function keepsAsking({ entry }: ListedAgent, { now, earlier, metrics }: Glimpses): boolean {
  const isFresh = entry.reregistered_time === undefined && now - joinedAt(entry) < RETRY_INTERVAL_MAX;
  const replacements = Number(metrics['master/slave_removals/reason_registered']);
  return hasAskedAgain(entry, earlier?.slaves) || (isFresh && replacements >= REPLACEMENTS_MIN);
}

export function readLostAgents(
  say: Say,
  agents: readonly ListedAgent[],
  probes: readonly Probe[],
  glimpses: Glimpses,
): void {
  for (const agent of agents.filter(({ isLost }) => isLost)) {
    const { id, hostname, address } = agent;
    const { error, state } = probes.find((probe) => probe.agent.id === id) ?? {};
    const hasNotHeard = state !== undefined && stringOf(state.json.id) === undefined;
    if (hasNotHeard || keepsAsking(agent, glimpses)) {
      const words = `agent ${hostname} at ${address} keeps asking to join, and is disconnected each time`;
      say('unreachablePeer', { peer: 'agent', address, name: hostname, error }, words);
    } else say('lostAgent', { id, hostname, address, error }, `agent ${id} at ${address} is not active`);
  }
}

export function readLostDrivers(say: Say, { now, state, earlier }: Glimpses): void {
  for (const framework of objectsIn(state.frameworks).filter(isLostDriver)) {
    const { ip, port } = addressOf(framework.pid);
    const peer = { peer: 'driver', address: `${ip}:${port}`, name: stringOf(framework.name) } as const;
    const words = `framework ${peer.name} at ${peer.address} has just subscribed, and is disconnected`;
    if (hasAskedAgain(framework, earlier?.frameworks)) say('unreachablePeer', peer, `${words} each time`);
    else if (now - joinedAt(framework) < RETRY_INTERVAL_MAX)
      for (const step of ['asked', 'dropped'] as const) say('peerStep', { ...peer, step }, words);
  }
}
