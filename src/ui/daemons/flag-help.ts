// A daemon's flags as oclif describes them, for the help and the completion. They are parsed in core/flags.
import { Flags, type Interfaces } from '@oclif/core';
import type { FlagTable, ImplementedFlag } from '../../core/flags/flag-table.js';

/** These are the command's, and never reach the daemon. */
export const OWN_FLAGS = {
  detach: Flags.boolean({ summary: 'Run in the background, and return once ready' }),
  json: Flags.boolean({ summary: 'With --detach, print what was started as JSON' }),
};

export const DAEMON_FLAG_SYNTAX =
  "Flags have Apache Mesos's names and syntax: --work_dir or --work-dir, --no-FLAG, file:// values, and MESOS_<FLAG> " +
  'variables. A Mesos flag that is not listed is accepted with a notice if it means nothing here, and refused otherwise.';

/** What a newcomer needs, in the order of the help. */
const FIRST = ['master', 'secure', 'join', 'ip', 'port', 'work_dir', 'resources', 'attributes', 'isolation', 'zk'];

/** The rest go by their names, under the first heading that fits. */
const GROUPS = Object.entries({
  Network: /^(hostname|advertise_|domain$|zk_)/,
  Security: /authenticat|credential|^tls_|^(insecure|acls|rate_limits|root_subm|switch_user|jwt_|apache_mesos)/,
  Sharing:
    /^(roles|weights|default_role|allocation_|offer_|min_alloc|filter_gpu|revocable_res|require_agent|max_tasks)/,
  Isolation: /^(cgroups_|revocable_cpu)|container_disk/,
  Docker: /^(containerizers|docker_|sandbox_directory)/,
  Sandbox: /^(fetcher_|frameworks_home|gc_|disk_watch|output_)/,
  Executor: /^executor_/,
  Recovery: /^(recover|strict|reconfig|registr)|agent_(ping|reregister|removal)/,
  Monitoring: /^(log|quiet|cluster$|publish_|max_(completed|unreachable|operator))/,
  Other: /./,
});

function describeFlag(
  { type, help, fallback }: ImplementedFlag<unknown>,
  helpGroup?: string,
): Interfaces.FlagInput[string] {
  const isOn = fallback === 'true' || help.endsWith('[default: true]');
  const hasDefault = typeof fallback === 'string' && fallback !== '' && fallback !== 'false';
  const summary = hasDefault ? `${help} [default: ${fallback}]` : help;
  if (type.placeholder === undefined) return Flags.boolean({ summary, helpGroup, allowNo: isOn });
  return Flags.string({ summary, helpGroup, helpValue: type.placeholder });
}

export function describeFlags(table: FlagTable): Interfaces.FlagInput {
  const groupOf = (name: string): number =>
    FIRST.includes(name) ? -1 : GROUPS.findIndex(([, pattern]) => pattern.test(name));
  const others = Object.keys(table).sort((a, b) => groupOf(a) - groupOf(b));
  const described = [...new Set([...FIRST, ...others])].flatMap((name) => {
    const spec = table[name];
    return spec?.support === 'implemented' ? [[name, describeFlag(spec, GROUPS[groupOf(name)]?.[0])] as const] : [];
  });
  return { ...OWN_FLAGS, ...Object.fromEntries(described) };
}
