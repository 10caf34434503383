// What `run` says of a task that ended without an exit code of its own.
import { saysAgentLeft, saysContainerUnknown, saysFetcherExited } from '../../client/mesos-phrases.js';
import type { TaskStatus } from '../../protocol/messages.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import type { Launch } from '../launch-queue.js';
import { describeEnd } from '../task-updates.js';

function agentGone(status: TaskStatus, { host }: Launch, hasStarted: boolean): UserError {
  const fate = saysAgentLeft(status) ? 'left the cluster' : 'was lost';
  return new UserError(`The agent ${host.hostname} ${fate}. ${describeEnd(status)}`, {
    code: hasStarted ? 'TASK_LOST' : 'TASK_NOT_STARTED',
    nextStep: `${hasStarted ? 'The task may have done part of its work. ' : ''}Run it again, for another agent to take.`,
    exitCode: ExitCode.couldNotRun,
  });
}

/** An Apache Mesos agent leaves these causes out of the status. */
function afterFailedStart(status: TaskStatus | undefined): string {
  if (status && saysFetcherExited(status))
    return `'mesosctl task logs --stderr ${status.task_id.value}' has the fetcher's own error.`;
  if (status && saysContainerUnknown(status))
    return 'If the task has an --image, its agent needs --containerizers=docker,mesos.';
  return 'Remove that cause and run it again.';
}

export function couldNotRun(
  status: TaskStatus | undefined,
  launch: Launch | undefined,
  hasStarted: boolean,
): UserError {
  if (launch && status?.reason === 'REASON_AGENT_REMOVED') return agentGone(status, launch, hasStarted);
  const agent = launch ? `'mesosctl agent show ${launch.agentId}'` : "'mesosctl agent list'";
  return new UserError(status ? describeEnd(status) : 'The task was never launched.', {
    code: hasStarted ? 'TASK_LOST' : 'TASK_NOT_STARTED',
    nextStep: hasStarted
      ? `It had started, and may have done part of its work. Look at its agent with ${agent}, then run it again.`
      : afterFailedStart(status),
    exitCode: ExitCode.couldNotRun,
  });
}
