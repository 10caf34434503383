// The one subscription that all of a map's tasks share, and what the user is told when the cluster holds them up.
import assert from 'node:assert';
import type { SchedulerLink } from '../../client/framework/scheduler-connection.js';
import type { Operator } from '../../client/operator.js';
import { ATTACH_LABEL, AttachMode } from '../../net/attach-frames.js';
import type { Clock, Timer } from '../../runtime/clock.js';
import type { Random } from '../../runtime/random.js';
import { AgentLinks } from '../agent-links.js';
import { AgentVetting, objectingToFiles } from '../agent-vetting.js';
import { DISCONNECTION_REMARK, MENTION_DISCONNECTION_AFTER } from '../attached.js';
import { hostsOfAgents } from '../matching/hosts.js';
import type { Host } from '../matching/needs.js';
import { TaskRunner, type TaskHandle, type TaskObserver } from '../task-runner.js';
import type { TaskSpec } from '../task-spec.js';
import { watchWait } from '../wait-watcher.js';
import type { Subscription } from './attempt.js';

const ATTACH_OUTPUT = { key: ATTACH_LABEL, value: AttachMode.output };

export interface MapFrameworkOptions {
  /** What every line's task has in common. */
  readonly spec: TaskSpec;
  readonly mayQueue: boolean;
  readonly link: SchedulerLink;
  readonly operator: Operator;
  readonly clock: Clock;
  readonly random: Random;
  /** Something that the user should know even in a script. */
  readonly remark: (text: string) => void;
}

export interface MapFrameworkListener {
  onAgentLost(agentId: string): void;
  onFailure(error: unknown): void;
}

export class MapFramework {
  isConnected = false;
  readonly #runner: TaskRunner;
  readonly #vetting: AgentVetting | undefined;
  #subscription: Subscription | undefined;
  #state: 'unused' | 'open' | 'closed' = 'unused';
  #wait: Timer | undefined;
  #disconnection: Timer | undefined;
  #isStalled = false;
  #hasLaunched = false;

  constructor(
    private readonly options: MapFrameworkOptions,
    private readonly listener: MapFrameworkListener,
  ) {
    const { spec, link, operator, clock, random } = options;
    this.#vetting =
      spec.files &&
      new AgentVetting(
        objectingToFiles(() => operator.access),
        () => this.#watchWait(),
      );
    this.#runner = new TaskRunner({
      link,
      clock,
      random,
      idPrefix: 'map',
      listHosts: this.#listHosts,
      vetting: this.#vetting,
      listener: {
        onConnected: (frameworkId) => this.#onConnected(frameworkId),
        onDisconnected: () => this.#onDisconnected(),
        onAgentLost: (agentId) => listener.onAgentLost(agentId),
        onFailure: (error) => listener.onFailure(error),
      },
    });
  }

  get subscription(): Subscription {
    return this.#subscription ?? assert.fail('A task was launched before the framework had subscribed');
  }

  /** The first task subscribes, so a map with nothing to do needs no cluster. */
  submit(spec: TaskSpec, observer: TaskObserver): TaskHandle {
    const task = this.#runner.submit({ ...spec, labels: [...(spec.labels ?? []), ATTACH_OUTPUT] }, observer);
    if (this.#state === 'unused') {
      this.#state = 'open';
      this.#runner.start();
    }
    return task;
  }

  /** Stalled: tasks wait, and none is on an agent. To wait behind one's own tasks needs no explaining. */
  setStalled(isStalled: boolean): void {
    if (isStalled === this.#isStalled) return;
    this.#isStalled = isStalled;
    this.#watchWait();
  }

  /** An agent could hold these tasks. If it goes, it or a replacement is worth waiting for. */
  onLaunched(): void {
    this.#hasLaunched = true;
  }

  /** Kills whatever still runs. */
  async close(): Promise<void> {
    const wasOpen = this.#state === 'open';
    this.#state = 'closed';
    this.#wait?.cancel();
    this.#disconnection?.cancel();
    this.#subscription?.agents.close();
    if (wasOpen) await this.#runner.stop();
  }

  readonly #listHosts = (): Promise<Host[]> => this.options.operator.read('get_agents').then(hostsOfAgents);

  #onConnected(frameworkId: string): void {
    const { clock, spec, operator } = this.options;
    this.#subscription ??= {
      frameworkId,
      agents: new AgentLinks({ frameworkId, access: operator.access, clock, files: spec.files }),
    };
    this.isConnected = true;
    this.#disconnection?.cancel();
    this.#watchWait();
  }

  #onDisconnected(): void {
    const { clock, remark } = this.options;
    this.isConnected = false;
    this.#watchWait();
    this.#disconnection = clock.after(MENTION_DISCONNECTION_AFTER, () => remark(DISCONNECTION_REMARK));
  }

  #watchWait(): void {
    this.#wait?.cancel();
    if (!this.#isStalled || !this.isConnected || this.#state !== 'open') return;
    const { spec, mayQueue, clock, remark } = this.options;
    this.#wait = watchWait({
      needs: spec.needs,
      mayQueue: mayQueue || this.#hasLaunched,
      clock,
      listHosts: this.#listHosts,
      vetting: this.#vetting,
      onWaiting: remark,
      onHopeless: (error) => this.listener.onFailure(error),
    });
  }
}
