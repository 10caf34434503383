// The tasks and frameworks that a user may ask about, and which of them is meant.
import { type Naming, pick } from '../../../client/pick.js';
import { FRAMEWORK_NAMING } from '../../../client/reports/frameworks.js';
import { TASK_NAMING } from '../../../client/reports/tasks.js';
import { CLI_FRAMEWORK_LABEL, WANTED_TASK_LABEL } from '../../../protocol/extensions.js';
import { SECOND } from '../../../runtime/clock.js';
import { parseWantedTask, type WantedTask } from '../../../scheduler/wanted-task.js';
import { type Fields, fieldsOf, objectsIn, stringOf } from '../state/loose.js';

export interface Asked {
  /** An id, a name, or the start of either. */
  readonly task?: string;
  readonly framework?: string;
}

export interface Subject {
  readonly id: string;
  readonly name: string;
  readonly frameworkId: string;
  readonly agentId?: string;
  readonly isCurrent: boolean;
}

export function subjectOf(task: Fields, isCurrent: boolean): Subject {
  const id = stringOf(task.task_id ?? task.id) ?? '';
  const [frameworkId = '', agentId] = [stringOf(task.framework_id), stringOf(task.agent_id ?? task.slave_id)];
  return { id, name: stringOf(task.name) ?? id, frameworkId, agentId, isCurrent };
}

/** When a task's last status was made. */
export function changedAt(task: Fields): number {
  return Number(objectsIn(task.statuses).at(-1)?.timestamp) * SECOND;
}

function allFrameworks(state: Fields): Fields[] {
  return [...objectsIn(state.completed_frameworks), ...objectsIn(state.frameworks)];
}

export function completedTasks(state: Fields): Fields[] {
  return allFrameworks(state).flatMap((framework) => objectsIn(framework.completed_tasks));
}

export function cliFrameworkIds(state: Fields): Set<unknown> {
  const isCli = ({ labels }: Fields): boolean => objectsIn(labels).some(({ key }) => key === CLI_FRAMEWORK_LABEL);
  return new Set(
    allFrameworks(state)
      .filter(isCli)
      .map(({ id }) => id),
  );
}

export function wantedBy(framework: Fields): WantedTask | undefined {
  const text = stringOf(objectsIn(framework.labels).find(({ key }) => key === WANTED_TASK_LABEL)?.value);
  return text === undefined ? undefined : parseWantedTask(text);
}

/** A task that waits for an offer is known only to its scheduler, and the CLI's own say what theirs is called. */
function waitingTasks(state: Fields): Subject[] {
  return objectsIn(state.frameworks).flatMap((framework) => {
    const name = wantedBy(framework)?.name;
    const hasLaunched = objectsIn(framework.tasks).length + objectsIn(framework.completed_tasks).length > 0;
    return name === undefined || hasLaunched
      ? []
      : [{ id: name, name, frameworkId: String(framework.id), isCurrent: true }];
  });
}

function tasksIn(state: Fields, refusals: readonly Fields[], queued: readonly Subject[]): Subject[] {
  const refused = refusals.filter(({ kind }) => kind === 'launch');
  const current = allFrameworks(state).flatMap(({ tasks, unreachable_tasks }) => [
    ...objectsIn(unreachable_tasks),
    ...objectsIn(tasks),
  ]);
  const all = [
    ...refused.map(({ what, who }) => subjectOf({ id: what, framework_id: fieldsOf(who).id }, false)),
    ...completedTasks(state).map((task) => subjectOf(task, false)),
    ...current.map((task) => subjectOf(task, true)),
    ...waitingTasks(state),
    ...queued,
  ];
  // An id may be used again, and then means its latest task.
  return [...new Map(all.map((task) => [`${task.frameworkId}/${task.id}`, task])).values()];
}

function frameworksIn(state: Fields): Subject[] {
  const current = new Set(objectsIn(state.frameworks));
  return allFrameworks(state).map((each) => subjectOf({ ...each, framework_id: each.id }, current.has(each)));
}

function namingOf({ noun, listCommand, whenAmbiguous }: Naming<never>): Naming<Subject> {
  return {
    noun,
    listCommand,
    whenAmbiguous,
    idOf: ({ id }) => id,
    namesOf: ({ name }) => [name],
    isCurrent: ({ isCurrent }) => isCurrent,
    describe: ({ id, name, frameworkId }) =>
      `${id} (${name}${id === frameworkId ? '' : `, of framework ${frameworkId}`})`,
  };
}

export interface Question {
  readonly frameworkId: string;
  readonly taskId?: string;
  readonly agentId?: string;
}

/** Throws a `UserError` if a word names nothing, or several things. */
export function questionOf(
  { task, framework }: Asked,
  state: Fields,
  refusals: readonly Fields[],
  queued: readonly Subject[],
): Question | undefined {
  const owner =
    framework === undefined ? undefined : pick(framework, frameworksIn(state), namingOf(FRAMEWORK_NAMING)).id;
  if (task === undefined) return owner === undefined ? undefined : { frameworkId: owner };
  const candidates = tasksIn(state, refusals, queued).filter(
    ({ frameworkId }) => frameworkId === (owner ?? frameworkId),
  );
  const { id, frameworkId, agentId } = pick(task, candidates, namingOf(TASK_NAMING));
  return { frameworkId, taskId: id, agentId };
}
