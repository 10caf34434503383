// Every place where a client goes by the words of a master or an agent, because the protocol has no code for the case.
// The words are Apache Mesos's, and our daemons use the same.
import type { TaskStatus } from '../protocol/messages.js';

type Worded = Pick<TaskStatus, 'message'>;

/** An ACL forbids it. */
export const isDenial = (refusal: string): boolean => refusal.includes('Not authorized to ');

/** An agent serves `/api/v1` too, and refuses a master's call as a bad one of its own. */
export const isAgentsRefusal = (refusal: string): boolean => /\bagent(?:::|\.)Call\b/.test(refusal);

/** A master answers 400 both to a call that is wrong and to one whose subscription it has forgotten. */
export const isStaleSubscription = (refusal: string): boolean => /stream.id|framework cannot be found/i.test(refusal);

export const isOverRateLimit = (refusal: string): boolean => /capacity\(\d+\) exceeded/.test(refusal);

/** The framework's id can never be used again. */
export const isFrameworkRemoved = (refusal: string): boolean =>
  /framework has been removed|completed framework/i.test(refusal);

export const isAboutRoles = (refusal: string): boolean => /\broles?\b/i.test(refusal);

/** Why a quota was refused, without the preamble, and whether `force` would get it through. */
export function readQuotaRefusal(refusal: string): { reason: string; mayForce: boolean } {
  const [, reason = refusal, ending = ''] = /QuotaConfig: (.*?)( \(use 'force'.*|\.)?$/s.exec(refusal) ?? [];
  return { reason, mayForce: ending.includes('force') };
}

/** Reconciliation is repeating what the task's agent said, and not ruling on a task that the agent lacks. */
export const repeatsLatestState = ({ message = '' }: Worded): boolean => message.includes('Latest task state');

/** Of an agent that was removed: it left of its own accord. */
export const saysAgentLeft = ({ message = '' }: Worded): boolean => message.endsWith('unregistered');

/** Apache Mesos's fetcher has failed, and only the task's stderr says why. */
export const saysFetcherExited = ({ message = '' }: Worded): boolean =>
  /fetch all URIs.*: exited with status \d+$/.test(message);

/** All that Apache Mesos says when none of its containerizers takes the task. */
export const saysContainerUnknown = ({ message = '' }: Worded): boolean => message.endsWith('unknown container');

/** `exited with status 3`, for `Command exited with status 3`. */
export function commandEndIn(message: string): string | undefined {
  return /^Command (?:exited|terminated) /.test(message) ? message.slice('Command '.length) : undefined;
}
