// Containers that the agent could not start, or gave up waiting for.
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { agentFlag } from '../lookups.js';
import { idStemOf, containerName, incidentsOf } from './incidents.js';

function containerizerAdvice(enabled: string | undefined): [why: string, fix: string] {
  const names = enabled?.split(',') ?? [];
  const both =
    'Start the agent with --containerizers=docker,mesos (MESOS_CONTAINERIZERS, or /etc/mesos-slave/containerizers in the packages)';
  const unknown = names.find((name) => name !== 'docker' && name !== 'mesos');
  if (unknown) return [`--containerizers names '${unknown}', which is no containerizer`, `${both}.`];
  if (!names.includes('docker'))
    return [
      `it most likely needs the docker containerizer, and the agent enables ${enabled ? `only ${enabled}` : 'none that can run it'}`,
      `${both}, with Docker installed.`,
    ];
  if (!names.includes('mesos'))
    return [
      'it has no Docker image, so it needs the mesos containerizer, and the agent enables only docker',
      `${both}.`,
    ];
  return [
    `neither of the agent's --containerizers (${enabled}) takes its container`,
    "Check the type and the image in the task's ContainerInfo.",
  ];
}

function* suspectedContainerizers(facts: Facts): Generator<Conclusion> {
  const enabled = agentFlag(facts, 'containerizers');
  if (enabled === undefined || enabled.includes('docker')) return;
  const [why, fix] = containerizerAdvice(enabled);
  for (const incident of incidentsOf(facts, facts.of('unknownContainer'))) {
    const summary = `${containerName(incident)} failed with 'unknown container', which suggests that no containerizer took it: ${why}.`;
    yield { severity: 'warning', summary, fix, from: incident.from, about: why };
  }
}

function* missingContainerizers(facts: Facts): Generator<Conclusion> {
  if (facts.of('noContainerizer').length === 0) yield* suspectedContainerizers(facts);
  for (const incident of incidentsOf(facts, facts.of('noContainerizer'), 'enabled')) {
    const [why, fix] =
      incident.lacks === 'image provider'
        ? [
            'it asks the mesos containerizer for an image, and the agent has no provider of such images',
            'Start the agent with --image_providers=docker and --isolation=filesystem/linux,docker/runtime, or give the task a DOCKER container and the agent --containerizers=docker,mesos.',
          ]
        : containerizerAdvice(incident.enabled ?? agentFlag(facts, 'containerizers'));
    yield { summary: `${containerName(incident)} cannot start: ${why}.`, fix, from: incident.from, about: why };
  }
}

const RAISE = 'Raise --executor_registration_timeout on the agents (to 10mins, say)';
const WHILE = {
  pulling: ['Its image was still being pulled.', `${RAISE}, or pull the image onto them beforehand.`],
  fetching: ['Its URIs were still being fetched.', `${RAISE}, or have the URIs cached or served from nearby.`],
  unknown: [
    'In Apache Mesos, that time includes pulling its image and fetching its URIs.',
    `${RAISE} if those are slow. Otherwise read the sandbox's stderr: the executor may have failed to start, or to reach the agent.`,
  ],
} as const;

function* registrationTimeouts(facts: Facts): Generator<Conclusion> {
  const interruptions = incidentsOf(facts, facts.of('launchInterrupted'));
  const timeouts = incidentsOf(facts, facts.of('registrationTimeout'));
  const configured = agentFlag(facts, 'executor_registration_timeout');
  for (const incident of timeouts) {
    const { executorId, timeout = configured } = incident;
    const during = interruptions.find((each) => !each.executorId || !executorId || each.executorId === executorId);
    const [state, fix] = WHILE[during?.stage ?? 'unknown'];
    yield {
      summary: `${containerName(incident)} was ended because its executor did not register within ${timeout ?? "the agent's timeout (1mins by default)"}. ${state}`,
      fix,
      from: [...incident.from, ...(during?.from ?? [])],
      about: idStemOf(incident),
    };
  }
  if (timeouts.length > 0 || facts.of('pullFailure').length > 0) return;
  for (const incident of interruptions.filter(({ stage }) => stage === 'pulling')) {
    yield {
      severity: 'warning',
      summary: `${containerName(incident)} was destroyed while its image was being pulled. Unless it was killed, this suggests that the executor registration timeout (${configured ?? '1mins by default'}) ran out.`,
      fix: WHILE.pulling[1],
      from: incident.from,
      about: idStemOf(incident),
    };
  }
}

function* unknownUsers(facts: Facts): Generator<Conclusion> {
  for (const incident of incidentsOf(facts, facts.of('unknownUser'), 'user')) {
    const user = incident.user === undefined ? 'a user' : `the user '${incident.user}'`;
    yield {
      summary: `${containerName(incident)} is to run as ${user}, who does not exist on the agent, or in the image if it has one.`,
      fix: `Create ${incident.user ?? 'that user'} on every agent, or set a user who exists on the framework or the task, or start the agents with --no-switch_user to run every task as the agent's own user.`,
      from: incident.from,
      about: user,
    };
  }
}

export const containerizerNotEnabled: Rule = {
  code: 'containerizer-not-enabled',
  title: 'The agent does not enable the containerizer that a task needs',
  explanation:
    'An agent enables only the mesos containerizer unless it is told otherwise, and its offers do not say so. A task with a Docker container is sent there all the same, and fails at once with an empty sandbox. Start every agent with --containerizers=docker,mesos.',
  stage: 'launching',
  check: missingContainerizers,
};

export const executorRegistrationTimeout: Rule = {
  code: 'executor-registration-timeout',
  title: 'An executor does not register in time',
  explanation:
    "An agent gives an executor one minute to register, and that minute includes pulling the image and fetching the URIs. A large image fails with 'future discarded' or 'Abnormal executor termination', and may work on a later try once its layers are cached. Raise --executor_registration_timeout, or pull images beforehand.",
  stage: 'running',
  check: registrationTimeouts,
};

export const unknownUser: Rule = {
  code: 'unknown-user',
  title: "A task's user does not exist on the agent",
  explanation:
    "A task runs as its own user or its framework's, and a framework that names none gets whoever started the scheduler. If the agent has no such account it cannot hand over the sandbox, and reports 'Failed to chown', sometimes with the reason 'Success'. Create the user, name another, or use --no-switch_user.",
  stage: 'launching',
  explains: ['fetch-failed', 'executor-registration-timeout'],
  check: unknownUsers,
};
