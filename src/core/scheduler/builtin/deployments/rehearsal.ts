// Plays changes through on a copy of the cluster, by the rollout rules and the matcher that would carry them out.
import { Resources } from '../../../resources/resources.js';
import { isLongRunning } from '../../apps/deployable.js';
import { type ClusterVerdict, couldHold, match, matchCluster } from '../../matching/matcher.js';
import type { Host, TaskNeeds } from '../../matching/needs.js';
import { Placement } from '../../matching/placement.js';
import { Siblings } from '../../matching/siblings.js';
import type { SchedulerParts } from '../parts.js';
import type { TaskRecord } from '../storage/records.js';
import { inKillOrder, isEnding, isReady } from '../tasks/task.js';
import type { Proposal } from './apps.js';
import { spreadOverRacks } from './instances.js';
import { nextSteps } from './rollout.js';

/** Each round costs in step with the instances. In the last, all the old ones that are left go at once. */
const ROUNDS_MAX = 100;

/** One that the rehearsal has started has no record. */
interface Instance {
  readonly site: TaskRecord['site'];
  readonly isReady: boolean;
  readonly record?: TaskRecord;
}

export interface Rehearsed {
  readonly starts: number;
  readonly restarts: readonly string[];
  readonly stops: readonly string[];
  /** `oldOnes` still run, as too few would be ready without them. */
  readonly stuck?: { readonly unplaced: number; readonly oldOnes: number; readonly verdict: ClusterVerdict };
}

const idsOf = (instances: readonly Instance[]): string[] => instances.flatMap(({ record }) => record?.id ?? []);

/** What one change takes is gone for those that are played after it. */
export class Rehearsal {
  readonly #hosts: Map<string, Host>;

  constructor(
    private readonly parts: SchedulerParts,
    hosts: readonly Host[],
  ) {
    this.#hosts = new Map(hosts.map((host) => [host.agentId, host]));
  }

  play(proposal: Proposal): Rehearsed {
    const { appId, definition, version, action } = proposal;
    const tasks = [...this.parts.tasks.ofApp(appId)].filter((task) => !isEnding(task) && !task.record.isWrittenOff);
    const all = inKillOrder(tasks, definition.rollout).map((task) => ({
      site: task.record.site,
      isReady: isReady(task),
      record: task.record,
    }));
    if (proposal.isPaused || action === 'destroy') return { starts: 0, restarts: [], stops: idsOf(all) };
    const instances = all.filter(({ record }) => record.runId === undefined);
    if (!isLongRunning(definition)) return this.#playJob(proposal, instances);

    const suitable = [...this.#hosts.values()].filter((host) => !host.isInactive && couldHold(host, definition.needs));
    const wanted = definition.isPerAgent ? suitable.length : proposal.instances;
    const current = instances.filter(({ record }) => record.version === version);
    const outdated = instances.filter(({ record }) => record.version !== version);
    const starts = Math.max(wanted - current.length, 0);
    const { needs } = spreadOverRacks(definition, suitable);
    const { surplus, stuck } = this.#roll(proposal, needs, wanted, { current, outdated });
    const stops = idsOf([...outdated.slice(starts), ...surplus]);
    return { starts, restarts: idsOf(outdated.slice(0, starts)), stops, stuck };
  }

  /** Nothing is held for a job, so it is asked only whether a run would fit now. */
  #playJob({ definition, version }: Proposal, instances: readonly Instance[]): Rehearsed {
    for (const instance of instances) this.#release(instance);
    const verdict = matchCluster(definition.needs, [...this.#hosts.values()]);
    return {
      starts: Number(definition.kind === 'run-once' && version === undefined),
      restarts: [],
      stops: idsOf(instances),
      stuck: verdict.outlook === 'now' ? undefined : { unplaced: 1, oldOnes: 0, verdict },
    };
  }

  #roll(
    { definition }: Proposal,
    needs: TaskNeeds,
    wanted: number,
    { current, outdated }: Record<'current' | 'outdated', readonly Instance[]>,
  ): Pick<Rehearsed, 'stuck'> & { surplus: Instance[] } {
    const surplus: Instance[] = [];
    for (let round = 1; ; round++) {
      const fleet = { wanted, current, moving: [], outdated, stopping: 0, isReady: (each: Instance) => each.isReady };
      const steps = nextSteps(fleet, definition.rollout);
      const stopped = new Set([...steps.surplus, ...(round < ROUNDS_MAX ? steps.replaced : outdated)]);
      for (const instance of stopped) this.#release(instance);
      for (const instance of steps.surplus) surplus.push(instance);
      outdated = outdated.filter((each) => !stopped.has(each));
      const wereAllReady = current.every((each) => each.isReady);
      current = current.filter((each) => !stopped.has(each)).map((each) => ({ ...each, isReady: true }));

      const siblings = new Siblings();
      for (const { site } of definition.isPlacedByVersion ? current : [...current, ...outdated]) siblings.add(site);
      const started = this.#start(needs, siblings, steps.missing);
      current = [...current, ...started];
      if (current.length >= wanted && outdated.length === 0) return { surplus };
      if (stopped.size + started.length > 0 || !wereAllReady) continue;
      const verdict = matchCluster(needs, [...this.#hosts.values()], siblings);
      return { surplus, stuck: { unplaced: wanted - current.length, oldOnes: outdated.length, verdict } };
    }
  }

  #start(needs: TaskNeeds, siblings: Siblings, count: number): Instance[] {
    const placement = new Placement([...this.#hosts.values()]);
    const started: Instance[] = [];
    while (started.length < count) {
      const placed = placement.place(needs, siblings);
      if (!placed) break;
      this.#hosts.set(placed.host.agentId, { ...placed.host, free: placed.grant.left });
      started.push({ site: placed.host, isReady: true });
    }
    return started;
  }

  /** What a task was granted is not stored, so its needs are matched against what is in use on its agent. */
  #release({ site, record }: Instance): void {
    const host = this.#hosts.get(site.agentId);
    const version = this.parts.apps.find(record?.appId ?? '')?.app.versions.get(record?.version ?? 0);
    if (!host || !record || !version) return;
    const { needs } = version.definition;
    const used = (host.total ?? Resources.EMPTY).minus(host.free);
    const held = { ...needs, constraints: [], task: { ...needs.task, ports: record.ports } };
    const verdict = match(held, { ...host, free: used, isInactive: false });
    if (verdict.fits) this.#hosts.set(host.agentId, { ...host, free: host.free.plus(used.minus(verdict.grant.left)) });
  }
}
