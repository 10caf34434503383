// Keeps the instances of one app as its record says they should be.
import { SECOND } from '../../../runtime/clock.js';
import { groupBy } from '../../../runtime/collections.js';
import { taskPrefixOf } from '../../apps/app.js';
import { type Deployable, isLongRunning } from '../../apps/deployable.js';
import { constraintOf } from '../../matching/constraints.js';
import { couldHold } from '../../matching/matcher.js';
import { dependsOnSiblings, type Host, type TaskNeeds } from '../../matching/needs.js';
import { fieldOf, type Siblings } from '../../matching/siblings.js';
import { nameHost } from '../../matching/wording.js';
import type { Waiter } from '../launching/due-queue.js';
import { planLaunch, siblingsAmong } from '../launching/launches.js';
import { betterThan, type Outlook, OUTLOOKS } from '../launching/unavailability.js';
import type { SchedulerParts } from '../parts.js';
import { CATCH_UP, inKillOrder, isEnding, isReady, type Task } from '../tasks/task.js';
import type { App } from './app.js';
import { type Fleet, nextSteps } from './rollout.js';

/** An instance that has waited this long for an offer is taken to have no room. */
const ROOM_PATIENCE = 10 * SECOND;

/** What one instance asks of the matcher, where `hosts` are the agents that could hold one. */
export function spreadOverRacks(
  { needs, rackAttribute: rack }: Deployable,
  hosts: readonly Host[],
): { needs: TaskNeeds; racks: number } {
  const racks = rack === undefined ? 0 : new Set(hosts.flatMap((host) => fieldOf(host, rack) ?? [])).size;
  const spread = rack !== undefined && racks > 1 && constraintOf(rack, 'GROUP_BY', String(racks));
  return { racks, needs: spread ? { ...needs, constraints: [...(needs.constraints ?? []), spread] } : needs };
}

export class Instances {
  /** What one more instance asks of the matcher. */
  needs: TaskNeeds;
  /** As of the last `converge`. */
  fleet: Fleet<Task> | undefined;
  readonly #waiters = { missing: new Set<Waiter>(), replacements: new Set<Waiter>() };
  readonly #numbers = new WeakMap<Waiter, number>();
  #racks = 0;

  constructor(
    private readonly parts: SchedulerParts,
    private readonly app: App,
    private readonly onLaunched: () => void,
  ) {
    this.needs = app.target.definition.needs;
  }

  /** Those that are due and have had no offer that fits. */
  get waiting(): Waiter[] {
    return [...this.#waiters.missing, ...this.#waiters.replacements];
  }

  /** How many it has been scaled to, or one for each suitable agent. A pause does not change this. */
  get count(): number {
    return this.app.target.definition.isPerAgent ? (this.fleet?.wanted ?? 0) : this.app.record.instances;
  }

  get waitingCount(): number {
    return this.#waiters.missing.size + this.#waiters.replacements.size;
  }

  /** Whether waiting any longer for its instances to start is unlikely to help. */
  get isStalled(): boolean {
    const now = this.parts.context.clock.now();
    const isDelayed = (this.app.record.delayedUntil ?? 0) > now + ROOM_PATIENCE;
    const isStarting = this.fleet?.current.some((task) => !isReady(task));
    return isDelayed || (!isStarting && this.waiting.some(({ dueAt }) => now - dueAt >= ROOM_PATIENCE));
  }

  get tasks(): Task[] {
    return [...this.parts.tasks.ofApp(this.app.id)].filter(({ record }) => record.runId === undefined);
  }

  get followsAgents(): boolean {
    const { definition } = this.app.target;
    return isLongRunning(definition) && (definition.isPerAgent || definition.rackAttribute !== undefined);
  }

  /** The instances that constraints count. Those that are moving away are left out, so that their places can be refilled. */
  siblings(): Siblings {
    const { definition, record: version } = this.app.target;
    const counts = ({ record }: Task): boolean =>
      (!definition.isPlacedByVersion || record.version === version.number) && this.#outlookOf(record) === 'staying';
    return siblingsAmong(this.needs, () => this.tasks.filter(counts));
  }

  converge(): void {
    const { app, parts } = this;
    if (this.followsAgents && !parts.census.hosts && !app.isStopped) return;
    this.#updateNeeds();
    if (app.target.definition.isPerAgent) this.#stop(this.#doubles(), 'was one instance too many');
    const fleet = this.#survey();
    const steps = nextSteps(fleet, app.target.definition.rollout);
    // After a restart, what looks like one too many may replace one that has died, or whose agent is being drained.
    const isUnsure = !app.deployment && fleet.current.some((task) => task.isUnheardOf);
    this.#stop(isUnsure ? [] : steps.surplus, app.isStopped ? 'was stopped with its app' : 'was one instance too many');
    this.#stop(steps.moved, 'was moved to another agent');
    this.#stop(steps.replaced, app.isStopped ? 'was stopped with its app' : `gave way to version ${app.record.target}`);
    this.fleet = this.#survey();
    const isDelayed = (app.record.delayedUntil ?? 0) > parts.context.clock.now();
    const leaving = OUTLOOKS.filter((outlook) =>
      fleet.moving.some(({ record }) => this.#outlookOf(record) === outlook),
    );
    // Constraints do not count the instances that are moving, so new ones must keep off the agents that those are on.
    const apart = leaving[0] && dependsOnSiblings(this.needs) ? betterThan(leaving[0]) : undefined;
    const better = betterThan(leaving.at(-1) ?? 'staying');
    this.#queue(this.#waiters.missing, isDelayed ? 0 : steps.missing, apart ?? OUTLOOKS);
    this.#queue(this.#waiters.replacements, isDelayed ? 0 : steps.replacements, apart ?? better);
  }

  /** Until the next `converge`, nothing is launched. */
  withdraw(): void {
    for (const waiters of Object.values(this.#waiters)) this.#queue(waiters, 0, []);
    this.fleet = undefined;
  }

  #outlookOf({ site }: Task['record']): Outlook {
    return this.parts.evacuations.outlookOf(site.agentId);
  }

  #suitableHosts(): Host[] {
    const { needs } = this.app.target.definition;
    const { census, context, evacuations, subscription } = this.parts;
    // To a master that has just started every agent is inactive. Those with instances are expected back.
    const isCatchingUp = context.clock.now() < (subscription.subscribedAt ?? Infinity) + CATCH_UP;
    const expected = new Set(isCatchingUp ? this.tasks.filter(isReady).map(({ record }) => record.site.agentId) : []);
    const isAvailable = ({ agentId, isInactive }: Host): boolean =>
      (!isInactive || expected.has(agentId)) && evacuations.outlookOf(agentId) === 'staying';
    return census.hosts?.filter((host) => isAvailable(host) && couldHold(host, needs)) ?? [];
  }

  /** An agent that returns may be given an instance before it has told of the one that it has. */
  #doubles(): Task[] {
    const { current } = this.#survey();
    const byAgent = groupBy(current, ({ record }) => record.site.agentId);
    return [...byAgent.values()].flatMap((tasks) =>
      tasks.sort((a, b) => Number(isReady(a)) - Number(isReady(b))).slice(0, -1),
    );
  }

  #updateNeeds(): void {
    const { definition } = this.app.target;
    const { needs, racks } = spreadOverRacks(definition, this.followsAgents ? this.#suitableHosts() : []);
    this.needs = needs;
    this.#racks = racks;
  }

  #survey(): Fleet<Task> {
    const { definition, record: version } = this.app.target;
    const present = this.tasks.filter(({ record }) => !record.isWrittenOff);
    const isOutdated = ({ record }: Task): boolean => record.version !== version.number;
    const live = inKillOrder(
      present.filter((task) => !isEnding(task)),
      definition.rollout,
    );
    const upToDate = live.filter((task) => !isOutdated(task));
    const current = upToDate.filter(({ record }) => this.#outlookOf(record) === 'staying');
    const served = new Set(current.filter(isReady).map(({ record }) => record.site.agentId));
    const isCovered = ({ record }: Task): number => Number(served.has(record.site.agentId));
    return {
      wanted: this.#wanted(current),
      current,
      moving: upToDate.filter(({ record }) => this.#outlookOf(record) !== 'staying'),
      outdated: live.filter(isOutdated).sort((a, b) => isCovered(b) - isCovered(a)),
      stopping: present.filter((task) => isEnding(task) && isOutdated(task)).length,
      isReady,
    };
  }

  /** An agent that is only restarting keeps its instance, though it is not active. */
  #wanted(current: readonly Task[]): number {
    const { definition } = this.app.target;
    if (this.app.isStopped || !isLongRunning(definition)) return 0;
    if (!definition.isPerAgent) return this.app.record.instances;
    const agents = [...this.#suitableHosts(), ...current.map(({ record }) => record.site)];
    return new Set(agents.map(({ agentId }) => agentId)).size;
  }

  #stop(tasks: readonly Task[], cause: string): void {
    for (const task of tasks) this.parts.tasks.kill(task, cause);
  }

  #queue(waiters: Set<Waiter>, count: number, outlooks: readonly Outlook[]): void {
    const { queue } = this.parts.offers;
    const line = JSON.stringify([this.app.id, this.app.record.target, this.#racks, outlooks]);
    let kept = 0;
    for (const waiter of waiters) {
      if (waiter.line === line && kept++ < count) continue;
      queue.remove(waiter);
      waiters.delete(waiter);
    }
    const numbers = this.#freeNumbers();
    while (waiters.size < count) {
      const waiter = this.#waiter(line, outlooks, numbers.next().value, () => waiters.delete(waiter));
      waiters.add(waiter);
      queue.add(waiter);
    }
  }

  *#freeNumbers(): Generator<number, never> {
    const running = this.fleet?.current.map(({ record }) => record.instance) ?? [];
    const taken = new Set([...running, ...this.waiting.map((waiter) => this.#numbers.get(waiter))]);
    for (let number = 1; ; number++) if (!taken.has(number)) yield number;
  }

  #waiter(line: string, outlooks: readonly Outlook[], instance: number, onPlaced: () => void): Waiter {
    const { app, parts } = this;
    const { clock, random } = parts.context;
    const { definition, record } = app.target;
    const version = { number: record.number, createdAt: record.createdAt };
    const launch = (task: Task): void => {
      onPlaced();
      parts.tasks.add(task);
      app.progress(`Starting ${task.record.id} (version ${version.number}) on ${nameHost(task.record.site)}`);
      this.onLaunched();
    };
    const waiter: Waiter = {
      line,
      family: app.id,
      outlooks,
      needs: this.needs,
      priority: definition.priority,
      dueAt: clock.now(),
      siblings: () => this.siblings(),
      plan: (placed) => {
        const taskId = `${taskPrefixOf(app.id)}.${random.uuid()}`;
        return planLaunch({ definition, appId: app.id, taskId, instance, version, now: clock.now() }, placed, launch);
      },
    };
    this.#numbers.set(waiter, instance);
    return waiter;
  }
}
