// Stored records that cannot be read.
import { messageOf } from '../../runtime/errors.js';
import type { Verdict } from '../verdict.js';

export const DAMAGED: Verdict = {
  state: 'TASK_FAILED',
  source: 'SOURCE_AGENT',
  reason: 'REASON_AGENT_RESTARTED',
  message: "The agent's record of the task was damaged, so whatever was left of the task was killed",
};

export interface Damage {
  /** The records that are of no more use. */
  readonly keys: readonly string[];
  readonly cause: string;
  /** Whose they were, where what is left of them tells. */
  readonly task?: { readonly frameworkId: string; readonly taskId: string };
}

/** Gives `undefined` in place of throwing. */
export function ifReadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export class DamageReport {
  readonly entries: Damage[] = [];

  /** What `read` gives, or else `undefined` and a new entry. */
  attempt<Value>(keys: readonly string[], read: () => Value, owner?: () => Damage['task']): Value | undefined {
    try {
      return read();
    } catch (error) {
      this.entries.push({ keys, cause: messageOf(error), task: owner?.() });
      return undefined;
    }
  }
}

export function describeDamage({ keys, cause, task }: Damage): string {
  const owner = task ? ` of task '${task.taskId}' of framework ${task.frameworkId}` : '';
  return `The record ${keys[0]}${owner} is damaged: ${cause}`;
}
