import { hasCapability } from './frameworks.js';
import type { FrameworkInfo, TaskState, TaskStatus } from './messages.js';

export const ACTIVE_STATES = ['TASK_STAGING', 'TASK_STARTING', 'TASK_RUNNING', 'TASK_KILLING'] as const;

/** TASK_UNREACHABLE and TASK_UNKNOWN are neither active nor terminal: such a task may yet turn up running. */
export const TERMINAL_STATES = [
  'TASK_FINISHED',
  'TASK_FAILED',
  'TASK_KILLED',
  'TASK_ERROR',
  'TASK_LOST',
  'TASK_DROPPED',
  'TASK_GONE',
  'TASK_GONE_BY_OPERATOR',
] as const;

export const TASK_STATES: readonly TaskState[] = [
  ...ACTIVE_STATES,
  ...TERMINAL_STATES,
  'TASK_UNREACHABLE',
  'TASK_UNKNOWN',
];

const terminal: ReadonlySet<TaskState> = new Set(TERMINAL_STATES);

export function isTerminal(state: TaskState): boolean {
  return terminal.has(state);
}

/** Whether a task in this state has failed or been lost, rather than run, finished or been killed on request. */
export function isMishap(state: TaskState): boolean {
  return state === 'TASK_UNREACHABLE' || (isTerminal(state) && state !== 'TASK_FINISHED' && state !== 'TASK_KILLED');
}

/** Only a master can fail to reach a task, or not know of it. */
export function isForMasterToSay(state: TaskState | undefined): boolean {
  return state === 'TASK_UNREACHABLE' || state === 'TASK_UNKNOWN';
}

/** The ways to be lost that only a partition-aware framework can tell apart. */
export type LostState = 'TASK_DROPPED' | 'TASK_UNREACHABLE' | 'TASK_GONE' | 'TASK_GONE_BY_OPERATOR' | 'TASK_UNKNOWN';

export function lostStateFor(framework: FrameworkInfo, state: LostState): TaskState {
  return hasCapability(framework, 'PARTITION_AWARE') ? state : 'TASK_LOST';
}

/** Logs and metrics keep the v0 spelling: `REASON_AGENT_REMOVED` is `REASON_SLAVE_REMOVED` there. */
export function v0Spelling(name: TaskStatus.Source | TaskStatus.Reason): string {
  return name.replace('_AGENT', '_SLAVE');
}

/** These are news even when the state is the same as before. */
export function isCheckUpdate({ reason }: Pick<TaskStatus, 'reason'> = {}): boolean {
  return reason === 'REASON_TASK_CHECK_STATUS_UPDATED' || reason === 'REASON_TASK_HEALTH_CHECK_STATUS_UPDATED';
}
