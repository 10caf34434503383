// Why containers do not start.
import { captured, causeAfter, containerOf, exitStatusIn } from '../message-parts.js';
import type { Recogniser } from '../recogniser.js';

const started: Recogniser = {
  phrases: ['Starting container ', 'Launching container '],
  read(message) {
    const [, containerId, taskId] =
      /ing container '?([\w.-]{1,120})'? for (?:task|executor) '([^']{1,255})'/.exec(message.text) ?? [];
    if (containerId && taskId) message.say('container', { containerId, taskId }, containerId);
  },
};

const queued: Recogniser = {
  phrases: ["Queued task '", "Queuing task '"],
  read(message) {
    const [, taskId, executorId] = / task '([^']{1,255})' for executor '{0,2}([^\s']{1,255})/.exec(message.text) ?? [];
    if (taskId && executorId && taskId !== executorId) message.say('queuedTask', { taskId, executorId }, taskId);
  },
};

const endedByAgent: Recogniser = {
  phrases: ['from @0.0.0.0:0'],
  read(message) {
    const taskId = /TASK_(?:FAILED|LOST)/.test(message.text) ? message.subject.taskId : undefined;
    if (taskId) message.say('endedByAgent', { taskId }, taskId);
  },
};

const noContainerizer: Recogniser = {
  phrases: [
    'enabled containerizers',
    'could create a container for',
    'Unsupported container image type',
    'unsupported containerizer',
  ],
  read(message) {
    const { text } = message;
    const enabled = captured(/containerizers \(([^)]{1,80})\)|unsupported containerizer: ([\w,]{1,80})/, text);
    const lacks = text.includes('container image type') ? 'image provider' : undefined;
    message.say('noContainerizer', { ...containerOf(message), enabled, lacks });
  },
};

const unknownContainer: Recogniser = {
  phrases: ['executor termination: unknown container'],
  read: (message) => message.say('unknownContainer', containerOf(message)),
};

const registrationTimeout: Recogniser = {
  phrases: ['did not register within', 'EXECUTOR_REGISTRATION_TIMEOUT', 'Executor registration timed out'],
  read(message) {
    // The flag's variable ends like the reason, and masters say the same of agents.
    if (!/xecutor[^]{0,400}did not register|REASON_EXECUTOR_REG|registration timed out/.test(message.text)) return;
    const timeout = captured(/did not register within (\d[\d.]{0,20} ?[a-z]{1,7})/, message.text);
    const taskId = captured(/Terminating executor '?([^\s']{1,255})/, message.text);
    const of = containerOf(message);
    message.say('registrationTimeout', { ...of, taskId: of.taskId ?? taskId, timeout });
  },
};

const interrupted: Recogniser = {
  phrases: [
    'in PULLING state',
    'in FETCHING state',
    'in PROVISIONING state',
    'destroyed while pulling',
    'destroyed while fetching',
    'destroyed during provisioning',
    'destroyed during fetching',
  ],
  read(message) {
    const stage = /FETCHING state|(?:while|during) fetching/.test(message.text) ? 'fetching' : 'pulling';
    message.say('launchInterrupted', { ...containerOf(message), stage });
  },
};

const fetchStarted: Recogniser = {
  phrases: ["Fetching URI '"],
  read(message) {
    const uri = captured(/Fetching URI '([^']{1,2000})'/, message.text);
    if (uri) message.say('fetchStarted', { uri }, uri);
  },
};

const FETCHED = /Failed to fetch:? '([^']{1,2000})'|Failed to fetch: ((?:\w{1,10}:\/)?\/[^\s']{1,2000})/;
const FETCH_ERROR =
  /(?=Error downloading resource|HDFS copyToLocal failed|Failed to create HDFS client|Failed to extract[ :]+(?:archive|command|')|Failed to copy '|Failed to copy with command|A relative path was passed|Could not determine size of cache file)/;

const fetchFailure: Recogniser = {
  phrases: [
    "Failed to fetch '",
    'Failed to fetch: ',
    'Failed to fetch all URIs',
    'Failed to fetch URIs',
    'Failed to run mesos-fetcher',
    'Error downloading resource',
    'HDFS copyToLocal failed',
    'A relative path was passed',
  ],
  read(message) {
    const { text } = message;
    const uri = captured(FETCHED, text);
    const cause = causeAfter(/Failed to fetch '[^']{1,2000}': /, text) ?? causeAfter(FETCH_ERROR, text);
    const exit = captured(
      /URIs for container[^:]{0,80}: ?((?:exit|terminated)[a-z ]{1,20}(?:\d{1,5}|[A-Z]\w{1,20}))|with exit status: (\d{1,5})/,
      text,
    );
    // A master also "fails to fetch" its registry.
    const isOfUri = uri === undefined ? cause !== undefined || /URIs|mesos-fetcher/.test(text) : /[/.]/.test(uri);
    if (isOfUri) message.say('fetchFailure', { ...containerOf(message), uri, cause, exit });
  },
};

const IMAGE_NAMED = [
  /docker(?:\.exe)? (?:-H \S{1,200} |--config[= ]\S{1,300} )?pull ([^\s'"]{1,400})(?=['"])/,
  /(?:Unable to find image|archive for image|Failed to (?:pull|provision|get) (?:docker )?image) '([^']{1,400})'/,
  /(?:pull access denied for|manifest for|Error: image) ([^\s,]{1,400})/,
];
const MANIFEST = /\/\/([^/\s']{1,255})\/v2\/([^\s']{1,300}?)\/manifests\/([^\s']{1,200})/;
const PULL_FAILED =
  /Failed to (?:run )?'[^']{0,400}docker[^']{0,400} pull |pull access denied|manifest for \S{1,400} not found|Error: image \S{1,400} not found|when trying to (?:get the manifest|download the (?:manifest|blob))|Failed to (?:pull|provision|get) (?:docker )?image|archive for image|Failed to perform 'curl'|toomanyrequests|Unexpected HTTP response[^]{0,300}(?:manifest|auth token|blob)/;
const PULL_CAUSE = [
  /stderr ?= ?'?/,
  /(?=Unexpected HTTP response|Failed to perform 'curl'|Failed to find archive|Unsupported manifest|Error response from daemon|pull access denied|Error: image |manifest for |toomanyrequests)/,
  /Failed to (?:pull|provision|get) (?:docker )?image(?: '[^']{1,400}')?: /,
];

function imageIn(text: string): string | undefined {
  const [, registry, name, tag] = MANIFEST.exec(text) ?? [];
  const ofManifest = tag && `${registry?.replace(/:443$/, '')}/${name}${tag.includes(':') ? '@' : ':'}${tag}`;
  return IMAGE_NAMED.map((pattern) => captured(pattern, text)).find(Boolean) ?? ofManifest;
}

const pullFailure: Recogniser = {
  phrases: [
    "Failed to 'docker",
    "Failed to run '",
    "Failed to '/",
    'pull access denied',
    'manifest for ',
    'Error: image ',
    'Unexpected HTTP response',
    'Failed to pull ',
    'Failed to provision ',
    'archive for image',
    "Failed to perform 'curl'",
    'toomanyrequests',
    'Unsupported manifest MIME',
  ],
  read(message) {
    const { text } = message;
    if (!PULL_FAILED.test(text) && !text.includes('Unsupported manifest MIME')) return;
    const cause = PULL_CAUSE.map((lead) => causeAfter(lead, text)).find(Boolean);
    message.say('pullFailure', {
      ...containerOf(message),
      image: imageIn(text),
      cause,
      exitStatus: exitStatusIn(text),
    });
  },
};

const USER_NAMED =
  /(?:user information for|No such user|Failed to get the (?:uid|gid|supplementary gids) of user|os::su\(\)` for user|Failed to change user to) \\?'([^'\\]{1,80})|chown: invalid (?:user|spec): [`']?([\w.$@-]{1,80})|[Uu]nable to find user ([\w.$@-]{1,80})|getpwnam\(\): name not found: '?([\w.$@-]{1,80})/;

const unknownUser: Recogniser = {
  phrases: [
    'get user information for',
    'No such user',
    'Failed to get the uid of user',
    'Failed to get the gid of user',
    'os::su()` for user',
    'Failed to change user to',
    'chown: invalid ',
    'nable to find user ',
    'getpwnam(): name not found',
    'as a nonexistent user',
    ': unknown user',
  ],
  read(message) {
    const { text } = message;
    const user = captured(USER_NAMED, text);
    // An agent that is not root fails in the same words for a user who does exist.
    if (/Operation not permitted|Failed to set [gu]id/.test(text) && !text.includes('No such user')) return;
    if (user ?? /nonexistent user|get[gu]id: unknown user/.test(text))
      message.say('unknownUser', { ...containerOf(message), user });
  },
};

export const CONTAINER_RECOGNISERS = [
  started,
  queued,
  endedByAgent,
  noContainerizer,
  unknownContainer,
  registrationTimeout,
  interrupted,
  fetchStarted,
  fetchFailure,
  pullFailure,
  unknownUser,
];
