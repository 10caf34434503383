// Tasks that wait in the built-in scheduler, of which the master has not heard.
import type { KeptTask } from '../../../client/reports/kept-tasks.js';
import { reportRoles } from '../../../client/reports/roles.js';
import type { TaskDirectory } from '../../../client/tasks/task-directory.js';
import { DEFAULT_ROLE } from '../../../resources/roles.js';
import { toMilli } from '../../../resources/scalar.js';
import { UserError } from '../../../runtime/errors.js';
import { describeLimitWait, type RoleQuota } from '../../../scheduler/matching/quota-wait.js';
import type { Facts } from '../../facts/facts.js';
import { sayer } from '../say.js';
import { APPS_ORIGIN } from './apps.js';
import type { Subject } from './subjects.js';

export interface QueuedTask extends Subject {
  readonly role: string;
  readonly waiting: string;
}

function noneIfRefused(error: unknown): never[] {
  if (error instanceof UserError) return [];
  throw error;
}

/** The scheduler does not know the quota, so a limit that holds a task back takes the place of its reason. */
function queuedTaskOf(task: KeptTask, roles: readonly RoleQuota[]): QueuedTask {
  const { id, name, framework_id, state, resources } = task;
  const role = task.role ?? DEFAULT_ROLE;
  const scalars = Object.fromEntries(
    Object.entries(resources).map(([resource, amount]) => [resource, typeof amount === 'number' ? toMilli(amount) : 0]),
  );
  const limit = state === 'TASK_QUEUED' ? describeLimitWait({ role, task: { scalars } }, roles) : undefined;
  return {
    id,
    name,
    frameworkId: framework_id ?? '',
    isCurrent: true,
    role,
    waiting: limit ?? task.waiting_reason ?? '',
  };
}

/** Those that `word` may mean. The master's tasks are examined whether or not there is a scheduler that answers. */
export async function queuedTasks(directory: TaskDirectory, word: string): Promise<QueuedTask[]> {
  const kept = await directory.query({ matching: [word], active: true }).catch(noneIfRefused);
  const queued = kept.filter(({ waiting_reason }) => waiting_reason);
  const roles = queued.length > 0 ? await reportRoles(directory.operator).catch(noneIfRefused) : [];
  return queued.map((task) => queuedTaskOf(task, roles));
}

export function readQueuedTask(facts: Facts, { id, frameworkId, role, waiting }: QueuedTask): void {
  sayer(facts, APPS_ORIGIN)('unlaunchedTask', { taskId: id, frameworkId, role, waiting }, `task ${id} is not launched`);
}
