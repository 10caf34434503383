import type { AgentFlags } from '../../flags/agent-flags.js';
import type { Metrics } from '../../metrics/metrics.js';
import type { Clock } from '../../runtime/clock.js';
import type { Logger } from '../../runtime/logger.js';
import type { ContainerService } from '../containers/container.js';

/** Something that a container uses. */
export type Aspect = 'cpus' | 'mem' | 'pids' | 'disk' | 'rlimits';

export const DESTROY_ERRORS = 'containerizer/mesos/container_destroy_errors';

/** A service that `--isolation` turns on. It gives what it has measured through `usageOf`. */
export interface Isolator extends ContainerService {
  readonly name: string;
  /** What it holds containers to, on this machine and with these flags. */
  readonly enforces: readonly Aspect[];
  /** What it only measures. */
  readonly measures: readonly Aspect[];
  /** A sentence for the start-up line, where `enforces` alone would mislead. */
  readonly caveat?: string;
  /** After `stop`, or when the agent fails to start. Releases what no running container needs. */
  close?(): Promise<void>;
}

export interface IsolatorContext {
  /** All that were asked for, by this platform's names. */
  readonly names: readonly string[];
  readonly flags: AgentFlags;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
}

/** Called once, however many names lead to it. Throws a `UserError` if the machine cannot do what is asked. */
export type IsolatorFactory = (context: IsolatorContext) => Isolator | Promise<Isolator>;
