import type { ContainerService } from '../../agent/containers/container.js';
import { DockerService } from '../../agent/docker/docker-service.js';
import { Engine } from '../../agent/docker/engine.js';
import type { AgentFlags } from '../../flags/agent-flags.js';
import type { Logger } from '../../runtime/logger.js';
import { IS_WINDOWS } from '../../runtime/platform.js';
import { systemClock } from '../../runtime/system.js';

/** None unless `--containerizers` names it. */
export function dockerServices(flags: AgentFlags, log: Logger): ContainerService[] {
  if (!flags.containerizers.includes('docker')) return [];
  const service = new DockerService({
    clock: systemClock,
    log,
    engine: new Engine(flags.docker_socket),
    config: flags.docker_config,
    workDir: flags.work_dir,
    sandboxDirectory: flags.sandbox_directory,
    removeDelay: flags.docker_remove_delay,
    stopTimeout: flags.docker_stop_timeout,
    killsOrphans: flags.docker_kill_orphans,
    capsCpu: flags.cgroups_enable_cfs,
    limitsSwap: flags.cgroups_limit_swap,
    isWindows: IS_WINDOWS,
  });
  return [service];
}
