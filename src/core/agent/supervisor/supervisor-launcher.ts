// The agent's launcher: it adopts the supervisor in a directory, and starts a new one whenever there is none.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { relay } from '../../net/bulk-io.js';
import { SECOND } from '../../runtime/clock.js';
import { messageOf, UserError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import type { CheckCommand, CheckOutcome, Launch, Launcher, LauncherEvents } from '../launcher.js';
import { connectToSupervisor, LOG_NAME, startSupervisor } from './connect.js';
import { JOURNAL_NAME, refuseNewerJournal } from './journal.js';
import { type Notice, PROTOCOL_VERSION, readMessages, type Request, sendMessage } from './messages.js';

/** A supervisor may be leaving just as we connect, so one failure means nothing. */
const ATTEMPTS_MAX = 4;
const DEFERRED_REQUESTS_MAX = 10_000;
const HANG_UP_TIMEOUT = 5 * SECOND;

export interface SupervisorLauncherOptions {
  /** Absolute, and this agent's alone. */
  readonly directory: string;
  readonly recoveryTimeout: number;
  readonly log: Logger;
  /** The supervisor died and no other could be started. */
  readonly onFailure: (error: unknown) => void;
}

export class SupervisorLauncher implements Launcher {
  #control: Socket | undefined;
  #supervisorPid: number | undefined;
  #connecting: Promise<void> | undefined;
  #isClosed = false;
  /** Requests about streams, made while there was no supervisor. Other requests are dropped, and repeated after the survey. */
  readonly #deferred: Request[] = [];
  readonly #checks = new Map<number, (outcome?: CheckOutcome) => void>();
  #checksBegun = 0;
  readonly #splices = new Set<Duplex>();

  constructor(private readonly options: SupervisorLauncherOptions) {}

  get supervisorPid(): number | undefined {
    return this.#supervisorPid;
  }

  /** Resolves after the first survey. */
  open(events: LauncherEvents): Promise<void> {
    return (this.#connecting = this.#connect(events));
  }

  /** Disconnects. The supervisor keeps checkpointed tasks running, and kills the rest. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#connecting?.catch(() => {});
    for (const client of this.#splices) client.destroy();
    const control = this.#control;
    this.#control = undefined;
    if (!control) return;
    const closed = once(control, 'close').catch(() => {});
    // We wait for the supervisor to hang up. If we closed first, it would lose the requests that it has yet to read.
    control.setTimeout(HANG_UP_TIMEOUT, () => control.destroy()).end();
    await closed;
  }

  launch(launch: Launch): void {
    this.#send({ type: 'launch', launch });
  }

  kill(id: string, grace: number): void {
    this.#send({ type: 'kill', id, grace });
  }

  check(id: string, command: CheckCommand, signal: AbortSignal): Promise<CheckOutcome | undefined> {
    if (!this.#control) return Promise.resolve(undefined);
    const run = ++this.#checksBegun;
    this.#send({ type: 'check', run, id, command });
    signal.addEventListener('abort', () => this.#checks.has(run) && this.#send({ type: 'cancel-check', run }));
    return new Promise<CheckOutcome | undefined>((resolve) => this.#checks.set(run, resolve)).finally(() =>
      this.#checks.delete(run),
    );
  }

  forget(id: string): void {
    this.#send({ type: 'forget', id });
  }

  endStreams(frameworkId: string, taskId: string): void {
    this.#sendOrDefer({ type: 'end-streams', frameworkId, taskId });
  }

  dropStreams(frameworkId: string): void {
    this.#sendOrDefer({ type: 'drop-streams', frameworkId });
  }

  /** Joins a client's attach connection to the supervisor. If either side fails, the client connects again. */
  splice(frameworkId: string, client: Duplex): void {
    this.#splices.add(client);
    client.on('error', () => client.destroy()).on('close', () => this.#splices.delete(client));
    connectToSupervisor(this.options.directory).then(
      (supervisor) => {
        supervisor.on('close', () => client.destroy());
        if (client.destroyed || this.#isClosed) return void supervisor.destroy();
        sendMessage(supervisor, { type: 'attach', frameworkId });
        client.on('close', () => supervisor.destroySoon());
        relay(client, supervisor);
        relay(supervisor, client);
      },
      () => client.destroy(),
    );
  }

  #send(request: Request): void {
    if (this.#control) sendMessage(this.#control, request);
  }

  #sendOrDefer(request: Request): void {
    if (this.#control) this.#send(request);
    else if (this.#deferred.length < DEFERRED_REQUESTS_MAX) this.#deferred.push(request);
  }

  async #connect(events: LauncherEvents): Promise<void> {
    const { directory } = this.options;
    for (let attempt = 1; !this.#isClosed; attempt++) {
      try {
        if (attempt > 1) await startSupervisor(directory);
        return await this.#greet(await connectToSupervisor(directory), events);
      } catch (error) {
        if (error instanceof UserError) throw error;
        if (attempt > 1) refuseNewerJournal(join(directory, JOURNAL_NAME));
        if (attempt < ATTEMPTS_MAX) continue;
        throw new UserError(`Cannot start the task supervisor: ${messageOf(error)}`, {
          code: 'SUPERVISOR_UNAVAILABLE',
          nextStep: `See ${join(directory, LOG_NAME)} for the cause.`,
          cause: error,
        });
      }
    }
  }

  #greet(socket: Socket, events: LauncherEvents): Promise<void> {
    return new Promise((resolve, reject) => {
      sendMessage(socket, {
        type: 'control',
        version: PROTOCOL_VERSION,
        recoveryTimeout: this.options.recoveryTimeout,
      });
      readMessages<Notice>(socket, (notice) => {
        if (notice.type === 'report' && this.#control === socket) events.reported(notice.report);
        if (notice.type === 'checked') this.#checks.get(notice.run)?.(notice.outcome);
        if (notice.type !== 'welcome') return;
        if (notice.version > PROTOCOL_VERSION) {
          socket.destroy();
          return reject(newerSupervisor(notice.pid));
        }
        this.#control = socket;
        this.#supervisorPid = notice.pid;
        this.options.log.info(`Using the task supervisor with pid ${notice.pid}`);
        for (const request of this.#deferred.splice(0)) this.#send(request);
        if (!this.#isClosed) events.surveyed(notice.survey);
        resolve();
      });
      socket.on('close', () => {
        reject(new Error('it hung up'));
        if (this.#control === socket) this.#replace(events);
      });
    });
  }

  #replace(events: LauncherEvents): void {
    this.#control = undefined;
    for (const resolve of this.#checks.values()) resolve();
    if (this.#isClosed) return;
    this.options.log.error(`The task supervisor with pid ${this.#supervisorPid} is gone; starting another`);
    this.open(events).catch(this.options.onFailure);
  }
}

function newerSupervisor(pid: number): UserError {
  return new UserError(`This agent's tasks are run by a supervisor (pid ${pid}) of a newer mesosctl.`, {
    code: 'SUPERVISOR_TOO_NEW',
    nextStep: `Start the newer mesosctl, or end the tasks with 'kill ${pid}'.`,
  });
}
