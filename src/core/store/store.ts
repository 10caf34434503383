/** No value means that the key is deleted. */
export interface Change {
  readonly key: string;
  readonly value?: Uint8Array;
}

/**
 * What a write must survive. `machine` costs a disk sync, shared by all the writes that wait together;
 * `process` costs none, and is lost only if the machine itself goes down.
 */
export type Durability = 'process' | 'machine';

export interface Store {
  /** Every record whose key starts with `prefix`, by the rest of its key, in key order. */
  read(prefix: string): Promise<Map<string, Uint8Array>>;
  /** All of the changes or none. Writes land, and resolve, in the order they were made. After one fails, all later ones do. */
  write(changes: readonly Change[], durability: Durability): Promise<void>;
  /** Waits for the writes already made. Safe to repeat. */
  close(): Promise<void>;
}

/** Lets a store outlast a full disk. Meanwhile its writes wait, and none is lost. */
export interface Patience {
  /** Resolves when another try is worth while, or rejects to let the write fail. */
  waitForRoom(error: unknown): Promise<void>;
  foundRoom(): void;
}

export async function readRecord(store: Store, key: string): Promise<Uint8Array | undefined> {
  return (await store.read(key)).get('');
}

export function toChanges(records: ReadonlyMap<string, Change['value']>): Change[] {
  return Array.from(records, ([key, value]) => ({ key, value }));
}
