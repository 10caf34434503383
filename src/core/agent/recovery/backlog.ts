// A task's progress record is written whole at each change, so a long or heavy backlog of updates is kept outside it.
import type { TaskStatus } from '../../protocol/messages.js';
import { encode } from '../../protocol/protobuf.js';
import type { Change } from '../../store/store.js';

export const BACKLOG = 'backlog/';
/** As many as a command task has from its start to its end. */
const INLINE_UPDATES_MAX = 3;

/** Unacknowledged statuses that have a record each, oldest first. The records are numbered from `first`. */
export interface Backlog {
  first: number;
  readonly statuses: TaskStatus[];
}

const backlogKey = (taskKey: string, number: number): string => `${BACKLOG}${taskKey}/${number}`;

export function backlogKeys(taskKey: string, backlog: Backlog | undefined): string[] {
  return backlog?.statuses.map((_, index) => backlogKey(taskKey, backlog.first + index)) ?? [];
}

export function needsBacklog(unacknowledged: readonly TaskStatus[]): boolean {
  return unacknowledged.length > INLINE_UPDATES_MAX || unacknowledged.some(({ data }) => data !== undefined);
}

/** Makes `backlog` hold just `unacknowledged`, which changes only at its ends, and gives the changes to store. */
export function catchUp(taskKey: string, backlog: Backlog, unacknowledged: readonly TaskStatus[]): Change[] {
  const { statuses } = backlog;
  const changes: Change[] = [];
  while (statuses.length > 0 && statuses[0] !== unacknowledged[0]) {
    statuses.shift();
    changes.push({ key: backlogKey(taskKey, backlog.first++) });
  }
  while (statuses.length > 0 && statuses.at(-1) !== unacknowledged[statuses.length - 1]) {
    statuses.pop();
    changes.push({ key: backlogKey(taskKey, backlog.first + statuses.length) });
  }
  for (const status of unacknowledged.slice(statuses.length)) {
    const key = backlogKey(taskKey, backlog.first + statuses.length);
    statuses.push(status);
    changes.push({ key, value: encode('mesos.v1.TaskStatus', status) });
  }
  return changes;
}
