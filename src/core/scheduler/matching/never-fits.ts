import { UserError } from '../../runtime/errors.js';
import type { ClusterVerdict } from './matcher.js';
import { describeRefusals } from './wording.js';

/** For a verdict of `never`. `what` is such as `this task`. */
export function neverFits(what: string, { refusals }: ClusterVerdict, exitCode?: number): UserError {
  if (refusals.length === 0) {
    const nextStep = "Start one with 'mesosctl agent start', or add --queue to wait for one.";
    return new UserError('The cluster has no agents.', { code: 'NO_AGENTS', nextStep, exitCode });
  }
  return new UserError([`No agent could ever hold ${what}:`, ...describeRefusals(refusals)].join('\n'), {
    code: 'TASK_NEVER_FITS',
    nextStep: 'Change what the task asks for, or add --queue to wait for an agent that can hold it.',
    exitCode,
  });
}
