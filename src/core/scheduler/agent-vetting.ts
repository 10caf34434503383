// Keeps tasks off agents that have room for them and yet cannot run them. Each agent is asked once, when first chosen.
import type { Access } from '../client/access.js';
import { filesRefused, isApacheMesos } from '../client/agents/apache-mesos.js';
import { ensure } from '../runtime/collections.js';
import type { UserError } from '../runtime/errors.js';
import type { OfferedHost } from './matching/hosts.js';
import type { Host } from './matching/needs.js';

/** Gives why the tasks cannot run there, if they cannot. Never rejects. */
export type Objector = (host: OfferedHost) => Promise<UserError | undefined>;

/** `access` is asked each time, as it is settled only once the master has answered. */
export function objectingToFiles(access: () => Access): Objector {
  return async (host) => ((await isApacheMesos(host, access())) ? filesRefused(host) : undefined);
}

export class AgentVetting {
  readonly #inquiries = new Map<string, Promise<void>>();
  readonly #verdicts = new Map<string, UserError | undefined>();

  constructor(
    private readonly objector: Objector,
    private readonly onObjection: () => void,
  ) {}

  hasVetted(agentId: string): boolean {
    return this.#verdicts.has(agentId);
  }

  /** Why the first agent that was turned down could not run the tasks. */
  get objection(): UserError | undefined {
    return [...this.#verdicts.values()].find((verdict) => verdict !== undefined);
  }

  /** Without the agents that have been turned down. */
  eligible<H extends Host>(hosts: readonly H[]): H[] {
    return hosts.filter(({ agentId }) => !this.#verdicts.get(agentId));
  }

  async vet(hosts: readonly OfferedHost[]): Promise<void> {
    await Promise.all(hosts.map((host) => ensure(this.#inquiries, host.agentId, () => this.#inquire(host))));
  }

  async #inquire(host: OfferedHost): Promise<void> {
    const objection = await this.objector(host);
    this.#verdicts.set(host.agentId, objection);
    if (objection) this.onObjection();
  }
}
