// Accepts that the master turned down for something other than their amounts.
import { type FactTypes, keyOf } from '../../../facts/facts.js';
import type { Message, Recogniser } from '../recogniser.js';
import { textFormatFields } from '../text-format.js';
import { historyOf } from './offer-traffic.js';

const ID = String.raw`([\w.-]{0,254}\w)`;
const STALE = new RegExp(
  String.raw`(?<!nverse )(?:Offer|accept of offer) '?${ID}'? (?:since it )?is no longer valid|an unknown offer ${ID}`,
);
const TWO_AGENTS = new RegExp(String.raw`Offer ${ID} uses (?:agent|slave) ${ID}(?: and (?:agent|slave) ${ID})?`);
const TWO_ROLES = new RegExp(
  String.raw`Offer ${ID} uses role '([^' ]{1,255})'? but another is using role '([\w./*-]{1,255})`,
);

const lastAnnounced = (): { taskId?: string } => ({});

/** etcd-mesos logs a status's task on one line, and its message on a later one. */
const announcement: Recogniser = {
  phrases: ['state  TASK_ERROR', 'state  TASK_LOST', 'state TASK_ERROR', 'state TASK_LOST'],
  read(message) {
    message.memory(lastAnnounced).taskId = /Status update: task (.{1,255}?) {1,2}is in state/.exec(message.text)?.[1];
  },
};

/** The master and the scheduler may both log one refusal. Each source file gets its own fact, so that a rule can count it once. */
export function sayRefusal<
  Type extends 'staleOffer' | 'mixedOffers' | 'duplicateTask' | 'executorMismatch' | 'shortfall',
>(message: Message, type: Type, told: FactTypes[Type]): void {
  const isSequel = told.taskId === undefined && message.text.startsWith('message: ');
  const fields = isSequel ? { ...told, ...message.memory(lastAnnounced) } : told;
  message.say(type, fields, `${message.file} ${keyOf(fields)}`);
}

const staleOffer: Recogniser = {
  phrases: ['no longer valid', 'an unknown offer', 'REASON_INVALID_OFFERS'],
  read(message) {
    const { text, time } = message;
    const [, named, unknown] = STALE.exec(text) ?? [];
    const offerId = named ?? unknown;
    const { taskId } = message.subject;
    if (offerId === undefined) {
      const isBare = text.includes('REASON_INVALID_OFFERS') && !/invalid offers?: \w|Aggregated/.test(text);
      if (isBare) sayRefusal(message, 'staleOffer', { taskId, isGuess: true });
      return;
    }
    const { sentAt, fate, why } = historyOf(message, offerId) ?? {};
    const age = time !== undefined && sentAt !== undefined && time >= sentAt ? time - sentAt : undefined;
    sayRefusal(message, 'staleOffer', { offerId, taskId, age, fate, why, isGuess: named === undefined });
  },
};

const mixedOffers: Recogniser = {
  phrases: ['Aggregated offers must'],
  read(message) {
    const differIn = message.text.includes('the same role') ? 'role' : 'agent';
    const [, offerId, ...values] = (differIn === 'role' ? TWO_ROLES : TWO_AGENTS).exec(message.text) ?? [];
    const { taskId } = message.subject;
    sayRefusal(message, 'mixedOffers', { differIn, values: values.filter(Boolean), offerId, taskId });
  },
};

const duplicateTask: Recogniser = {
  phrases: ['has duplicate ID', 'ID of an unreachable task', 'Duplicate task ', 'existing executor for a command task'],
  read(message) {
    const { text, subject } = message;
    const [, rest = ''] =
      /(?:duplicate ID: |unreachable task: |Duplicate task (?=.{1,260} of framework))'?(.{1,300})/.exec(text) ?? [];
    // An id may have spaces in it, and only the rest of the message can tell where such a one ends.
    const isSubject = subject.taskId !== undefined && (rest === '' || rest.startsWith(subject.taskId));
    const taskId = isSubject ? subject.taskId : /^[^\s'"\\,)]{1,255}/.exec(rest)?.[0];
    const isUnreachable = text.includes('an unreachable task');
    if (taskId) sayRefusal(message, 'duplicateTask', { taskId, frameworkId: subject.frameworkId, isUnreachable });
  },
};

type Differences = FactTypes['executorMismatch']['differences'];

function differencesOf(running: Map<string, string[]>, given: Map<string, string[]>): Differences {
  return [...new Set([...running.keys(), ...given.keys()])].flatMap((path) => {
    const [before = [], after = []] = [running.get(path), given.get(path)];
    if (before.join('\n') === after.join('\n')) return [];
    const field = path.replace(/(?:\.scalar)?\.value$/, '');
    // These may hold secrets under names that no mask would know.
    if (/environment|secret|^data$/.test(path)) return [{ field }];
    const only = (these: string[], those: string[]): string => these.filter((each) => !those.includes(each)).join(', ');
    return [{ field, running: only(before, after), given: only(after, before) }];
  });
}

const executorMismatch: Recogniser = {
  phrases: ['with same ExecutorID', 'is different from executor'],
  read(message) {
    // Inside JSON or a printed status, the message is escaped.
    const escaped = message.text.replaceAll(/\\{1,2}n/g, ' ');
    const text = /value: \\/.test(escaped) ? escaped.replaceAll(/\\(["'\\])/g, '$1') : escaped;
    const [, first = '', second] = text.split(/(?:Existing|Task's|-) ExecutorInfo:/);
    const [running, given] = [textFormatFields(first), textFormatFields(second ?? '')];
    const [, named] = /(?:different from executor|same ExecutorID) '([^']{1,255})'/.exec(text) ?? [];
    const [, fields] = /They differ in: ([\w, ]{1,500})/.exec(text) ?? [];
    const isWhole = second?.includes('-----') ?? false;
    const differences = fields
      ? fields.split(',').map((field) => ({ field: field.trim() }))
      : differencesOf(new Map([...running].filter(([path]) => isWhole || given.has(path))), given);
    const executorId = named ?? (running.get('executor_id.value') ?? given.get('executor_id.value'))?.[0];
    sayRefusal(message, 'executorMismatch', { executorId, taskId: message.subject.taskId, differences });
  },
};

export const REFUSED_ACCEPT_RECOGNISERS = [announcement, staleOffer, mixedOffers, duplicateTask, executorMismatch];
