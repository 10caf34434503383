// One container's failure is told over several lines, each with a part of the story.
import type { OfContainer } from '../../facts/containers.js';
import type { Facts, Known } from '../../facts/facts.js';
import type { Conclusion } from '../../finding.js';
import { taskName } from '../../words.js';

type Sighted = OfContainer & Pick<Known<'container'>, 'evidence' | 'count' | 'origin' | 'firstSeen'>;

export type Incident<Fact> = Fact & { readonly from: Conclusion['from'] };

/** Lines of containers that fail together are interleaved, but not by much. */
const OPEN_INCIDENTS_MAX = 8;
const SIGHTINGS_APART_MAX = 6;

function definedIn<Fact extends object>(fact: Fact): Partial<Fact> {
  return Object.fromEntries(Object.entries(fact).filter(([, value]) => value !== undefined)) as Partial<Fact>;
}

/** Lines call both a task and an executor by a bare id. This gives a function that tells which is meant. */
function identifier(facts: Facts): (part: OfContainer) => Pick<OfContainer, 'taskId' | 'executorId'> {
  const owners = new Map(facts.of('container').map(({ containerId, taskId }) => [containerId, taskId]));
  const executorOf = new Map(facts.of('queuedTask').map(({ taskId, executorId }) => [taskId, executorId]));
  const executors = new Set(executorOf.values());
  return ({ taskId, containerId = '' }) => {
    const id = taskId ?? owners.get(containerId);
    if (id === undefined) return {};
    return executors.has(id)
      ? { taskId: undefined, executorId: id }
      : { taskId: id, executorId: executorOf.get(id) ?? id };
  };
}

/** Joins facts that disagree on neither their task, their executor, their container nor any of `same`. What was said first stands. */
export function incidentsOf<Fact extends Sighted>(
  facts: Facts,
  parts: readonly Fact[],
  ...same: (keyof Fact)[]
): Incident<Fact>[] {
  const identify = identifier(facts);
  const keys: (keyof Fact)[] = ['taskId', 'executorId', 'containerId', ...same];
  const incidents: Incident<Fact>[] = [];
  for (const each of parts) {
    const part: Fact = { ...each, ...identify(each) };
    const agrees = (other: Fact): boolean =>
      keys.every((key) => part[key] === undefined || other[key] === undefined || part[key] === other[key]);
    const open = incidents.slice(-OPEN_INCIDENTS_MAX).findLast(agrees);
    if (open) Object.assign(open, definedIn(part), { ...definedIn(open), from: [...open.from, each] });
    else incidents.push({ ...part, from: [each] });
  }
  const ended = facts.of('endedByAgent');
  const endedAfter = ({ origin, firstSeen }: Fact): string | undefined =>
    ended.find(
      (end) => end.origin === origin && end.firstSeen > firstSeen && end.firstSeen - firstSeen <= SIGHTINGS_APART_MAX,
    )?.taskId;
  return incidents.map((incident) => ({ ...incident, taskId: incident.taskId ?? endedAfter(incident) }));
}

/** The subject of a sentence. */
export function containerName({ taskId, executorId = taskId, containerId }: OfContainer): string {
  if (executorId !== taskId)
    return taskId === undefined ? `Executor '${executorId}'` : `${taskName(taskId)} of executor '${executorId}'`;
  return taskId === undefined && containerId !== undefined ? `Container ${containerId}` : taskName(taskId);
}

/** The id without its UUID or number. The tasks of one app share that, so a crash loop is one finding. */
export function idStemOf({ taskId, executorId = taskId ?? '' }: OfContainer): string {
  return executorId.replace(/[._-](?:instance-)?[\da-f]{8}-[\da-f-]{27}.*$|\d+$/, '');
}
