// The JSON that json-keys.ts cannot find by following a command to its presenter. Each key here is a heading of the contract.
import type { HostReport } from '../../src/core/agent/api/host.js';
import type {
  AppHistoryReport,
  AppReport,
  AppSummary,
  PlanReport,
  ProgressReport,
  RunReport,
} from '../../src/core/client/reports/apps.js';
import type { KeptTask, TaskQueryAnswer } from '../../src/core/client/reports/kept-tasks.js';
import type { WatchedOffer } from '../../src/core/client/reports/offers.js';
import type { RefusalsReport, VerdictsReport } from '../../src/core/master/api/refusal-reports.js';
import type { Grant, TokenReport } from '../../src/core/net/tls/joining.js';
import type { LineResult, OutputName } from '../../src/core/scheduler/map/line-result.js';
import type { ErrorReport } from '../../src/ui/dispatch/failure.js';

type Change = 'deploy' | 'scale' | 'rollback' | 'restart' | 'pause' | 'resume' | 'destroy';

export interface Shapes extends Record<`/mesosctl/scheduler/apps/${Change} POST`, (PlanReport | ProgressReport)[]> {
  'any error': ErrorReport;

  // The core writes these lines itself.
  map: LineResult & Record<OutputName | `${OutputName}_base64`, string>;
  'offer watch': WatchedOffer;

  // A task that the built-in scheduler keeps has more keys than the type that these commands handle it as.
  'app run': KeptTask;
  'task list': KeptTask[];
  'task show': KeptTask;
  'task wait': KeptTask;

  '/mesosctl/host GET': HostReport;
  '/mesosctl/refusals GET': RefusalsReport;
  '/mesosctl/verdicts GET': VerdictsReport;
  '/mesosctl/trust/tokens POST': TokenReport;
  '/mesosctl/trust/join POST': Grant;
  '/mesosctl/trust/renew POST': Omit<Grant, 'ca_key'>;
  '/mesosctl/scheduler/apps GET': AppSummary[];
  '/mesosctl/scheduler/apps/show GET': AppReport;
  '/mesosctl/scheduler/apps/history GET': AppHistoryReport;
  '/mesosctl/scheduler/apps/progress GET': ProgressReport;
  '/mesosctl/scheduler/apps/run POST': RunReport;
  '/mesosctl/scheduler/tasks POST': KeptTask;
  '/mesosctl/scheduler/tasks/query POST': TaskQueryAnswer;
  '/mesosctl/scheduler/tasks/kill POST': { tasks: KeptTask[] };
}
