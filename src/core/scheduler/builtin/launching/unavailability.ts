// Ranks agents by when their planned maintenance starts.
import { toMilliseconds } from '../../../protocol/int64.js';
import type { Unavailability } from '../../../protocol/messages.js';
import { HOUR } from '../../../runtime/clock.js';

/** How long an agent can be counted on, from best to worst. */
export const OUTLOOKS = ['staying', 'leaving later', 'leaving soon'] as const;
export type Outlook = (typeof OUTLOOKS)[number];

const SOON = HOUR;

export function outlookOf(window: Unavailability | undefined, now: number): Outlook {
  if (!window) return 'staying';
  const start = toMilliseconds(window.start);
  if (window.duration && start + toMilliseconds(window.duration) <= now) return 'staying';
  return start - now > SOON ? 'leaving later' : 'leaving soon';
}

/** Where it is worth moving to. */
export function betterThan(outlook: Outlook): Outlook[] {
  return OUTLOOKS.slice(0, OUTLOOKS.indexOf(outlook));
}
