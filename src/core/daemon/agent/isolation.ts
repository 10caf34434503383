// The isolators that this platform has, and the choice among them.
import type { ContainerService } from '../../agent/containers/container.js';
import { cgroupsIsolator } from '../../agent/isolators/cgroups/cgroups.js';
import { diskIsolator } from '../../agent/isolators/disk.js';
import { chooseIsolation, type Isolation, type IsolatorTable } from '../../agent/isolators/isolation.js';
import { DESTROY_ERRORS } from '../../agent/isolators/isolator.js';
import { posixIsolator } from '../../agent/isolators/posix.js';
import { RLIMITS_REFUSAL, rlimitsIsolator } from '../../agent/isolators/rlimits.js';
import type { AgentFlags } from '../../flags/agent-flags.js';
import type { Metrics } from '../../metrics/metrics.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock } from '../../runtime/system.js';
import { WINDOWS_ISOLATORS } from './windows.js';

/** By this platform's names. One of Mesos's that is not here is reported as not enforced. */
const ISOLATORS: IsolatorTable = {
  'posix/cpu': posixIsolator,
  'posix/mem': posixIsolator,
  'disk/du': diskIsolator,
  ...(process.platform === 'linux' && {
    'posix/rlimits': rlimitsIsolator,
    'cgroups/cpu': cgroupsIsolator,
    'cgroups/mem': cgroupsIsolator,
    'cgroups/pids': cgroupsIsolator,
  }),
  ...WINDOWS_ISOLATORS,
};

export function openIsolation(flags: AgentFlags, log: Logger, metrics: Metrics): Promise<Isolation> {
  metrics.counter(DESTROY_ERRORS);
  return chooseIsolation(ISOLATORS, process.platform, { flags, clock: systemClock, log, metrics });
}

export function isolationServices({ isolators, enforced }: Isolation): readonly ContainerService[] {
  return enforced.includes('rlimits') ? isolators : [...isolators, RLIMITS_REFUSAL];
}
