// Verdicts in words, the same for every command that shows them.
import { groupBy } from '../../runtime/collections.js';
import { MOUNT_DISK, type Blocker, type Shortage } from './blockers.js';
import { formatConstraint } from './constraints.js';
import type { ClusterVerdict, Refusal, Scarcity } from './matcher.js';
import type { Host } from './needs.js';

const NAMED_HOSTS_MAX = 3;
const REASON_LINES_MAX = 20;
const MEASURED_IN_MIB = new Set(['mem', 'disk', 'revocable mem', 'revocable disk', MOUNT_DISK]);

export function describeBlocker(blocker: Blocker): string {
  switch (blocker.type) {
    case 'shortage':
      return describeShortage(blocker, blocker.mayClear);
    case 'port': {
      const owner = blocker.askedBy === 'executor' ? ' (for the executor)' : '';
      return `port ${blocker.port}${owner} is ${blocker.mayClear ? 'not free' : 'not among its ports'}`;
    }
    case 'volume':
      if (blocker.reservedFor) return `volume '${blocker.id}' is for role '${blocker.reservedFor}'`;
      return `volume '${blocker.id}' is ${blocker.mayClear ? 'not free' : 'not there'}`;
    case 'constraint': {
      const { constraint, actual, mayClear } = blocker;
      const found = actual === undefined ? `it has no ${constraint.field}` : `its ${constraint.field} is '${actual}'`;
      return `${formatConstraint(constraint)} fails: ${found}${mayClear ? ', given where other instances run' : ''}`;
    }
    case 'inactive':
      return 'it is disconnected or deactivated';
  }
}

/** One indented line for each set of agents that have the same reasons. */
export function describeRefusals(refusals: readonly Refusal[]): string[] {
  const groups = [...groupBy(refusals, ({ blockers }) => blockers.map(describeBlocker).join('; '))];
  const lines = groups
    .slice(0, REASON_LINES_MAX)
    .map(([reasons, group]) => `  ${nameHosts(group.map(({ host }) => host))}: ${reasons}`);
  const untold = groups.slice(REASON_LINES_MAX).flatMap(([, group]) => group).length;
  return untold === 0 ? lines : [...lines, `  and ${untold} more, for other reasons`];
}

/** What a task that has not been launched is waiting for. */
export function describeWait({ outlook, fitting, refusals, scarcities }: ClusterVerdict): string {
  if (outlook === 'now') {
    return `Waiting for an offer. There is room on ${nameHosts(fitting)}, but another framework may hold it, or the role may be at its limit ('mesosctl quota list').`;
  }
  if (refusals.length === 0) return 'Waiting for an agent to join the cluster.';
  if (outlook === 'never')
    return ['Waiting for an agent that could hold it:', ...describeRefusals(refusals)].join('\n');
  if (scarcities.length > 0) return `Waiting for ${scarcities.map(describeScarcity).join(' and ')}.`;
  return ['Waiting for room on an agent:', ...describeRefusals(refusals)].join('\n');
}

function describeScarcity({ resource, asked, mostFree, where }: Scarcity): string {
  return `${resource} (asked ${amountOf(resource, asked)}, most free ${amountOf(resource, mostFree)}, on ${nameHost(where)})`;
}

function describeShortage(shortage: Shortage, mayClear: boolean): string {
  const { resource, asked, askedByExecutor, free, total = 0, reservedForOthers } = shortage;
  const executor = askedByExecutor > 0 ? ` (${amountOf(resource, askedByExecutor)} for the executor)` : '';
  const has = mayClear ? `${amountOf(resource, free)} free` : `${amountOf(resource, total)} in all`;
  const others =
    reservedForOthers > 0 ? ` (${amountOf(resource, reservedForOthers)} more reserved for other roles)` : '';
  return `${resource}: asked ${amountOf(resource, asked)}${executor}, has ${has}${others}`;
}

export function amountOf(resource: string, value: number): string {
  return MEASURED_IN_MIB.has(resource) ? `${value} MiB` : String(value);
}

/** Several agents may share a hostname, and the end of an id tells them apart. */
export function nameHost({ hostname, agentId }: Pick<Host, 'hostname' | 'agentId'>): string {
  return `${hostname} (${agentId.slice(agentId.lastIndexOf('-') + 1)})`;
}

function nameHosts(hosts: readonly Host[]): string {
  const named = hosts.slice(0, NAMED_HOSTS_MAX).map(nameHost).join(', ');
  return hosts.length > NAMED_HOSTS_MAX ? `${named} and ${hosts.length - NAMED_HOSTS_MAX} more` : named;
}
