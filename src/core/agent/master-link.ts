// The agent's standing with its master: which one leads, registration, reregistration and pings.
import { addressOf, type Pid } from '../net/libprocess/pid.js';
import type { Actor, Link } from '../net/libprocess/transport.js';
import { SPEAKS_ONLY_TLS } from '../net/tls/failures.js';
import { downgrade } from '../protocol/compatibility.js';
import { MESOS_VERSION } from '../protocol/extensions.js';
import { MalformedError } from '../protocol/malformed.js';
import type { AgentID, AgentInfo, internal, MessageName, Messages } from '../protocol/messages.js';
import { idProblem } from '../protocol/problems.js';
import { type Clock, MINUTE, SECOND, type Timer } from '../runtime/clock.js';
import type { Logger } from '../runtime/logger.js';
import type { Random } from '../runtime/random.js';
import type { Inventory } from './inventory.js';
import type { MasterDetector } from './master-detector.js';

/** Each one changes what a master sends, so only what is implemented is listed. */
export const AGENT_CAPABILITIES = [
  'MULTI_ROLE',
  'HIERARCHICAL_ROLE',
  'RESERVATION_REFINEMENT',
  'RESOURCE_PROVIDER',
  'RESIZE_VOLUME',
  'AGENT_OPERATION_FEEDBACK',
  'AGENT_DRAINING',
  'TASK_RESOURCE_LIMITS',
] as const;

const PING_TIMEOUT_DEFAULT = 75 * SECOND;
const BACKOFF_MIN = 20;
const BACKOFF_MAX = MINUTE;
/** A master that has just been elected ignores agents until it has read its registry, which takes moments. */
const BACKOFF_AFTER_ELECTION = 100;

export type ResourceReport = Pick<internal.RegisterSlaveMessage, 'checkpointed_resources' | 'resource_version_uuid'>;

export interface MasterAuthentication {
  /** Calls back if it succeeds. Asked again meanwhile, it carries on, and calls only the latest `onDone`. */
  authenticate(master: Pid, onDone: () => void): void;
}

export interface MasterLinkOptions {
  /** Done before each request to be admitted, as the master may have restarted or changed. */
  readonly authentication?: MasterAuthentication;
  readonly actor: Actor;
  readonly detector: MasterDetector;
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
  /** With the id of an earlier run, if there was one. */
  readonly info: AgentInfo;
  readonly backoffFactor: number;
  readonly incarnation: internal.AgentIncarnation;
  inventory(): Inventory;
  /** `undefined` puts the request off until the next attempt. */
  resources(): ResourceReport | undefined;
  onAdmitted(reconciliations: readonly internal.ReconcileTasksMessage[]): void;
  onDisconnected(): void;
}

function describeUnreachable(master: Pid | undefined, failure: string | undefined): string {
  if (failure !== SPEAKS_ONLY_TLS) return `Cannot reach the master at ${master}; still trying`;
  return (
    `Cannot reach a master at ${master}: ${failure}, and this agent has no certificate. ` +
    "Restart the agent with --join and a token from 'mesosctl cluster token', or with --tls_cert and --tls_key"
  );
}

export class MasterLink {
  #info: AgentInfo;
  #state: 'idle' | 'asking' | 'admitted' = 'idle';
  #pid: Pid | undefined;
  #detection: { cancel(): void } | undefined;
  #link: Link | undefined;
  /** Names the latest link by when it was made, and only ever rises. Our master echoes it in what it sends. */
  #linkStamp = 0;
  /** The longest wait for an answer to the first request. */
  #backoff: number;
  /** Until the next attempt while asking; until the master's silence is too long once admitted. */
  #timer: Timer | undefined;
  #pingTimeout = PING_TIMEOUT_DEFAULT;
  #linkFailures = 0;
  /** The last warning about those, which is not repeated. */
  #linkWarning: string | undefined;
  #isInTouch = false;

  constructor(private readonly options: MasterLinkOptions) {
    this.#info = options.info;
    this.#backoff = options.backoffFactor;
    this.on('mesos.internal.SlaveRegisteredMessage', (message) => this.#admitted('Registered', message));
    this.on('mesos.internal.SlaveReregisteredMessage', (message) => this.#admitted('Re-registered', message));
    options.actor.on('mesos.internal.PingSlaveMessage', ({ connected }, from) => this.#pinged(connected, from));
  }

  /** Of the leader, while one is known. */
  get pid(): Pid | undefined {
    return this.#pid;
  }

  get ownPid(): Pid {
    return this.options.actor.pid;
  }

  get info(): AgentInfo {
    return this.#info;
  }

  get agentId(): AgentID | undefined {
    return this.#info.id;
  }

  get isAdmitted(): boolean {
    return this.#state === 'admitted';
  }

  /** False from a start, an election or a long silence until the next admission. A launch that arrives meanwhile is stale. */
  get isInTouch(): boolean {
    return this.#isInTouch;
  }

  start(): void {
    this.#state = 'asking';
    this.#detection = this.options.detector.watch((pid) => this.#follow(pid));
  }

  /** Afterwards every message is ignored. */
  stop(): void {
    this.#state = 'idle';
    this.#detection?.cancel();
    this.#timer?.cancel();
    this.#link?.cancel();
  }

  /** Tells the master everything afresh. */
  reregister(why: string): void {
    if (this.#state !== 'idle') this.#disconnect(why);
  }

  /** Handles a message only if it comes from the master. */
  on<Name extends MessageName>(name: Name, handler: (message: Messages[Name]) => void): void {
    this.options.actor.on(name, (message, from) => {
      if (from !== this.pid) throw this.#notFromLeader();
      if (this.#state === 'idle') return;
      if (this.#isHeldUp(message)) this.#ignoreHeldUp(name);
      else handler(message);
    });
  }

  send<Name extends MessageName>(name: Name, message: Messages[Name]): void {
    if (this.pid) this.options.actor.send(this.pid, name, message);
  }

  #notFromLeader(): MalformedError {
    return new MalformedError(`it is not from the expected master: ${this.pid ?? 'None'}`);
  }

  #follow(pid: Pid | undefined): void {
    if (this.#state === 'idle') return;
    const { log, backoffFactor } = this.options;
    // This is an election only if `watch` has returned: a fixed master is announced before that.
    if (this.#detection) this.#backoff = Math.min(backoffFactor, BACKOFF_AFTER_ELECTION);
    this.#timer?.cancel();
    this.#loseTouch();
    this.#linkFailures = 0;
    this.#pid = pid;
    log.info(pid ? `New master detected at ${pid}` : 'Lost leading master; tasks run on until another is elected');
    if (this.isAdmitted) this.options.onDisconnected();
    this.#ask(0);
  }

  #loseTouch(): void {
    this.#isInTouch = false;
    this.#link?.cancel('reset');
    this.#link = undefined;
  }

  #keepLink(): void {
    if (!this.pid || this.#link) return;
    this.#link = this.options.actor.link(this.pid, (failure) => this.#linkBroke(failure));
    this.#linkStamp = Math.max(this.options.clock.now(), this.#linkStamp + 1);
  }

  /** Whether it was meant for an earlier link. A partition can delay a message until another master has its sender's address. */
  #isHeldUp({ mesosctl_link: stamp }: object & { readonly mesosctl_link?: number }): boolean {
    return stamp !== undefined && (stamp !== this.#linkStamp || !this.#link);
  }

  /** The stamp may be old because our own request was delayed, in which case the master has an old list of our tasks. */
  #ignoreHeldUp(name: MessageName): void {
    this.options.log.warning(`Ignoring '${name}', which is meant for an earlier link to a master`);
    if (this.isAdmitted) this.#disconnect('Reregistering, in case the master has been misled');
  }

  #ask(unanswered: number): void {
    this.#state = 'asking';
    if (!this.pid) return;
    this.#keepLink();
    const resources = this.options.resources();
    if (!resources) return this.#after(BACKOFF_MIN, () => this.#ask(unanswered));
    const { authentication } = this.options;
    if (authentication) authentication.authenticate(this.pid, () => this.#authenticated());
    else this.#request(resources);
    const bound = Math.min(Math.max(this.#backoff, BACKOFF_MIN) * 2 ** unanswered, BACKOFF_MAX);
    this.#after(this.#jittered(bound), () => this.#ask(unanswered + 1));
  }

  #authenticated(): void {
    const resources = this.#state === 'asking' && this.options.resources();
    if (resources) this.#request(resources);
  }

  #request(resources: ResourceReport): void {
    const request = {
      ...resources,
      slave: { ...downgrade(this.#info, 'pre'), checkpoint: true },
      version: MESOS_VERSION,
      mesosctl_incarnation: { ...this.options.incarnation, link: this.#linkStamp },
      agent_capabilities: AGENT_CAPABILITIES.map((type) => ({ type })),
    };
    if (this.agentId) this.send('mesos.internal.ReregisterSlaveMessage', { ...request, ...this.options.inventory() });
    else this.send('mesos.internal.RegisterSlaveMessage', request);
  }

  /** A master that is down costs nothing to try, so this wait stays short, and one that returns is found at once. */
  #linkBroke(failure: string | undefined): void {
    const { log, backoffFactor } = this.options;
    this.#link = undefined;
    if (this.isAdmitted) return this.#disconnect('Master disconnected! Reregistering as soon as it answers');
    const warning = describeUnreachable(this.pid, failure);
    if (this.#linkFailures === 0 || warning !== this.#linkWarning) log.warning(warning);
    this.#linkWarning = warning;
    const bound = Math.min(BACKOFF_MIN * 2 ** this.#linkFailures++, Math.max(backoffFactor, BACKOFF_MIN));
    this.#after(this.#jittered(bound), () => this.#ask(0));
  }

  #disconnect(why: string): void {
    this.options.log.warning(why);
    this.options.onDisconnected();
    this.#ask(0);
  }

  #admitted(verb: string, { slave_id: id, connection, reconciliations = [] }: internal.SlaveReregisteredMessage): void {
    const problem = idProblem(id.value);
    if (problem) throw new MalformedError(problem);
    if (this.agentId && this.agentId.value !== id.value) {
      throw new MalformedError(`it is for agent ${id.value}, and this is agent ${this.agentId.value}`);
    }
    const given = this.agentId ? '' : `; given agent ID ${id.value}`;
    if (!this.isAdmitted) this.options.log.info(`${verb} with master ${this.pid}${given}`);
    const timeout = (connection?.total_ping_timeout_seconds ?? 0) * SECOND;
    this.#pingTimeout = timeout > 0 ? timeout : PING_TIMEOUT_DEFAULT;
    this.#info = { ...this.#info, id };
    this.#state = 'admitted';
    this.#isInTouch = true;
    this.#linkFailures = 0;
    this.#backoff = this.options.backoffFactor;
    this.#keepLink();
    this.#expectPing();
    this.options.onAdmitted(reconciliations);
  }

  /** Pings come from another actor of the master's process, and the first may overtake our admission. */
  #pinged(connected: boolean, from: Pid): void {
    if (!this.pid || addressOf(from) !== addressOf(this.pid)) throw this.#notFromLeader();
    if (this.#state === 'idle') return;
    this.options.actor.send(from, 'mesos.internal.PongSlaveMessage', {});
    if (!this.isAdmitted) return;
    if (connected) this.#expectPing();
    else
      this.#disconnect(
        'Master marked the agent as disconnected but the agent considers itself registered! Forcing re-registration.',
      );
  }

  #expectPing(): void {
    const timeout = this.#pingTimeout;
    this.#after(timeout, () => {
      this.#loseTouch();
      this.#disconnect(`No pings from master received within ${timeout / SECOND}secs`);
    });
  }

  #jittered(bound: number): number {
    return (bound * (1 + this.options.random.fraction())) / 2;
  }

  #after(delay: number, action: () => void): void {
    this.#timer?.cancel();
    this.#timer = this.options.clock.after(delay, action);
  }
}
