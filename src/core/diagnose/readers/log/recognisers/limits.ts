// Memory and disk that ran out.
import { captured, containerOf } from '../message-parts.js';
import type { Recogniser } from '../recogniser.js';

/** An agent logs its usage every minute, and anything lower is of no interest. */
const NOTABLE_DISK_PERCENT = 90;

const memoryLimit: Recogniser = {
  phrases: [
    'Memory limit exceeded',
    'OOM detected for container',
    'has reached its limit for resource',
    'REASON_CONTAINER_LIMITATION_MEMORY',
    'REASON_CONTAINER_MEMORY_REQUEST_EXCEEDED',
    'REASON_MEMORY_LIMIT',
    'OOMKilled": true',
    'OOMKilled":true',
  ],
  read(message) {
    const { text } = message;
    const reached = captured(/its limit for resource (.{0,300})/, text);
    if (reached !== undefined && !/\bmem\b/.test(reached)) return;
    const limit = captured(/exceeded: Requested:? (\d[\d.]{0,20} ?[KMGT]?B)/, text);
    const used = captured(/(?:Maximum )?Used:? (\d[\d.]{0,20} ?[KMGT]?B)/, text);
    // The resource in this line is what was in use, which at that moment is the limit.
    const amount = reached && captured(/mem(?:\([^)]{0,80}\)){0,2}:(\d{1,12})|"value": ?(\d{1,12})/, reached);
    message.say('outOfMemory', { ...containerOf(message), limit, used: used ?? (amount && `${amount}MB`) });
  },
};

function sizeOf(kilobytes: string | undefined): string | undefined {
  return kilobytes && `${Math.round(Number(kilobytes) / 1024)}MB (${kilobytes}kB)`;
}

const kernelKill: Recogniser = {
  phrases: [
    'killed as a result of limit of',
    'memory: usage ',
    'ut of memory: Kill',
    'oom-kill:constraint',
    'invoked oom-killer',
  ],
  read(message) {
    const { text } = message;
    const [, used, limit] = /memory: usage (\d{1,20})kB, limit (\d{1,20})kB/.exec(text) ?? [];
    if (!limit && !/killed as a result|of memory: Kill|oom-kill/.test(text)) return;
    const ofDocker = captured(/\/docker[/-]([\da-f]{12})/, text);
    const { taskId, containerId = ofDocker } = containerOf(message);
    message.say('outOfMemory', {
      taskId,
      containerId,
      limit: sizeOf(limit),
      used: sizeOf(used),
      process: captured(/Kill(?:ed)? process \d{1,10} \(([^)]{1,40})\)|,task=([^,]{1,40}),/, text),
      isOfHost: /Out of memory: Kill|CONSTRAINT_NONE/.test(text) || undefined,
    });
  },
};

const killedBySignal: Recogniser = {
  phrases: ['exited with status 137', 'terminated with signal Killed'],
  read(message) {
    const { text } = message;
    if (text.includes('TASK_FAILED') && !/health|Failed to /i.test(text))
      message.say('outOfMemory', { ...containerOf(message), isSuspected: true });
  },
};

const NO_SPACE = /[Nn]o space left on device|[Dd]isk quota exceeded|There is not enough space on the disk/;
const PATH = /(?<=^|[\s'"(=])(?:\/|[A-Z]:\\)[^\s'":,]{2,1000}/g;

const noSpace: Recogniser = {
  phrases: ['o space left on device', 'isk quota exceeded', 'not enough space on the disk'],
  read(message) {
    const { text, component } = message;
    const match = NO_SPACE.exec(text);
    if (!match) return;
    const near = text.slice(Math.max(match.index - 1200, 0), match.index);
    const after = captured(/^, \w{1,12} '([^']{1,1000})'/, text.slice(match.index + match[0].length));
    const path = after ?? near.match(PATH)?.at(-1);
    // The kernel gives the same error when it is out of cgroups, watches or keys.
    if (/cgroup|cpuset|inotify|keyring|session key/.test(near.slice(-300))) return;
    message.say('noSpace', { error: match[0], path, taskId: containerOf(message).taskId, component });
  },
};

const diskUsage: Recogniser = {
  phrases: ['Current disk usage ', 'Current usage '],
  isRoutine: true,
  read(message) {
    const percent = Number(captured(/usage (\d{1,3}(?:\.\d{1,6})?)%\. Max allowed age/, message.text));
    if (percent >= NOTABLE_DISK_PERCENT) message.say('diskUsage', { percent });
  },
};

const diskLimit: Recogniser = {
  phrases: [') exceeds quota (', 'REASON_CONTAINER_LIMITATION_DISK'],
  read(message) {
    const [, used, limit] = /usage \(([^)]{1,30})\) exceeds quota \(([^)]{1,30})\)/.exec(message.text) ?? [];
    if (limit ?? message.text.includes('LIMITATION_DISK'))
      message.say('diskLimit', { ...containerOf(message), limit, used });
  },
};

export const LIMIT_RECOGNISERS = [memoryLimit, kernelKill, killedBySignal, noSpace, diskUsage, diskLimit];
