// Keeps a report of a cluster up to date: from the event stream, and by asking for what no event tells.
import type { master } from '../../protocol/messages.js';
import { TERMINAL_STATES } from '../../protocol/task-states.js';
import { type Clock, MINUTE, SECOND } from '../../runtime/clock.js';
import { messageOf, UserError } from '../../runtime/errors.js';
import type { RoleReport } from '../reports/roles.js';
import { instant } from '../reports/values.js';
import { ClusterModel } from './cluster-model.js';
import { type DashboardReport, type OpenFinding, stateKey, type Topic } from './report.js';
import type { DashboardSources } from './sources.js';

/** After a request, the next waits `factor` times as long as that one took. So a large or busy master is asked less. */
interface Pace {
  readonly pauseMin: number;
  readonly pauseMax: number;
  readonly factor: number;
}

const PACES: Readonly<Record<Topic | 'subscription', Pace>> = {
  metrics: { factor: 20, pauseMin: SECOND, pauseMax: 10 * SECOND },
  roles: { factor: 30, pauseMin: 2 * SECOND, pauseMax: MINUTE },
  agents: { factor: 50, pauseMin: 3 * SECOND, pauseMax: 5 * MINUTE },
  findings: { factor: 50, pauseMin: 15 * SECOND, pauseMax: 15 * MINUTE },
  subscription: { factor: 2, pauseMin: SECOND, pauseMax: 10 * SECOND },
};
const SCHEDULE_CHECK_INTERVAL = SECOND / 4;

const TOPICS: readonly Topic[] = ['metrics', 'roles', 'agents', 'findings'];
const OUTAGE_CODES = ['MASTER_LOST', 'MASTER_UNREACHABLE'];

/** The stream does not say when the master gives up an unreachable task, nor tell of a launch that it refuses. */
const STATES_FROM_METRICS = ['TASK_UNREACHABLE', ...TERMINAL_STATES] as const;

/** The latest break in the stream. Until `endedAt`, the report is as things stood at `startedAt`. */
export interface Outage {
  readonly startedAt: number;
  readonly why: string;
  readonly endedAt?: number;
}

export class Dashboard {
  outage: Outage | undefined;
  readonly #cluster = new ClusterModel();
  readonly #dueAt = new Map<Topic, number>();
  #unavailable: Partial<Record<Topic, string>> = {};
  #metrics: ReadonlyMap<string, number | undefined> = new Map();
  #roles: readonly RoleReport[] | null = null;
  #diagnosis: { readonly findings: readonly OpenFinding[]; readonly at: number } | undefined;
  #events: AsyncGenerator<master.Event> | undefined;
  #subscriptionCost = 0;

  constructor(
    private readonly sources: DashboardSources,
    private readonly clock: Clock,
  ) {}

  /** Resolves once the master's snapshot is in. Throws a `UserError` if there is no master. */
  async subscribe(): Promise<void> {
    const start = this.clock.now();
    this.#events = this.sources.events();
    const first = await this.#events.next();
    if (!first.done) this.#cluster.apply(first.value);
    this.#subscriptionCost = this.clock.now() - start;
    this.#postpone('agents', this.#subscriptionCost);
  }

  /** The cluster at one moment, for a caller that will not follow it. */
  async readOnce(): Promise<DashboardReport> {
    await this.subscribe();
    await this.#events?.return(undefined);
    for (const topic of TOPICS) if (topic !== 'agents') await this.#refresh(topic);
    return this.report();
  }

  /** Call it after `subscribe`. It waits out any outage, and ends only by throwing, as when credentials are refused. */
  follow(): Promise<never> {
    return Promise.race([this.#followEvents(), this.#keepAsking()]);
  }

  report(): DashboardReport {
    const { tasks, ...figures } = this.#cluster.figures();
    const metric = (name: string): number | null => this.#metrics.get(`master/${name}`) ?? null;
    const counted = STATES_FROM_METRICS.map(stateKey).map((key) => [key, metric(`tasks_${key}`)] as const);
    return {
      at: instant(this.clock.now()),
      master: this.sources.address(),
      ...figures,
      unreachable_agents: metric('slaves_unreachable'),
      tasks: { ...tasks, ...Object.fromEntries(counted) },
      roles: this.#roles,
      findings: this.#diagnosis?.findings.filter(({ severity }) => severity !== 'info') ?? null,
      diagnosed_at: instant(this.#diagnosis?.at),
      unavailable: { ...this.#unavailable },
    };
  }

  get #isConnected(): boolean {
    return this.outage === undefined || this.outage.endedAt !== undefined;
  }

  async #followEvents(): Promise<never> {
    for (;;) {
      try {
        if (this.outage && !this.#isConnected) {
          await this.subscribe();
          this.outage = { ...this.outage, endedAt: this.clock.now() };
          this.#unavailable = {};
        }
        for await (const event of this.#events ?? []) this.#cluster.apply(event);
      } catch (error) {
        if (!(error instanceof UserError && OUTAGE_CODES.includes(error.code))) throw error;
        const startedAt = this.outage && !this.#isConnected ? this.outage.startedAt : this.clock.now();
        this.outage = { startedAt, why: error.message };
      }
      await this.#pause(pauseAfter(PACES.subscription, this.#subscriptionCost));
    }
  }

  /** One request at a time, so that none makes another seem costly. */
  async #keepAsking(): Promise<never> {
    for (;;) {
      for (const topic of TOPICS)
        if (this.#isConnected && (this.#dueAt.get(topic) ?? 0) <= this.clock.now()) await this.#refresh(topic);
      await this.#pause(SCHEDULE_CHECK_INTERVAL);
    }
  }

  /** A topic may be closed to this caller, and the rest is still worth showing. */
  async #refresh(topic: Topic): Promise<void> {
    const start = this.clock.now();
    try {
      await this.#read(topic);
      delete this.#unavailable[topic];
    } catch (error) {
      this.#unavailable[topic] = messageOf(error);
    }
    this.#postpone(topic, this.clock.now() - start);
  }

  async #read(topic: Topic): Promise<void> {
    const { sources } = this;
    if (topic === 'metrics') this.#metrics = await sources.metrics();
    if (topic === 'roles') this.#roles = await sources.roles();
    if (topic === 'findings') this.#diagnosis = { findings: await sources.findings(), at: this.clock.now() };
    if (topic !== 'agents') return;
    this.#cluster.refreshAgents(await sources.agents());
    this.#cluster.refreshExecutors(await sources.executors());
  }

  #postpone(topic: Topic, cost: number): void {
    this.#dueAt.set(topic, this.clock.now() + pauseAfter(PACES[topic], cost));
  }

  #pause(duration: number): Promise<void> {
    return new Promise((resolve) => this.clock.after(duration, resolve));
  }
}

function pauseAfter({ factor, pauseMin, pauseMax }: Pace, cost: number): number {
  return Math.min(Math.max(factor * cost, pauseMin), pauseMax);
}
