// Agents that exit as they start.
import type { Facts } from '../../facts/facts.js';
import type { AgentChange } from '../../facts/hosts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { adviceFor, listed } from '../../words.js';
import { agentFlag } from '../lookups.js';

const WITHOUT_CGROUPS =
  'To do without cgroups, and so without limits, use --launcher=posix and --isolation=posix/cpu,posix/mem.';
const CGROUP_ADVICE = [
  [/requires root|Permission denied/, 'Run the agent as root.'],
  [/memsw/, 'Boot with swapaccount=1, or drop --cgroups_limit_swap.'],
  [
    /not enabled by the kernel|No cgroups support/,
    'Enable it in the kernel (for memory, boot with cgroup_enable=memory).',
  ],
  [
    /already attached|Unexpected subsystems/,
    'Point --cgroups_hierarchy at where the controllers are mounted, with the freezer in a hierarchy of its own.',
  ],
  [
    /No space left|Cannot allocate/,
    'The kernel has run out of cgroups, or a cpuset is empty: remove stale cgroups, or reboot.',
  ],
  [/systemd/, 'Mount /sys/fs/cgroup from the host, or pass --no-systemd_enable_support.'],
] as const;
const PROVIDE_CGROUPS =
  'Give the agent cgroup v1: on a cgroup v2 host boot with systemd.unified_cgroup_hierarchy=0, and in a container use --privileged and mount /sys/fs/cgroup writable.';

function* cgroupFailures(facts: Facts): Generator<Conclusion> {
  for (const fact of facts.of('cgroupFailure')) {
    const { controller, path, cause, isOfTask } = fact;
    const where = path && !cause.includes(path) ? ` at ${path}` : '';
    const without = cause.includes('mounted cgroups hierarchy')
      ? 'The docker containerizer needs it, so otherwise drop docker from --containerizers.'
      : WITHOUT_CGROUPS;
    yield {
      summary: `The agent cannot ${isOfTask ? 'start containers' : 'start'} because it cannot use ${controller ? `the ${controller} cgroup` : 'cgroups'}${where}: ${cause}.`,
      fix: `${adviceFor(cause, CGROUP_ADVICE) ?? PROVIDE_CGROUPS} ${without}`,
      from: [fact],
      about: controller ?? '',
    };
  }
}

const DOCKER_ADVICE = [
  [
    /Insufficient version|parse docker version|find docker version/,
    'Upgrade Docker, or upgrade Mesos if Docker is the newer, since old agents misread later version numbers',
  ],
  [/permission denied/i, "Run the agent as root or in the docker group, so that it may open Docker's socket"],
  [
    /Cannot connect|Timed out|socket/,
    'Start the Docker daemon, and check that --docker_socket names its socket (mounted, if the agent is in a container)',
  ],
  [/client (?:is|version)/, "Install a docker client that matches the daemon's version"],
] as const;
const INSTALL_DOCKER =
  "Install a docker client where the agent runs (in a container, a static one: the host's binary lacks its libraries there), or point --docker at one";
const EXIT_MEANINGS = new Map([
  [126, ' (not executable)'],
  [127, ' (the command, or a library that it needs, was not found)'],
]);

function* dockerFailures(facts: Facts): Generator<Conclusion> {
  const all = facts.of('dockerUnusable');
  const [first] = all;
  if (!first) return;
  const ran = all.find(({ command }) => command !== undefined);
  const cause = all.find((each) => each.cause !== undefined)?.cause;
  const status = ran?.exitStatus;
  const ending = status === undefined ? 'failed' : `exited with status ${status}${EXIT_MEANINGS.get(status) ?? ''}`;
  const details = [ran && `'${ran.command}' ${ending}`, cause].filter(Boolean).join(': ');
  yield {
    summary: `The docker containerizer is enabled, but the agent cannot use docker${details ? `: ${details}` : ''}.`,
    fix: `${adviceFor(cause, DOCKER_ADVICE) ?? INSTALL_DOCKER}. If no task needs Docker, drop docker from --containerizers.`,
    from: all,
  };
}

function changeText({ what, before, after }: AgentChange): string {
  if (before === undefined)
    return after === undefined ? `there is a change in ${what}` : `${what} (${after}) was added`;
  return after === undefined ? `${what} (${before}) was removed` : `${what} changed from '${before}' to '${after}'`;
}

/** The flags that set what changed, or all that might if that is not known. */
function flagsBehind(changes: readonly AgentChange[]): string {
  const flags = changes.map(({ what }) => /^(?:resource|attribute|hostname|port|domain)/.exec(what)?.[0]);
  if (flags.length === 0 || flags.includes(undefined)) return '--resources, --attributes or --hostname';
  return listed(
    [...new Set(flags)].map((flag) => (flag === 'resource' || flag === 'attribute' ? `--${flag}s` : `--${flag}`)),
  );
}

function* changedAgents(facts: Facts): Generator<Conclusion> {
  const all = facts.of('agentChanged');
  const meta = facts.of('metaDirectory').at(-1)?.path ?? `${agentFlag(facts, 'work_dir') ?? 'WORK_DIR'}/meta`;
  const told = all.filter(({ changes }) => changes.length > 0);
  for (const fact of told.length > 0 ? told : all) {
    const latest = fact.latest ?? all.find((each) => each.latest)?.latest ?? `${meta}/slaves/latest`;
    const changes = listed(fact.changes.map(changeText)) || 'its resources, attributes, hostname or port changed';
    const ours = fact.policy
      ? `drop --reconfiguration_policy=${fact.policy}, without which it takes any change that its tasks and volumes fit`
      : 'change them once its tasks have ended and its reservations and volumes are released';
    const afresh = fact.isMesosctl
      ? ours
      : `remove ${latest} and restart, which gives it a new agent id and ends its tasks. Since 1.5, --reconfiguration_policy=additive allows additions`;
    yield {
      summary: `The agent will not start because it no longer matches its checkpoint: ${changes}.`,
      fix: `Set ${flagsBehind(fact.changes)} to what the agent had before, or ${afresh}.`,
      from: [fact],
    };
  }
}

export const cgroupsUnavailable: Rule = {
  code: 'cgroups-unavailable',
  title: 'The agent cannot use the cgroups that it needs',
  explanation:
    "Run as root, Mesos's agent picks the Linux launcher, which needs a writable cgroup v1 freezer hierarchy even if no cgroups isolator is asked for. A cgroup v2 host or an unprivileged container has none, and the agent exits with 'Failed to create a containerizer'. Provide cgroup v1, or use --launcher=posix.",
  stage: 'starting',
  check: cgroupFailures,
};

export const dockerCliMissing: Rule = {
  code: 'docker-cli-missing',
  title: 'The agent cannot reach Docker',
  explanation:
    "Apache Mesos's docker containerizer runs the docker command, and the agent exits if that fails as it starts. Status 127 means that the command or one of its libraries is missing, which is usual when the agent is itself in a container with the host's binary mounted in. Install a client, or drop docker from --containerizers. A mesosctl agent needs no client, only an engine that answers at --docker_socket. Without one it runs plain tasks and fails Docker tasks: start the engine, and let the agent's user open its socket. The agent needs no restart.",
  stage: 'starting',
  explains: ['image-pull-failed', 'containerizer-not-enabled', 'libmesos-missing'],
  check: dockerFailures,
};

export const incompatibleAgentInfo: Rule = {
  code: 'incompatible-agent-info',
  title: 'An agent has changed since its checkpoint',
  explanation:
    'A Mesos agent keeps its id over a restart only if its hostname, resources and attributes are the same. Detected memory or disk can change with no change of flags. Mesos prints both descriptions whole, without marking the difference, and exits. Restore the old value, or remove meta/slaves/latest to start as a new agent.',
  stage: 'starting',
  check: changedAgents,
};
