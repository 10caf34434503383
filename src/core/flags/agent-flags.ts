import { join } from 'node:path';
import { AGENT_PORT_DEFAULT, LOCAL_MASTER } from './addresses.js';
import { attributes, masterAddress, resources, revocableResources, role } from './agent-value-types.js';
import { AGENT_AUTHENTICATION_FLAGS, requireCredentials, unsetAmong } from './groups/authentication-flags.js';
import { COMMON_FLAGS, refuseOpenAddress } from './groups/common-flags.js';
import { DOCKER_FLAGS } from './groups/docker-flags.js';
import { flag, formerly, ignored, optional, ours, refused, type FlagValues } from './flag-table.js';
import type { ParsedFlags } from './parse-flags.js';
import { stateDirectory } from './state-directory.js';
import { parseFlagsWithTls, type WithTls } from './groups/tls-flags.js';
import {
  boolean,
  count,
  directory,
  duration,
  environment,
  integer,
  listOf,
  oneOf,
  port,
  positiveDuration,
  share,
  size,
  text,
} from './value-types.js';

const ISOLATION_DEFAULT = process.platform === 'win32' ? 'windows/cpu,windows/mem' : 'posix/cpu,posix/mem';
/** The most that Linux takes. */
const PIDS_MAX = 2 ** 22;

// prettier-ignore
export const AGENT_FLAGS = {
  master: flag(masterAddress, LOCAL_MASTER, 'The master to join, as host:port, or the zk:// URL at which masters elect a leader'),
  port: flag(port, String(AGENT_PORT_DEFAULT), 'The port to listen on, or 0 for any free one'),
  work_dir: flag(directory, ({ env }) => join(stateDirectory(env), 'agent'), 'Where state and sandboxes are kept [default: $XDG_STATE_HOME/mesosctl/agent]'),
  default_role: flag(role, '*', 'The role that resources are reserved for when they name none'),
  resources: flag(resources, '', "What to offer, as 'cpus:4;mem:8192;ports:[31000-32000]' or JSON. What is left out is detected"),
  revocable_resources: ours(flag(revocableResources, '', "What to offer on top of that to frameworks that take revocable resources, as 'cpus:4'")),
  attributes: flag(attributes, '', "Facts that constraints can match, as 'rack:r1;level:3'"),
  isolation: flag(listOf(text), ISOLATION_DEFAULT, "What to enforce. Another platform's names map to this one's"),
  cgroups_enable_cfs: flag(boolean, 'false', 'Cap each task at its cpus, rather than only share out a busy machine by them'),
  cgroups_limit_swap: flag(boolean, 'false', "Count swap against a task's mem"),
  cgroups_pids_limit: ours(flag(integer(0, PIDS_MAX), '4096', 'How many processes and threads cgroups/pids lets a task have, or 0 for any number')),
  cgroups_hierarchy: flag(directory, '/sys/fs/cgroup', 'Where cgroups are mounted'),
  cgroups_root: flag(text, 'mesos', "How the name starts of the cgroup that holds this agent's tasks, beneath its own"),
  cgroups_destroy_timeout: flag(duration, '1mins', 'How long to keep trying to remove the cgroup of a task that has ended'),
  revocable_cpu_low_priority: flag(boolean, 'true', 'Give revocable cpus a hundredth of the usual share'),
  container_disk_watch_interval: flag(positiveDuration, '15secs', 'How long disk/du waits between measurements'),
  enforce_container_disk_quota: optional(boolean, 'Whether disk/du ends a task that outgrows its disk [default: true]'),
  containerizers: flag(listOf(oneOf('mesos', 'docker')), 'mesos', 'The ways to run a task, in order of preference'),
  frameworks_home: optional(text, 'The directory that relative URIs are in'),
  fetcher_cache_dir: optional(directory, 'Where cached URIs are kept [default: in the work directory]'),
  fetcher_cache_size: flag(size, '2GB', 'How much the cache of URIs may hold, or 0B for no cache'),
  fetcher_stall_timeout: flag(positiveDuration, '1mins', 'How long a download may bring nothing before it fails'),
  gc_delay: flag(duration, '1weeks', 'The longest that the sandbox of an ended task is kept'),
  gc_disk_headroom: flag(share, '0.1', 'The share of the disk to keep free by collecting sandboxes sooner'),
  disk_watch_interval: flag(positiveDuration, '1mins', 'How often to measure the disk, and collect sandboxes by it'),
  output_rotate_size: ours(flag(size, '32MB', "The size at which a running task's stdout or stderr is rotated, or 0B for never")),
  output_rotate_count: ours(flag(integer(1), '4', 'How many rotated pieces of each to keep')),
  output_watch_interval: ours(flag(positiveDuration, '10secs', 'How often to look for output to rotate')),
  switch_user: flag(boolean, 'true', 'Run each task as its own user, rather than as the user of the agent'),
  recovery_timeout: flag(duration, '15mins', 'How long checkpointed tasks outlive a stopped agent'),
  recover: flag(oneOf('reconnect', 'cleanup'), 'reconnect', "What to do with the tasks of an earlier run. 'cleanup' kills them and exits"),
  strict: flag(boolean, 'true', 'Refuse to start if a stored record is damaged'),
  reconfiguration_policy: optional(oneOf('equal', 'additive'), 'Which changes of resources and attributes a restart may bring [default: any that running tasks and volumes fit]'),
  registration_backoff_factor: flag(duration, '1secs', 'The longest first wait between attempts to register; later ones double'),
  executor_environment_variables: optional(environment, 'The variables that every task starts with, as a JSON object'),
  executor_registration_timeout: flag(duration, '1mins', 'How long a custom executor has to subscribe once it has started'),
  executor_reregistration_timeout: flag(duration, '2secs', 'How long a custom executor has to subscribe again after the agent restarts'),
  executor_reregistration_retry_interval: optional(positiveDuration, 'How often to ask an executor with the v0 driver to reconnect after the agent restarts [default: once]'),
  executor_shutdown_grace_period: flag(duration, '5secs', 'How long an executor has to end before it is killed'),
  max_completed_executors_per_framework: flag(count, '150', 'How many completed executors to remember for each framework'),
  ...DOCKER_FLAGS,
  ...AGENT_AUTHENTICATION_FLAGS,
  ...COMMON_FLAGS,
  zk_session_timeout: flag(positiveDuration, '10secs', 'How long ZooKeeper may be silent before the agent starts a new session'),

  agent_subsystems: formerly('slave_subsystems', ignored()),
  appc_simple_discovery_uri_prefix: ignored(),
  appc_store_dir: ignored(),
  cgroups_cpu_enable_pids_and_tids_count: ignored(boolean),
  docker: ignored(),
  docker_mesos_image: ignored(),
  docker_registry: ignored(),
  docker_store_dir: ignored(),
  docker_volume_checkpoint_dir: ignored(),
  domain_socket_location: ignored(),
  hadoop_home: ignored(),
  http_command_executor: ignored(boolean),
  http_heartbeat_interval: ignored(),
  image_gc_config: ignored(),
  image_provisioner_backend: ignored(),
  launcher: ignored(),
  launcher_dir: ignored(),
  network_cni_metrics: ignored(boolean),
  network_cni_root_dir_persist: ignored(boolean),
  network_enable_rate_statistics: ignored(boolean),
  network_enable_snmp_statistics: ignored(boolean),
  network_enable_socket_statistics_details: ignored(boolean),
  network_enable_socket_statistics_summary: ignored(boolean),
  network_rate_statistics_interval: ignored(),
  network_rate_statistics_window: ignored(),
  oversubscribed_resources_interval: ignored(),
  perf_duration: ignored(),
  perf_interval: ignored(),
  qos_correction_interval_min: ignored(),
  runtime_dir: ignored(),
  systemd_enable_support: ignored(boolean),
  systemd_runtime_directory: ignored(),

  // Security
  allowed_devices: refused(),
  authorizer: refused(text, 'local'),
  bounding_capabilities: refused(),
  disallow_sharing_agent_ipc_namespace: refused(boolean, 'false'),
  disallow_sharing_agent_pid_namespace: refused(boolean, 'false'),
  effective_capabilities: formerly('allowed_capabilities', refused()),
  seccomp_config_dir: refused(),
  seccomp_profile_name: refused(),
  secret_resolver: refused(),

  // Executors, sandboxes and recovery
  agent_features: refused(),
  container_logger: refused(),
  gc_non_executor_container_sandboxes: refused(boolean, 'false'),
  http_executor_domain_sockets: refused(boolean, 'false'),

  // Limits and devices
  nvidia_gpu_devices: refused(),
  perf_events: refused(),
  qos_controller: refused(),
  resource_estimator: refused(),

  // Containers
  default_container_dns: refused(),
  default_container_info: refused(),
  default_container_shm_size: refused(),
  docker_ignore_runtime: refused(boolean, 'false'),
  docker_volume_chown: refused(boolean, 'false'),
  image_providers: refused(),

  // Storage
  csi_plugin_config_dir: refused(),
  disk_profile_adaptor: refused(),
  host_path_volume_force_creation: refused(),
  resource_provider_config_dir: refused(),
  volume_gid_range: refused(),
  xfs_kill_containers: refused(boolean, 'false'),
  xfs_project_range: refused(text, '[5000-10000]'),
  xfs_quota_headroom: refused(size, '10MB'),

  // Networking
  cgroups_net_cls_primary_handle: refused(),
  cgroups_net_cls_secondary_handles: refused(),
  check_agent_port_range_only: refused(boolean, 'false'),
  container_ports_isolated_range: refused(),
  container_ports_watch_interval: refused(duration, '30secs'),
  egress_burst: refused(),
  egress_ceil_limit: refused(),
  egress_flow_classifier_parent: refused(text, 'root'),
  egress_rate_limit_per_container: refused(),
  egress_rate_per_cpu: refused(),
  egress_unique_flow_per_container: refused(boolean, 'false'),
  enforce_container_ports: refused(boolean, 'false'),
  ephemeral_ports_per_container: refused(count, '1024'),
  eth0_name: refused(),
  ingress_burst: refused(),
  ingress_ceil_limit: refused(),
  ingress_isolate_existing_containers: refused(boolean, 'true'),
  ingress_rate_limit_per_container: refused(),
  ingress_rate_per_cpu: refused(),
  ip6: refused(),
  ip6_discovery_command: refused(),
  lo_name: refused(),
  maximum_egress_rate_limit: refused(),
  maximum_ingress_rate_limit: refused(),
  minimum_egress_rate_limit: refused(),
  minimum_ingress_rate_limit: refused(),
  network_cni_config_dir: refused(),
  network_cni_plugins_dir: refused(),
  network_link_speed: refused(),
};

export type AgentFlags = FlagValues<typeof AGENT_FLAGS> & WithTls;

/** With all of these, nobody can launch a task, feed one or be sent one, without credentials. */
const CLOSING_FLAGS = [
  'credential',
  'http_credentials',
  'authenticate_http_readwrite',
  'authenticate_http_executors',
] as const;

export function parseAgentFlags(argv: readonly string[], env: NodeJS.ProcessEnv = {}): ParsedFlags<AgentFlags> {
  const parsed = parseFlagsWithTls('agent', AGENT_FLAGS, argv, env);
  requireCredentials(parsed.flags, 'http_credentials', ['authenticate_http_readonly', 'authenticate_http_readwrite']);
  const unsigned = parsed.flags.apache_mesos_master ? ['--no-apache_mesos_master'] : [];
  refuseOpenAddress(parsed.flags, [...unsetAmong(parsed.flags, CLOSING_FLAGS), ...unsigned]);
  return parsed;
}
