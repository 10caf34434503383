// Whether the agent can run a task under an executor. The rules for command tasks judge whatever becomes a process.
import type { ContainerInfo, ExecutorInfo, FrameworkInfo, TaskInfo } from '../../protocol/messages.js';
import { idProblem, type Problem, within } from '../../protocol/problems.js';
import { isSet, refusalOf } from '../admission.js';
import { invalid, launchFailure, type Verdict } from '../verdict.js';
import { groupVolumesProblem, withoutSharedPaths } from './shared-paths.js';

function executorProblem({ executor_id, type, command }: ExecutorInfo, isGroup: boolean): Problem {
  const problem = within('Executor ID is invalid', idProblem(executor_id.value));
  if (problem) return problem;
  if (type === 'DEFAULT') return isGroup ? undefined : 'The default executor runs only task groups';
  return command ? undefined : "'ExecutorInfo.command' must be set for 'CUSTOM' executor";
}

/** The default executor has no process, so nothing that would be done to its container can be. */
function podRefusal({ type: _type, mesos, ...settings }: ContainerInfo): Verdict | undefined {
  const asked = Object.entries({ ...settings, image: mesos?.image }).flatMap(([name, value]) =>
    isSet(value) ? name : [],
  );
  if (asked.length === 0) return undefined;
  return launchFailure(`This agent does not support ${asked.join(', ')} in the container of a default executor`);
}

/** Checks, URIs and the like on the task itself are its executor's business. */
function asCommand(task: TaskInfo, executor: ExecutorInfo, how: Pick<TaskInfo, 'command' | 'container'>): TaskInfo {
  const { name, task_id, agent_id, resources = [], limits } = task;
  return { name, task_id, agent_id, limits, resources: [...resources, ...(executor.resources ?? [])], ...how };
}

function memberRefusal(task: TaskInfo, executor: ExecutorInfo, framework: FrameworkInfo): Verdict | undefined {
  return (
    invalid(groupVolumesProblem(task, executor)) ??
    refusalOf({ ...task, executor: undefined, container: withoutSharedPaths(task.container) }, framework) ??
    refusalOf(asCommand(task, executor, { command: { value: '' } }), framework) ??
    (executor.container && podRefusal(executor.container))
  );
}

/** How the task ends, if it cannot be run. A group's tasks each name the group's executor. */
export function launchRefusalOf(task: TaskInfo, framework: FrameworkInfo, isGroup: boolean): Verdict | undefined {
  const { executor } = task;
  if (!executor || (task.command && !isGroup)) return refusalOf(task, framework);
  const refusal = invalid(executorProblem(executor, isGroup));
  if (refusal) return refusal;
  if (executor.type === 'DEFAULT') return memberRefusal(task, executor, framework);
  return refusalOf(asCommand(task, executor, { command: executor.command, container: executor.container }), framework);
}
