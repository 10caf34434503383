// What each way that a process can end means for its task.
import { reportExit } from '../../protocol/exit-status.js';
import type { TaskStatus } from '../../protocol/messages.js';
import { lostStateFor } from '../../protocol/task-states.js';
import type { Ending, KillCause } from '../launcher.js';
import type { AgentTask, Limitation } from '../task.js';
import { launchFailure, type Verdict } from '../verdict.js';
import type { ExecutorRun } from './executor-run.js';
import { STATUS_UNKNOWN } from './executor.js';

type Owned = Pick<AgentTask, 'framework'>;

export const KILLED_DURING_LAUNCH: Verdict = {
  state: 'TASK_KILLED',
  source: 'SOURCE_AGENT',
  reason: 'REASON_TASK_KILLED_DURING_LAUNCH',
  message: 'Killed before delivery to the executor',
};

export const GROUP_FOR_DRIVER: Verdict = {
  state: 'TASK_ERROR',
  source: 'SOURCE_AGENT',
  reason: 'REASON_TASK_GROUP_INVALID',
  message: 'An executor with the v0 driver cannot be sent a task group. Use LAUNCH, or the v1 executor API',
};

/** The task is not running, through no fault of its own. */
function gone(task: Owned, reason: TaskStatus.Reason, message: string): Verdict {
  return { state: lostStateFor(task.framework.info, 'TASK_GONE'), source: 'SOURCE_AGENT', reason, message };
}

export function vanished(task: Owned): Verdict {
  return gone(task, 'REASON_AGENT_RESTARTED', "The task's process and its record are gone, as after a reboot");
}

function unwatched(task: Owned, cause: string | undefined): Verdict {
  const message = 'The task supervisor died, so how the task ended is unknown; whatever was left of it was killed';
  return gone(task, 'REASON_EXECUTOR_TERMINATED', cause ?? message);
}

/** The launcher killed it without being asked. */
function swept(task: Owned, cause: Exclude<KillCause, 'asked'>): Verdict {
  return cause === 'agent-away'
    ? gone(
        task,
        'REASON_EXECUTOR_REREGISTRATION_TIMEOUT',
        'Killed, as the agent was away for longer than --recovery_timeout',
      )
    : gone(task, 'REASON_EXECUTOR_TERMINATED', 'Killed, as the task supervisor was told to stop');
}

export function overLimit({ reason, message, resources }: Limitation, ending: Ending): Verdict {
  const exit = ending.kind === 'exited' ? reportExit(ending.exit, message) : { message };
  return { state: 'TASK_FAILED', source: 'SOURCE_AGENT', reason, limitation: resources && { resources }, ...exit };
}

export function verdictOf(task: AgentTask, ending: Ending): Verdict {
  const source = 'SOURCE_EXECUTOR';
  if (ending.kind === 'unwatched') return unwatched(task, ending.message);
  if (ending.kind === 'unstarted') {
    if (ending.code === undefined) return launchFailure(ending.message);
    const exit = reportExit({ code: ending.code }, ending.message);
    return { state: 'TASK_FAILED', source, reason: 'REASON_COMMAND_EXECUTOR_FAILED', ...exit };
  }
  const { exit, killCause } = ending;
  switch (killCause) {
    case 'agent-away':
    case 'supervisor-stopped':
      return swept(task, killCause);
    case 'asked':
      return task.progress.kill?.because === 'overtime'
        ? { state: 'TASK_FAILED', source, reason: 'REASON_MAX_COMPLETION_TIME_REACHED', ...reportExit(exit) }
        : { state: 'TASK_KILLED', source, ...reportExit(exit) };
    default:
      return {
        state: 'code' in exit && exit.code === 0 ? 'TASK_FINISHED' : 'TASK_FAILED',
        source,
        ...reportExit(exit),
      };
  }
}

export function terminated(how: string): Verdict {
  const message = `Executor terminated: ${how}`;
  return { state: 'TASK_FAILED', source: 'SOURCE_AGENT', reason: 'REASON_EXECUTOR_TERMINATED', message };
}

export function unregistered(run: ExecutorRun, message: string): Verdict {
  if (run.progress.hasSubscribed) return gone(run, 'REASON_EXECUTOR_REREGISTRATION_TIMEOUT', message);
  return { state: 'TASK_FAILED', source: 'SOURCE_AGENT', reason: 'REASON_EXECUTOR_REGISTRATION_TIMEOUT', message };
}

/** Over TLS a v0 driver fails before it can say who it is, so this can only be offered as a cause. */
export function withTlsHint(verdict: Verdict): Verdict {
  const hint =
    'If it has the v0 driver: this agent speaks only TLS, for which a driver needs a certificate of its own. ' +
    'Use the v1 executor API';
  const isEarly = ['REASON_EXECUTOR_REGISTRATION_TIMEOUT', 'REASON_EXECUTOR_TERMINATED'].includes(verdict.reason ?? '');
  return isEarly ? { ...verdict, message: `${verdict.message}. ${hint}` } : verdict;
}

/** For the tasks that a custom executor leaves behind. */
export function executorVerdictOf(run: ExecutorRun, ending: Ending): Verdict {
  if (ending.kind === 'unwatched') return unwatched(run, ending.message);
  if (ending.kind === 'unstarted') return launchFailure(ending.message);
  const { exit, killCause = 'asked' } = ending;
  return killCause === 'asked' ? terminated(reportExit(exit).message) : swept(run, killCause);
}

/** As wait(2) gives it. */
export function waitStatusOf(ending: Ending): number {
  if (ending.kind !== 'exited') return STATUS_UNKNOWN;
  return 'code' in ending.exit ? ending.exit.code << 8 : ending.exit.signal;
}
