import assert from 'node:assert';
import { Timing } from '../metrics/timing.js';
import type { Resources } from '../resources/resources.js';
import { type Clock, coalesced } from '../runtime/clock.js';
import { ensure } from '../runtime/collections.js';
import { AgentAccount } from './agent-account.js';
import { Claimant, type FrameworkAccount } from './claimant.js';
import { Filters } from './filters.js';
import type { AgentProfile, AllocationPolicy, FrameworkProfile } from './profiles.js';
import type { Quota } from './quota-ledger.js';
import { Rationing } from './rationing.js';
import { RoleTree } from './roles.js';
import { exclusivePart, type Grant, Round } from './round.js';
import { hear, type Hearing } from './verdict.js';

export type { Grant };

export type GrantListener = (frameworkId: string, grants: readonly Grant[]) => void;

function forEachRole(resources: Resources, visit: (role: string, part: Resources) => void): void {
  const role = resources.soleAllocationRole;
  if (role !== undefined) visit(role, resources);
  else for (const [each, part] of resources.byAllocationRole()) visit(each, part);
}

/**
 * Is told facts, and answers with grants. It looks only at the agents on which something has changed, once per turn of
 * the event loop, and never because time has passed, except when a filter runs out.
 */
export class Allocator {
  /** Shares, weights and quota as they stand. Others only read it. */
  readonly roles = new RoleTree();
  readonly timings = { runs: 0, run: new Timing(), latency: new Timing() };
  readonly #rationing = new Rationing();
  readonly #agents = new Map<string, AgentAccount>();
  readonly #frameworks = new Map<string, FrameworkAccount>();
  /** The ids of frameworks that set their own minimums, which may be below the cluster's. */
  readonly #withOwnMinimums = new Set<string>();
  readonly #changed = new Set<AgentAccount>();
  #hasNewDemand = false;
  #dueSince: number | undefined;
  readonly #schedule: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly policy: AllocationPolicy,
    private readonly onGrants: GrantListener,
  ) {
    this.#schedule = coalesced(clock, () => this.#allocate());
  }

  /** Adds an agent or changes it. */
  setAgent(id: string, profile: AgentProfile): void {
    const known = this.#agents.get(id);
    if (known) this.roles.countTotal(known.profile.total, -1);
    const agent = known ?? new AgentAccount(id, profile);
    agent.profile = profile;
    this.#agents.set(id, agent);
    this.roles.countTotal(profile.total, 1);
    this.#reconsider(agent);
  }

  /** What was held on it must have been released. */
  removeAgent(id: string): void {
    const agent = this.#agent(id);
    agent.wake?.timer.cancel();
    this.#agents.delete(id);
    this.#changed.delete(agent);
    this.#rationing.heldBack.delete(agent);
    this.roles.countTotal(agent.profile.total, -1);
    Filters.clearOn(agent);
    // Its reservations no longer count against a limit.
    this.#allocateSoon();
  }

  /** Adds a framework or changes it. */
  setFramework(id: string, profile: FrameworkProfile): void {
    const framework = ensure(this.#frameworks, id, () => ({ id, profile, claimants: new Map<string, Claimant>() }));
    framework.profile = profile;
    if (profile.minimums?.size) this.#withOwnMinimums.add(id);
    else this.#withOwnMinimums.delete(id);
    const wanted = new Set(
      profile.isActive ? [...profile.roles].filter((role) => !profile.suppressedRoles.has(role)) : [],
    );
    for (const role of profile.roles) this.#claimant(framework, role);
    for (const claimant of framework.claimants.values()) {
      claimant.node.setWaiting(wanted.has(claimant.role.name));
      this.#dropIfUnused(claimant);
    }
    if (wanted.size > 0) this.#reconsiderAll();
  }

  /** What it held must have been released. */
  removeFramework(id: string): void {
    for (const claimant of this.#framework(id).claimants.values()) this.#drop(claimant);
    this.#frameworks.delete(id);
    this.#withOwnMinimums.delete(id);
  }

  setWeight(role: string, weight: number): void {
    this.roles.setWeight(role, weight);
  }

  setQuota(role: string, quota: Quota): void {
    this.roles.setQuota(role, quota);
    this.#reconsiderAll();
  }

  /** Records resources that are in use without having been granted here, as on an agent that comes back with its tasks. */
  charge(frameworkId: string, agentId: string, resources: Resources): void {
    const framework = this.#framework(frameworkId);
    const exclusive = exclusivePart(resources);
    forEachRole(exclusive, (role, part) => this.#claimant(framework, role).hold(part));
    this.#agent(agentId).hold(exclusive.unallocated());
  }

  /** Takes back what was granted or charged. */
  release(frameworkId: string, agentId: string, resources: Resources): void {
    if (resources.isEmpty) return;
    const framework = this.#framework(frameworkId);
    const exclusive = exclusivePart(resources);
    forEachRole(exclusive, (role, part) => {
      const claimant = this.#claimant(framework, role);
      claimant.release(part);
      this.#dropIfUnused(claimant);
    });
    const agent = this.#agent(agentId);
    agent.release(exclusive.unallocated());
    this.#reconsider(agent);
  }

  /** Keeps the grant's resources from this framework, in that role, for `duration`. */
  refuse(frameworkId: string, { agentId, role, resources }: Grant, duration: number): void {
    const now = this.clock.now();
    this.#framework(frameworkId)
      .claimants.get(role)
      ?.filters.add(this.#agent(agentId), resources.unallocated(), now + duration, now);
  }

  clearFilters(frameworkId: string, roles: Iterable<string>): void {
    for (const role of roles) this.#framework(frameworkId).claimants.get(role)?.filters.clear();
    this.#reconsiderAll();
  }

  /** For when something about the agent has changed that may change frameworks' minds. */
  clearAgentFilters(agentId: string): void {
    const agent = this.#agents.get(agentId);
    if (!agent) return;
    Filters.clearOn(agent);
    this.#reconsider(agent);
  }

  /** In each of a framework's roles, its share, its filters, and why it was last passed over. */
  claimantsOf(frameworkId: string): Iterable<Claimant> {
    return this.#framework(frameworkId).claimants.values();
  }

  /** What keeps each agent from a framework now, in each role that it subscribes to. */
  hearingsOf(frameworkId: string): Hearing[] {
    const { claimants, profile } = this.#framework(frameworkId);
    // Rationing remembers its cuts, so a question gets one of its own.
    const rationing = this.roles.withQuota.size > 0 ? new Rationing() : undefined;
    const court = { policy: this.policy, rationing, now: this.clock.now() };
    return [...claimants.values()]
      .filter(({ role }) => profile.roles.has(role.name))
      .flatMap((claimant) => Array.from(this.#agents.values(), (agent) => hear(claimant, agent, court)));
  }

  /** Neither offered nor in use, except that a shared volume is always free. */
  freeOn(agentId: string): Resources {
    return this.#agent(agentId).free;
  }

  #agent(id: string): AgentAccount {
    return this.#agents.get(id) ?? assert.fail(`The allocator was never told of agent ${id}`);
  }

  #framework(id: string): FrameworkAccount {
    return this.#frameworks.get(id) ?? assert.fail(`The allocator was never told of framework ${id}`);
  }

  #claimant(framework: FrameworkAccount, roleName: string): Claimant {
    return ensure(framework.claimants, roleName, () => {
      const role = this.roles.ensure(roleName);
      const claimant = new Claimant(framework, role);
      role.claimants.add(claimant);
      return claimant;
    });
  }

  #dropIfUnused(claimant: Claimant): void {
    if (claimant.node.held.size === 0 && !claimant.framework.profile.roles.has(claimant.role.name))
      this.#drop(claimant);
  }

  #drop(claimant: Claimant): void {
    const { role } = claimant;
    claimant.node.setWaiting(false);
    claimant.filters.clear();
    claimant.framework.claimants.delete(role.name);
    role.claimants.delete(claimant);
    this.roles.prune(role);
  }

  #reconsider(agent: AgentAccount): void {
    this.#changed.add(agent);
    this.#allocateSoon();
  }

  #reconsiderAll(): void {
    this.#hasNewDemand = true;
    this.#allocateSoon();
  }

  #allocateSoon(): void {
    this.#dueSince ??= this.clock.now();
    this.#schedule();
  }

  #allocate(): void {
    const now = this.clock.now();
    const rationing = this.roles.withQuota.size > 0 ? this.#rationing : undefined;
    const least = this.#withOwnMinimums.size > 0 ? [] : this.policy.minimums;
    const round = new Round(this.roles, { policy: this.policy, rationing, now }, least);
    const share = (agent: AgentAccount): void => {
      this.#rationing.heldBack.delete(agent);
      this.#wakeAt(agent, round.share(agent), now);
    };
    for (const agent of this.#hasNewDemand ? this.#agents.values() : this.#changed) share(agent);
    rationing?.revisit(share);
    this.#changed.clear();
    this.#hasNewDemand = false;
    this.timings.latency.record(now - (this.#dueSince ?? now));
    this.timings.run.record(this.clock.now() - now);
    this.timings.runs++;
    this.#dueSince = undefined;
    for (const [frameworkId, grants] of round.grants) this.onGrants(frameworkId, grants);
  }

  #wakeAt(agent: AgentAccount, at: number, now: number): void {
    if (at >= (agent.wake?.at ?? Infinity)) return;
    agent.wake?.timer.cancel();
    const timer = this.clock.after(at - now, () => {
      agent.wake = undefined;
      this.#reconsider(agent);
    });
    agent.wake = { at, timer };
  }
}
