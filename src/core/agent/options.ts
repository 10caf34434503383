// All that an agent's core is handed. daemon/agent.ts gives it the real things, and the simulator gives it models.
import type { Guard } from '../access/guard.js';
import type { AgentFlags } from '../flags/agent-flags.js';
import type { Metrics } from '../metrics/metrics.js';
import type { Transport } from '../net/libprocess/transport.js';
import type { AgentInfo } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Random } from '../runtime/random.js';
import type { Store } from '../store/store.js';
import type { CheckNetwork } from './checks/site.js';
import type { ContainerService } from './containers/container.js';
import type { DriverSecurity } from './executors/driver/security.js';
import type { DiskRoom, Disks, Host, StagedFiles } from './host.js';
import type { Launcher } from './launcher.js';
import type { MasterDetector } from './master-detector.js';
import type { MasterAuthentication } from './master-link.js';
import type { Stored } from './recovery/stored.js';

type AgentSettings = Pick<
  AgentFlags,
  | 'ip'
  | 'work_dir'
  | 'containerizers'
  | 'docker_stop_timeout'
  | 'revocable_resources'
  | 'recovery_timeout'
  | 'reconfiguration_policy'
  | 'registration_backoff_factor'
  | 'executor_environment_variables'
  | 'executor_registration_timeout'
  | 'executor_reregistration_timeout'
  | 'executor_reregistration_retry_interval'
  | 'executor_shutdown_grace_period'
  | 'max_completed_executors_per_framework'
>;

export interface AgentOptions {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly guard?: Guard;
  readonly transport: Transport;
  readonly store: Store;
  readonly launcher: Launcher;
  readonly network: CheckNetwork;
  readonly host: Host;
  readonly disks: Disks;
  readonly room: DiskRoom;
  readonly files: StagedFiles;
  /** In the order in which they prepare a container, whose sandbox is made first. */
  readonly services: readonly ContainerService[];
  readonly settings: AgentSettings;
  /** For custom executors' environment. */
  readonly tlsVariables?: Readonly<Record<string, string>>;
  readonly detector: MasterDetector;
  readonly authentication?: MasterAuthentication;
  readonly security?: DriverSecurity;
  readonly ip: string;
  /** Tells this boot of the machine from any other, where that can be known. */
  readonly boot: string | undefined;
  /** Without an id. */
  readonly info: AgentInfo;
  /** What `store` held at the start. */
  readonly stored: Stored;
  /** Called at each admission by a master, once the id is safely stored. */
  onRegistered(agentId: string): void;
  /** The master has told the agent to go, and its tasks have been killed. */
  onDismissed(message: string | undefined): void;
  /** The store has failed, so the agent can promise nothing more. */
  onFailure(error: unknown): void;
}
