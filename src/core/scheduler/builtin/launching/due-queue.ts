// The tasks that are due and wait for an offer, in lines of those that any one offer suits equally well.
import type { TaskInfo } from '../../../protocol/messages.js';
import { partitionPoint } from '../../../runtime/collections.js';
import type { OfferedHost } from '../../matching/hosts.js';
import type { TaskNeeds } from '../../matching/needs.js';
import type { Placed } from '../../matching/placement.js';
import type { Siblings } from '../../matching/siblings.js';
import type { Outlook } from './unavailability.js';

export interface PlannedLaunch {
  readonly info: TaskInfo;
  /** Nothing has changed until this is called. */
  commit(): void;
}

export interface Waiter {
  /** Waiters that share it have the same needs, priority, siblings and outlooks. */
  readonly line: string;
  /** Waiters that share it are each other's siblings, even in different lines. */
  readonly family: string;
  readonly needs: TaskNeeds;
  readonly priority: number;
  readonly dueAt: number;
  /** The agents that will do, the best first. */
  readonly outlooks: readonly Outlook[];
  siblings(): Siblings;
  plan(placed: Placed<OfferedHost>): PlannedLaunch;
}

export interface Line {
  readonly waiters: Set<Waiter>;
  /** Less urgent tasks are kept off this agent, so that the first in this line gets all that comes free there. */
  guardedAgentId?: string;
}

interface Cursor {
  readonly line: Line;
  readonly rest: Iterator<Waiter, undefined>;
  readonly waiter: Waiter;
  readonly urgency: number;
}

/** It grows with the wait, so that no priority is too low to be served in the end. */
function urgencyOf({ dueAt, priority }: Waiter, now: number): number {
  return Math.max(now - dueAt, 1) * priority;
}

function insertInOrder(cursors: Cursor[], cursor: Cursor): void {
  const place = partitionPoint(cursors, ({ urgency }) => urgency < cursor.urgency);
  cursors.splice(place, 0, cursor);
}

export class DueQueue {
  readonly #lines = new Map<string, Line>();

  /** `onChange` is told whether offers that were of no use before may be now. */
  constructor(private readonly onChange: (mayUseDeclined: boolean) => void) {}

  get isEmpty(): boolean {
    return this.#lines.size === 0;
  }

  get size(): number {
    return [...this.#lines.values()].reduce((sum, { waiters }) => sum + waiters.size, 0);
  }

  wants(role: string): boolean {
    return [...this.#lines.values()].some(({ waiters }) => waiters.values().next().value?.needs.role === role);
  }

  add(waiter: Waiter): void {
    const line = this.#lines.get(waiter.line);
    if (line) return void line.waiters.add(waiter);
    this.#lines.set(waiter.line, { waiters: new Set([waiter]) });
    this.onChange(true);
  }

  remove(waiter: Waiter): void {
    const line = this.#lines.get(waiter.line);
    if (!line?.waiters.delete(waiter) || line.waiters.size > 0) return;
    this.#lines.delete(waiter.line);
    this.onChange(line.guardedAgentId !== undefined);
  }

  /** Offers each waiter to `place`, the most urgent first. Once one is not placed, the rest of its line is not tried. */
  serve(now: number, place: (waiter: Waiter, line: Line) => boolean): void {
    const advance = (line: Line, rest: Cursor['rest']): Cursor | undefined => {
      const waiter = rest.next().value;
      return waiter && { line, rest, waiter, urgency: urgencyOf(waiter, now) };
    };
    const heads = [...this.#lines.values()].flatMap((line) => advance(line, line.waiters.values()) ?? []);
    // The most urgent is last, and of equals the one that came first.
    const cursors = heads.sort((a, b) => b.urgency - a.urgency).reverse();
    for (let cursor = cursors.pop(); cursor; cursor = cursors.pop()) {
      const next = place(cursor.waiter, cursor.line) && advance(cursor.line, cursor.rest);
      if (next) insertInOrder(cursors, next);
    }
  }
}
