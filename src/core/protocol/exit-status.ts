// How the end of a command travels in a TaskStatus. Mesos puts it in the message, and names a signal only by the
// agent's own description of it. We write the same message, and add a label that says it exactly.
import { IS_WINDOWS } from '../runtime/platform.js';
import { labelValue } from './extensions.js';
import type { Label, TaskStatus } from './messages.js';

export type ExitStatus = { readonly code: number } | { readonly signal: number };

const EXIT_CODE_LABEL = 'mesosctl.exit_code';
const SIGNAL_LABEL = 'mesosctl.signal';

/** What a shell reports for a program that cannot be executed, or found. */
export const NOT_EXECUTABLE: ExitStatus = { code: 126 };
export const NOT_FOUND: ExitStatus = { code: 127 };

const EXIT_CODE_MAX = 255;
const SIGNAL_EXIT_BASE = 128;
const REAL_TIME_SIGNAL_BASE = 34;

/** Linux's `strsignal`, from signal 1 up. */
const SIGNAL_DESCRIPTIONS = (
  'Hangup|Interrupt|Quit|Illegal instruction|Trace/breakpoint trap|Aborted|Bus error|Floating point exception|Killed|' +
  'User defined signal 1|Segmentation fault|User defined signal 2|Broken pipe|Alarm clock|Terminated|Stack fault|' +
  'Child exited|Continued|Stopped (signal)|Stopped|Stopped (tty input)|Stopped (tty output)|Urgent I/O condition|' +
  'CPU time limit exceeded|File size limit exceeded|Virtual timer expired|Profiling timer expired|Window changed|' +
  'I/O possible|Power failure|Bad system call'
).split('|');

function describeSignal(signal: number): string {
  if (signal >= REAL_TIME_SIGNAL_BASE) return `Real-time signal ${signal - REAL_TIME_SIGNAL_BASE}`;
  return SIGNAL_DESCRIPTIONS[signal - 1] ?? `Unknown signal ${signal}`;
}

function signalDescribedAs(description: string): number | undefined {
  const [, realTime] = /^Real-time signal (\d+)$/.exec(description) ?? [];
  if (realTime !== undefined) return REAL_TIME_SIGNAL_BASE + Number(realTime);
  return SIGNAL_DESCRIPTIONS.indexOf(description) + 1 || undefined;
}

/** The message and labels of a command's terminal status. `cause` explains an exit that the command did not choose. */
export function reportExit(exit: ExitStatus, cause?: string): Required<Pick<TaskStatus, 'message' | 'labels'>> {
  const [message, label]: [string, Label] =
    'code' in exit
      ? [`Command exited with status ${exit.code}`, { key: EXIT_CODE_LABEL, value: String(exit.code) }]
      : [
          `Command terminated with signal ${describeSignal(exit.signal)}`,
          { key: SIGNAL_LABEL, value: String(exit.signal) },
        ];
  return { message: cause ? `${message}: ${cause}` : message, labels: { labels: [label] } };
}

/** How the command ended, from our agent or Apache Mesos's; `undefined` if it never ran or nobody saw it end. */
export function exitOf({
  state,
  message = '',
  labels,
}: Pick<TaskStatus, 'state' | 'message' | 'labels'>): ExitStatus | undefined {
  const signal = Number(labelValue(labels, SIGNAL_LABEL));
  if (Number.isInteger(signal)) return { signal };
  // An exit status in such a message is that of the fetcher or another helper, not of the command.
  const told = message.startsWith('Failed to launch container') ? '' : message;
  const code = Number(labelValue(labels, EXIT_CODE_LABEL) ?? /exited with status (\d+)/.exec(told)?.[1]);
  if (Number.isInteger(code)) return { code };
  const [, description = ''] = /terminated with signal ([^:]+?)(?: \(core dumped\))?(?::|$)/.exec(told) ?? [];
  const described = signalDescribedAs(description);
  if (described !== undefined) return { signal: described };
  return state === 'TASK_FINISHED' ? { code: 0 } : undefined;
}

/** What `$?` would be had the command run in the caller's own shell. */
export function shellExitCode(exit: ExitStatus): number {
  if (!('code' in exit)) return SIGNAL_EXIT_BASE + exit.signal;
  // A code from Windows has 32 bits. Cut to 8, one such as 256 would pass for success.
  return IS_WINDOWS ? exit.code : Math.min(exit.code, EXIT_CODE_MAX);
}
