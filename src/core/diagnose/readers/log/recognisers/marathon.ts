// Why Marathon passes over offers, in the words of its releases from 0.7 to 1.11.
import { taskPrefixOf } from '../../../../scheduler/apps/app.js';
import type { OfDecline } from '../../../facts/apps.js';
import { withoutRoles } from '../../../words.js';
import { AMOUNT, leftResources, plainAmounts, printedResources } from '../marathon-text.js';
import type { Recogniser } from '../recogniser.js';

const COMPARISON = new RegExp(
  String.raw`\b(cpus?|mem|disk|gpus) (NOT )?SATISFIED \((${AMOUNT}) (?:>|<=) (${AMOUNT})\)`,
  'g',
);
const NEED = new RegExp(String.raw`\b(cpus|mem|disk|gpus)=(${AMOUNT})`, 'g');

function declineIn(text: string): OfDecline {
  const offerId = /(?:Offer (?:ID: )?\[|id \{ value: ")([\w-]{1,100})/.exec(text)?.[1];
  const appId = /(?:for (?:app |run ?[sS]pec |pod )?\[|No matching offer for )([^\]\s]{1,255})/.exec(text)?.[1];
  return { offerId, appId };
}

function acceptedRolesIn(text: string): string[] | undefined {
  return /with roles \{([^}]{1,400})\}/.exec(text)?.[1]?.split(/, ?/);
}

function portsIn(text = ''): number[] {
  return (text.match(/\b\d{1,5}\b(?! dynamic)/g) ?? []).map(Number).filter(Boolean);
}

const amounts: Recogniser = {
  phrases: ['basic resources satisfied', 'NOT SATISFIED'],
  read(message) {
    const { text } = message;
    const compared = Array.from(text.matchAll(COMPARISON), ([, name = '', not, asked, found]) => ({
      name: name === 'cpu' ? 'cpus' : name,
      isShort: not !== undefined,
      asked: Number(asked),
      found: Number(found),
    }));
    const short = compared.filter(({ isShort }) => isShort);
    if (short.length === 0) return;
    const needed = plainAmounts(Object.fromEntries(short.map(({ name, asked }) => [name, asked])));
    const offered = plainAmounts(Object.fromEntries(short.map(({ name, found }) => [name, found])));
    // Mesos makes no offer that has neither cpus nor mem, so they were there under a role that does not count.
    const isAllUncounted = ['cpus', 'mem'].every((name) => needed.scalar(name) > 0 && offered.scalar(name) === 0);
    message.say('amountDecline', { ...declineIn(text), acceptedRoles: acceptedRolesIn(text), needed, isAllUncounted });
    if (!isAllUncounted) message.say('offerTooSmall', { needed, offered, lacking: short.map(({ name }) => name) });
  },
};

/** This line follows every decline, whatever its reason, so only the figures say whether the offer was too small. */
const wholeOffer: Recogniser = {
  phrases: ['Insufficient resources for [', 'No matching offer for '],
  read(message) {
    const { text } = message;
    const [, need = '', wanted] = /\(need (.{0,200}?)ports=(\w{0,20}\([^)]{0,400}\))?/.exec(text) ?? [];
    const [decline, resources] = [declineIn(text), printedResources(text)];
    const hostname = /hostname: "([^"]{1,255})"/.exec(text)?.[1];
    message.say('declinedOffer', { ...decline, hostname, resources, ports: portsIn(wanted) });
    if (!resources) return;
    if (wanted?.includes('required')) {
      const ports = portsIn(wanted).filter((port) => !resources.ranges('ports').has(port));
      if (ports.length > 0 && !resources.ranges('ports').isEmpty) message.say('portDecline', { ...decline, ports });
    }
    const needed = plainAmounts(
      Object.fromEntries(Array.from(need.matchAll(NEED), ([, name = '', amount]) => [name, Number(amount)])),
    );
    // What a line that was cut short does not list may have been there.
    const isShort = (name: string): boolean =>
      resources.scalar(name) > 0 && resources.scalar(name) < needed.scalar(name);
    const lacking = needed.items.map(({ kind }) => kind.name).filter(isShort);
    if (lacking.length > 0)
      message.say('offerTooSmall', {
        wanter: decline.appId,
        needed,
        offered: withoutRoles(resources),
        lacking,
        host: hostname,
      });
  },
};

const leftOver: Recogniser = {
  phrases: ['Matched 0 ops', 'Matched 0 tasks'],
  read(message) {
    const [, offerId, hostname, left] =
      /Finished processing ([\w-]{1,100})(?: from (\S{1,255}))?\. Matched 0 \w{1,5} after \d{1,4} passes\. (.{1,8000}) left/.exec(
        message.text,
      ) ?? [];
    if (left) message.say('declinedOffer', { offerId, hostname, resources: leftResources(left) });
  },
};

const constraints: Recogniser = {
  phrases: ['Constraints for ', 'did not satisfy constraints', 'onflicting constraints are'],
  read(message) {
    const { text } = message;
    const found = text.matchAll(/field: "([^"]{1,255})" operator: (\w{2,10})(?: value: "((?:[^"\\]|\\.){0,400})")?/g);
    const written = Array.from(found, ([, field, operator, value]) =>
      [field, operator, value?.replaceAll('\\\\', '\\')].filter(Boolean).join(':'),
    );
    if (written.length > 0 || /\] not satisfied|did not satisfy/.test(text))
      message.say('constraintDecline', { ...declineIn(text), constraints: written });
  },
};

const ports: Recogniser = {
  phrases: [
    'find host port ',
    'range with host port',
    'ports in offer for',
    'host ports must be present',
    'ports are not available in',
  ],
  read(message) {
    const { text } = message;
    const named = text.matchAll(/host port (\d{1,5})|PortMapping\(\d{1,5},(?:Some\()?(\d{1,5})/g);
    const missing = Array.from(named, ([, port, mapped]) => Number(port ?? mapped)).filter(Boolean);
    message.say('portDecline', { ...declineIn(text), ports: missing, acceptedRoles: acceptedRolesIn(text) });
  },
};

const launch: Recogniser = {
  phrases: [
    'Request Launch',
    'Stop receiving offers for',
    'Processing Launch',
    'Task launch for',
    'Received status update for task',
    'Launching tasks: ',
  ],
  isRoutine: true,
  read(message) {
    const [, task, app] =
      /(?:Request Launch\w{0,20} for (?:task|instance) '|(?:task|instance) \[|update for task (?=\S{1,300}: TASK_(?:STAGING|STARTING|RUNNING))|task_id \{ value: ")([\w.-]{1,255})\.(?:[a-z]{1,10}-)?[\da-f]{8}-|No tasks left to launch\. Stop receiving offers for ([^\s,]{1,255})/.exec(
        message.text,
      ) ?? [];
    const prefix = task ?? (app && taskPrefixOf(app));
    if (!prefix) return;
    const appId = `/${prefix.replaceAll('_', '/')}`;
    message.say('appLaunched', { appId }, appId);
    message.say('offerSufficed', { wanter: appId }, appId);
  },
};

const replacement: Recogniser = {
  phrases: ['For minimumHealthCapacity'],
  read(message) {
    const [, minimumHealthCapacity, appId, stopped] =
      /For minimumHealthCapacity ([\d.]{1,20}) of (\S{1,255}) leave .{1,100}?killing (\d{1,9})/.exec(message.text) ??
      [];
    if (minimumHealthCapacity && appId)
      message.say('replacement', { appId, minimumHealthCapacity, stoppedFirst: Number(stopped) });
  },
};

const rejectedRoles: Recogniser = {
  phrases: ['acceptedResourceRoles can', 'for which we will not receive offers'],
  read(message) {
    const [words] =
      /(?:acceptedResourceRoles can|--default_accepted_resource_roles contains)[^"(]{1,200}/.exec(message.text) ?? [];
    if (words) message.say('rolesRejected', { words: words.replace(/ at .*/, '').replace(/[. ]+$/, '') });
  },
};

export const MARATHON_RECOGNISERS = [
  amounts,
  wholeOffer,
  leftOver,
  constraints,
  ports,
  launch,
  replacement,
  rejectedRoles,
];
