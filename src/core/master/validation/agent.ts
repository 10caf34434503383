// Reads what an agent sends when it registers. Anything that makes no sense throws a `MalformedError`.
import type { MasterFlags } from '../../flags/master-flags.js';
import type { Pid } from '../../net/libprocess/pid.js';
import { soleRole, upgradeAgentInfo, upgradeExecutor } from '../../protocol/compatibility.js';
import { MalformedError } from '../../protocol/malformed.js';
import type { ExecutorInfo, FrameworkInfo, internal, Resource, Task } from '../../protocol/messages.js';
import { withCheckpointed } from '../../protocol/operations.js';
import { idProblem, type Problem, within } from '../../protocol/problems.js';
import { fromWire } from '../../protocol/resources.js';
import { isForMasterToSay, isTerminal } from '../../protocol/task-states.js';
import type { Resources } from '../../resources/resources.js';
import { roleProblem } from '../../resources/roles.js';
import { changed, ensure } from '../../runtime/collections.js';
import type { Introduction } from '../model/agent.js';
import type { TaskSnapshot } from '../model/task.js';
import { frameworkProblem } from './framework.js';
import type { Priced } from './launch.js';

/** What a returning agent is running. Every task and executor belongs to one of the frameworks. */
export interface Workload {
  readonly frameworks: ReadonlyMap<string, FrameworkInfo>;
  readonly tasks: readonly TaskSnapshot[];
  readonly executors: readonly Priced<ExecutorInfo>[];
  /** Of frameworks that have nothing left there, and so are not among `frameworks`. */
  readonly completedTasks: readonly TaskSnapshot[];
}

function check(problem: Problem): void {
  if (problem !== undefined) throw new MalformedError(problem);
}

function versionProblem(version: string): Problem {
  const [, major] = /^(\d+)\.\d+\.\d+(?:[-+].*)?$/.exec(version) ?? [];
  return Number(major) >= 1
    ? undefined
    : `The agent's version is '${version}', and the minimum supported agent version is 1.0.0`;
}

export function readIntroduction(message: internal.RegisterSlaveMessage, pid: Pid, flags: MasterFlags): Introduction {
  const { slave, version = '', agent_capabilities = [] } = message;
  check(versionProblem(version));
  check(slave.id && within('Agent ID is invalid', idProblem(slave.id.value)));
  if (slave.domain && !flags.domain) check('The agent is configured with a domain, but the master has none');
  if (!slave.domain && flags.require_agent_domain)
    check('The agent has no domain, and the master has --require_agent_domain');
  const total = withCheckpointed(fromWire(slave.resources).unallocated(), fromWire(message.checkpointed_resources));
  if (total.items.some(({ kind }) => kind.providerId !== undefined))
    check("A resource provider's resources cannot be among those that an agent registers with");
  const capabilities = new Set(agent_capabilities.map(({ type }) => type ?? 'UNKNOWN'));
  return {
    pid,
    info: upgradeAgentInfo(slave),
    version,
    capabilities,
    total,
    resourceVersion: message.resource_version_uuid,
    incarnation: message.mesosctl_incarnation,
  };
}

/** Names the task or executor in an error. It is a function so that the text is made only then. */
type Owner = () => string;

function allocatedResources(
  given: readonly Resource[] | undefined,
  framework: FrameworkInfo | undefined,
  owner: Owner,
): Resources {
  if (!framework) throw new MalformedError(`${owner()} belongs to a framework that is not listed`);
  const resources = fromWire(given, soleRole(framework));
  if (resources.isEmpty) return resources;
  const role = resources.soleAllocationRole;
  if (role === undefined) throw new MalformedError(`The resources of ${owner()} are not all allocated to one role`);
  check(roleProblem(role));
  return resources;
}

/** Throws for an id that it has been given before with the same framework. */
class UniqueIds {
  readonly #idsByFramework = new Map<string, Set<string>>();

  constructor(private readonly noun: string) {}

  add(frameworkId: string, id: string): void {
    const ids = ensure(this.#idsByFramework, frameworkId, () => new Set<string>());
    if (ids.size === ids.add(id).size)
      throw new MalformedError(`The ${this.noun} '${frameworkId}/${id}' is listed twice`);
  }
}

function snapshotOf(task: Task, framework: FrameworkInfo | undefined, owner: Owner): TaskSnapshot {
  const resources = allocatedResources(task.resources, framework, owner);
  return { record: changed(task, { resources: undefined }), resources };
}

/** History is not worth turning an agent away for, so what makes no sense is left out. */
function readHistory({ framework_info, tasks = [] }: internal.Archive.Framework): TaskSnapshot[] {
  return tasks.flatMap((task) => {
    try {
      if (!isTerminal(task.state) || task.framework_id.value !== framework_info.id?.value) return [];
      return [snapshotOf(task, framework_info, () => 'A completed task')];
    } catch (error) {
      if (error instanceof MalformedError) return [];
      throw error;
    }
  });
}

function readTasks(
  { slave, tasks = [] }: internal.ReregisterSlaveMessage,
  frameworks: Workload['frameworks'],
): TaskSnapshot[] {
  const seen = new UniqueIds('task');
  return tasks.map((task) => {
    const { task_id, framework_id, agent_id, state } = task;
    const owner = (): string => `Task '${task_id.value}'`;
    seen.add(framework_id.value, task_id.value);
    const problem = idProblem(task_id.value);
    if (problem) check(within(owner(), problem));
    if (agent_id.value !== slave.id?.value) check(`${owner()} is of another agent`);
    if (isForMasterToSay(state)) check(`${owner()} cannot be ${state} on its own agent`);
    return snapshotOf(task, frameworks.get(framework_id.value), owner);
  });
}

function readExecutors(infos: readonly ExecutorInfo[], frameworks: Workload['frameworks']): Priced<ExecutorInfo>[] {
  const seen = new UniqueIds('executor');
  return infos.map((info) => {
    const [frameworkId, id] = [info.framework_id?.value ?? '', info.executor_id.value];
    seen.add(frameworkId, id);
    const framework = frameworks.get(frameworkId);
    const resources = allocatedResources(info.resources, framework, () => `Executor '${id}'`);
    return { info: upgradeExecutor(info, framework && soleRole(framework)), resources };
  });
}

export function readWorkload(message: internal.ReregisterSlaveMessage): Workload {
  const { frameworks: infos = [], executor_infos = [], completed_frameworks = [] } = message;
  const frameworks = new Map<string, FrameworkInfo>();
  for (const info of infos) {
    if (!info.id?.value) throw new MalformedError(`Framework '${info.name}' has no ID`);
    check(frameworkProblem(info));
    frameworks.set(info.id.value, info);
  }
  return {
    frameworks,
    tasks: readTasks(message, frameworks),
    executors: readExecutors(executor_infos, frameworks),
    completedTasks: completed_frameworks.flatMap(readHistory),
  };
}
