import { CLI_FRAMEWORK_LABEL, WANTED_TASK_LABEL } from '../protocol/extensions.js';
import type { FrameworkInfo } from '../protocol/messages.js';
import type { TaskNeeds } from './matching/needs.js';
import { formatWantedTask } from './wanted-task.js';

/** Long enough to ride out a dropped connection, and short enough that a killed CLI's tasks do not linger. */
const FAILOVER_TIMEOUT_SECONDS = 10;

const NAME_PREFIX = 'mesosctl ';

/** A log gives a framework's name, and not its labels. */
export function isCliFrameworkName(name: string | undefined): boolean {
  return name?.startsWith(NAME_PREFIX) ?? false;
}

export interface CliFrameworkOptions {
  /** Such as `run`. */
  readonly command: string;
  /** The tasks run as this user. */
  readonly user: string;
  readonly needs: TaskNeeds;
  /** Given by a command that launches its tasks as soon as they fit. */
  readonly taskName?: string;
}

/** The framework that one invocation of the CLI subscribes as. */
export function cliFrameworkInfo({ command, user, needs, taskName }: CliFrameworkOptions): FrameworkInfo {
  const types: FrameworkInfo.Capability.Type[] = [
    'MULTI_ROLE',
    'RESERVATION_REFINEMENT',
    'PARTITION_AWARE',
    // Without this, an agent that has a GPU is not offered at all, and it may be the only agent.
    'GPU_RESOURCES',
    'SHARED_RESOURCES',
  ];
  if (needs.revocable?.length) types.push('REVOCABLE_RESOURCES');
  if (needs.constraints?.some(({ field }) => field === '@region')) types.push('REGION_AWARE');
  const labels = [{ key: CLI_FRAMEWORK_LABEL, value: command }];
  if (taskName !== undefined)
    labels.push({ key: WANTED_TASK_LABEL, value: formatWantedTask({ name: taskName, needs }) });
  return {
    name: NAME_PREFIX + command,
    user,
    roles: [needs.role],
    checkpoint: true,
    failover_timeout: FAILOVER_TIMEOUT_SECONDS,
    capabilities: types.map((type) => ({ type })),
    labels: { labels },
  };
}
