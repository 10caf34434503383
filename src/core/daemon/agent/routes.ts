// Puts an agent's HTTP routes and upgrades on its port.
import type { Guard } from '../../access/guard.js';
import type { Agent } from '../../agent/agent.js';
import { guardingUpgrade } from '../../agent/api/access.js';
import { attachRoute } from '../../agent/api/attach.js';
import { executorRoute } from '../../agent/api/executor.js';
import { sandboxFiles, sandboxRoots, withLog } from '../../agent/api/files.js';
import { addAgentMetrics } from '../../agent/api/gauges.js';
import { hostRoute } from '../../agent/api/host.js';
import { operatorRoutes } from '../../agent/api/operator.js';
import { stateJson } from '../../agent/api/state.js';
import { statisticsRoutes } from '../../agent/api/statistics.js';
import { uploadRoute } from '../../agent/api/upload.js';
import type { Isolation } from '../../agent/isolators/isolation.js';
import type { StagingArea } from '../../agent/staging/staging-area.js';
import type { SupervisorLauncher } from '../../agent/supervisor/supervisor-launcher.js';
import type { AgentFlags } from '../../flags/agent-flags.js';
import type { Metrics } from '../../metrics/metrics.js';
import { absentRoutes } from '../../net/http/absent-routes.js';
import { daemonRoutes } from '../../net/http/daemon-routes.js';
import { fileRootsRoute, fileRoutes } from '../../net/http/files.js';
import { jsonReply } from '../../net/http/replies.js';
import { get } from '../../net/http/router.js';
import { ServedLog } from '../../net/http/served-log.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock } from '../../runtime/system.js';
import { Verbosity } from '../../runtime/verbosity.js';
import { logFileIn } from '../hosting.js';
import type { NamedEndpoint } from '../listen.js';
import type { Detection } from './detection.js';

export interface ServedAgent extends Pick<Detection, 'masterHostname'> {
  readonly agent: Agent;
  readonly launcher: SupervisorLauncher;
  readonly staging: StagingArea;
  readonly isolation: Isolation;
  readonly flags: AgentFlags;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly guard: Guard;
  readonly endpoint: NamedEndpoint;
}

export function serveAgent(served: ServedAgent): void {
  const { agent, launcher, staging, flags, log, metrics, guard, endpoint } = served;
  const { table } = agent;
  const facts = { startTime: systemClock.now(), masterHostname: served.masterHostname, flags: flags.texts };
  const sandboxes = sandboxFiles(
    {
      workDir: flags.work_dir,
      agentId: () => agent.id,
      containers: () => agent.containers.all,
    },
    table,
    guard,
  );
  const logFile = flags.log_dir === undefined ? undefined : logFileIn(flags.log_dir, 'agent');
  const servedLog = new ServedLog('agent', logFile, guard);
  const files = withLog(servedLog, sandboxes);
  const verbosity = new Verbosity(systemClock, log);
  const api = { agent, clock: systemClock, log, metrics, verbosity, flags, files, guard };
  addAgentMetrics(metrics, agent, systemClock);
  endpoint.router.add(
    ...daemonRoutes(metrics, flags.texts, guard),
    ...absentRoutes('agent'),
    ...fileRoutes(files),
    fileRootsRoute(guard, (caller) => ({ ...servedLog.roots, ...sandboxRoots(table, guard.permitOf(caller)) })),
    ...operatorRoutes(api),
    ...statisticsRoutes(api),
    executorRoute({ agent, clock: systemClock, metrics }),
    hostRoute(flags, served.isolation),
    get('/state', (request) => jsonReply(stateJson(agent, facts, guard.permitOf(request)))),
  );
  endpoint.router.addUpgrade(
    guardingUpgrade(
      guard,
      table,
      ['attach_containers_output', 'attach_containers_input'],
      attachRoute((frameworkId, connection) => launcher.splice(frameworkId, connection)),
    ),
  );
  endpoint.router.addUpgrade(
    guardingUpgrade(
      guard,
      table,
      ['attach_containers_input'],
      uploadRoute((id, connection) => staging.accept(id, connection)),
    ),
  );
}
