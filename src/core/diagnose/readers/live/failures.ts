// What has lately gone wrong: tasks that ended badly, and what the master refused. Their messages are read as a log's are.
import { MINUTE, SECOND } from '../../../runtime/clock.js';
import type { Facts } from '../../facts/facts.js';
import { excerpt, MessageReader } from '../log/messages.js';
import { type Fields, fieldsOf, objectsIn, stringOf } from '../state/loose.js';
import { readState } from '../state/state-reader.js';
import type { MasterReads } from './master-reads.js';
import { changedAt, completedTasks, type Question, subjectOf } from './subjects.js';

/** An older failure is history, unless it is asked about. */
export const RECENT = 15 * MINUTE;
const UNEXPLAINED_MAX = 20;

/** The origin of every fact that is read here. */
export const FAILURES_ORIGIN = "the master's history";

export interface Scope {
  /** By the master's clock. */
  readonly now: number;
  readonly question: Question | undefined;
  /** If given, no other task's failure matters. */
  readonly onlyTaskIds?: readonly string[];
  readonly cliFrameworkIds: ReadonlySet<unknown>;
}

/** An offer may be rescinded while its answer is on the way, and then the CLI just launches on the next. */
function isRetried({ cliFrameworkIds }: Scope, frameworkId: string | undefined, message = ''): boolean {
  return cliFrameworkIds.has(frameworkId) && message.includes('is no longer valid');
}

function matters({ now, question, onlyTaskIds }: Scope, at: number, frameworkId?: string, taskId?: string): boolean {
  if (onlyTaskIds) return taskId !== undefined && onlyTaskIds.includes(taskId);
  if (!question) return now - at < RECENT;
  return frameworkId === question.frameworkId && taskId === (question.taskId ?? taskId);
}

export async function readEndedTasks(facts: Facts, master: MasterReads, state: Fields, scope: Scope): Promise<void> {
  const isWanted = (task: Fields): boolean => {
    const { id, frameworkId } = subjectOf(task, false);
    const isTelling = task.state !== 'TASK_FINISHED' || scope.question?.taskId !== undefined;
    const message = stringOf(objectsIn(task.statuses).at(-1)?.message);
    return isTelling && !isRetried(scope, frameworkId, message) && matters(scope, changedAt(task), frameworkId, id);
  };
  const listed = completedTasks(state).filter(isWanted);
  if (listed.length === 0) return;
  // Only the v1 API has the statuses' messages.
  const answer = await master.extra('/api/v1', { type: 'GET_TASKS' });
  const inFull = objectsIn(fieldsOf(answer?.get_tasks).completed_tasks);
  readState({ completed_tasks: inFull.length > 0 ? inFull.filter(isWanted) : listed }, FAILURES_ORIGIN, facts);
}

/**
 * Gives the refusals that no recogniser knows. A refused operator call is left out, since its caller saw the reason at
 * once, unless an ACL denied it.
 */
export function readRefusals(facts: Facts, refusals: readonly Fields[], scope: Scope): string[] {
  const messages = new MessageReader(facts, FAILURES_ORIGIN);
  const ended = new Set(facts.of('endedTask').map(({ id, frameworkId }) => `${frameworkId}/${id}`));
  const unexplained = refusals.flatMap(({ kind, who, what, why, last_time }) => {
    const { id, name, address } = fieldsOf(who);
    const frameworkId = kind === 'agent-registration' ? undefined : stringOf(id);
    const [taskId, message = ''] = [kind === 'launch' ? stringOf(what) : undefined, stringOf(why)];
    const isRequest = kind === 'operator-call' || (kind === 'authentication' && stringOf(what)?.includes(' /'));
    if (isRequest && !message.startsWith('Not authorized to')) return [];
    if (!matters(scope, Number(last_time) * SECOND, frameworkId, taskId)) return [];
    if (isRetried(scope, frameworkId, message)) return [];
    const label = `the master refused ${taskId ? 'task ' : ''}${stringOf(what)} of ${stringOf(name ?? id ?? address)}`;
    if (taskId && frameworkId) {
      if (ended.has(`${frameworkId}/${taskId}`)) return [];
      const task = { id: taskId, frameworkId, agentId: '', state: 'TASK_ERROR', message };
      facts.add('endedTask', task, { evidence: label, origin: FAILURES_ORIGIN });
    }
    return messages.readStatus(label, message, { taskId, frameworkId }) ? [] : [excerpt(`${label}: ${message}`)];
  });
  return unexplained.slice(0, UNEXPLAINED_MAX);
}
