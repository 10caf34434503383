// POST /api/v1 on an agent: its reads, and the logging level.
import type { Caller, Guard, Permit } from '../../access/guard.js';
import type { AgentFlags } from '../../flags/agent-flags.js';
import type { Metrics } from '../../metrics/metrics.js';
import { messageReply, readCall, replyTypeFor } from '../../net/http/api-calls.js';
import { HttpError, type Reply } from '../../net/http/exchange.js';
import type { FileSources } from '../../net/http/files.js';
import {
  fileCalls,
  introspectionCalls,
  loggingLevelCalls,
  loggingToggleRoute,
  missingField,
} from '../../net/http/operator-calls.js';
import { post, type Route } from '../../net/http/router.js';
import { toNanoseconds } from '../../protocol/int64.js';
import type { agent as api, Operation, Task } from '../../protocol/messages.js';
import { resourcesNamedBy } from '../../protocol/operations.js';
import { fromWire } from '../../protocol/resources.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import type { Verbosity } from '../../runtime/verbosity.js';
import type { Agent } from '../agent.js';
import { completedExecutorsOf, executorsOf, type ExecutorView, type TASK_STAGES } from '../executors/listing.js';
import type { Framework } from '../task.js';
import { executorsSeen, frameworksSeen } from './access.js';
import { getContainers } from './statistics.js';

export interface OperatorOptions {
  readonly agent: Agent;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly verbosity: Verbosity;
  readonly flags: Pick<AgentFlags, 'texts' | 'cgroups_enable_cfs'>;
  readonly files: FileSources;
  readonly guard: Guard;
}

type Answer = api.Response | Reply;
type Handlers = Partial<Record<api.Call.Type, (call: api.Call, caller: Caller) => Answer | Promise<Answer>>>;

function executorsIn({ table }: Agent, permit: Permit): { live: ExecutorView[]; completed: ExecutorView[] } {
  const frameworks = frameworksSeen(permit, [...table.frameworks.values(), ...table.completedFrameworks]);
  const listed = (viewsOf: typeof executorsOf): ExecutorView[] =>
    frameworks.flatMap((framework) => executorsSeen(permit, framework, viewsOf(framework)));
  return { live: listed(executorsOf), completed: listed(completedExecutorsOf) };
}

function getFrameworks({ table }: Agent, permit: Permit): api.Response.GetFrameworks {
  const listed = ({ info }: Framework): api.Response.GetFrameworks.Framework => ({ framework_info: info });
  return {
    frameworks: frameworksSeen(permit, table.frameworks.values()).map(listed),
    completed_frameworks: frameworksSeen(permit, table.completedFrameworks).map(listed),
  };
}

function getExecutors(agent: Agent, permit: Permit): api.Response.GetExecutors {
  const { live, completed } = executorsIn(agent, permit);
  const listed = ({ info }: ExecutorView): api.Response.GetExecutors.Executor => ({ executor_info: info });
  return { executors: live.map(listed), completed_executors: completed.map(listed) };
}

/** No task is ever pending: each has its executor as soon as it arrives. */
function getTasks(agent: Agent, permit: Permit): api.Response.GetTasks {
  const executors = Object.values(executorsIn(agent, permit)).flat();
  const tasks = (stage: (typeof TASK_STAGES)[number]): Task[] =>
    executors.flatMap((executor) => executor[stage].map(({ task }) => task));
  return {
    queued_tasks: tasks('queued'),
    launched_tasks: tasks('launched'),
    terminated_tasks: tasks('terminated'),
    completed_tasks: tasks('completed'),
  };
}

function getAgent({ master, drain: { current } }: Agent, permit: Permit): api.Response.GetAgent {
  return {
    agent_info: permit.visibleOf(master.info),
    drain_config: current?.config,
    estimated_drain_start_time: current && toNanoseconds(current.startTime),
  };
}

function getOperations({ operations }: Agent, permit: Permit): readonly Operation[] {
  return operations.filter(({ info }) => permit.isUnlimited || permit.seesAll(fromWire(resourcesNamedBy(info))));
}

function handlersFor(options: OperatorOptions): Handlers {
  const { agent, flags, metrics, verbosity, files, guard } = options;
  const seeing =
    (read: (permit: Permit) => Answer): Handlers['GET_STATE'] =>
    (_call, caller) =>
      read(guard.permitOf(caller));
  return {
    ...introspectionCalls(flags.texts, metrics, guard),
    ...loggingLevelCalls('agent', verbosity, guard),
    ...fileCalls('agent', files),
    GET_AGENT: seeing((permit) => ({ type: 'GET_AGENT', get_agent: getAgent(agent, permit) })),
    GET_FRAMEWORKS: seeing((permit) => ({ type: 'GET_FRAMEWORKS', get_frameworks: getFrameworks(agent, permit) })),
    GET_EXECUTORS: seeing((permit) => ({ type: 'GET_EXECUTORS', get_executors: getExecutors(agent, permit) })),
    GET_TASKS: seeing((permit) => ({ type: 'GET_TASKS', get_tasks: getTasks(agent, permit) })),
    GET_STATE: seeing((permit) => ({
      type: 'GET_STATE',
      get_state: {
        get_tasks: getTasks(agent, permit),
        get_executors: getExecutors(agent, permit),
        get_frameworks: getFrameworks(agent, permit),
      },
    })),
    GET_CONTAINERS: ({ get_containers }, caller) =>
      getContainers(options, caller, get_containers?.show_nested ?? false),
    GET_OPERATIONS: seeing((permit) => ({
      type: 'GET_OPERATIONS',
      get_operations: { operations: getOperations(agent, permit) },
    })),
    GET_RESOURCE_PROVIDERS: () => ({ type: 'GET_RESOURCE_PROVIDERS', get_resource_providers: {} }),
  };
}

function alternativeTo(type: api.Call.Type): string {
  if (type === 'PRUNE_IMAGES') return "Its images are Docker's: use 'docker image prune'.";
  if (type.includes('RESOURCE_PROVIDER')) return 'Run resource providers on an Apache Mesos agent.';
  if (type.startsWith('ATTACH_'))
    return "Read a task's output with READ_FILE, or stream its input and output with 'mesosctl run'.";
  if (type.includes('CONTAINER')) return 'Launch a task or a task group through the master.';
  return 'docs/compatibility.md lists the calls.';
}

export function operatorRoutes(options: OperatorOptions): Route[] {
  const { verbosity, log } = options;
  const handlers = handlersFor(options);
  const route = post('/api/v1', async (request) => {
    const call = readCall(request, 'mesos.v1.agent.Call');
    if (call.type === undefined) throw missingField('agent', 'type');
    if (verbosity.level >= 1) log.info(`Received operator call ${call.type} from ${request.peer}`);
    const replyType = replyTypeFor(request);
    const handle = handlers[call.type];
    if (!handle)
      throw new HttpError(501, `This agent does not implement the ${call.type} call. ${alternativeTo(call.type)}`);
    const answer = await handle(call, request);
    return 'status' in answer ? answer : messageReply(replyType, 'mesos.v1.agent.Response', answer);
  });
  return [route, loggingToggleRoute(verbosity, options.guard)];
}
