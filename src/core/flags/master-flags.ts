import { join } from 'node:path';
import { MASTER_PORT_DEFAULT } from './addresses.js';
import { MASTER_AUTHENTICATION_FLAGS, requireCredentials, unsetAmong } from './groups/authentication-flags.js';
import { COMMON_FLAGS, refuseOpenAddress } from './groups/common-flags.js';
import { flag, formerly, ignored, optional, ours, refused, type FlagValues } from './flag-table.js';
import type { ParsedFlags } from './parse-flags.js';
import { REMOVAL_FLAGS } from './groups/removal-flags.js';
import { minimums, roleSet, weights } from './sharing-value-types.js';
import { stateDirectory } from './state-directory.js';
import { parseFlagsWithTls, SECURE_FLAG, type WithTls } from './groups/tls-flags.js';
import {
  boolean,
  count,
  directory,
  document,
  duration,
  fraction,
  integer,
  oneOf,
  port,
  positiveDuration,
  text,
} from './value-types.js';
import { electionUrl } from './zookeeper-url.js';

// prettier-ignore
export const MASTER_FLAGS = {
  port: flag(port, String(MASTER_PORT_DEFAULT), 'The port to listen on, or 0 for any free one'),
  work_dir: flag(directory, ({ env }) => join(stateDirectory(env), 'master'), 'Where state is kept [default: $XDG_STATE_HOME/mesosctl/master]'),
  secure: SECURE_FLAG,
  cluster: optional(text, 'A name for the cluster, shown in /state'),
  registry: flag(oneOf('replicated_log', 'in_memory'), 'replicated_log', 'Keep admitted agents in the embedded store, or only in memory'),
  registry_max_agent_count: flag(count, '102400', 'How many unreachable agents to remember'),
  allocation_interval: flag(positiveDuration, '1secs', 'The least time before what a framework declined is offered to it again'),
  offer_timeout: optional(positiveDuration, 'Rescind an offer that has gone unanswered for this long'),
  agent_ping_timeout: formerly('slave_ping_timeout', flag(positiveDuration, '15secs', 'How long an agent has to answer a ping')),
  max_agent_ping_timeouts: formerly('max_slave_ping_timeouts', flag(integer(1), '5', 'How many missed pings in a row make an agent unreachable')),
  agent_reregister_timeout: formerly('slave_reregister_timeout', flag(positiveDuration, '10mins', 'How long an agent has to return after a disconnection or a restart of the master')),
  ...REMOVAL_FLAGS,
  max_completed_frameworks: flag(count, '50', 'How many completed frameworks to remember'),
  max_completed_tasks_per_framework: flag(count, '1000', 'How many completed tasks to remember for each framework'),
  max_unreachable_tasks_per_framework: flag(count, '1000', 'How many unreachable tasks to remember for each framework'),
  max_operator_event_stream_subscribers: flag(count, '1000', 'How many may read the event stream at once. One more closes the oldest'),
  publish_per_framework_metrics: flag(boolean, 'true', "List each framework's own metrics"),
  roles: optional(roleSet, 'The only roles that may be used, beside *. Without it, any may'),
  weights: optional(weights, "Weights to start with, as 'web=2,batch=0.5'. One that is set later takes its place"),
  min_allocatable_resources: flag(minimums, 'cpus:0.01|mem:32', "The least that is worth offering: amounts joined by ';', alternatives by '|'"),
  filter_gpu_resources: flag(boolean, 'true', 'Offer agents that have GPUs only to frameworks with GPU_RESOURCES'),
  require_agent_domain: flag(boolean, 'false', 'Admit only agents that have a --domain'),
  offer_constraints_re2_max_program_size: flag(integer(1), '100', 'How complex a regular expression in an offer constraint may be'),
  root_submissions: flag(boolean, 'true', 'Admit frameworks whose user is root'),
  rate_limits: optional(document, "How many calls a second each principal's frameworks may make"),
  max_tasks_per_offer: ours(optional(integer(1), 'The most tasks that the built-in scheduler launches on one offer')),
  ...MASTER_AUTHENTICATION_FLAGS,
  ...COMMON_FLAGS,
  zk: optional(electionUrl, 'Elect a leader and keep state in ZooKeeper: zk://[user:password@]host:port,.../path, or file:///path/to/that'),
  zk_session_timeout: flag(positiveDuration, '10secs', 'How long after a leader falls silent ZooKeeper lets the next take over'),

  log_auto_initialize: ignored(boolean),
  offer_constraints_re2_max_mem: ignored(),
  quorum: ignored(),
  registry_fetch_timeout: ignored(),
  registry_store_timeout: ignored(),
  webui_dir: ignored(),

  allocator: refused(text, 'hierarchical', 'HierarchicalDRF'),
  allocator_agent_recovery_factor: refused(fraction, '0.8'),
  allocator_recovery_timeout: refused(duration, '10mins'),
  authorizers: refused(text, 'local'),
  fair_sharing_excluded_resource_names: refused(),
  framework_sorter: refused(text, 'drf'),
  master_contender: refused(),
  max_executors_per_agent: formerly('max_executors_per_slave', refused()),
  registry_strict: refused(boolean, 'false'),
  role_sorter: formerly('user_sorter', refused(text, 'drf')),
  whitelist: refused(text, '*'),
};

export type MasterFlags = FlagValues<typeof MASTER_FLAGS> & WithTls;

/** With all of these, nobody can launch a task, or be sent one, without credentials. */
const CLOSING_FLAGS = [
  'credentials',
  'authenticate_http_readwrite',
  'authenticate_http_frameworks',
  'authenticate_agents',
  'authenticate_frameworks',
] as const;

export function parseMasterFlags(argv: readonly string[], env: NodeJS.ProcessEnv = {}): ParsedFlags<MasterFlags> {
  const parsed = parseFlagsWithTls('master', MASTER_FLAGS, argv, env);
  requireCredentials(parsed.flags, 'credentials', [
    'authenticate_http_readonly',
    'authenticate_http_readwrite',
    'authenticate_http_frameworks',
    'authenticate_agents',
    'authenticate_frameworks',
  ]);
  refuseOpenAddress(parsed.flags, unsetAmong(parsed.flags, CLOSING_FLAGS));
  return parsed;
}
