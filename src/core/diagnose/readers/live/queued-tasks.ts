// Tasks that wait in the built-in scheduler, of which the master has not heard.
import type { TaskDirectory } from '../../../client/tasks/task-directory.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { UserError } from '../../../runtime/errors.js';
import type { Facts } from '../../facts/facts.js';
import { sayer } from '../say.js';
import { APPS_ORIGIN } from './apps.js';
import type { Subject } from './subjects.js';

export interface QueuedTask extends Subject {
  readonly role: string;
  readonly waiting: string;
}

/** Those that `word` may mean. The master's tasks are examined whether or not there is a scheduler that answers. */
export async function queuedTasks(directory: TaskDirectory, word: string): Promise<QueuedTask[]> {
  const kept = await directory.query({ matching: [word], active: true }).catch((error: unknown) => {
    if (error instanceof UserError) return [];
    throw error;
  });
  return kept.flatMap(({ id, name, framework_id, role, waiting_reason: waiting }) =>
    waiting
      ? [{ id, name, frameworkId: framework_id ?? '', isCurrent: true, role: role ?? DEFAULT_ROLE, waiting }]
      : [],
  );
}

export function readQueuedTask(facts: Facts, { id, frameworkId, role, waiting }: QueuedTask): void {
  sayer(facts, APPS_ORIGIN)('unlaunchedTask', { taskId: id, frameworkId, role, waiting }, `task ${id} is not launched`);
}
