// What mesosctl adds to the protocol. Each addition rides where a Mesos peer ignores it.
import { MINUTE } from '../runtime/clock.js';
import type { FrameworkInfo, Labels } from './messages.js';

/** The release of Apache Mesos whose protocols we speak, and so the version that we report to peers. */
export const MESOS_VERSION = '1.11.0';

/** On the FrameworkInfo of `run`, `map` and `offer`, with the command's name as its value. */
export const CLI_FRAMEWORK_LABEL = 'mesosctl.cli';

/** On the FrameworkInfo of `run` and `map`, with what their tasks need. */
export const WANTED_TASK_LABEL = 'mesosctl.wants';

/** On a FrameworkInfo: before one of its agents is drained, it is sent an inverse offer and given time to answer. */
export const MOVES_BEFORE_DRAIN_LABEL = 'mesosctl.moves_before_drain';

/** The most time that such a framework is given, from the start of the drain. */
export const DRAIN_WAIT_MAX = 5.5 * MINUTE;

/**
 * On a checkpointing FrameworkInfo: an agent syncs its record of each task before it starts it. Then a task that the agent
 * does not know never ran there, even if the machine has lost power since.
 */
export const SYNCS_LAUNCHES_LABEL = 'mesosctl.syncs_launches';

export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  const label = labels?.labels?.find((each) => each.key === key);
  return label && (label.value ?? '');
}

/** There can be thousands of these, so daemons bound their history and metrics apart from other frameworks'. */
export function isCliFramework(info: FrameworkInfo): boolean {
  return labelValue(info.labels, CLI_FRAMEWORK_LABEL) !== undefined;
}

/** The id of a master's own scheduler has an extra leading zero in its number, so any daemon can tell it by the id alone. */
export const HOSTED_NUMBER_PREFIX = '0';

export function isHostedFrameworkId(id: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}-0\d{4,}$/.test(id);
}
