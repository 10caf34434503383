// A request that breaks off is sent to the next master. That must not happen to a change that adds up when repeated.
import { ExitCode, UserError } from '../runtime/errors.js';

/** Marks a request that goes to no other master once one may have received it. */
export interface Unrepeatable {
  /** The command that shows whether the change was made. */
  readonly checkWith: string;
}

export function unconfirmedChange(address: string, why: string, { checkWith }: Unrepeatable): UserError {
  return new UserError(`The change may or may not have been made, as ${address} did not confirm it: ${why}.`, {
    code: 'CHANGE_UNCONFIRMED',
    nextStep: `Before you repeat the command, see what '${checkWith}' shows.`,
    exitCode: ExitCode.unreachable,
  });
}
