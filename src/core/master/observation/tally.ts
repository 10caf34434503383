import type { TaskState } from '../../protocol/messages.js';
import type { Kind } from '../../resources/kind.js';
import { Quantities } from '../../resources/quantities.js';
import { milliOf } from '../../resources/resource.js';
import type { Resources } from '../../resources/resources.js';

type Change = 1 | -1;

function adjust(quantities: Quantities, { items }: Resources, change: Change): void {
  for (const item of items) {
    const { name, revocable } = item.kind;
    quantities.adjust(revocable ? `${name}_revocable` : name, change * milliOf(item));
  }
}

/** Running totals for the metrics, so that reading them costs the same however many tasks there are. */
export class Tally {
  readonly total = new Quantities();
  readonly used = new Quantities();
  /** How many tasks have each shared volume, by agent and volume. */
  readonly #sharers = new Map<string, number>();
  readonly #tasks = new Map<TaskState, number>();

  tasksIn(state: TaskState): number {
    return this.#tasks.get(state) ?? 0;
  }

  countTask(state: TaskState, change: Change): void {
    this.#tasks.set(state, this.tasksIn(state) + change);
  }

  countTotal(resources: Resources, change: Change): void {
    adjust(this.total, resources, change);
  }

  countUsed(agentId: string, resources: Resources, change: Change): void {
    const counted = resources.filter(({ kind }) => !kind.shared || this.#isFirstOrLast(agentId, kind, change));
    adjust(this.used, counted, change);
  }

  #isFirstOrLast(agentId: string, volume: Kind, change: Change): boolean {
    const key = `${agentId} ${volume.unallocated().key}`;
    const sharers = (this.#sharers.get(key) ?? 0) + change;
    if (sharers > 0) this.#sharers.set(key, sharers);
    else this.#sharers.delete(key);
    return sharers === (change > 0 ? 1 : 0);
  }
}
