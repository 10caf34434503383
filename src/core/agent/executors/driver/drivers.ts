// Executors that speak libprocess: where their messages arrive, and whose each one is.
import type { Pid } from '../../../net/libprocess/pid.js';
import type { Actor, Sender, Transport } from '../../../net/libprocess/transport.js';
import { MalformedError } from '../../../protocol/malformed.js';
import type { ExecutorID, FrameworkID } from '../../../protocol/messages.js';
import { SECOND } from '../../../runtime/clock.js';
import type { Random } from '../../../runtime/random.js';
import type { TaskTable } from '../../task-table.js';
import type { CustomExecutor } from '../custom-executor.js';
import type { ExecutorRun } from '../executor-run.js';
import { DriverSession, type DriverSessionOptions } from './driver-session.js';
import { isFromHostOf } from './security.js';

/** Of unwanted drivers. Each dismissal makes the agent open a connection. */
export const DISMISSALS_PER_SECOND_MAX = 10;

export interface DriversOptions extends DriverSessionOptions {
  readonly transport: Transport;
  /** The agent's own. */
  readonly actor: Actor;
  readonly random: Random;
  readonly table: Pick<TaskTable, 'findRun' | 'find'>;
}

interface Ids {
  readonly framework_id: FrameworkID;
  readonly executor_id?: ExecutorID;
}

/** Which run a message speaks for, if the actor that it came to serves that run. */
type Finder = (ids: Ids, taskId?: string) => ExecutorRun | undefined;

const subjectOf = ({ framework_id, executor_id }: Ids): string =>
  `executor '${executor_id?.value ?? ''}' of framework ${framework_id.value}`;

/**
 * A driver sends to whatever `MESOS_SLAVE_PID` names. So a secured agent gives each executor an actor of its own, whose
 * name is a secret, and the driver shows that token without knowing it.
 */
export class Drivers {
  readonly #sessions = new Map<ExecutorRun, DriverSession>();
  readonly #secretPids = new Map<ExecutorRun, Pid>();
  readonly #exempt = new Set<Pid>();
  #dismissals = { second: 0, count: 0 };
  #isStopped = false;

  constructor(private readonly options: DriversOptions) {
    const { actor, security } = options;
    security?.transport.exempt(({ to }) => this.#exempt.has(to));
    this.#listen(actor, (ids, taskId) => {
      if (security) throw new MalformedError('on a secured agent, an executor must send to its own MESOS_SLAVE_PID');
      return this.#runOf(ids, taskId);
    });
  }

  /** For `MESOS_SLAVE_PID`, where that is not the agent's own. */
  secretPidOf(run: ExecutorRun): Pid | undefined {
    return this.#secretPids.get(run);
  }

  add(run: ExecutorRun, executor: CustomExecutor): void {
    const actor = this.options.security ? this.#openSecretActor(run) : this.options.actor;
    this.#sessions.set(run, new DriverSession(run, executor, actor, this.options));
  }

  /** Its process is known to run. */
  noticeRunning(run: ExecutorRun): void {
    this.#sessions.get(run)?.reconnect();
  }

  remove(run: ExecutorRun): void {
    const pid = this.#secretPids.get(run);
    this.#sessions.get(run)?.close();
    this.#sessions.delete(run);
    if (pid === undefined) return;
    this.#secretPids.delete(run);
    this.#exempt.delete(pid);
    this.options.security?.transport.remove(pid);
  }

  stop(): void {
    for (const run of this.#sessions.keys()) this.remove(run);
    // The executors run on, and are not to be taken for strays.
    this.#isStopped = true;
  }

  #openSecretActor(run: ExecutorRun): Actor {
    const { transport, random } = this.options;
    const actor = transport.actor(`slave(${(run.progress.secret ??= random.uuid())})`);
    this.#secretPids.set(run, actor.pid);
    this.#exempt.add(actor.pid);
    this.#listen(actor, (ids, taskId) => (this.#runOf(ids, taskId) === run ? run : undefined));
    return actor;
  }

  #runOf({ framework_id, executor_id }: Ids, taskId = ''): ExecutorRun | undefined {
    const { table } = this.options;
    return executor_id
      ? table.findRun(framework_id.value, executor_id.value)
      : table.find(framework_id.value, taskId)?.run;
  }

  #listen(actor: Actor, find: Finder): void {
    const sessionOf = (ids: Ids, taskId?: string): DriverSession | undefined => {
      const run = find(ids, taskId);
      return run && this.#sessions.get(run);
    };
    actor.on('mesos.internal.RegisterExecutorMessage', (message, from, sender) => {
      if (!sessionOf(message)?.register(from, sender)) this.#dismissStray(actor, message, from, sender);
    });
    actor.on('mesos.internal.ReregisterExecutorMessage', (message, from, sender) => {
      const session = sessionOf(message);
      if (session?.isSentBy(from, sender)) session.reregister(message, from);
      else this.#dismissStray(actor, message, from, sender);
    });
    actor.on('mesos.internal.StatusUpdateMessage', ({ update }, from, sender) => {
      const session = sessionOf(update, update.status.task_id.value);
      if (!session?.isSentBy(from, sender)) throw this.#notFrom(update, 'slave/invalid_status_updates');
      session.update(update);
    });
    actor.on('mesos.internal.ExecutorToFrameworkMessage', (message, from, sender) => {
      const session = sessionOf(message);
      if (!session?.isSentBy(from, sender)) throw this.#notFrom(message, 'slave/invalid_framework_messages');
      session.tellFramework(message);
    });
  }

  #notFrom(ids: Ids, counter: string): MalformedError {
    this.options.metrics.counter(counter).increment();
    return new MalformedError(`it is not from the driver of ${subjectOf(ids)}`);
  }

  /** Tells an unwanted driver to shut down, or it would wait for ever. Only a pid on the sender's own host is dialled. */
  #dismissStray(actor: Actor, ids: Ids, from: Pid, sender: Sender | undefined): void {
    const { clock, security } = this.options;
    if (this.#isStopped) return;
    const second = Math.floor(clock.now() / SECOND);
    if (second !== this.#dismissals.second) this.#dismissals = { second, count: 0 };
    if (isFromHostOf(from, sender?.ip, security) && this.#dismissals.count++ < DISMISSALS_PER_SECOND_MAX)
      actor.send(from, 'mesos.internal.ShutdownExecutorMessage', {});
    throw new MalformedError(`the agent is not waiting for ${subjectOf(ids)} to register`);
  }
}
