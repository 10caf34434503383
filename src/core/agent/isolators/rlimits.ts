// posix/rlimits: a container's `rlimit_info`, which the supervisor applies before the command starts.
import type { RLimitInfo } from '../../protocol/messages.js';
import { type Container, type ContainerService, isDocker } from '../containers/container.js';
import { confined, type Rlimit } from '../launcher.js';
import type { Isolator } from './isolator.js';

/** In the order of Linux's numbers. */
// prettier-ignore
const TYPES: readonly RLimitInfo.RLimit.Type[] = [
  'RLMT_CPU', 'RLMT_FSIZE', 'RLMT_DATA', 'RLMT_STACK', 'RLMT_CORE', 'RLMT_RSS', 'RLMT_NPROC', 'RLMT_NOFILE',
  'RLMT_MEMLOCK', 'RLMT_AS', 'RLMT_LOCKS', 'RLMT_SIGPENDING', 'RLMT_MSGQUEUE', 'RLMT_NICE', 'RLMT_RTPRIO', 'RLMT_RTTIME',
];

const UNLIMITED = 2n ** 64n - 1n;

function rlimitOf({ type = 'UNKNOWN', soft, hard }: RLimitInfo.RLimit): Rlimit {
  if (!TYPES.includes(type)) throw new Error('An rlimit has no known type');
  if ((soft === undefined) !== (hard === undefined))
    throw new Error(`The rlimit ${type} needs both a soft and a hard value, or neither for no limit`);
  if ((soft ?? 0) > (hard ?? 0)) throw new Error(`The soft value of the rlimit ${type} is above its hard one`);
  const [name, resource] = [type, TYPES.indexOf(type)];
  return { name, resource, soft: String(soft ?? UNLIMITED), hard: String(hard ?? UNLIMITED) };
}

function askedBy(container: Container): readonly RLimitInfo.RLimit[] {
  return isDocker(container) ? [] : (container.info?.rlimit_info?.rlimits ?? []);
}

export function rlimitsIsolator(): Isolator {
  return {
    name: 'posix/rlimits',
    enforces: ['rlimits'],
    measures: [],
    prepare(container, launch) {
      const rlimits = askedBy(container).map(rlimitOf);
      return rlimits.length > 0 ? confined(launch, { rlimits }) : launch;
    },
  };
}

/** A root agent can raise a limit as well as lower it, so its operator has to allow them. */
export const RLIMITS_REFUSAL: ContainerService = {
  prepare(container, launch) {
    if (askedBy(container).length === 0) return launch;
    throw new Error('This agent does not apply rlimits: that needs Linux, and posix/rlimits in its --isolation');
  },
};
