// Asks an agent whether it is Apache Mesos's, which can take neither files nor stdin. An offer does not say.
import { formatHostPort, type HostPort } from '../../flags/addresses.js';
import { SECOND } from '../../runtime/clock.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import { type Access, urlAt } from '../access.js';
import { readBody, send } from '../http.js';

/** Offers are held meanwhile. */
const ANSWER_PATIENCE = 2 * SECOND;
const VERSION_BYTES_MAX = 64 * 1024;

export interface NamedAgent {
  readonly hostname: string;
  readonly address: HostPort;
}

/** An agent that does not answer gets the benefit of the doubt: whatever needs it next will say what is wrong. */
export async function isApacheMesos({ address }: NamedAgent, access: Access): Promise<boolean> {
  try {
    const response = await send(urlAt(address, access, '/version'), { access, agent: false, timeout: ANSWER_PATIENCE });
    const version = JSON.parse(String(await readBody(response, VERSION_BYTES_MAX))) as object;
    return 'version' in version && !('mesosctl_version' in version);
  } catch {
    return false;
  }
}

const named = ({ hostname, address }: NamedAgent): string => `The agent ${hostname} at ${formatHostPort(address)}`;

export const INSTEAD_OF_FILES =
  'Put the files where the agent can reach them and use --fetch, or use a mesosctl agent.';

export function filesRefused(agent: NamedAgent): UserError {
  return new UserError(`${named(agent)} is Apache Mesos's, and cannot take --file. Nothing was launched.`, {
    code: 'FILES_UNSUPPORTED',
    nextStep: INSTEAD_OF_FILES,
    exitCode: ExitCode.couldNotRun,
  });
}

export function stdinRefused(agent: NamedAgent, outcome: string): UserError {
  return new UserError(`${named(agent)} is Apache Mesos's, and cannot pass stdin to a task. ${outcome}`, {
    code: 'STDIN_UNSUPPORTED',
    nextStep:
      'If the command needs no input, add < /dev/null. Otherwise put the input where the agent can reach it and ' +
      'use --fetch, or use a mesosctl agent.',
    exitCode: ExitCode.couldNotRun,
  });
}
