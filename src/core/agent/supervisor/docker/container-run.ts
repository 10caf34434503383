// One Docker container, from its creation to its ending.
import { type Clock, every, SECOND, type Timer } from '../../../runtime/clock.js';
import { messageOf } from '../../../runtime/errors.js';
import { statOf } from '../../../runtime/procfs.js';
import { type Engine, ifFound, type Inspection } from '../../docker/engine.js';
import { startTicksIn } from '../../docker/local-processes.js';
import { trySignal } from '../../host/signals.js';
import type { DockerLaunch, Ending, KillCause } from '../../launcher.js';
import type { ProcessRecord } from '../journal.js';
import { NOT_EXECUTABLE, NOT_FOUND } from '../spawner.js';
import { ContainerInput, ContainerOutput } from './container-streams.js';

/** The engine drops what is unread two seconds after a container's death, and tells of the death only after that. */
const DEATH_CHECK_INTERVAL = 250;
/** More than the engine and its pipes can hold of one stream. */
const ENGINE_HELD_BYTES_MAX = 2 * 1024 * 1024;
/** How long a container may write to a closed stream after its SIGPIPE. */
const BROKEN_PIPE_GRACE = 3 * SECOND;

export type Start = Pick<ProcessRecord, 'pid' | 'startTicks' | 'ip'>;

function startOf(inspection: Inspection): Start {
  const networks = Object.values(inspection.NetworkSettings.Networks ?? {});
  const ip = networks.map(({ IPAddress }) => IPAddress).find(Boolean);
  return { pid: inspection.State.Pid, startTicks: startTicksIn(inspection.Id, inspection.State.Pid), ip };
}

/** The engine gives no code for a program that cannot be executed, only the container runtime's words. */
function unstarted(error: unknown): Ending {
  const said = messageOf(error);
  const [, program, cause] = /exec: "(.*)": ([^]*?)(?:: unknown)?$/.exec(said) ?? [];
  if (cause === undefined) return { kind: 'unstarted', message: `Docker could not start it: ${said}` };
  const code = /not found|no such file/.test(cause) ? NOT_FOUND : NOT_EXECUTABLE;
  return { kind: 'unstarted', message: `Failed to execute '${program}' in the image: ${cause}`, code };
}

export class ContainerRun {
  readonly stdin: ContainerInput | undefined;
  readonly stdout = new ContainerOutput(() => this.#breakPipe());
  readonly stderr = new ContainerOutput(() => this.#breakPipe());
  /** Its pid is 0 if the container had ended before it could be looked at. */
  start: Start | undefined;
  #stopSignal = 'SIGTERM';
  #killCause: KillCause | undefined;
  #grace: { readonly since: number; readonly until: number; readonly timer: Timer } | undefined;
  #isGraceOver = false;
  #hasExited = false;
  #isInspecting = false;
  #pipeBrokenAt: number | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly launch: DockerLaunch,
    private readonly clock: Clock,
  ) {
    this.stdin = launch.request.OpenStdin ? new ContainerInput() : undefined;
  }

  /** Never rejects. Only an attached container's output can be held up. */
  async run(isAttached: boolean, onStarted: (start: Start) => void): Promise<Ending> {
    const ending = await this.#begin().then(() => this.#follow(isAttached, onStarted), unstarted);
    this.#hasExited = true;
    this.#grace?.timer.cancel();
    this.stdin?.destroy();
    for (const output of this.#outputs) output.finish();
    return ending;
  }

  /** A repeat can only shorten the wait, counted from the first. One that comes before the container runs is delivered then. */
  kill(grace: number, cause: KillCause): void {
    const now = this.clock.now();
    const since = this.#grace?.since ?? now;
    const until = since + grace;
    if (this.#hasExited || (this.#grace && this.#grace.until <= until)) return;
    if (!this.#killCause) this.#signal(this.#stopSignal);
    this.#killCause ??= cause;
    this.#grace?.timer.cancel();
    const timer = this.clock.after(Math.max(until - now, 0), () => {
      this.#isGraceOver = true;
      this.#signal('SIGKILL');
    });
    this.#grace = { since, until, timer };
  }

  get #outputs(): ContainerOutput[] {
    return [this.stdout, this.stderr];
  }

  async #begin(): Promise<void> {
    const { engine } = this;
    const { name, request } = this.launch;
    await engine.create(name, request);
    this.stdout.connect(await engine.attach(name, 'stdout'));
    this.stderr.connect(await engine.attach(name, 'stderr'));
    this.stdin?.connect(await engine.attach(name, 'stdin'));
    await engine.start(name);
  }

  async #follow(isAttached: boolean, onStarted: (start: Start) => void): Promise<Ending> {
    const watch = isAttached ? every(this.clock, DEATH_CHECK_INTERVAL, () => this.#saveOutputIfDead()) : undefined;
    try {
      const inspection = await this.#inspect();
      this.start = startOf(inspection);
      this.#stopSignal = (inspection.Config as { StopSignal?: string }).StopSignal || this.#stopSignal;
      if (this.start.pid) onStarted(this.start);
      if (this.#killCause) this.#signal(this.#isGraceOver ? 'SIGKILL' : this.#stopSignal);
      return await this.#ending();
    } catch (error) {
      this.#killWithoutEngine();
      const message = `The Docker engine stopped answering, so how the task ended is unknown, and its container is being killed: ${messageOf(error)}`;
      return { kind: 'unwatched', message };
    } finally {
      watch?.cancel();
    }
  }

  async #ending(): Promise<Ending> {
    const code = await this.engine.wait(this.launch.name);
    this.#hasExited = true;
    for (const output of this.#outputs) output.takeRest();
    // An engine that is shutting down stops its containers, and then fails this call: that exit is not the task's own.
    const inspection = await ifFound(this.engine.inspect(this.launch.name));
    await Promise.all(this.#outputs.map(({ received }) => received));
    const outOfMemory = inspection?.State.OOMKilled ? { limit: inspection.HostConfig.Memory || undefined } : undefined;
    return { kind: 'exited', exit: { code }, killCause: this.#killCause, outOfMemory };
  }

  /** Undefined if we cannot see its process. */
  get #isAlive(): boolean | undefined {
    const { pid, startTicks } = this.start ?? {};
    if (pid === 0) return false;
    return pid && startTicks ? statOf(pid)?.startTicks === startTicks : undefined;
  }

  #inspect(): Promise<Inspection> {
    this.#isInspecting = true;
    return this.engine.inspect(this.launch.name).finally(() => (this.#isInspecting = false));
  }

  /** Where the process was never seen, the only sign of its death is that the engine stops answering about it. */
  #saveOutputIfDead(): void {
    const heldUp = this.#outputs.filter(({ isHeldUp }) => isHeldUp);
    if (heldUp.length === 0) return;
    const isAlive = this.#isAlive;
    if (isAlive) return;
    if (isAlive === false) for (const output of heldUp) output.takeRest();
    else if (this.#isInspecting) for (const output of heldUp) output.takeMore(ENGINE_HELD_BYTES_MAX);
    else this.#inspect().catch(() => {});
  }

  #signal(signal: string): void {
    if (!this.start || this.#hasExited) return;
    // It fails if the container has just ended, or the engine has, and the wait tells of both.
    this.engine.signal(this.launch.name, signal).catch(() => signal === 'SIGKILL' && this.#killWithoutEngine());
  }

  /** The kernel ends the rest of a container with its first process. Failing that, the agent does once the engine is back. */
  #killWithoutEngine(): void {
    if (this.start?.pid && this.#isAlive) trySignal(this.start.pid, 'SIGKILL');
  }

  /** The engine reads on whether we do or not, so the container's own writes can never fail. */
  #breakPipe(): void {
    if (!this.start) return;
    const now = this.clock.now();
    if (this.#pipeBrokenAt === undefined) {
      this.#pipeBrokenAt = now;
      this.#signal('SIGPIPE');
    } else if (now - this.#pipeBrokenAt > BROKEN_PIPE_GRACE) {
      this.#pipeBrokenAt = now;
      this.#signal('SIGKILL');
    }
  }
}
