import { legacyAttributes } from '../../protocol/legacy-json.js';
import type { Offer } from '../../protocol/messages.js';
import { DEFAULT_ROLE } from '../../resources/roles.js';
import { SECOND } from '../../runtime/clock.js';
import { type Amounts, amountsOf, byId, instant, NO_AMOUNTS } from './values.js';

/** What is on offer. `mem` and `disk` are in MiB. */
interface OfferContents {
  readonly id: string;
  readonly hostname: string;
  readonly agent_id: string;
  readonly role: string;
  readonly cpus: number;
  readonly mem: number;
  readonly disk: number;
  readonly gpus: number;
  /** As `[31000-32000]`, and `[]` if there are none. */
  readonly ports: string;
  /** Every resource by name, custom ones too. */
  readonly resources: Amounts;
  readonly attributes: Readonly<Record<string, unknown>>;
}

/** A line of `offer watch`. */
export interface WatchedOffer extends OfferContents {
  readonly handle: string;
}

/** An offer that some framework holds. */
export interface OutstandingOffer extends OfferContents {
  readonly framework_id: string;
  readonly framework_name: string;
  /** Apache Mesos does not tell. */
  readonly offered_at: string | null;
}

/** The parts of a master's /state that say who holds what. */
export interface OffersState {
  readonly slaves?: readonly {
    readonly id: string;
    readonly hostname: string;
    readonly attributes?: Readonly<Record<string, unknown>>;
  }[];
  readonly frameworks?: readonly {
    readonly id: string;
    readonly name: string;
    readonly offers?: readonly {
      readonly id: string;
      readonly slave_id: string;
      readonly allocation_info?: { readonly role?: string };
      readonly resources: Amounts;
      readonly offered_time?: number;
    }[];
  }[];
}

function spelledOut(resources: Amounts): Omit<OfferContents, 'id' | 'hostname' | 'agent_id' | 'role' | 'attributes'> {
  const { cpus, mem, disk, gpus, ports = '[]' } = resources;
  return { cpus, mem, disk, gpus, ports: String(ports), resources };
}

export function reportOffer({ id, hostname, agent_id, allocation_info, resources, attributes }: Offer): OfferContents {
  return {
    id: id.value,
    hostname,
    agent_id: agent_id.value,
    role: allocation_info?.role ?? DEFAULT_ROLE,
    ...spelledOut(amountsOf(resources)),
    attributes: legacyAttributes(attributes),
  };
}

export function reportOutstandingOffers({ slaves = [], frameworks = [] }: OffersState): OutstandingOffer[] {
  const agents = new Map(slaves.map((agent) => [agent.id, agent]));
  const reports = frameworks.flatMap(({ id: framework_id, name: framework_name, offers = [] }) =>
    offers.map(({ id, slave_id, allocation_info, resources, offered_time }) => ({
      id,
      hostname: agents.get(slave_id)?.hostname ?? '',
      agent_id: slave_id,
      role: allocation_info?.role ?? DEFAULT_ROLE,
      ...spelledOut({ ...NO_AMOUNTS, ...resources }),
      attributes: agents.get(slave_id)?.attributes ?? {},
      framework_id,
      framework_name,
      offered_at: instant(offered_time && offered_time * SECOND),
    })),
  );
  return reports.sort(byId);
}
