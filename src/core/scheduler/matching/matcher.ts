// The one matcher. Whatever places a task, or says why it cannot be placed, asks here.
import { blockersOf, type Blocker } from './blockers.js';
import { carveGrant, type Grant } from './grant.js';
import type { Host, TaskNeeds } from './needs.js';
import { Siblings } from './siblings.js';

export type Verdict =
  { readonly fits: true; readonly grant: Grant } | { readonly fits: false; readonly blockers: readonly Blocker[] };

export interface Refusal {
  readonly host: Host;
  readonly blockers: readonly Blocker[];
}

/** A resource of which no agent that could ever hold the task has enough free. */
export interface Scarcity {
  readonly resource: string;
  readonly asked: number;
  readonly mostFree: number;
  readonly where: Host;
}

export interface ClusterVerdict {
  /** `never`: not on these agents as they are set up, however long the task waits. */
  readonly outlook: 'now' | 'not yet' | 'never';
  readonly fitting: readonly Host[];
  readonly refusals: readonly Refusal[];
  readonly scarcities: readonly Scarcity[];
}

const NO_SIBLINGS = new Siblings();

export function match(needs: TaskNeeds, host: Host, siblings = NO_SIBLINGS): Verdict {
  const blockers = blockersOf(needs, host, siblings);
  return blockers.length === 0 ? { fits: true, grant: carveGrant(needs, host) } : { fits: false, blockers };
}

/** Whether other tasks ending, or the agent returning, could remove all that is in the way. */
export function isHopeful({ blockers }: Pick<Refusal, 'blockers'>): boolean {
  return blockers.every(({ mayClear }) => mayClear);
}

/** Whether the task would fit the agent if that were idle. */
export function couldHold(host: Host, needs: TaskNeeds): boolean {
  return isHopeful({ blockers: blockersOf(needs, host, NO_SIBLINGS) });
}

export function matchCluster(needs: TaskNeeds, hosts: readonly Host[], siblings = NO_SIBLINGS): ClusterVerdict {
  const all = hosts.map((host) => ({ host, blockers: blockersOf(needs, host, siblings) }));
  const fitting = all.filter(({ blockers }) => blockers.length === 0).map(({ host }) => host);
  const refusals = all.filter(({ blockers }) => blockers.length > 0);
  if (fitting.length > 0) return { outlook: 'now', fitting, refusals, scarcities: [] };
  const hopeful = refusals.filter(isHopeful);
  if (hopeful.length === 0) return { outlook: 'never', fitting, refusals, scarcities: scarcitiesAmong(refusals) };
  return { outlook: 'not yet', fitting, refusals, scarcities: scarcitiesAmong(hopeful) };
}

function scarcitiesAmong(refusals: readonly Refusal[]): Scarcity[] {
  const tallies = new Map<string, { hosts: number; best: Scarcity }>();
  for (const { host, blockers } of refusals) {
    for (const blocker of blockers) {
      if (blocker.type !== 'shortage') continue;
      const { resource, asked, free } = blocker;
      const here = { resource, asked, mostFree: free, where: host };
      const { hosts, best } = tallies.get(resource) ?? { hosts: 0, best: here };
      tallies.set(resource, { hosts: hosts + 1, best: free > best.mostFree ? here : best });
    }
  }
  return [...tallies.values()].filter(({ hosts }) => hosts === refusals.length).map(({ best }) => best);
}
