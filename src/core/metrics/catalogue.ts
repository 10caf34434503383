// What Mesos's fixed metric names mean. A name that holds a peer's text cannot be taken apart safely, so its reading
// carries its series instead.
import { AGENT_INTERNALS, MASTER_INTERNALS } from './mesos-internals.js';
import { counterFamily as counter, type Family, gaugeFamily as gauge, type Series } from './series.js';

/** Each named group becomes a label, except `daemon`, which starts the family's name. The first match counts. */
// prettier-ignore
const LABELLED: readonly (readonly [RegExp, Family])[] = [
  [/^(?<daemon>master|slave)\/tasks_(?<state>staging|starting|running|killing|unreachable)$/, gauge('tasks', 'Tasks that are in this state now.')],
  [/^(?<daemon>master|slave)\/tasks_(?<state>finished|failed|killed|error|lost|dropped|gone|gone_by_operator)$/, counter('tasks_ended_total', 'Tasks that have ended in this state.')],
  [/^(?<daemon>master|slave)\/task_(?<state>\w+)\/source_(?<source>\w+)\/reason_(?<reason>\w+)$/, counter('task_outcomes_total', 'Tasks that have ended with a reason, and who gave it.')],
  [/^(?<daemon>master|slave)\/(?<resource>cpus|gpus|mem|disk)_total$/, gauge('resources', 'Resources that are not revocable. Sizes are in MiB.')],
  [/^(?<daemon>master|slave)\/(?<resource>cpus|gpus|mem|disk)_used$/, gauge('resources_used', 'Resources that tasks and executors hold. Sizes are in MiB.')],
  [/^(?<daemon>master|slave)\/(?<resource>cpus|gpus|mem|disk)_percent$/, gauge('resources_used_ratio', 'The fraction of resources in use, from 0 to 1.')],
  [/^(?<daemon>master|slave)\/(?<resource>cpus|gpus|mem|disk)_revocable_total$/, gauge('revocable_resources', 'Revocable resources. Sizes are in MiB.')],
  [/^(?<daemon>master|slave)\/(?<resource>cpus|gpus|mem|disk)_revocable_used$/, gauge('revocable_resources_used', 'Revocable resources in use. Sizes are in MiB.')],
  [/^(?<daemon>master|slave)\/(?<resource>cpus|gpus|mem|disk)_revocable_percent$/, gauge('revocable_resources_used_ratio', 'The fraction of revocable resources in use, from 0 to 1.')],
  [/^(?<daemon>master|slave)\/valid_(?<type>\w+)$/, counter('valid_messages_total', 'Messages that were acted on.')],
  [/^(?<daemon>master|slave)\/invalid_(?<type>\w+)$/, counter('invalid_messages_total', 'Messages that were wrong, or came too late.')],
  [/^master\/messages_(?<type>\w+)$/, counter('master_messages_total', 'Messages and scheduler calls received.')],
  [/^master\/frameworks_(?<state>connected|disconnected|active|inactive)$/, gauge('master_frameworks', 'Frameworks. Each is connected or disconnected, and also active or inactive.')],
  [/^master\/slaves_(?<state>\w+)$/, gauge('master_agents', 'Agents. Each that is not unreachable is connected or disconnected, and also active or inactive.')],
  [/^master\/slave_removals\/reason_(?<reason>\w+)$/, counter('master_agent_removals_by_reason_total', 'Agents removed, by reason.')],
  [/^master\/slave_unreachable_(?<stage>\w+)$/, counter('master_agent_unreachable_markings_total', 'Steps in marking agents unreachable.')],
  [/^master\/slave_shutdowns_(?<stage>\w+)$/, counter('master_agent_shutdowns_total', 'Agents shut down for missing pings. They are marked unreachable instead, as in Mesos.')],
  [/^master\/operations\/total$/, gauge('master_operations_known', 'Operations in any state.')],
  [/^master\/operations\/(?<type>\w+)\/total$/, gauge('master_operations_known_by_type', 'Operations in any state, by type.')],
  [/^master\/operations\/(?<state>pending|recovering)$/, gauge('master_operations', 'Operations that are in this state now.')],
  [/^master\/operations\/(?<state>\w+)$/, counter('master_operations_ended_total', 'Operations that have ended in this state, or were pending when their agent became unreachable.')],
  [/^master\/operations\/(?<type>\w+)\/(?<state>pending|recovering)$/, gauge('master_operations_by_type', 'Operations that are in this state now, by type.')],
  [/^master\/operations\/(?<type>\w+)\/(?<state>\w+)$/, counter('master_operations_ended_by_type_total', 'Operations that have ended in this state, by type.')],
  [/^slave\/executors_(?<state>registering|running|terminating)$/, gauge('agent_executors', 'Executors that are in this state now.')],
  [/^system\/load_(?<period>\d+min)$/, gauge('system_load', "The machine's load average.")],
  [/^system\/cpus_total$/, gauge('system_cpus', 'Processors that this daemon may use.')],
];

const HELP: Readonly<Record<string, string>> = {
  'authorization/denials': 'Requests, launches and operations that --acls did not allow.',
  'containerizer/fetcher/cache_size_total_bytes': "What the fetcher's cache may hold.",
  'containerizer/fetcher/cache_size_used_bytes': "What the fetcher's cache holds, or has set aside for downloads.",
  'containerizer/fetcher/task_fetches_failed': 'Containers with a URI that could not be fetched.',
  'containerizer/fetcher/task_fetches_succeeded': 'Containers that had URIs, and got them all.',
  'containerizer/mesos/container_destroy_errors': 'Containers whose cgroups could not be removed.',
  'gc/path_removals_failed': 'Sandboxes that could not be removed.',
  'gc/path_removals_pending': 'Sandboxes of ended containers that are still kept.',
  'gc/path_removals_succeeded': 'Sandboxes that have been removed.',
  'http/requests_failed': 'Requests that met a bug in the daemon.',
  'http/connections_evicted': 'Connections with no accepted request that were closed to make room for newer ones.',
  'http/connections_timed_out': 'Connections that were closed for having had no request accepted in time.',
  'http/requests_refused': 'Requests that were answered with an error of the caller.',
  'http/requests_unauthenticated': 'Requests that were answered 401, for missing or wrong credentials.',
  'libprocess/messages_dropped': 'Messages that were malformed, or of an unknown type.',
  'master/authentication_failures':
    'CRAM-MD5 exchanges that were refused, and messages from peers that had to authenticate and had not.',
  'master/dropped_messages': 'Messages from unknown agents, and calls of frameworks that were dropped.',
  'master/elected': '1 if this master leads.',
  'master/frameworks_without_metrics': 'Current frameworks that are beyond the bound on metrics per framework.',
  'master/operator_event_stream_subscribers': 'Readers of the operator event stream.',
  'master/outstanding_offers': 'Offers that have not been answered.',
  'master/recovery_slave_removals': 'Agents that did not return after the master restarted.',
  'master/slave_registrations': 'New agents admitted.',
  'master/slave_removals': 'Agents removed.',
  'master/slave_reregistrations': 'Times that an agent has returned.',
  'master/uptime_secs': 'Seconds since the master started.',
  'registrar/log/recovered': '1 if this master has read its store or, as a standby, stands for election.',
  'registrar/queued_operations': 'Changes that are waiting to be stored.',
  'registrar/registry_size_bytes': 'The size of the stored keys and records.',
  'registrar/state_fetch_ms': 'Milliseconds that reading the registry took at the start.',
  'scheduler/apps': 'Apps that the built-in scheduler has.',
  'scheduler/deployments_active': 'Deployments that have not ended.',
  'scheduler/deployments_failed': 'Deployments that have failed.',
  'scheduler/deployments_succeeded': 'Deployments that have succeeded.',
  'scheduler/instances_waiting': 'Instances of services and workers that wait for an offer.',
  'scheduler/runs_failed': 'Submitted tasks and runs of jobs that have failed for good.',
  'scheduler/runs_queued': 'Submitted tasks and runs of jobs that wait for an offer.',
  'scheduler/runs_succeeded': 'Submitted tasks and runs of jobs that have succeeded.',
  'scheduler/subscribed': '1 if the built-in scheduler is subscribed to its master.',
  'scheduler/tasks_active': "The built-in scheduler's tasks that have not ended.",
  'scheduler/tasks_launched': 'Tasks that the built-in scheduler has launched.',
  'slave/container_launch_errors': 'Tasks whose process could not be started.',
  'slave/executor_directory_max_allowed_age_secs':
    'Seconds for which a sandbox is kept, with the disk as full as it is.',
  'slave/executors_preempted': 'Executors ended to take revocable resources back. This agent ends none.',
  'slave/executors_terminated': 'Executors that have ended.',
  'slave/frameworks_active': 'Frameworks that have work on this agent.',
  'slave/recovery_errors': 'Stored records that the agent found damaged at its start.',
  'slave/recovery_time_secs': 'Seconds that the agent took to start and take over its tasks.',
  'slave/registered': '1 if a master has admitted this agent.',
  'slave/tasks_without_allocation_info': 'Tasks whose resources named no role.',
  'slave/uptime_secs': 'Seconds since the agent started.',
  'system/mem_free_bytes': "The machine's available memory.",
  'system/mem_total_bytes': "The machine's memory.",
};

const inV1Spelling = (name: string): string => name.replaceAll('slave', 'agent');

export function seriesOf(name: string, isCounter: boolean): Series {
  for (const [pattern, family] of LABELLED) {
    const match = pattern.exec(name);
    if (!match) continue;
    const { daemon, ...labels } = match.groups ?? {};
    return { family: daemon ? { ...family, name: `${inV1Spelling(daemon)}_${family.name}` } : family, labels };
  }
  const plain = inV1Spelling(name)
    .replace(/_secs$/, '_seconds')
    .replaceAll(/\W/g, '_');
  const help = HELP[name] ?? (MASTER_INTERNALS[name] ?? AGENT_INTERNALS[name])?.[1] ?? `${name} in /metrics/snapshot.`;
  return { family: isCounter ? counter(`${plain}_total`, help) : gauge(plain, help), labels: {} };
}
