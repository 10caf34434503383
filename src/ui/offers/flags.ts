import { Flags } from '@oclif/core';
import { badValue } from '../../core/flags/bad-value.js';
import { parseDuration } from '../../core/flags/units.js';

function parseHold(text: string): number {
  const hold = parseDuration(text);
  if (hold > 0) return hold;
  throw badValue('A hold of 0 would leave no time to answer.', 'Give a duration such as 500ms or 30s.');
}

/** In milliseconds. */
export const holdFlag = Flags.custom<number>({ helpValue: 'DURATION', parse: async (text) => parseHold(text) });

/** Answers go to the watch and not to a master, but a script may give every command the same cluster. */
export const unusedMasterFlags = {
  context: Flags.string({ hidden: true }),
  master: Flags.string({ hidden: true }),
  credential: Flags.string({ hidden: true }),
};
