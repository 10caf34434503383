// Stands between the executors and the launcher, and has each service do its part for every container.
import { messageOf } from '../../runtime/errors.js';
import type { Ending, Launch, Launcher, LauncherEvents, ProcessReport, Survey } from '../launcher.js';
import type { Limitation } from '../task.js';
import type { Container, ContainerDirectory, ContainerService, Usage } from './container.js';

/** The executor that a container belongs to. It calls `remove` once the container has ended. */
export interface ContainerOwner {
  /** The launch is to be stored before `order` is called, so that after a crash the launcher can say whether it happened. */
  prepared(order: () => void): void;
  unprepared(cause: string): void;
  reported(report: ProcessReport): void;
  /** The launcher is back and has it, but may have missed a request. */
  resumed(): void;
  /** The launcher is back and has no record of it. */
  missed(): void;
  exceeded(limitation: Limitation): void;
}

interface Entry {
  readonly container: Container;
  readonly owner: ContainerOwner;
  /** Until the launcher is told. */
  preparation?: { readonly controller: AbortController; readonly settled: Promise<void> };
  pid?: number;
  ip?: string;
}

export class Containers implements ContainerDirectory, LauncherEvents {
  readonly #entries = new Map<string, Entry>();
  #epoch: string | undefined;

  constructor(
    private readonly launcher: Launcher,
    private readonly services: readonly ContainerService[],
  ) {}

  /** The launcher's, and unknown until its first survey. */
  get epoch(): string | undefined {
    return this.#epoch;
  }

  get all(): Container[] {
    return Array.from(this.#entries.values(), ({ container }) => container);
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  /** Once the stored containers have been added. */
  open(): void {
    for (const service of this.services) service.open?.(this);
  }

  stop(): void {
    for (const { preparation } of this.#entries.values()) preparation?.controller.abort();
    for (const service of this.services) service.stop?.();
  }

  find(id: string): Container | undefined {
    return this.#entries.get(id)?.container;
  }

  pidOf({ id }: Container): number | undefined {
    return this.#entries.get(id)?.pid;
  }

  ipOf(id: string): string | undefined {
    return this.#entries.get(id)?.ip;
  }

  isPreparing(id: string): boolean {
    return this.#entries.get(id)?.preparation !== undefined;
  }

  add(container: Container, owner: ContainerOwner): void {
    this.#entries.set(container.id, { container, owner });
  }

  /** Does nothing before the first survey. That survey will not list the container, and `missed` then starts it. */
  start(launch: Launch): void {
    const entry = this.#entries.get(launch.id);
    if (!entry || this.#epoch === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    const order = (ready: Launch): void => {
      if (signal.aborted) return;
      entry.preparation = undefined;
      this.launcher.launch(ready);
    };
    const settled = this.#prepare(entry.container, launch, signal).then(
      (ready) => (signal.aborted ? undefined : entry.owner.prepared(() => order(ready))),
      (error: unknown) => (signal.aborted ? undefined : entry.owner.unprepared(messageOf(error))),
    );
    entry.preparation = { controller, settled };
  }

  resized(container: Container): void {
    for (const service of this.services) service.resized?.(container);
  }

  endFor({ id }: Container, limitation: Limitation): void {
    this.#entries.get(id)?.owner.exceeded(limitation);
  }

  limitationOf(container: Container, ending: Ending): Limitation | undefined {
    return this.services.map((service) => service.limitationOf?.(container, ending)).find(Boolean);
  }

  async usageOf(container: Container): Promise<Usage> {
    const answers = await Promise.allSettled(this.services.map(async (service) => service.usageOf?.(container)));
    const usage: Usage = {};
    for (const answer of answers) if (answer.status === 'fulfilled') Object.assign(usage, answer.value);
    return usage;
  }

  remove(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    const release = (): void => this.services.forEach((service) => service.ended?.(entry.container));
    if (!entry.preparation) return release();
    entry.preparation.controller.abort();
    void entry.preparation.settled.then(release);
  }

  /** Reconciles our containers with the launcher's processes, after either side was away. */
  surveyed({ epoch, processes }: Survey): void {
    this.#epoch = epoch;
    const listed = new Set(processes.map(({ id }) => id));
    for (const [id, { owner, preparation }] of this.#entries) if (!preparation && !listed.has(id)) owner.missed();
    for (const report of processes) {
      if (!this.#entries.has(report.id)) this.launcher.forget(report.id);
      this.reported(report);
      this.#entries.get(report.id)?.owner.resumed();
    }
  }

  reported(report: ProcessReport): void {
    const entry = this.#entries.get(report.id);
    if (!entry) return;
    const { pid, ending } = report;
    const isNews = pid !== undefined && entry.pid === undefined && !ending;
    entry.pid ??= pid;
    entry.ip ??= report.ip;
    entry.owner.reported(report);
    if (isNews && this.#entries.has(report.id))
      for (const service of this.services) service.started?.(entry.container, pid);
  }

  async #prepare(container: Container, launch: Launch, signal: AbortSignal): Promise<Launch> {
    let ready = launch;
    for (const service of this.services) {
      if (service.prepare && !signal.aborted) ready = await service.prepare(container, ready, signal);
    }
    return ready;
  }
}
