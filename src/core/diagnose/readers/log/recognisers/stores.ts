// What our own daemons say of a store that fails its checks.
import type { Recogniser } from '../recogniser.js';

/** One sentence. The next step is printed on the line after it, and is read as part of the same message. */
const DAMAGE = String.raw`(?<damage>.{1,300}?)(?=\.? ?(?:Nothing was changed|Start the agent|Stop every master|"|$))`;

const IN_ZOOKEEPER = new RegExp(String.raw`The store in ZooKeeper is damaged: under (?<path>\S{1,1000}), ${DAMAGE}`);
const IN_DIRECTORY = new RegExp(String.raw`The store in (?<path>.{1,1000}?) is damaged: ${DAMAGE}`);
const OF_RECORDS = new RegExp(
  String.raw`(?:Failed to perform recovery from (?<path>.{1,1000}?)|Recovering in spite of an error): ${DAMAGE}`,
);

const damagedStore: Recogniser = {
  phrases: [' is damaged: ', 'perform recovery from', 'in spite of an error'],
  read(message) {
    const { text } = message;
    const inZooKeeper = IN_ZOOKEEPER.exec(text)?.groups;
    if (inZooKeeper) return message.say('damagedStore', { kind: 'zooKeeper', ...inZooKeeper });
    // An agent wraps the store's own complaint in one of its own.
    const ofAgent = OF_RECORDS.exec(text)?.groups;
    const found = IN_DIRECTORY.exec(text)?.groups ?? ofAgent;
    const isSalvaged = text.includes('in spite of an error');
    if (found) message.say('damagedStore', { kind: ofAgent ? 'agent' : 'embedded', ...found, isSalvaged });
  },
};

export const STORE_RECOGNISERS = [damagedStore];
