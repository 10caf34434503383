import { formatZooKeeperUrl, type ZooKeeperUrl } from '../../flags/zookeeper-url.js';
import { UsageError } from '../../runtime/errors.js';
import { MASTER_STORE } from '../formats.js';
import { toChanges } from '../store.js';
import { openZooKeeperStore } from '../zookeeper/offline-store.js';
import type { Contents } from './backup-file.js';
import type { Place } from './place.js';

export class ZooKeeperPlace implements Place {
  readonly name: string;

  constructor(private readonly url: ZooKeeperUrl) {
    this.name = formatZooKeeperUrl(url);
  }

  /** A mistyped path looks like an empty store, so neither is taken for one. */
  async read(need?: 'stopped'): Promise<Contents | undefined> {
    const records = await this.#records('reading');
    if (records.size === 0) return undefined;
    return { kind: MASTER_STORE, records: need ? await this.#records('writing') : records };
  }

  async replace({ kind, records }: Contents, agree: () => Promise<void>): Promise<void> {
    if (kind !== MASTER_STORE) {
      throw new UsageError('This is the store of a scheduler that runs on its own, and only masters use ZooKeeper.', {
        code: 'WRONG_STORE',
        nextStep: 'Put it in a work directory. Nothing was changed.',
      });
    }
    const store = await openZooKeeperStore(this.url, kind.format, 'writing');
    try {
      const old = await store.read('');
      if (old.size > 0) await agree();
      const removals = [...old.keys()].filter((key) => !records.has(key)).map((key) => ({ key }));
      await store.write([...removals, ...toChanges(records)], 'machine');
    } finally {
      await store.close();
    }
  }

  async #records(purpose: 'reading' | 'writing'): Promise<Map<string, Uint8Array>> {
    const store = await openZooKeeperStore(this.url, MASTER_STORE.format, purpose);
    return store.read('').finally(() => store.close());
  }
}
