// Each definition, tried on the agents that are known, one instance after another, by the real matcher.
import { Resources } from '../../../resources/resources.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { toMilli } from '../../../resources/scalar.js';
import { isApp, needsOf, taskPrefixOf, upgradesNeedSpareRoom, type Workload } from '../../../scheduler/apps/app.js';
import { type Blocker, blockersOf } from '../../../scheduler/matching/blockers.js';
import type { Host, TaskNeeds } from '../../../scheduler/matching/needs.js';
import { Placement } from '../../../scheduler/matching/placement.js';
import { Siblings } from '../../../scheduler/matching/siblings.js';
import { describeRefusals } from '../../../scheduler/matching/wording.js';
import type { Facts, Known } from '../../facts/facts.js';
import { listed } from '../../words.js';
import { hostsIn, type KnownHost } from '../agent-hosts.js';

/** An app that asks for nothing fits any number of times. */
const INSTANCES_TRIED_MAX = 100_000;

/** `takenPort` is held by something else, while `port` is one that the agent lacks or has given to a sibling. */
export type Cause = 'role' | 'port' | 'takenPort' | 'constraint' | 'shortage' | 'inactive';

export interface Refused {
  readonly host: KnownHost;
  readonly blockers: readonly (Blocker & { readonly cause: Cause })[];
}

export interface Trial {
  readonly fact: Known<'definition'>;
  readonly needs: TaskNeeds;
  /** One for each instance that found a place. */
  readonly placed: readonly KnownHost[];
  readonly isComplete: boolean;
  /** Why each agent would refuse one more. */
  readonly refusals: readonly Refused[];
}

export function nameOf({ format, id }: Workload): string {
  return format === 'task' ? `Task '${id}'` : `App ${id}`;
}

/** The instances that run already are among those that it asks for, so what they hold is free to it. */
function withOwnShare(facts: Facts, { id }: Workload, hosts: readonly KnownHost[]): KnownHost[] {
  const own = facts.of('task').filter((task) => task.id.startsWith(`${taskPrefixOf(id)}.`));
  return hosts.map((host) => {
    const held = Resources.sum(own.filter(({ agentId }) => agentId === host.agentId).map(({ resources }) => resources));
    return { ...host, free: host.free.plus(held.unallocated()).intersection(host.total) };
  });
}

function isOnlyRoleShort(blocker: Blocker, { total }: KnownHost): boolean {
  if (blocker.type !== 'shortage' || blocker.mayClear) return false;
  const { resource, asked } = blocker;
  return resource === 'ports' ? total.ranges(resource).count >= asked : total.scalar(resource) >= toMilli(asked);
}

function causeOf(blocker: Blocker, host: KnownHost, all: readonly Blocker[]): Cause {
  if (isOnlyRoleShort(blocker, host)) return 'role';
  if (blocker.type === 'constraint' || blocker.type === 'inactive') return blocker.type;
  if (blocker.type !== 'port') return 'shortage';
  if (blocker.mayClear) return host.free.ranges('ports').has(blocker.port) ? 'port' : 'takenPort';
  return host.total.ranges('ports').has(blocker.port) && all.some((each) => isOnlyRoleShort(each, host))
    ? 'role'
    : 'port';
}

function tryOn(
  fact: Known<'definition'>,
  needs: TaskNeeds,
  hosts: readonly KnownHost[],
  instancesMax = INSTANCES_TRIED_MAX,
): Trial {
  const [placement, siblings] = [new Placement(hosts), new Siblings()];
  const wanted = Math.min(fact.workload.instances, instancesMax);
  const placed: KnownHost[] = [];
  const left = new Map<Host, Resources>();
  while (placed.length < wanted) {
    const found = placement.place(needs, siblings);
    if (!found) break;
    placed.push(found.host);
    left.set(found.host, found.grant.left);
  }
  const refusals = hosts.map((host) => {
    const all = blockersOf(needs, { ...host, free: left.get(host) ?? host.free }, siblings);
    return { host, blockers: all.map((blocker) => ({ ...blocker, cause: causeOf(blocker, host, all) })) };
  });
  return { fact, needs, placed, isComplete: placed.length === wanted, refusals };
}

function isWholeCluster(hosts: readonly KnownHost[]): boolean {
  return hosts.every(({ agent }) => agent.used !== undefined || agent.attributes !== undefined);
}

function trialOf(facts: Facts, fact: Known<'definition'>, hosts: readonly KnownHost[]): Trial {
  // A scheduler that is to place an app on some role's resources is taken to be in that role.
  const needs = needsOf(
    fact.workload,
    fact.workload.acceptedResourceRoles?.find((role) => role !== DEFAULT_ROLE),
  );
  if (fact.isAsked) return tryOn(fact, needs, withOwnShare(facts, fact.workload, hosts));
  const idle = hosts.map((host) => ({ ...host, free: host.total, isInactive: false }));
  // A log names some agents and none of their attributes, so it can only say whether one instance fits those.
  return isWholeCluster(hosts) ? tryOn(fact, needs, idle) : tryOn(fact, { ...needs, constraints: [] }, idle, 1);
}

/** Several rules ask for the trials, which are run once unless facts have been added since. */
const trials = new WeakMap<Facts, { readonly sightings: number; readonly all: Trial[] }>();

/** A definition is tried if any agent is known. One given to `--spec` is tried even on a cluster that has none. */
export function trialsIn(facts: Facts): Trial[] {
  const kept = trials.get(facts);
  if (kept?.sightings === facts.sightings) return kept.all;
  const definitions = facts.of('definition');
  const hosts = definitions.length > 0 ? hostsIn(facts) : [];
  const all = definitions
    .filter(({ isAsked }) => isAsked || hosts.length > 0)
    .map((fact) => trialOf(facts, fact, hosts));
  trials.set(facts, { sightings: facts.sightings, all });
  return all;
}

/** The definitions that can be judged only against what agents offer by default, and are not known to have run. */
export function untriedIn(facts: Facts): Known<'definition'>[] {
  if (trialsIn(facts).length > 0) return [];
  const launched = new Set(facts.of('appLaunched').map(({ appId }) => appId));
  return facts
    .of('definition')
    .filter(({ workload, hasLaunched }) => workload.instances > 0 && !hasLaunched && !launched.has(workload.id));
}

export function refusalsText(refusals: readonly Refused[]): string {
  return describeRefusals(refusals)
    .map((line) => `On ${line.trim().replace(/^and (?=\d+ more, )/, '')}.`)
    .join(' ');
}

function onlyCause(trial: Trial, cause: Cause): Trial {
  const refusals = trial.refusals.map(({ host, blockers }) => ({
    host,
    blockers: blockers.filter((each) => each.cause === cause),
  }));
  return { ...trial, refusals: refusals.filter(({ blockers }) => blockers.length > 0) };
}

function summaryOf({ fact: { workload }, placed, refusals }: Trial): string {
  const outcome =
    placed.length === 0 ? 'fits no agent' : `has room for only ${placed.length} of its ${workload.instances} instances`;
  return `${nameOf(workload)} ${outcome}. ${refusalsText(refusals)}`;
}

/** The definitions that do not fit, for this cause among others, with only the blockers of that cause. */
export function blockedBy(facts: Facts, cause: Cause): (Trial & { readonly summary: string })[] {
  return trialsIn(facts)
    .filter(({ isComplete }) => !isComplete)
    .map((trial) => onlyCause(trial, cause))
    .filter(({ refusals }) => refusals.length > 0)
    .map((trial) => ({ ...trial, summary: summaryOf(trial) }));
}

/** Those that fit, but whose upgrade must first start one more instance, for which there is no place. */
export function stuckUpgrades(facts: Facts): Trial[] {
  return trialsIn(facts).filter(({ fact: { workload }, isComplete, refusals }) => {
    const isFull =
      refusals.every(({ blockers }) => blockers.length > 0) && isWholeCluster(refusals.map(({ host }) => host));
    return isComplete && isFull && isApp(workload) && upgradesNeedSpareRoom(workload);
  });
}

export function portsBlocking(refusals: readonly Refused[]): number[] {
  const blockers = refusals.flatMap((refused) => refused.blockers);
  return [...new Set(blockers.flatMap((blocker) => (blocker.type === 'port' ? [blocker.port] : [])))];
}

export function portsNamed(ports: readonly number[]): string {
  return `host ${ports.length === 1 ? 'port' : 'ports'} ${listed(ports.map(String))}`;
}
