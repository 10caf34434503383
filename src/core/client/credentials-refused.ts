import { HOW_TO_LOG_IN } from '../net/tls/failures.js';
import { ExitCode, UserError } from '../runtime/errors.js';

const HOW_TO_GIVE =
  "Give a file that holds 'PRINCIPAL SECRET' as --credential or MESOSCTL_CREDENTIAL, or to 'context add'";

/** For a 401 from the daemon at `address`. */
export function credentialsRefused(
  what: 'master' | 'agent' | 'scheduler',
  address: string,
  refusal: string,
): UserError {
  const list = what === 'agent' ? '--http_credentials' : '--credentials';
  return new UserError(`The ${what} at ${address} wants credentials that it accepts (${refusal}).`, {
    code: 'CREDENTIALS_REFUSED',
    nextStep: refusal.includes('certificate')
      ? `${HOW_TO_LOG_IN}.`
      : `${HOW_TO_GIVE}. They must be in the ${what}'s ${list}.`,
    exitCode: ExitCode.unreachable,
  });
}
