// Reads what an Apache Mesos master has stored. Its replicated log can be read only through the master itself.
import { fromJsonValue } from '../protocol/json/read.js';
import { MalformedError } from '../protocol/malformed.js';
import type { internal } from '../protocol/messages.js';
import { UsageError, UserError } from '../runtime/errors.js';
import type { Operator } from './operator.js';

function registryIn(json: unknown, address: string): internal.Registry {
  try {
    return fromJsonValue('mesos.internal.Registry', json);
  } catch (cause) {
    if (!(cause instanceof MalformedError)) throw cause;
    throw new UserError(`Cannot read the registry of the master at ${address}: ${cause.message}.`, {
      code: 'MESOS_STATE_UNREADABLE',
      nextStep: 'Check that it is Apache Mesos 1.0 or later.',
      cause,
    });
  }
}

export async function readMesosRegistry(operator: Operator): Promise<internal.Registry> {
  // A standby serves an empty registry. It does redirect this call, so afterwards the endpoint knows the leader.
  await operator.read('get_master');
  const { address } = operator.endpoint;
  if ('mesosctl_version' in (await operator.legacy<object>('/version', 'version'))) {
    throw new UsageError(`The master at ${address} is mesosctl's, and --master is for Apache Mesos.`, {
      code: 'WRONG_STORE',
      nextStep: 'Give the --work_dir or the --zk that it was started with.',
    });
  }
  return registryIn(await operator.legacy('/registrar(1)/registry', 'master'), address);
}
