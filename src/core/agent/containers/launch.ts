// From a container to the process that runs it.
import { LOOPBACK_IP } from '../../flags/addresses.js';
import { formatDuration } from '../../flags/units.js';
import { ATTACH_LABEL, AttachMode } from '../../net/attach-frames.js';
import type { Pid } from '../../net/libprocess/pid.js';
import { labelValue } from '../../protocol/extensions.js';
import type { CommandInfo } from '../../protocol/messages.js';
import { isLoopbackPid } from '../executors/driver/security.js';
import type { ExecutorRun } from '../executors/executor-run.js';
import type { Launch } from '../launcher.js';
import { type Invocation, SYSTEM_VARIABLES, throughShell } from '../shell.js';
import { type AgentTask, variableValue } from '../task.js';
import type { Container } from './container.js';

export interface CommandSettings {
  readonly agentPid: Pid;
  /** The address that the agent listens on. */
  readonly ip: string;
  agentId(): string;
  readonly variables: Readonly<Record<string, string>> | undefined;
  /** What a custom executor needs to know to reach this agent over TLS. */
  readonly tlsVariables?: Readonly<Record<string, string>>;
  /** What a custom executor is given in place of `agentPid`, on a secured agent. */
  secretPidOf?(run: ExecutorRun): Pid | undefined;
  readonly shutdownGrace: number;
  readonly recoveryTimeout: number;
  readonly reregistrationTimeout: number;
}

export function attachModeOf({ info }: AgentTask): AttachMode | undefined {
  const value = labelValue(info.labels, ATTACH_LABEL);
  if (value === undefined) return undefined;
  return value === AttachMode.stdio ? AttachMode.stdio : AttachMode.output;
}

export function variablesOf({ environment }: CommandInfo): Record<string, string> {
  const variables = environment?.variables ?? [];
  return Object.fromEntries(variables.map((variable) => [variable.name, variableValue(variable) ?? '']));
}

export function invocationOf(command: CommandInfo): Invocation {
  const { value = '', shell = true, arguments: argv = [] } = command;
  return shell ? throughShell(value) : { program: value, argv: argv.length > 0 ? argv : [value] };
}

/** Nothing of the agent's own environment is passed on. The task's own variables have the last word, as in Mesos. */
function environmentOf(container: Container, settings: CommandSettings): Record<string, string> {
  const { command, framework, directory, task, run } = container;
  const secretPid = run && settings.secretPidOf?.(run);
  // A v0 driver listens on every address unless it is told one, and takes tasks from anyone.
  const isConfined = secretPid !== undefined || isLoopbackPid(settings.agentPid);
  const forExecutor = !task && { LIBPROCESS_IP: isConfined ? LOOPBACK_IP : settings.ip, ...settings.tlsVariables };
  const forTask = task && { MESOS_TASK_ID: task.id };
  const forAll = {
    LIBPROCESS_PORT: '0',
    MESOS_FRAMEWORK_ID: framework.id,
    MESOS_EXECUTOR_ID: container.executorId,
    MESOS_DIRECTORY: directory,
    MESOS_SANDBOX: directory,
    MESOS_SLAVE_ID: settings.agentId(),
    MESOS_SLAVE_PID: secretPid ?? settings.agentPid,
    MESOS_AGENT_ENDPOINT: settings.agentPid.slice(settings.agentPid.indexOf('@') + 1),
    MESOS_CHECKPOINT: framework.info.checkpoint ? '1' : '0',
    MESOS_HTTP_COMMAND_EXECUTOR: '0',
    MESOS_EXECUTOR_SHUTDOWN_GRACE_PERIOD: formatDuration(settings.shutdownGrace),
  };
  const forRecovery = framework.info.checkpoint && {
    MESOS_RECOVERY_TIMEOUT: formatDuration(settings.recoveryTimeout),
    MESOS_SUBSCRIPTION_BACKOFF_MAX: formatDuration(settings.reregistrationTimeout),
  };
  const role = { MESOS_ALLOCATION_ROLE: container.resources.items[0]?.kind.allocationRole ?? '*' };
  const layers = [
    SYSTEM_VARIABLES,
    forExecutor,
    settings.variables,
    forAll,
    forTask,
    forRecovery,
    variablesOf(command),
    role,
  ];
  // With no prototype, a variable may have any name.
  return Object.assign(Object.create(null) as object, ...layers) as Record<string, string>;
}

export function launchOf(container: Container, settings: CommandSettings): Launch {
  const { id, directory, framework, executorId, task } = container;
  const { program, argv, commandLine } = invocationOf(container.command);
  return {
    id,
    frameworkId: framework.id,
    taskId: task?.id ?? executorId,
    checkpoint: framework.info.checkpoint ?? false,
    command: { program, argv, commandLine, environment: environmentOf(container, settings), directory },
    attach: task && attachModeOf(task),
  };
}
