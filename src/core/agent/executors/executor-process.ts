// A custom executor's container: starting it, finding it again, killing it, and what its end means.
import type { TaskInfo } from '../../protocol/messages.js';
import { fromMilli } from '../../resources/scalar.js';
import type { Container } from '../containers/container.js';
import type { Containers } from '../containers/containers.js';
import { type CommandSettings, launchOf } from '../containers/launch.js';
import type { Launcher, ProcessReport } from '../launcher.js';
import { launchFailure, type Verdict } from '../verdict.js';
import { executorVerdictOf, overLimit, terminated, vanished, waitStatusOf } from './endings.js';
import type { ExecutorRun } from './executor-run.js';
import { type ExecutorParts, noteLaunchFailure, STATUS_UNKNOWN } from './executor.js';

export interface ExecutorProcessOptions extends ExecutorParts {
  readonly launcher: Launcher;
  readonly containers: Containers;
  readonly settings: CommandSettings;
}

export interface ExecutorProcessEvents {
  /** May be repeated. */
  running(): void;
  /** `verdict` is for the tasks that it leaves behind, and `onStored` for when its end would survive a restart. */
  ended(verdict: Verdict, status: number, onStored?: () => void): void;
}

/** Where any task has a limit, the executor's is the sum of its tasks' limits or requests, and its own request. */
function limitsOf({ liveTasks, resources: own }: ExecutorRun): TaskInfo['limits'] {
  const names = new Set(liveTasks.flatMap(({ info }) => Object.keys(info.limits ?? {})));
  const sum = (name: string): number =>
    liveTasks.reduce(
      (total, { info, resources }) => total + (info.limits?.[name]?.value ?? fromMilli(resources.scalar(name))),
      fromMilli(own.scalar(name)),
    );
  return names.size > 0 ? Object.fromEntries([...names].map((name) => [name, { value: sum(name) }])) : undefined;
}

function containerOf(run: ExecutorRun): Container {
  const { placement, framework, id: executorId, user, info } = run;
  return {
    id: placement.containerId,
    directory: placement.directory,
    framework,
    executorId,
    run,
    user,
    command: info.command ?? {},
    info: info.container,
    get resources() {
      return run.heldResources;
    },
    get limits() {
      return limitsOf(run);
    },
  };
}

const NEVER_STARTED = terminated('it was shut down before it had started');

export class ExecutorProcess {
  readonly #container: Container;
  #isDoomed = false;

  constructor(
    private readonly run: ExecutorRun,
    private readonly options: ExecutorProcessOptions,
    private readonly events: ExecutorProcessEvents,
  ) {
    this.#container = containerOf(run);
    options.containers.add(this.#container, {
      prepared: (order) => this.#storeLaunch(order),
      unprepared: (cause) => this.#end(launchFailure(cause)),
      reported: (report) => this.#follow(report),
      resumed: () => (this.#isDoomed ? this.kill() : undefined),
      missed: () => this.#miss(),
      exceeded: ({ reason, message }) => this.kill({ state: 'TASK_FAILED', source: 'SOURCE_AGENT', reason, message }),
    });
  }

  /** Whether there may be a process. */
  get isOrdered(): boolean {
    return this.run.progress.epoch !== undefined && !this.options.containers.isPreparing(this.#container.id);
  }

  start(): void {
    this.options.containers.start(launchOf(this.#container, this.options.settings));
  }

  resized(): void {
    if (this.isOrdered) this.options.containers.resized(this.#container);
  }

  /** At once. The first `verdict` given is how its tasks end. */
  kill(verdict?: Verdict): void {
    const { run } = this;
    const { checkpoints, launcher } = this.options;
    run.progress.kill = { grace: 0, verdict: run.progress.kill?.verdict ?? verdict };
    this.#isDoomed = true;
    if (this.isOrdered) checkpoints.saveProgressIfRoom(run, () => launcher.kill(this.#container.id, 0));
    else this.#end(NEVER_STARTED);
  }

  #storeLaunch(order: () => void): void {
    this.run.progress.epoch = this.options.containers.epoch;
    this.options.checkpoints.saveRun(this.run, order);
  }

  #follow({ id, ending }: ProcessReport): void {
    if (!ending) return this.events.running();
    const { containers, launcher } = this.options;
    const limitation = containers.limitationOf(this.#container, ending);
    const verdict = limitation ? overLimit(limitation, ending) : executorVerdictOf(this.run, ending);
    this.#end(verdict, waitStatusOf(ending), () => launcher.forget(id));
  }

  #miss(): void {
    const { epoch: now } = this.options.containers;
    const { epoch = now, kill, hasSubscribed } = this.run.progress;
    if (epoch !== now || hasSubscribed) this.#end(vanished(this.run));
    else if (kill) this.#end(NEVER_STARTED);
    else this.start();
  }

  #end(verdict: Verdict, status = STATUS_UNKNOWN, onStored?: () => void): void {
    this.options.containers.remove(this.#container.id);
    noteLaunchFailure(this.options, this.run, this.run.id, verdict);
    this.events.ended(this.run.progress.kill?.verdict ?? verdict, status, onStored);
  }
}
