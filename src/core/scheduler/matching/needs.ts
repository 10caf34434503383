// What a task asks for, and the places where it might run.
import type { Attribute, DomainInfo } from '../../protocol/messages.js';
import type { Resources } from '../../resources/resources.js';
import type { Constraint } from './constraints.js';

/** In a list of ports, stands for whichever port is free. */
export const ANY_PORT = 0;

export interface Demand {
  /** Thousandths, by resource name. `disk` is space in the sandbox. */
  readonly scalars: Readonly<Record<string, number>>;
  /** Each is a port number or `ANY_PORT`. A number appears once, among those of a task and its executor. */
  readonly ports?: readonly number[];
}

export interface TaskNeeds {
  readonly role: string;
  /** If given, only resources reserved for one of these count, with `*` for unreserved ones. */
  readonly acceptedRoles?: readonly string[];
  readonly task: Demand;
  /** A custom executor. Tasks that name the same one on the same agent share it, and it is paid for once. */
  readonly executor?: Demand & { readonly id: string };
  readonly constraints?: readonly Constraint[];
  /** The names to take from revocable resources. Mesos lets no task mix the two sorts of one name. */
  readonly revocable?: readonly string[];
  /** The ids of persistent volumes. */
  readonly volumes?: readonly string[];
  /** A whole MOUNT disk of at least this many thousandths of a MiB. */
  readonly mountDisk?: number;
}

/** What constraints can tell about an agent. */
export interface Site {
  readonly agentId?: string;
  readonly hostname: string;
  readonly attributes?: readonly Attribute[];
  readonly domain?: DomainInfo;
}

/** An agent, as offers or the master's state show it. */
export interface Host extends Site {
  readonly agentId: string;
  readonly free: Resources;
  /** Offers do not give this, and without it no shortage can be called permanent. */
  readonly total?: Resources;
  /** The master makes no offers of it for now: it is disconnected, deactivated or draining. */
  readonly isInactive?: boolean;
  /** The framework's executors that run there, with the resources that each was started with. */
  readonly executors?: ReadonlyMap<string, Resources>;
}

/** Whether the answer for an agent can change as other instances start and end. */
export function dependsOnSiblings({ constraints = [] }: TaskNeeds): boolean {
  return constraints.some((constraint) => constraint.dependsOnSiblings);
}
