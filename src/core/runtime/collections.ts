/** The value at `key`, made and stored first if there is none. */
export function ensure<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** As `{ ...original, ...changes }`. In Node 20 a spread that adds keys is many times slower, as is all that reads its result. */
export function changed<T extends object>(original: T, changes: Partial<T>): T {
  return Object.assign({}, original, changes);
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) ensure(groups, keyOf(value), () => []).push(value);
  return groups;
}

/** How many items pass `isBefore`, in a list where those come first. */
export function partitionPoint<T>(items: readonly T[], isBefore: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Remembers the latest `capacity` entries, oldest first. */
export class BoundedMap<K, V> extends Map<K, V> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: K, value: V): this {
    this.delete(key);
    super.set(key, value);
    for (const oldest of this.keys()) {
      if (this.size <= this.capacity) break;
      this.delete(oldest);
    }
    return this;
  }
}

/** Remembers what `compute` gave for up to `capacity` keys, and then starts afresh. A result of `undefined` is not remembered. */
export function memoized<K, V>(capacity: number, compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    const value = known.get(key);
    if (value !== undefined) return value;
    const computed = compute(key);
    if (known.size >= capacity) known.clear();
    if (computed !== undefined) known.set(key, computed);
    return computed;
  };
}

/** Remembers the latest `capacity` items, oldest first. */
export class History<T> implements Iterable<T> {
  readonly #items: T[] = [];
  #oldest = 0;

  constructor(private readonly capacity: number) {}

  get size(): number {
    return this.#items.length;
  }

  add(item: T): void {
    if (this.#items.length < this.capacity) {
      this.#items.push(item);
    } else if (this.capacity > 0) {
      this.#items[this.#oldest] = item;
      this.#oldest = (this.#oldest + 1) % this.capacity;
    }
  }

  toArray(): T[] {
    return this.#items.slice(this.#oldest).concat(this.#items.slice(0, this.#oldest));
  }

  [Symbol.iterator](): Iterator<T> {
    return this.toArray().values();
  }
}

/** Remembers at least the latest `capacity` values, and at most twice as many. */
export class RecentSet<T> {
  #newer = new Set<T>();
  #older = new Set<T>();

  constructor(private readonly capacity: number) {}

  has(value: T): boolean {
    return this.#newer.has(value) || this.#older.has(value);
  }

  add(value: T): void {
    if (this.#newer.size >= this.capacity) [this.#older, this.#newer] = [this.#newer, new Set()];
    this.#newer.add(value);
  }
}

/** A JSON object: neither a list nor `null`. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
