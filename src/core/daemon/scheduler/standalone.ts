// The built-in scheduler in a process of its own, with its own port and store, for any Mesos master.
import { join } from 'node:path';
import { Guard } from '../../access/guard.js';
import { type Access, accessWith } from '../../client/access.js';
import { SchedulerConnection } from '../../client/framework/scheduler-connection.js';
import { MasterEndpoint } from '../../client/master-endpoint.js';
import { Operator } from '../../client/operator.js';
import type { SchedulerFlags } from '../../flags/scheduler-flags.js';
import { Metrics } from '../../metrics/metrics.js';
import { daemonRoutes } from '../../net/http/daemon-routes.js';
import { messageOf, UserError } from '../../runtime/errors.js';
import type { Logger } from '../../runtime/logger.js';
import { systemClock } from '../../runtime/system.js';
import { hostsOfAgents } from '../../scheduler/matching/hosts.js';
import { SCHEDULER_STORE } from '../../store/formats.js';
import { openLevelStore } from '../../store/level-store.js';
import type { Store } from '../../store/store.js';
import { Ending } from '../ending.js';
import { listen } from '../listen.js';
import { loadPolicy } from '../policy.js';
import type { RunningDaemon } from '../running-daemon.js';
import { schedulerRoutes } from './hosted.js';
import { type MasterAccess, type ServedScheduler, serveScheduler } from './serve.js';

const ACTOR = 'scheduler';

async function readAccess({ credential }: SchedulerFlags, log: Logger): Promise<Access> {
  return credential === undefined
    ? {}
    : accessWith(await (await import('../authentication.js')).openCredential(credential, log));
}

function accessTo({ master, texts }: SchedulerFlags, access: Access): MasterAccess {
  const nextStep = "Check that the master is running, and that the scheduler's --master has its address.";
  const endpoint = new MasterEndpoint(master, nextStep, 'master', access);
  return {
    masterUrl: texts.master,
    connect: (info) => new SchedulerConnection(endpoint, info, systemClock),
    listHosts: async () => hostsOfAgents(await new Operator(endpoint).read('get_agents')),
  };
}

function storeFailure({ work_dir }: SchedulerFlags, cause: unknown): UserError {
  return new UserError(`Cannot use the scheduler's store in ${work_dir}: ${messageOf(cause)}`, {
    code: 'STORE_FAILED',
    nextStep: 'Check that disk for room and for errors, then start the scheduler again. Tasks run on meanwhile.',
    cause,
  });
}

async function serve(flags: SchedulerFlags, log: Logger, store: Store): Promise<RunningDaemon> {
  const metrics = new Metrics();
  const guard = Guard.of((await loadPolicy(flags, log)).authorizer, { log, metrics });
  const access = await readAccess(flags, log);
  // The port comes first, so that a scheduler that cannot have it launches nothing.
  const endpoint = await listen(ACTOR, flags, log, metrics);
  const ending = new Ending(async () => {
    (await starting).stop();
    await endpoint.close();
    await store.close();
  });
  const starting: Promise<ServedScheduler> = serveScheduler(
    accessTo(flags, { ...access, tls: endpoint.tls?.port.settings }),
    {
      clock: systemClock,
      log,
      metrics,
      store,
      guard,
      frameworkName: flags.framework_name,
      tasksPerOfferMax: flags.max_tasks_per_offer,
      onFailure: (error) => void ending.begin(storeFailure(flags, error)),
    },
  );
  const routes = schedulerRoutes(async (request) => (await starting).handle(request));
  endpoint.router.add(...daemonRoutes(metrics, flags.texts, guard), ...routes);
  await starting.catch((error: unknown) => endpoint.close().then(() => Promise.reject(error)));
  log.info(`Scheduler started on ${flags.ip}:${endpoint.port}, for the master at ${flags.texts.master}`);
  return { address: { ip: flags.ip, port: endpoint.port }, ended: ending.ended, stop: () => ending.begin() };
}

export async function startStandaloneScheduler(flags: SchedulerFlags, log: Logger): Promise<RunningDaemon> {
  const store = await openLevelStore(join(flags.work_dir, SCHEDULER_STORE.folder), SCHEDULER_STORE.format);
  try {
    return await serve(flags, log, store);
  } catch (error) {
    await store.close();
    throw error;
  }
}
