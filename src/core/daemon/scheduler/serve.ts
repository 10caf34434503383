// Wires the built-in scheduler to a master, and puts its HTTP API in front of it.
import type { Guard } from '../../access/guard.js';
import { FRAMEWORK_NAME_DEFAULT } from '../../flags/scheduler-flags.js';
import type { Handler } from '../../net/http/exchange.js';
import { ownUserName } from '../../runtime/own-user.js';
import { systemRandom } from '../../runtime/system.js';
import { readStored } from '../../scheduler/apps/deployables.js';
import { schedulerApi } from '../../scheduler/builtin/api/routes.js';
import type { SchedulerEnvironment } from '../../scheduler/builtin/context.js';
import { startScheduler } from '../../scheduler/builtin/scheduler.js';
import { listLocalHosts, LocalConnection } from './local-master.js';

export type MasterAccess = Pick<SchedulerEnvironment, 'connect' | 'listHosts' | 'masterUrl'>;

export type SchedulerSetting = Pick<
  SchedulerEnvironment,
  'clock' | 'log' | 'metrics' | 'store' | 'tasksPerOfferMax' | 'onFailure'
> & { readonly guard: Guard };

export interface ServedScheduler {
  readonly handle: Handler;
  stop(): void;
}

export async function serveScheduler(
  master: MasterAccess,
  { frameworkName = FRAMEWORK_NAME_DEFAULT, ...setting }: SchedulerSetting & { readonly frameworkName?: string },
): Promise<ServedScheduler> {
  const identity = { name: frameworkName, user: ownUserName() };
  const scheduler = await startScheduler({ ...master, ...setting, identity, random: systemRandom, read: readStored });
  return { handle: schedulerApi(scheduler), stop: () => scheduler.stop() };
}

export function serveOnLocalMaster(master: Handler, setting: SchedulerSetting): Promise<ServedScheduler> {
  return serveScheduler(
    { connect: (info) => new LocalConnection(master, info), listHosts: () => listLocalHosts(master) },
    setting,
  );
}
