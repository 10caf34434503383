// The subscription of a `run` or a `map`, and what the user is told when the cluster holds its tasks up.
import assert from 'node:assert';
import type { SchedulerLink } from '../client/framework/scheduler-connection.js';
import type { Operator } from '../client/operator.js';
import { reportRoles } from '../client/reports/roles.js';
import { ATTACH_LABEL } from '../net/attach-frames.js';
import { type Clock, SECOND, type Timer } from '../runtime/clock.js';
import type { Random } from '../runtime/random.js';
import { AgentLinks } from './agent-links.js';
import { AgentVetting, objectingToFiles, type Objector } from './agent-vetting.js';
import { hostsOfAgents } from './matching/hosts.js';
import type { Host } from './matching/needs.js';
import { TaskRunner, type TaskHandle, type TaskObserver } from './task-runner.js';
import type { TaskSpec } from './task-spec.js';
import { watchWait } from './wait-watcher.js';

/** Most lost connections are back sooner, and are not worth a word. */
const MENTION_DISCONNECTION_AFTER = 2 * SECOND;
const DISCONNECTION_REMARK = 'Lost the connection to the master. Trying to reach it again.';

export interface Subscription {
  readonly frameworkId: string;
  readonly agents: AgentLinks;
}

export interface AttachedFrameworkOptions {
  /** What all of its tasks have in common. */
  readonly spec: TaskSpec;
  readonly mayQueue: boolean;
  readonly link: SchedulerLink;
  readonly operator: Operator;
  readonly clock: Clock;
  readonly random: Random;
  /** Something that the user should know even in a script. */
  readonly remark: (text: string) => void;
}

/** What differs between the commands. */
export interface AttachedCommand {
  /** Its tasks' ids start with this. */
  readonly name: 'run' | 'map';
  /** The value of each task's attach label. */
  readonly attachMode: string;
  /** Asked about each agent, if the tasks have no files. Those that have are kept off Apache Mesos's agents anyway. */
  readonly objector?: Objector;
  onAgentLost?(agentId: string): void;
  onFailure(error: unknown): void;
}

export class AttachedFramework {
  isConnected = false;
  readonly #runner: TaskRunner;
  readonly #vetting: AgentVetting | undefined;
  #subscription: Subscription | undefined;
  #state: 'unused' | 'open' | 'closed' = 'unused';
  #wait: Timer | undefined;
  #disconnection: Timer | undefined;
  #isStalled = false;
  #waitsForAnyAgent = false;

  constructor(
    private readonly options: AttachedFrameworkOptions,
    private readonly command: AttachedCommand,
  ) {
    const { spec, link, operator, clock, random } = options;
    const objector = spec.files ? objectingToFiles(() => operator.access) : command.objector;
    this.#vetting = objector && new AgentVetting(objector, () => this.#watchWait());
    this.#runner = new TaskRunner({
      link,
      clock,
      random,
      idPrefix: command.name,
      listHosts: this.#listHosts,
      vetting: this.#vetting,
      listener: {
        onConnected: (frameworkId) => this.#onConnected(frameworkId),
        onDisconnected: () => this.#onDisconnected(),
        onAgentLost: (agentId) => command.onAgentLost?.(agentId),
        onFailure: (error) => command.onFailure(error),
      },
    });
  }

  get subscription(): Subscription {
    return this.#subscription ?? assert.fail('A task was launched before the framework had subscribed');
  }

  /** The first task subscribes, so a map with nothing to do needs no cluster. */
  submit(spec: TaskSpec, observer: TaskObserver): TaskHandle {
    const attach = { key: ATTACH_LABEL, value: this.command.attachMode };
    const task = this.#runner.submit({ ...spec, labels: [...(spec.labels ?? []), attach] }, observer);
    if (this.#state === 'unused') {
      this.#state = 'open';
      this.#runner.start();
    }
    return task;
  }

  /** It is stalled while tasks wait and none is on an agent. A wait behind its own tasks needs no explaining. */
  setStalled(isStalled: boolean): void {
    if (isStalled === this.#isStalled) return;
    this.#isStalled = isStalled;
    this.#watchWait();
  }

  /** From now on, tasks that fit no agent wait for one, as with `mayQueue`. */
  allowQueueing(): void {
    this.#waitsForAnyAgent = true;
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
      mayQueue: mayQueue || this.#waitsForAnyAgent,
      clock,
      listHosts: this.#listHosts,
      listRoles: () => reportRoles(this.options.operator),
      vetting: this.#vetting,
      onWaiting: remark,
      onHopeless: (error) => this.command.onFailure(error),
    });
  }
}
