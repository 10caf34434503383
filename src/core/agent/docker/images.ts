// Has the engine pull an image, once for all the tasks that want it at the same time.
import { DOCKER_HUB, type DockerConfig, registryName } from '../../flags/docker-config.js';
import { ensure } from '../../runtime/collections.js';
import { messageOf } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { unlessAborted } from '../containers/unless-aborted.js';
import { type Engine, EngineError } from './engine.js';

/** Looser than the engine's rule, but safe in the path of a request. */
const IMAGE_NAME =
  /^(?<repository>(?:[a-z\d][\w.-]*(?::\d+)?\/)?(?:[a-z\d][\w.-]*\/)*[a-z\d][\w.-]*)(?::(?<tag>\w[\w.-]*))?(?:@(?<digest>\w+:[\da-f]+))?$/i;
const IMAGE_NAME_CHARACTERS_MAX = 1024;

export interface ImageName {
  readonly registry: string;
  readonly repository: string;
  /** Or a digest. Without one the engine would pull every tag. */
  readonly tag: string;
}

export function parseImageName(image: string): ImageName {
  const {
    repository,
    tag = 'latest',
    digest,
  } = (image.length <= IMAGE_NAME_CHARACTERS_MAX && IMAGE_NAME.exec(image)?.groups) || {};
  if (!repository) throw new Error('This is not the name of an image, which is [REGISTRY/]NAME[:TAG][@DIGEST]');
  const [, host] = /^(localhost|[^/]*[.:][^/]*)\//.exec(repository) ?? [];
  return { registry: host ? registryName(host) : DOCKER_HUB, repository, tag: digest ?? tag };
}

export interface ImageNeed {
  readonly image: string;
  /** Pull it even if the engine has it. */
  readonly isForced: boolean;
  /** The first that has a login for the image's registry gives it. */
  readonly configs: readonly (DockerConfig | undefined)[];
}

interface Pull {
  readonly done: Promise<void>;
  readonly controller: AbortController;
  waiters: number;
}

export class Images {
  readonly #pulls = new Map<string, Pull>();

  constructor(
    private readonly engine: Pick<Engine, 'hasImage' | 'pull'>,
    private readonly log: Logger,
  ) {}

  /** A pull is given up once nobody waits for it. */
  async provide(need: ImageNeed, signal: AbortSignal): Promise<void> {
    try {
      await this.#join(need, signal);
    } catch (cause) {
      if (cause instanceof EngineError && cause.isUnreachable) throw cause;
      throw new Error(`Failed to pull image '${need.image}': ${messageOf(cause)}`, { cause });
    }
  }

  async #join({ image, isForced, configs }: ImageNeed, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { registry, repository, tag } = parseImageName(image);
    const login = configs.map((config) => config?.get(registry)).find(Boolean);
    // One task's login must neither fail another's pull nor pass for its own.
    const key = JSON.stringify([image, isForced, login]);
    const fetch = async (stop: AbortSignal): Promise<void> => {
      if (!isForced && (await this.engine.hasImage(image))) return;
      stop.throwIfAborted();
      this.log.info(`Pulling image '${image}'`);
      await this.engine.pull(repository, tag, login, stop);
    };
    const pull = ensure(this.#pulls, key, () => {
      const controller = new AbortController();
      return { controller, done: fetch(controller.signal), waiters: 0 };
    });
    pull.waiters++;
    try {
      await unlessAborted(pull.done, signal);
    } finally {
      if (--pull.waiters === 0) {
        this.#pulls.delete(key);
        if (signal.aborted) pull.controller.abort();
      }
    }
  }
}
