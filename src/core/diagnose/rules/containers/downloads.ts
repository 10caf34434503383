// Files and images that a container needs and did not get.
import { type App, isApp } from '../../../scheduler/apps/app.js';
import type { OfContainer } from '../../facts/containers.js';
import type { Facts } from '../../facts/facts.js';
import type { Conclusion, Rule } from '../../finding.js';
import { adviceFor, listed } from '../../words.js';
import { mayBeSame } from '../apps/declines.js';
import { idStemOf, containerName, incidentsOf } from './incidents.js';

/** A status message seldom says what was wanted, but the app's definition does. */
function definedApp(apps: readonly App[], { taskId }: OfContainer): App | undefined {
  return taskId === undefined ? undefined : apps.find(({ id }) => mayBeSame(id, taskId));
}

function appsIn(facts: Facts): App[] {
  return facts
    .of('definition')
    .map(({ workload }) => workload)
    .filter(isApp);
}

const LOCAL_PATH = "A local path must exist on every agent, and be readable by the task's user.";
const FETCH_ADVICE = [
  [/task's disk limit/, "Raise the task's disk, which must hold both an archive and what it unpacks to."],
  [/leads (?:outside|through)/, 'Keep output_file, and every entry and link of an archive, within the sandbox.'],
  [/agent does not support/, 'Serve the file over HTTP, or put it on every agent and give its path.'],
  [/no space left|disk quota/i, "Free space on the disk of the agent's --work_dir."],
  [
    /code:? 40[13]\b/,
    'The server refuses the agent: make the file readable to it, or give a URI that carries credentials.',
  ],
  [/code:? (?:404|410|550)\b/, 'Nothing is there: correct the URI, or publish the file at it.'],
  [/code:? 5\d\d\b/, 'The server or a proxy is failing: mend it, or serve the file from elsewhere.'],
  [/resolve (?:host|proxy)/i, "Correct the host's name, or the agent's DNS and proxy settings."],
  [/SSL|certificate/i, "Add the server's CA to the agent's trusted certificates, or renew the server's certificate."],
  [
    /connect|time(?:d )?out/i,
    'Check that the server is up, and that the agent can reach it through any firewall or proxy.',
  ],
  [
    /hadoop|HDFS/i,
    'Check the path, and install a working hadoop client on the agent, on its PATH or under --hadoop_home.',
  ],
  [
    /extract/i,
    'Check that the file is a whole archive of the kind that its name says, and that the agent has tar and unzip; or turn extract off.',
  ],
  [/relative path/, 'Give an absolute path or a URL, or set --frameworks_home.'],
  [/copy|No such file|Permission denied/i, LOCAL_PATH],
] as const;

function* failedFetches(facts: Facts): Generator<Conclusion> {
  const started = facts.of('fetchStarted');
  const apps = appsIn(facts);
  const hasTimedOut = facts.of('registrationTimeout').length > 0;
  const incidents = incidentsOf(facts, facts.of('fetchFailure'), 'uri');
  for (const incident of incidents.sort((a, b) => Number(!a.cause) - Number(!b.cause))) {
    const { cause, exit, origin, firstSeen } = incident;
    // The agent kills a fetcher that is still at work when the executor's time is up.
    if (hasTimedOut && !cause && /Killed|\b9$/.test(exit ?? '')) continue;
    const defined = [...new Set(definedApp(apps, incident)?.fetch.map((each) => each.uri))];
    const uri =
      incident.uri ??
      started.findLast((each) => each.origin === origin && each.firstSeen < firstSeen)?.uri ??
      (defined.length === 1 ? defined[0] : undefined);
    const unknown = `one of its URIs${defined.length > 0 ? `, which are ${listed(defined)}` : ''}`;
    const status = exit ? ` (${/^\d/.test(exit) ? 'exit status ' : ''}${exit})` : '';
    yield {
      summary: `${containerName(incident)} did not start because the fetcher could not get ${uri ?? unknown}${cause ? `: ${cause}` : status}.`,
      fix:
        adviceFor(cause, FETCH_ADVICE) ??
        `The sandbox's stderr has the fetcher's own error. ${/^(?:file:|\/)/.test(uri ?? '') ? LOCAL_PATH : "Try each of the task's URIs from that agent, as the task's user."}`,
      from: incident.from,
      about: uri ?? idStemOf(incident),
    };
  }
}

const CREDENTIALS =
  'give registry credentials with --docker_config on the agent, or a docker.tar.gz with .docker/config.json among the URIs of the task';
const PULL_ADVICE = [
  [
    /no space left|disk quota/i,
    "Free space where the agent keeps images: Docker's data root ('docker system prune'), or --docker_store_dir.",
  ],
  [/execvpe on path 'curl'/, 'Install curl where the agent runs: the Mesos containerizer pulls images with it.'],
  [/toomanyrequests|429 Too|rate limit/i, `The registry is limiting pulls: use a mirror, or ${CREDENTIALS}.`],
  [
    /x509|certificate|insecure.registry|HTTP response to HTTPS|SSL|tls:/i,
    "Put the registry's CA in /etc/docker/certs.d on the agent, or list it under Docker's --insecure-registry.",
  ],
  [
    /no such host|resolve host|dial tcp|time(?:d )?out|refused|unreachable/i,
    "Check the registry's name, and that the agent can reach it through any firewall or proxy.",
  ],
  [
    /unauthori[sz]ed|authenticat|basic auth|\b40[13]\b/i,
    `The registry wants a login: ${CREDENTIALS}. Check the name and tag too.`,
  ],
  [
    /MIME type|schema/i,
    'This agent cannot read that kind of manifest: push the image in Docker format, or upgrade the agent.',
  ],
  [/archive for image/, "Put the image's tar file in the directory that --docker_registry names."],
] as const;

function* failedPulls(facts: Facts): Generator<Conclusion> {
  const apps = appsIn(facts);
  for (const incident of incidentsOf(facts, facts.of('pullFailure'), 'image')) {
    const { image = definedApp(apps, incident)?.container?.image, cause, exitStatus } = incident;
    yield {
      summary: `${containerName(incident)} did not start because ${image ? `the image ${image}` : 'its image'} could not be pulled${exitStatus ? ` (exit status ${exitStatus})` : ''}${cause ? `: ${cause}` : ''}.`,
      fix:
        adviceFor(cause, PULL_ADVICE) ??
        `Check the name and tag with 'docker pull${image ? ` ${image}` : ''}' on the agent. A private image also looks missing: ${CREDENTIALS}.`,
      from: incident.from,
      about: image ?? idStemOf(incident),
    };
  }
}

export const fetchFailed: Rule = {
  code: 'fetch-failed',
  title: "One of a task's URIs cannot be fetched",
  explanation:
    "The agent downloads a task's URIs before it starts the task. If one fails, the scheduler hears only 'Failed to fetch all URIs' and an exit status. Which URI, and why, is in the sandbox's stderr: a 404, a name that does not resolve, a local file that this agent lacks, a missing hadoop client or a broken archive.",
  stage: 'launching',
  check: failedFetches,
};

export const imagePullFailed: Rule = {
  code: 'image-pull-failed',
  title: "A task's image cannot be pulled",
  explanation:
    "The registry did not hand over the image. Registries answer 'not found' both for a wrong name or tag and for a private image without credentials, and a login in your own shell does not count for the agent. Check the name, then the credentials, then the agent's way to the registry.",
  stage: 'launching',
  check: failedPulls,
};
