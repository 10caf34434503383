// A framework's connection to whichever master leads. It subscribes again whenever the subscription is lost.
import type { FrameworkID, FrameworkInfo, scheduler } from '../../protocol/messages.js';
import { MINUTE, SECOND, type Clock, type Timer } from '../../runtime/clock.js';
import { changed } from '../../runtime/collections.js';
import { ExitCode, UserError } from '../../runtime/errors.js';
import { basicPrincipalOf } from '../access.js';
import type { MasterEndpoint } from '../master-endpoint.js';
import { masterRefused, SchedulerSession } from './scheduler-session.js';

const RETRY_DELAY_MIN = 20;
/** Well under any failover timeout, so that a master that returns hears from us in time. */
const RETRY_DELAY_MAX = SECOND;
/** A subscription that lasts this long was a success, after which retries start out quick again. */
const STABLE_AFTER = 5 * SECOND;
const RESUBSCRIPTION_PATIENCE = 5 * MINUTE;
const TEARDOWN_PATIENCE = 2 * SECOND;

export interface SchedulerListener {
  /** After the first time, earlier offers are void, offers are no longer suppressed, and calls may have been lost. */
  onSubscribed(frameworkId: string): void;
  onEvent(event: scheduler.Event): void;
  onDisconnected(): void;
  /** The connection has given up, and reports nothing more. */
  onFailure(error: UserError): void;
}

/** What a scheduler needs of its connection. */
export interface SchedulerLink {
  open(listener: SchedulerListener): void;
  /** The framework's id is filled in. A call made while disconnected is dropped, as one on its way might be. */
  send(call: scheduler.Call): void;
  /** Removes the framework and kills its tasks; if the master cannot be told, its failover timeout does. Never rejects. */
  tearDown(): Promise<void>;
}

export class SchedulerConnection implements SchedulerLink {
  #id: FrameworkID | undefined;
  #masterId: string | undefined;
  #session: SchedulerSession | undefined;
  #subscribedAt: number | undefined;
  #lostAt = 0;
  #triedAt = 0;
  #retry: Timer | undefined;
  #retryDelay = RETRY_DELAY_MIN;
  #isClosed = false;

  constructor(
    private readonly master: MasterEndpoint,
    private readonly info: FrameworkInfo,
    private readonly clock: Clock,
  ) {
    this.#id = info.id;
  }

  open(listener: SchedulerListener): void {
    this.#triedAt = this.clock.now();
    this.#session = new SchedulerSession(this.clock, {
      onEvent: (event) => this.#onEvent(event, listener),
      onEnd: (cause) => this.#onEnd(cause, listener),
    });
    const principal = this.info.principal ?? basicPrincipalOf(this.master.access);
    const subscribe = { framework_info: { ...this.info, principal, id: this.#id } };
    this.#session.open(this.master, { type: 'SUBSCRIBE', framework_id: this.#id, subscribe });
  }

  send(call: scheduler.Call): void {
    if (this.#subscribedAt !== undefined) this.#session?.send(changed(call, { framework_id: this.#id }));
  }

  async tearDown(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#retry?.cancel();
    this.send({ type: 'TEARDOWN' });
    const deadline = this.clock.after(TEARDOWN_PATIENCE, () => this.close());
    await this.#session?.allAnswered();
    deadline.cancel();
    this.close();
  }

  /** Leaves the framework and its tasks to the failover timeout. Afterwards nothing keeps the event loop alive. */
  close(): void {
    this.#isClosed = true;
    this.#retry?.cancel();
    this.#session?.close();
  }

  #onEvent(event: scheduler.Event, listener: SchedulerListener): void {
    if (this.#isClosed) return;
    if (event.type === 'SUBSCRIBED' && event.subscribed) {
      this.#id = event.subscribed.framework_id;
      this.#subscribedAt = this.clock.now();
      // Backing off spares a master that keeps dropping us. A new one has done no such thing.
      const masterId = event.subscribed.master_info?.id;
      if (masterId !== this.#masterId) this.#retryDelay = RETRY_DELAY_MIN;
      this.#masterId = masterId;
      listener.onSubscribed(this.#id.value);
    } else if (event.type === 'ERROR') {
      const reason = event.error?.message ?? 'it gave no reason';
      this.#fail(this.#id ? frameworkRemoved(reason) : masterRefused('to take tasks', reason), listener);
    } else if (event.type !== 'HEARTBEAT') {
      listener.onEvent(event);
    }
  }

  #onEnd(cause: unknown, listener: SchedulerListener): void {
    if (this.#isClosed) return;
    const error = cause instanceof UserError ? cause : this.master.lost(cause);
    if (this.#id === undefined || error.code !== 'MASTER_UNREACHABLE') return this.#fail(error, listener);
    const now = this.clock.now();
    const subscribedAt = this.#subscribedAt;
    this.#subscribedAt = undefined;
    if (subscribedAt !== undefined || this.#lostAt === 0) this.#lostAt = now;
    if (subscribedAt !== undefined && now - subscribedAt >= STABLE_AFTER) this.#retryDelay = RETRY_DELAY_MIN;
    if (now - this.#lostAt >= RESUBSCRIPTION_PATIENCE) return this.#fail(masterLost(error), listener);
    // A try that spent its time watching for the next leader has waited already.
    const waited = subscribedAt === undefined ? now - this.#triedAt : 0;
    this.#retry = this.clock.after(Math.max(this.#retryDelay - waited, RETRY_DELAY_MIN), () => this.open(listener));
    this.#retryDelay = Math.min(2 * this.#retryDelay, RETRY_DELAY_MAX);
    if (subscribedAt !== undefined) listener.onDisconnected();
  }

  #fail(error: UserError, listener: SchedulerListener): void {
    this.close();
    listener.onFailure(error);
  }
}

function frameworkRemoved(reason: string): UserError {
  return new UserError(`The master has ended this command's framework, and its tasks with it: ${reason}.`, {
    code: 'FRAMEWORK_REMOVED',
    nextStep: 'It was torn down, or out of touch for longer than its failover timeout. Run the command again.',
    exitCode: ExitCode.couldNotRun,
  });
}

function masterLost({ message, nextStep }: UserError): UserError {
  return new UserError(`Gave up after ${RESUBSCRIPTION_PATIENCE / MINUTE} minutes without a master. ${message}`, {
    code: 'MASTER_LOST',
    nextStep,
    exitCode: ExitCode.couldNotRun,
  });
}
