// The agent's part of the Docker containerizer. It readies a launch, which the supervisor runs, and cleans up after it.
import type { DockerConfig } from '../../flags/docker-config.js';
import { MEBIBYTE } from '../../flags/units.js';
import type { ContainerInfo } from '../../protocol/messages.js';
import { messageOf } from '../../runtime/errors.js';
import type { CheckSite } from '../checks/site.js';
import {
  type Container,
  type ContainerDirectory,
  type ContainerService,
  isDocker,
  type Usage,
} from '../containers/container.js';
import type { Ending, Launch } from '../launcher.js';
import type { Limitation } from '../task.js';
import { createRequestOf, dockerNameOf, type RequestSettings } from './create-request.js';
import { type Engine, ifFound } from './engine.js';
import { execCheck } from './exec-check.js';
import { Images } from './images.js';
import { Janitor, type JanitorOptions } from './janitor.js';
import { limitsOf, updateOf } from './limits.js';
import { fetchedConfig, readyVolumeSource } from './sandbox-files.js';
import { usageFrom } from './statistics.js';

export interface DockerServiceOptions extends RequestSettings, JanitorOptions {
  readonly engine: Engine;
  readonly config: DockerConfig | undefined;
}

export class DockerService implements ContainerService {
  readonly #images: Images;
  readonly #janitor: Janitor;
  /** By container id, its latest resize. Each waits for the one before, so that the last has the last word. */
  readonly #resizes = new Map<string, Promise<void>>();
  /** Those that are known never to have reached the engine. */
  readonly #unprepared = new Set<string>();
  #containers: ContainerDirectory | undefined;

  constructor(private readonly options: DockerServiceOptions) {
    this.#images = new Images(options.engine, options.log);
    this.#janitor = new Janitor(options);
  }

  open(containers: ContainerDirectory): void {
    this.#containers = containers;
    void this.#janitor.open((id) => containers.find(id) !== undefined);
  }

  prepare(container: Container, launch: Launch, signal: AbortSignal): Launch | Promise<Launch> {
    return container.info && isDocker(container) ? this.#prepare(container, container.info, launch, signal) : launch;
  }

  /** An executor may have been given more tasks since its launch was prepared. */
  started(container: Container): void {
    if (!container.task) this.resized(container);
  }

  resized(container: Container): void {
    if (!isDocker(container) || this.#containers?.pidOf(container) === undefined) return;
    const earlier = this.#resizes.get(container.id) ?? Promise.resolve();
    this.#resizes.set(
      container.id,
      earlier.then(() => this.#resize(container)),
    );
  }

  /** The engine also flags a container in which only a child was killed for memory, so a clean exit is not blamed on that. */
  limitationOf(_container: Container, ending: Ending): Limitation | undefined {
    if (ending.kind !== 'exited' || !ending.outOfMemory || ending.killCause) return undefined;
    if ('code' in ending.exit && ending.exit.code === 0) return undefined;
    const { limit } = ending.outOfMemory;
    const message = limit
      ? `Memory limit exceeded: Requested: ${Math.round(limit / MEBIBYTE)}MB. The kernel killed the container, and Docker keeps no record of its peak`
      : 'The kernel killed the container, which has no memory limit, as the machine was out of memory';
    return { reason: 'REASON_CONTAINER_LIMITATION_MEMORY', message };
  }

  async usageOf(container: Container): Promise<Usage | undefined> {
    return isDocker(container)
      ? usageFrom(await this.options.engine.statistics(dockerNameOf(container.id)))
      : undefined;
  }

  checkSite(container: Container): CheckSite | undefined {
    if (!isDocker(container)) return undefined;
    return {
      address: async () => {
        if (container.info?.docker?.network === 'NONE') throw new Error('The container has no network');
        return this.#containers?.ipOf(container.id);
      },
      run: (command, signal) => execCheck(this.options.engine, dockerNameOf(container.id), command, signal),
    };
  }

  ended(container: Container): void {
    if (!isDocker(container)) return;
    this.#resizes.delete(container.id);
    if (!this.#unprepared.delete(container.id)) void this.#janitor.retire(container.id);
  }

  stop(): void {
    this.#janitor.stop();
  }

  async #prepare(container: Container, info: ContainerInfo, launch: Launch, signal: AbortSignal): Promise<Launch> {
    const { engine, config } = this.options;
    this.#unprepared.add(container.id);
    const { request, confined } = createRequestOf(container, info, launch, this.options);
    for (const source of confined) await readyVolumeSource(source, launch.command.account);
    const configs = [await fetchedConfig(container.directory), config];
    const { image = '', force_pull_image: isForced = false } = info.docker ?? {};
    await this.#images.provide({ image, isForced, configs }, signal);
    this.#unprepared.delete(container.id);
    return { ...launch, docker: { socket: engine.socket, name: dockerNameOf(container.id), request } };
  }

  async #resize(container: Container): Promise<void> {
    const { engine, log } = this.options;
    const name = dockerNameOf(container.id);
    try {
      const inspection = await ifFound(engine.inspect(name));
      if (inspection?.State.Running)
        await engine.update(name, updateOf(limitsOf(container, this.options), inspection.HostConfig));
    } catch (error) {
      log.warning(`Failed to change the limits of the Docker container ${name}: ${messageOf(error)}`);
    }
  }
}
