// What a master must still know after a restart. Tasks and live frameworks are not here: the agents report them.
import { Timing } from '../metrics/timing.js';
import type { AgentInfo, mesosctl, TimeInfo } from '../protocol/messages.js';
import { decode, encode } from '../protocol/protobuf.js';
import type { Clock } from '../runtime/clock.js';
import { MASTER_STORE } from '../store/formats.js';
import { MeasuredStore } from '../store/measured-store.js';
import type { Change, Store } from '../store/store.js';
import { type Edit, Table } from './registry-table.js';

export const REGISTRY_FORMAT = MASTER_STORE.format;

const AGENT_PREFIX = 'agent/';
const REMOVED_FRAMEWORKS_MAX = 1000;

/** Removes the oldest rows, so that one more will fit. */
function makingRoom(table: Table<'mesos.v1.TimeInfo'>, rowsMax: number): Edit[] {
  const excess = table.rows.size + 1 - rowsMax;
  const oldestFirst = excess > 0 ? [...table.rows] : [];
  oldestFirst.sort(([, a], [, b]) => Number(a.nanoseconds) - Number(b.nanoseconds));
  return oldestFirst.slice(0, excess).map(([key]) => table.remove(key));
}

/**
 * Each change is synced before its `then` runs, and shows in the maps only from that moment, so nobody can be told of
 * something that a crash would undo. If a write fails, `then` never runs and the master stops.
 */
export class Registry {
  /** By id, the agents that belong to the cluster, whether or not they have come back since the restart. */
  readonly admitted = new Map<string, AgentInfo>();
  /** By id, since when each agent has been unreachable. Oldest first. */
  readonly unreachable = new Map<string, TimeInfo>();
  readonly weights = new Table('weight/', 'mesos.v1.WeightInfo');
  readonly quotas = new Table('quota/', 'mesos.v1.quota.QuotaConfig');
  /** Has one row, the schedule. */
  readonly maintenance = new Table('maintenance/', 'mesos.v1.maintenance.Schedule');
  readonly downMachines = new Table('down/', 'mesos.v1.MachineID');
  /** By agent id. A row goes when its agent is forgotten. */
  readonly withdrawals = new Table('withdrawal/', 'mesosctl.WithdrawalRecord');
  /** When each agent was marked gone. */
  readonly gone = new Table('gone/', 'mesos.v1.TimeInfo');
  /** When each was removed. The CLI's own are left out: they are many, and any master removes one whose command has gone. */
  readonly removedFrameworks = new Table('removed/', 'mesos.v1.TimeInfo');
  readonly timings = { fetch: 0, store: new Timing(), queued: 0 };
  #lastTurn: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  private constructor(
    private readonly store: MeasuredStore,
    private readonly clock: Clock,
    /** Bounds the unreachable agents, and also the gone ones. */
    private readonly absentAgentsMax: number,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  static async recover(
    given: Store,
    clock: Clock,
    absentAgentsMax: number,
    onFailure: (error: unknown) => void,
  ): Promise<Registry> {
    const store = new MeasuredStore(given);
    const registry = new Registry(store, clock, absentAgentsMax, onFailure);
    const start = clock.now();
    for (const member of Object.values(registry)) if (member instanceof Table) await member.load(store);
    const records = [...(await store.read(AGENT_PREFIX))].map(([id, bytes]) => ({
      id,
      ...decode('mesosctl.AgentRecord', bytes),
    }));
    const since = ({ unreachable_since }: mesosctl.AgentRecord): number => Number(unreachable_since?.nanoseconds ?? 0);
    for (const { id, info, unreachable_since } of records.sort((a, b) => since(a) - since(b))) {
      if (unreachable_since) registry.unreachable.set(id, unreachable_since);
      else registry.admitted.set(id, info);
    }
    registry.timings.fetch = clock.now() - start;
    return registry;
  }

  get sizeBytes(): number {
    return this.store.sizeBytes;
  }

  /** All of the edits or none. */
  save(edits: readonly Edit[]): Promise<void> {
    return new Promise((resolve) => this.#apply(edits, resolve));
  }

  /** Runs changes one at a time, so that what each has checked is still so when it is saved. */
  inTurn<T>(change: () => Promise<T>): Promise<T> {
    const outcome = this.#lastTurn.then(change);
    this.#lastTurn = outcome.catch(() => {});
    return outcome;
  }

  admit(id: string, info: AgentInfo, then: () => void): void {
    this.#commit([this.#put(id, { info })], () => {
      this.unreachable.delete(id);
      this.admitted.set(id, info);
      then();
    });
  }

  markUnreachable(id: string, info: AgentInfo, since: TimeInfo, then: () => void): void {
    this.#commit([this.#put(id, { info, unreachable_since: since })], () => {
      this.admitted.delete(id);
      this.unreachable.set(id, since);
      then();
    });
  }

  remove(id: string, then: () => void): void {
    this.#apply(this.#forgetting(id), then);
  }

  /** At the limit, the agents that have been gone longest are forgotten. */
  markGone(id: string, since: TimeInfo, then: () => void): void {
    const expired = makingRoom(this.gone, this.absentAgentsMax);
    this.#apply([...this.#forgetting(id), ...expired, this.gone.put(id, since)], then);
  }

  /**
   * Forgets the agents that have been away for longer than `ageMax`, and the oldest unreachable ones beyond the limit.
   * One that `isChanging` is spared. Gives the ids of the unreachable agents that it forgot.
   */
  trim(ageMax: number, isChanging: (id: string) => boolean): string[] {
    const isOld = ({ nanoseconds }: TimeInfo): boolean => this.clock.now() - Number(nanoseconds) / 1e6 > ageMax;
    const forgotten: string[] = [];
    for (const [id, since] of this.unreachable) {
      if (this.unreachable.size <= this.absentAgentsMax && !isOld(since)) break;
      if (isChanging(id)) continue;
      this.unreachable.delete(id);
      forgotten.push(id);
    }
    const edits = forgotten.flatMap((id) => this.#forgetting(id));
    for (const [id, since] of this.gone.rows) if (isOld(since)) edits.push(this.gone.remove(id));
    if (edits.length > 0) this.#apply(edits, () => {});
    return forgotten;
  }

  /** At the limit, the frameworks that were removed first are forgotten. */
  markRemoved(frameworkId: string, at: TimeInfo): Promise<void> {
    const table = this.removedFrameworks;
    return this.save([...makingRoom(table, REMOVED_FRAMEWORKS_MAX), table.put(frameworkId, at)]);
  }

  /** Writes that are under way still land, but nothing follows from them. */
  close(): void {
    this.#isClosed = true;
  }

  #put(id: string, record: mesosctl.AgentRecord): Change {
    return { key: AGENT_PREFIX + id, value: encode('mesosctl.AgentRecord', record) };
  }

  #forgetting(id: string): Edit[] {
    const apply = (): void => {
      this.admitted.delete(id);
      this.unreachable.delete(id);
    };
    return [{ key: AGENT_PREFIX + id, apply }, this.withdrawals.remove(id)];
  }

  #apply(edits: readonly Edit[], then: () => void): void {
    this.#commit(edits, () => {
      for (const edit of edits) edit.apply();
      then();
    });
  }

  #commit(changes: readonly Change[], then: () => void): void {
    if (this.#isClosed) return;
    const start = this.clock.now();
    const stored = (): void => {
      this.timings.queued--;
      this.timings.store.record(this.clock.now() - start);
      if (!this.#isClosed) then();
    };
    this.timings.queued++;
    this.store.write(changes, 'machine').then(stored).catch(this.onFailure);
  }
}
