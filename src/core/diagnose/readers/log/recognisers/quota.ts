import { Resources } from '../../../../resources/resources.js';
import { withoutRoles } from '../../../words.js';
import { detached } from '../detached.js';
import { resourcesAfter } from '../logged-resources.js';
import type { Recogniser } from '../recogniser.js';

const quotaSet: Recogniser = {
  phrases: ['Updated quota', 'Set quota ', 'Removed quota'],
  read(message) {
    const { text } = message;
    const [, role] = /for role '([^']{1,255})'/.exec(text) ?? [];
    const given = text.includes('Removed quota')
      ? Resources.EMPTY
      : resourcesAfter(/guarantees: |Set quota /, text)?.resources;
    if (role && given) message.say('quota', { role, guarantees: withoutRoles(given) });
  },
};

const heldBack: Recogniser = {
  phrases: ['were held back'],
  isRoutine: true,
  read(message) {
    const [, amounts = '', count] =
      /quota headroom, (.{1,600}?) were held back(?: from (\d{1,9}))?/.exec(message.text) ?? [];
    const resources = count === '0' ? undefined : resourcesAfter(/^/, detached(amounts))?.resources;
    if (resources && !resources.isEmpty)
      message.say('heldBack', { resources, agentCount: count ? Number(count) : undefined });
  },
};

/** Where what is free does not exceed what guarantees need, all of it is held back. */
const headroom: Recogniser = {
  phrases: ['available quota headroom is'],
  read(message) {
    const required = resourcesAfter(/required quota headroom is /, message.text)?.resources;
    const available = resourcesAfter(/available quota headroom is /, message.text)?.resources;
    const resources = available?.filter(
      ({ kind: { name } }) => available.scalar(name) <= (required?.scalar(name) ?? 0),
    );
    if (resources && !resources.isEmpty) message.say('heldBack', { resources });
  },
};

export const QUOTA_RECOGNISERS = [quotaSet, heldBack, headroom];
