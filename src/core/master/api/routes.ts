import type { Metrics } from '../../metrics/metrics.js';
import type { Route } from '../../net/http/router.js';
import type { MasterParts } from '../parts.js';
import { clusterApi } from './cluster.js';
import { introspectionApi } from './introspection.js';
import { legacyRoutes } from './legacy.js';
import { maintenanceApi } from './maintenance.js';
import { logFileApi, loggingLevelApi } from './logging.js';
import { operationsApi } from './operations.js';
import { operatorRoute } from './operator.js';
import { quotaApi } from './quota.js';
import { rolesApi } from './roles.js';
import { refusalReportsApi } from './refusal-reports.js';
import { recordingRefusals } from './refusals.js';
import { schedulerRoute } from './scheduler.js';
import type { ApiSurface } from './surface.js';
import { weightsApi } from './weights.js';

export function masterRoutes(parts: MasterParts, metrics: Metrics, logFile?: string): Route[] {
  const { guard } = parts.context;
  const surfaces: ApiSurface[] = [
    introspectionApi(parts.context, metrics),
    loggingLevelApi(parts.context.verbosity, guard),
    logFileApi(logFile, guard),
    refusalReportsApi(parts.context),
    clusterApi(parts),
    { routes: legacyRoutes(parts.context) },
    rolesApi(parts.context),
    maintenanceApi(parts),
    weightsApi(parts.weights, guard),
    quotaApi(parts.quotas, guard),
    operationsApi(parts.operations, guard),
  ];
  const others = surfaces.flatMap(({ routes = [] }) => routes).map((route) => recordingRefusals(parts.context, route));
  return [schedulerRoute(parts), operatorRoute(parts.context, surfaces), ...others];
}
