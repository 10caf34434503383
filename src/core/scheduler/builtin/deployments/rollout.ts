// Which instances to stop and how many to start, to get from those that there are to those that are wanted.
import type { RolloutRules } from '../../apps/deployable.js';

export interface Fleet<T> {
  readonly wanted: number;
  /** Of the wanted version, and staying where they are. Each list has those that matter least first. */
  readonly current: readonly T[];
  /** Of the wanted version, on agents that are leaving. */
  readonly moving: readonly T[];
  readonly outdated: readonly T[];
  /** Outdated ones that are being stopped, and still take room. */
  readonly stopping: number;
  readonly isReady: (instance: T) => boolean;
}

export interface Steps<T> {
  readonly surplus: T[];
  readonly moved: T[];
  readonly replaced: T[];
  /** To start, for instances that are missing. */
  readonly missing: number;
  /** To start, for instances that are moving. */
  readonly replacements: number;
}

const first = <T>(count: number, list: readonly T[]): T[] => list.slice(0, Math.max(count, 0));

export function nextSteps<T>(fleet: Fleet<T>, rules: RolloutRules): Steps<T> {
  const { wanted, current, moving, outdated, stopping, isReady } = fleet;
  const unreadyFirst = (list: readonly T[]): T[] => [...list.filter((each) => !isReady(each)), ...list.filter(isReady)];
  const surplus = first(current.length - wanted, unreadyFirst(current));
  const kept = unreadyFirst(current).slice(surplus.length);
  const moved = first(kept.filter(isReady).length + moving.length - wanted, unreadyFirst(moving));
  const stillMoving = unreadyFirst(moving).slice(moved.length);
  const ready = [...kept, ...stillMoving].filter(isReady).length;

  const readyLeast = Math.ceil(wanted * rules.minimumHealthCapacity);
  const serving = outdated.filter(isReady);
  const isHeldBack = rules.keepsOldToTheEnd && ready < wanted;
  const spare = isHeldBack ? 0 : ready + serving.length - readyLeast;
  const replaced = [...outdated.filter((each) => !isReady(each)), ...first(spare, serving)];

  // With no room above what must stay ready, nothing could ever be replaced.
  const totalMost = Math.max(Math.floor(wanted * (1 + rules.maximumOverCapacity)), readyLeast + 1);
  const present = kept.length + stillMoving.length;
  const room = rules.keepsOldToTheEnd ? Infinity : totalMost - present - outdated.length - stopping;
  const missing = Math.max(Math.min(wanted - present, room), 0);
  return { surplus, moved, replaced, missing, replacements: Math.min(stillMoving.length, wanted - kept.length) };
}
