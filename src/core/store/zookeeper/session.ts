import type { Clock, Timer } from '../../runtime/clock.js';
import { codeOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { type Connection, type Dial, type Operation, type Ticket, type ZNode, ZooKeeperError } from './connection.js';

// Each is a share of the session's timeout.
const PROBE_INTERVAL = 1 / 6;
/** How long a server has to answer before the next one is tried. */
const PATIENCE = 1 / 4;
/** How long after an answered probe was sent the session is still certain to exist. */
const LEASE = 2 / 3;
const REDIAL_DELAY = 1 / 50;

export interface SessionSetting {
  readonly dial: Dial;
  readonly clock: Clock;
  readonly log: Logger;
  /** What to ask for. The server may grant another. */
  readonly timeout: number;
}

export interface SessionOptions extends SessionSetting {
  /**
   * A server that has been cut off from its quorum answers reads for a while. So a session that writes probes through
   * the quorum, which also makes it see any write that was under way when its last connection broke.
   */
  readonly purpose: 'reading' | 'writing';
  /** Called once, unless the session is closed first, and before ZooKeeper can have expired it. */
  readonly onEnd?: (reason: string) => void;
}

/** One ZooKeeper session, across as many connections as it takes, with a watchdog. */
export class Session {
  #timeout: number;
  #deadline: number;
  #isOverdue = false;
  #ticket: Ticket | undefined;
  #connection: Connection | undefined;
  #state: 'dialling' | 'open' | 'proven' = 'dialling';
  #lastTrouble = 'no server has answered';
  #ending: ZooKeeperError | undefined;
  #closed = Promise.resolve();
  #watchdog: Timer;
  #nextStep: Timer | undefined;
  /** Requests that wait for a connection, and watches, which do not outlive theirs. */
  readonly #sleepers = new Set<() => void>();

  constructor(private readonly options: SessionOptions) {
    this.#timeout = options.timeout;
    this.#deadline = options.clock.now() + options.timeout;
    this.#watchdog = options.clock.after(options.timeout, () => this.#lapse());
    this.#dial();
  }

  /** Looks at the time, since a process that was frozen may be handed input before its timers fire. */
  isAlive(): boolean {
    const { clock } = this.options;
    if (!this.#isOverdue && clock.now() >= this.#deadline) {
      this.#isOverdue = true;
      // Not now: whoever asks may be half-way through something.
      clock.soon(() => this.#lapse());
    }
    return !this.#isOverdue && !this.#ending;
  }

  read(path: string): Promise<ZNode | undefined> {
    return this.#ask((connection) => connection.read(path));
  }

  /** In order of name. A node that does not exist has none. */
  async children(path: string, onChange?: () => void): Promise<string[]> {
    return ((await this.#ask((connection) => connection.children(path, onChange))) ?? []).sort();
  }

  /** Gives the children now, and again whenever they may have changed, until the session's end makes it throw. */
  async *watchChildren(path: string): AsyncGenerator<string[]> {
    for (;;) {
      const { woken, wake } = this.#sleep();
      yield await this.children(path, wake);
      await woken;
    }
  }

  /** It is sent again if its answer is lost, so it may fail only because the first attempt succeeded. */
  commit(operations: readonly Operation[]): Promise<void> {
    return this.#ask((connection) => connection.commit(operations));
  }

  /** Removes its ephemeral nodes at once, if ZooKeeper can be reached. Safe to repeat. */
  close(): Promise<void> {
    this.#end('The ZooKeeper session was closed');
    return this.#closed;
  }

  async #ask<T>(request: (connection: Connection) => Promise<T>): Promise<T> {
    while (this.isAlive()) {
      const connection = this.#state === 'proven' ? this.#connection : undefined;
      if (!connection) {
        await this.#sleep().woken;
        continue;
      }
      try {
        const answer = await request(connection);
        if (this.isAlive()) return answer;
      } catch (error) {
        if (!this.#isLoss(connection, error)) throw error;
      }
    }
    this.#lapse();
    throw this.#ending;
  }

  #isLoss(connection: Connection, error: unknown): boolean {
    const code = codeOf(error);
    if (code === 'SESSION_EXPIRED') this.#expire();
    else if (code === 'CONNECTION_LOSS') this.#redial(connection, 'the connection broke');
    else return false;
    return true;
  }

  #sleep(): { woken: Promise<void>; wake: () => void } {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = () => {
        this.#sleepers.delete(wake);
        resolve();
      };
    });
    this.#sleepers.add(wake);
    return { woken, wake };
  }

  #wakeAll(): void {
    for (const wake of this.#sleepers) wake();
  }

  #next(share: number, step: () => void): void {
    this.#nextStep?.cancel();
    this.#nextStep = this.options.clock.after(this.#timeout * share, step);
  }

  #dial(): void {
    const connection: Connection = this.options.dial(this.options.timeout, this.#ticket, {
      onOpen: (timeout) => {
        [this.#timeout, this.#state] = [timeout, 'open'];
        void this.#probe(connection);
      },
      onBroken: (reason) => this.#redial(connection, reason),
      onExpired: () => this.#expire(),
    });
    this.#connection = connection;
    this.#next(PATIENCE, () => this.#redial(connection, 'the server does not answer'));
  }

  #redial(connection: Connection, reason: string): void {
    if (connection !== this.#connection) return;
    if (this.#state === 'proven') this.options.log.warning(`Lost connection to ZooKeeper (${reason}), reconnecting`);
    if (this.#state !== 'dialling') this.#ticket = connection.ticket();
    [this.#connection, this.#state, this.#lastTrouble] = [undefined, 'dialling', reason];
    connection.drop();
    this.#next(REDIAL_DELAY, () => this.#dial());
  }

  async #probe(connection: Connection): Promise<void> {
    const { clock, log, purpose } = this.options;
    const sentAt = clock.now();
    this.#next(PATIENCE, () => this.#redial(connection, 'the server does not answer'));
    const probe =
      purpose === 'writing' ? connection.commit([{ kind: 'check', path: '/', version: -1 }]) : connection.read('/');
    // A refusal is an answer too.
    await probe.catch((error: unknown) => this.#isLoss(connection, error));
    if (connection !== this.#connection || !this.isAlive()) return;
    this.#deadline = sentAt + this.#timeout * LEASE;
    this.#watchdog.cancel();
    this.#watchdog = clock.after(this.#deadline - clock.now(), () => this.#lapse());
    this.#next(PROBE_INTERVAL, () => void this.#probe(connection));
    if (this.#state === 'proven') return;
    this.#state = 'proven';
    log.info(`Session 0x${connection.ticket().sessionId.toString('hex')} connected to ZooKeeper`);
    this.#wakeAll();
  }

  #lapse(): void {
    if (this.#state === 'proven')
      this.#fail('ZooKeeper session lost: it was not renewed in time, as after a long pause');
    else
      this.#fail(`Timed out waiting to ${this.#ticket ? 'reconnect' : 'connect'} to ZooKeeper (${this.#lastTrouble})`);
  }

  #expire(): void {
    this.#fail('ZooKeeper session expired');
  }

  #fail(reason: string): void {
    if (!this.#ending) this.#end(reason, this.options.onEnd);
  }

  /** The owner hears first, so that it has stopped acting by the time that the session's nodes go. */
  #end(reason: string, tell?: (reason: string) => void): void {
    if (this.#ending) return;
    const connection = this.#connection;
    [this.#ending, this.#connection] = [new ZooKeeperError('SESSION_ENDED', reason), undefined];
    this.#watchdog.cancel();
    this.#nextStep?.cancel();
    tell?.(reason);
    if (connection) this.#closed = connection.endSession();
    this.#wakeAll();
  }
}
