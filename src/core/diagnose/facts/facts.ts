// Readers turn input into facts, and rules turn facts into findings. A fact says nothing of where it came from.
import { Resources } from '../../resources/resources.js';
import { ensure } from '../../runtime/collections.js';
import type { AdmissionFacts } from './admission.js';
import type { AppFacts } from './apps.js';
import type { ClusterFacts } from './cluster.js';
import type { CompatibilityFacts } from './compatibility.js';
import type { ContainerFacts } from './containers.js';
import type { HostFacts } from './hosts.js';
import type { LaunchFacts } from './launches.js';
import type { LeadershipFacts } from './leadership.js';
import type { LiveFacts } from './live.js';
import type { NetworkFacts } from './network.js';
import type { OfferFacts } from './offers.js';

export interface FactTypes
  extends
    AdmissionFacts,
    AppFacts,
    ClusterFacts,
    CompatibilityFacts,
    LeadershipFacts,
    NetworkFacts,
    OfferFacts,
    ContainerFacts,
    HostFacts,
    LaunchFacts,
    LiveFacts {}

export type FactType = keyof FactTypes;

/** Where a fact was seen. */
export interface Sighting {
  /** A line to quote, or a phrase such as `/state: framework spark`. */
  readonly evidence: string;
  /** The input that it came from. Facts with the same origin are usually of the same process. */
  readonly origin: string;
  /** In milliseconds. Logs give no year, so only differences mean anything. */
  readonly time?: number;
}

/** A fact with all of its sightings folded in. */
export type Known<Type extends FactType> = Readonly<FactTypes[Type]> & {
  readonly evidence: readonly string[];
  readonly origin: string;
  readonly count: number;
  readonly firstTime: number | undefined;
  readonly lastTime: number | undefined;
  /** Places among all sightings, for "before" and "after" where there are no times. */
  readonly firstSeen: number;
  readonly lastSeen: number;
};

type Folded = { -readonly [Key in keyof Known<FactType>]: Known<FactType>[Key] };

/** A log may name any number of tasks. Beyond this the oldest facts of a type give way, since the latest matter most. */
const LOGGED_FACTS_PER_TYPE_MAX = 2000;

export function keyOf(fields: object): string {
  return JSON.stringify(fields, (_name, value: unknown) => (value instanceof Resources ? value.toString() : value));
}

export class Facts {
  readonly #byType = new Map<FactType, Map<string, Folded>>();
  #sightings = 0;
  #isBounded = true;

  /** Equal facts are folded into one. For a line that may come a million times, `key` is a quicker way to tell which are. */
  add<Type extends FactType>(type: Type, fields: FactTypes[Type], seen: Sighting, key = keyOf(fields)): void {
    const facts = ensure(this.#byType, type, () => new Map<string, Folded>());
    const position = this.#sightings++;
    const known = facts.get(key);
    if (known) {
      known.count++;
      known.lastSeen = position;
      known.lastTime = seen.time ?? known.lastTime;
      return;
    }
    if (this.#isBounded && facts.size === LOGGED_FACTS_PER_TYPE_MAX) dropOlderHalf(facts);
    const { evidence, origin, time } = seen;
    const sighted = {
      evidence: [evidence],
      origin,
      count: 1,
      firstTime: time,
      lastTime: time,
      firstSeen: position,
      lastSeen: position,
    };
    facts.set(key, Object.assign({}, fields, sighted));
  }

  /** Keeps every fact that `read` adds. For input that is bounded already, such as a `/state`. */
  async keepingAll<Result>(read: () => Result | Promise<Result>): Promise<Result> {
    this.#isBounded = false;
    try {
      return await read();
    } finally {
      this.#isBounded = true;
    }
  }

  /** In the order in which they were first seen. */
  of<Type extends FactType>(type: Type): Known<Type>[] {
    return [...(this.#byType.get(type)?.values() ?? [])] as Known<Type>[];
  }

  /** Grows with every `add`. */
  get sightings(): number {
    return this.#sightings;
  }
}

function dropOlderHalf(facts: Map<string, Folded>): void {
  const byRecency = [...facts].sort(([, a], [, b]) => a.lastSeen - b.lastSeen);
  for (const [key] of byRecency.slice(0, facts.size >> 1)) facts.delete(key);
}
