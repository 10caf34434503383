// Stores what has changed, once a turn, and holds back whatever is to be said until then. So nobody hears of a task,
// or has an update acknowledged, that a crash could make us forget.
import { type Clock, coalesced } from '../../../runtime/clock.js';
import { UserError } from '../../../runtime/errors.js';
import { SCHEDULER_FORMAT_KEY, SCHEDULER_PREFIX } from '../../../store/keys.js';
import type { Change, Store } from '../../../store/store.js';
import type { AppRecord, DeploymentRecord, FrameworkRecord, RunRecord, TaskRecord, VersionRecord } from './records.js';

const FORMAT = 1;

interface Records {
  framework: FrameworkRecord;
  app: AppRecord;
  version: VersionRecord;
  deployment: DeploymentRecord;
  run: RunRecord;
  task: TaskRecord;
}

export type Stored = { readonly [Sort in keyof Records]: Records[Sort][] };

const keyOf = (sort: keyof Records, id: string): string => `${SCHEDULER_PREFIX}${sort}/${id}`;

async function checkFormat(store: Store): Promise<void> {
  const [stored] = (await store.read(SCHEDULER_FORMAT_KEY)).values();
  const format = stored && Buffer.from(stored).toString();
  if (format === undefined || format === String(FORMAT)) return;
  throw new UserError(`The scheduler's state has the format ${format}, and this release reads ${FORMAT}.`, {
    code: 'STORE_FORMAT_UNKNOWN',
    nextStep: 'Run the release that wrote it or a later one. Nothing was changed.',
  });
}

export async function loadRecords(store: Store): Promise<Stored> {
  await checkFormat(store);
  const all = async <Sort extends keyof Records>(sort: Sort): Promise<Records[Sort][]> =>
    [...(await store.read(keyOf(sort, ''))).values()].map(
      (bytes) => JSON.parse(Buffer.from(bytes).toString()) as Records[Sort],
    );
  return {
    framework: await all('framework'),
    app: await all('app'),
    version: await all('version'),
    deployment: await all('deployment'),
    run: await all('run'),
    task: await all('task'),
  };
}

export class Ledger {
  readonly #changed = new Map<string, unknown>();
  readonly #flushSoon: () => void;
  #afterwards: (() => void)[] = [];
  #lastWrite = Promise.resolve();
  #hasFormat = false;
  #isClosed = false;

  constructor(
    private readonly store: Store,
    clock: Clock,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.#flushSoon = coalesced(clock, () => this.#flush());
  }

  /** The record is stored as it is at the end of this turn. */
  put<Sort extends keyof Records>(sort: Sort, record: Records[Sort]): void {
    this.#changed.set(keyOf(sort, record.id), record);
    this.#flushSoon();
  }

  remove(sort: keyof Records, id: string): void {
    this.#changed.set(keyOf(sort, id), undefined);
    this.#flushSoon();
  }

  /** Actions run in the order in which they were given. If a write fails, none does. */
  onceStored(action: () => void): void {
    this.#afterwards.push(action);
    this.#flushSoon();
  }

  close(): void {
    this.#isClosed = true;
  }

  #flush(): void {
    if (this.#isClosed) return;
    const [changes, actions] = [this.#takeChanges(), this.#afterwards];
    this.#afterwards = [];
    if (changes.length > 0) this.#lastWrite = this.store.write(changes, 'machine');
    this.#lastWrite
      .then(() => {
        for (const action of actions) if (!this.#isClosed) action();
      })
      .catch(this.onFailure);
  }

  #takeChanges(): Change[] {
    if (this.#changed.size > 0 && !this.#hasFormat) {
      this.#changed.set(SCHEDULER_FORMAT_KEY, FORMAT);
      this.#hasFormat = true;
    }
    const changes = [...this.#changed].map(([key, record]) => ({
      key,
      value: record === undefined ? undefined : Buffer.from(JSON.stringify(record)),
    }));
    this.#changed.clear();
    return changes;
  }
}
