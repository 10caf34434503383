// A refusal seldom says all of who was refused. The lines around it, and other inputs, say the rest.
import type { Party } from '../../facts/admission.js';
import type { Component } from '../../facts/cluster.js';
import type { Facts, Known } from '../../facts/facts.js';

type Seen = Party & Pick<Known<'identity'>, 'origin' | 'firstSeen'>;

const KEYS = ['frameworkId', 'address', 'name'] as const;
/** Each is looked up among all that is known, and only the first few findings of a rule are shown in full. */
const COMPLETED_MAX = 50;

function knownParties(facts: Facts): Seen[] {
  return [
    ...facts.of('identity'),
    ...facts.of('failoverGranted'),
    ...facts.of('frameworkRemoval'),
    ...facts.of('peerStep').map((step) => ({ ...step, component: step.peer })),
    ...facts.of('framework').map((framework) => ({
      ...framework,
      frameworkId: framework.id,
      address: framework.ip && `${framework.ip}:${framework.port}`,
    })),
    ...facts
      .of('joined')
      .filter(({ component }) => component === 'driver')
      .map((joined) => ({ ...joined, frameworkId: joined.id })),
  ];
}

function isSame(party: Seen, other: Seen): boolean {
  const shared = KEYS.filter((key) => party[key] !== undefined && other[key] !== undefined);
  if (shared.includes('frameworkId')) return party.frameworkId === other.frameworkId;
  // A scheduler that restarts keeps its name, but not its address.
  if (shared.length > 0) return shared.some((key) => party[key] === other[key]);
  // What a process logs of itself has no address in it.
  const isOwnWord = other.origin === party.origin && !other.address && !other.name;
  return isOwnWord && (party.component === 'agent') === (other.component === 'agent');
}

function completed<Fact extends Seen>(fact: Fact, known: readonly Seen[]): Fact {
  const distance = ({ firstSeen }: Seen): number => Math.abs(firstSeen - fact.firstSeen);
  const nearest = [...known].sort((a, b) => distance(a) - distance(b));
  // A second pass follows what the first has learned, as from an id to an address to a principal.
  return [...nearest, ...nearest].reduce<Fact>(
    (party, other) =>
      isSame(party, other)
        ? {
            ...party,
            frameworkId: party.frameworkId ?? other.frameworkId,
            address: party.address ?? other.address,
            name: party.name ?? other.name,
            principal: party.principal ?? other.principal,
          }
        : party,
    fact,
  );
}

/** The facts, each with whatever else is known of its party. */
export function withParties<Fact extends Seen>(facts: Facts, found: readonly Fact[]): Fact[] {
  const known = found.length > 0 ? knownParties(facts) : [];
  return found.map((fact, index) => (index < COMPLETED_MAX ? completed(fact, known) : fact));
}

/** `framework 'etl' (ID) at 192.0.2.5:4000`, or as much of it as is known. */
export function partyText({ component, name, frameworkId, address }: Party): string {
  const at = address ? ` at ${address}` : '';
  if (component === 'agent' && !frameworkId) return `the agent${name ? ` ${name}` : ''}${at}`;
  if (name) return `framework '${name}'${frameworkId ? ` (${frameworkId})` : ''}${at}`;
  return `${frameworkId ? `framework ${frameworkId}` : 'the framework'}${at}`;
}

/** Several lines tell of one refusal. Those that name nobody are left out if another does. */
export function mostTelling<Fact extends Party>(found: readonly Fact[]): readonly Fact[] {
  const named = found.filter((fact) => KEYS.some((key) => fact[key] !== undefined));
  return named.length > 0 ? named : found;
}

export function hasJoined(
  facts: Facts,
  component: Component | undefined,
  { origin, lastSeen }: Pick<Known<'joined'>, 'origin' | 'lastSeen'>,
): boolean {
  return facts
    .of('joined')
    .some(
      (joined) =>
        joined.origin === origin && joined.lastSeen > lastSeen && joined.component === (component ?? joined.component),
    );
}
