// Why a daemon does not start on its machine.
import { captured, causeAfter, exitStatusIn } from '../message-parts.js';
import type { Recogniser } from '../recogniser.js';

const flagRejected: Recogniser = {
  phrases: ['load unknown flag', 'This daemon has no flag'],
  read(message) {
    const { text } = message;
    const program = captured(/Usage: (?:\S{0,200}\/)?(?:lt-)?(mesos-[a-z-]{1,30}|launch\b)/, text);
    const daemon = program && captured(/^mesos-(master|slave|agent)$/, program);
    const component = daemon ? (daemon === 'master' ? 'master' : 'agent') : message.component;
    for (const [, ofMesos, ours] of text.matchAll(/unknown flag \\?'([^'\\]{1,200})|has no flag --([\w-]{1,200})/g)) {
      const helper = daemon ? undefined : program;
      message.say('flagRejected', { component, name: ofMesos ?? ours ?? '', isMesosctl: ours !== undefined, helper });
    }
  },
};

const CONTROLLERS = 'freezer|cpuacct|cpuset|cpu|memory|devices|blkio|net_cls|net_prio|perf_event|hugetlb|pids|systemd';
const CONTROLLER = new RegExp(String.raw`(?:cgroup/|subsystems? '?|for the '|for |')(${CONTROLLERS})\b`);
const CGROUP_ERRORS = [
  'Failed to mount cgroups hierarchy',
  'Failed to find a mounted cgroups hierarchy',
  'Failed to determine the hierarchy where',
  'Failed to create root cgroup',
  'Failed to create cgroup root',
  'No cgroups support detected',
  'Using cgroups requires root',
  'is already attached to another hierarchy',
  'is not enabled by the kernel',
  'Unexpected subsystems found attached',
  'Failed to locate systemd cgroups hierarchy',
  'Failed to prepare hierarchy for',
  'Failed to create Linux launcher',
  'Failed to create the cgroup at',
  'Failed to create freezer cgroup',
  'support nested cgroups',
  "Failed to read 'memory.memsw",
  "Failed to create directory '/sys/fs/cgroup",
];

const cgroupFailure: Recogniser = {
  phrases: CGROUP_ERRORS,
  read(message) {
    const { text } = message;
    const start = Math.min(...CGROUP_ERRORS.map((error) => text.indexOf(error)).filter((at) => at >= 0));
    // Some of these phrases end a clause, and what they are about comes first.
    const clause = text.slice(Math.max(text.lastIndexOf(': ', start) + 1, start - 60, 0)).trimStart();
    const cause = causeAfter(/^(?:Failed to create Linux launcher: )?/, clause) ?? clause;
    message.say('cgroupFailure', {
      controller: captured(CONTROLLER, clause) ?? (text.includes('Linux launcher') ? 'freezer' : undefined),
      path: captured(/(\/(?:sys\/fs\/)?cgroup[\w,./-]{0,300})/, clause),
      cause,
      isOfTask: /failed to start|Failed to launch container/.test(text),
    });
  },
};

const DOCKER_CAUSE =
  /(?=Insufficient version|Timed out getting docker|Unable to find docker version|Failed to parse docker version|Invalid Docker socket|Cannot connect to the Docker daemon|permission denied while trying to connect to the Docker|error while loading shared libraries|client (?:is newer than server|version \S{1,10} is too))/;

const dockerUnusable: Recogniser = {
  phrases: [
    'Could not create DockerContainerizer',
    'Failed to get docker version',
    'Timed out getting docker version',
    'of Docker! Please upgrade',
    'of Docker. Please upgrade',
    "docker version': exited",
    'Cannot connect to the Docker daemon',
    'while trying to connect to the Docker daemon',
    'docker: not found',
    'docker: command not found',
    'docker: error while loading shared',
    'client is newer than server',
  ],
  read(message) {
    const { text } = message;
    if (text.includes('mounted cgroups hierarchy')) return;
    const command = captured(/Failed to (?:execute |run )?'([^']{0,200}docker[^']{0,200})'/, text);
    const cause =
      causeAfter(DOCKER_CAUSE, text) ??
      captured(/(docker: (?:command )?not found)/, text) ??
      (command ? undefined : causeAfter(/DockerContainerizer: /, text));
    message.say('dockerUnusable', {
      command,
      exitStatus: command ? exitStatusIn(text.slice(text.indexOf(command))) : undefined,
      cause,
    });
  },
};

export const HOST_RECOGNISERS = [flagRejected, cgroupFailure, dockerUnusable];
