// Whether the agent can run a task as it was asked to. What it cannot honour fails the task: nothing is ignored.
import { FILES_LABEL } from '../net/file-set.js';
import { lacksAllocation } from '../protocol/compatibility.js';
import { rolesOf } from '../protocol/frameworks.js';
import type { ContainerInfo, FrameworkInfo, TaskInfo } from '../protocol/messages.js';
import { firstProblem, idProblem, type Problem, within } from '../protocol/problems.js';
import { resourceProblem } from '../protocol/resource-rules.js';
import { fromWire } from '../protocol/resources.js';
import { Resources } from '../resources/resources.js';
import { checksProblem } from './checks/definition.js';
import { isLinkName, linkNameOf } from './sandbox-paths.js';
import { fileSetOf, variableValue } from './task.js';
import { invalid, launchFailure, type Verdict } from './verdict.js';

type Rule = (task: TaskInfo, framework: FrameworkInfo) => Problem;

const hasWellFormedId: Rule = ({ task_id }) => within('Task ID is invalid', idProblem(task_id.value));

const hasValidResources: Rule = ({ resources }) => firstProblem(resources, resourceProblem);

/** A master before 1.2.0 names no role. By now it has been filled in, if the framework has just one. */
const hasKnownRole: Rule = (task, framework) =>
  lacksAllocation(task)
    ? `The task's resources have no allocation_info, and the framework has ${rolesOf(framework).length} roles, so their role cannot be told`
    : undefined;

const hasOneRole: Rule = ({ resources = [] }) =>
  new Set(resources.map(({ allocation_info }) => allocation_info?.role)).size > 1
    ? "The task's resources are allocated to more than one role"
    : undefined;

const hasOneWayToRun: Rule = ({ command, executor }) =>
  (command === undefined) === (executor === undefined)
    ? 'Task should have at least one (but not both) of CommandInfo or ExecutorInfo present'
    : undefined;

const hasProgram: Rule = ({ command, container }) =>
  command && command.value === undefined && !container ? "The task's command has no value" : undefined;

/** A NUL would silently cut a string short on its way to the process. */
const fitsInProcess: Rule = ({ command }) => {
  const variables = command?.environment?.variables ?? [];
  const misnamed = variables.find(({ name }) => name === '' || /[=\0]/.test(name));
  if (misnamed) return `${JSON.stringify(misnamed.name)} cannot be the name of an environment variable`;
  const texts = [command?.value, ...(command?.arguments ?? []), ...variables.map(variableValue)];
  return texts.some((text) => text?.includes('\0')) ? "The task's command or environment contains a NUL" : undefined;
};

const namesFilesWell: Rule = (task) => {
  const setId = fileSetOf(task);
  return setId === undefined ? undefined : within(`The label ${FILES_LABEL} is invalid`, idProblem(setId));
};

const placesVolumesWell: Rule = ({ resources }) =>
  firstProblem(resources, ({ disk }) => {
    if (!disk?.persistence || isLinkName(linkNameOf(disk.volume))) return undefined;
    return `The container_path '${disk.volume?.container_path ?? ''}' of volume '${disk.persistence.id}' must be a plain name in the sandbox, other than stdout and stderr`;
  });

const RESOURCE_RULES = [hasValidResources, hasKnownRole, hasOneRole];
const RULES = [
  hasWellFormedId,
  ...RESOURCE_RULES,
  hasOneWayToRun,
  hasProgram,
  fitsInProcess,
  namesFilesWell,
  placesVolumesWell,
  checksProblem,
];

export const isSet = (field: unknown): boolean => (Array.isArray(field) ? field.length > 0 : field !== undefined);

/** Schedulers often send a MESOS container that asks for nothing. One with an image is refused with advice of its own. */
function asksForContainer({ type, mesos, ...rest }: ContainerInfo): boolean {
  const settings = { ...rest, rlimit_info: undefined };
  return type === 'MESOS' && !mesos?.image && Object.values(settings).some(isSet);
}

const MISSING_FEATURES: Readonly<Record<string, (task: TaskInfo) => unknown>> = {
  'the settings of MESOS containers': ({ container }) => container && asksForContainer(container),
  'volumes that are not persistent': ({ resources }) =>
    resources?.some(({ disk }) => disk?.volume && !disk.persistence),
  'read-only volumes': ({ resources, container }) =>
    container?.type !== 'DOCKER' && resources?.some(({ disk }) => disk?.volume?.mode === 'RO'),
  'secrets by reference': ({ command }) =>
    command?.environment?.variables?.some((variable) => variableValue(variable) === undefined),
};

/** How the task ends, if it cannot be run. */
export function refusalOf(task: TaskInfo, framework: FrameworkInfo): Verdict | undefined {
  const problem = firstProblem(RULES, (rule) => rule(task, framework));
  if (problem) return invalid(problem);
  const missing = Object.entries(MISSING_FEATURES).flatMap(([name, isNeeded]) => (isNeeded(task) ? name : []));
  return missing.length > 0 ? launchFailure(`This agent does not support ${missing.join(', ')}`) : undefined;
}

/** Empty for a task whose resources break a rule, as those cannot be read. */
export function resourcesOf(task: TaskInfo, framework: FrameworkInfo): Resources {
  return firstProblem(RESOURCE_RULES, (rule) => rule(task, framework)) ? Resources.EMPTY : fromWire(task.resources);
}
