// The agent's flags for the Docker containerizer.
import { isAbsolute } from 'node:path';
import { badValue } from '../bad-value.js';
import { dockerConfig } from '../docker-config.js';
import { flag, optional } from '../flag-table.js';
import { boolean, duration, type ValueType } from '../value-types.js';

const IS_WINDOWS = process.platform === 'win32';

function absolutePath(example: string): ValueType<string> {
  return {
    placeholder: 'PATH',
    parse(value) {
      const path = value.replace(/^(?:unix|npipe):\/\//, '');
      if (isAbsolute(path)) return path;
      throw badValue(`'${value}' is not an absolute path.`, `Give one such as ${example}.`);
    },
  };
}

const SOCKET_DEFAULT = IS_WINDOWS ? '//./pipe/docker_engine' : '/var/run/docker.sock';
const SANDBOX_DEFAULT = IS_WINDOWS ? 'C:\\mesos\\sandbox' : '/mnt/mesos/sandbox';

// prettier-ignore
export const DOCKER_FLAGS = {
  docker_socket: flag(absolutePath(SOCKET_DEFAULT), SOCKET_DEFAULT, "The Docker engine's socket, or its named pipe"),
  docker_config: optional(dockerConfig, "Logins for registries: the JSON of Docker's config.json, or its path"),
  docker_remove_delay: flag(duration, '6hrs', 'How long a Docker container is kept after it has ended'),
  docker_stop_timeout: flag(duration, '0ns', 'The grace period of an orphaned Docker container, and the least for a Docker task without a kill policy'),
  docker_kill_orphans: flag(boolean, 'true', "At start, stop this agent's Docker containers that belong to no task"),
  sandbox_directory: flag(absolutePath(SANDBOX_DEFAULT), SANDBOX_DEFAULT, 'Where the sandbox is inside a Docker container'),
};
