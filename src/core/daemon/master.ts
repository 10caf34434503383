// Starts a master. Without ZooKeeper it leads alone, on the embedded store.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { MasterFlags } from '../flags/master-flags.js';
import { writeMembership } from '../flags/membership.js';
import { Registry, REGISTRY_FORMAT } from '../master/registry.js';
import { Metrics } from '../metrics/metrics.js';
import { messageOf, UserError } from '../runtime/errors.js';
import type { Logger } from '../runtime/logger.js';
import { StoppableClock } from '../runtime/stoppable-clock.js';
import { systemClock } from '../runtime/system.js';
import { MASTER_STORE } from '../store/formats.js';
import { MemoryStore } from '../store/memory-store.js';
import type { Store } from '../store/store.js';
import { Ending } from './ending.js';
import { openMasterHost, startCore } from './master/core.js';
import { refuseMesosWorkDir } from './master/mesos-state.js';
import type { RunningDaemon } from './running-daemon.js';

async function openStore({ registry, work_dir }: MasterFlags): Promise<Store> {
  if (registry === 'in_memory') return new MemoryStore();
  const directory = join(work_dir, MASTER_STORE.folder);
  if (!existsSync(directory)) refuseMesosWorkDir(work_dir, `--work_dir=${work_dir}`);
  const { openLevelStore } = await import('../store/level-store.js');
  return openLevelStore(directory, REGISTRY_FORMAT);
}

function registryFailure({ work_dir }: MasterFlags, cause: unknown): UserError {
  return new UserError(`Cannot use the master's registry in ${work_dir}: ${messageOf(cause)}`, {
    code: 'STORE_FAILED',
    nextStep: 'Check that disk for room and for errors, then start the master again. Tasks run on meanwhile.',
    cause,
  });
}

async function serve(flags: MasterFlags, log: Logger, store: Store): Promise<RunningDaemon> {
  const clock = new StoppableClock(systemClock);
  const onFailure = (error: unknown): void => void ending.begin(registryFailure(flags, error));
  const registry = await Registry.recover(store, clock, flags.registry_max_agent_count, onFailure).catch(
    (error: unknown) => Promise.reject(registryFailure(flags, error)),
  );
  const host = await openMasterHost(flags, log, new Metrics());
  const core = startCore(host, { clock, store, registry, onFailure, onHalt: (reason) => void ending.begin(reason) });
  const ending = new Ending(() => Promise.all([core.stop(), host.endpoint.close()]).then(() => store.close()));
  await core.resume().catch((error: unknown) => ending.begin().then(() => Promise.reject(error)));
  return { address: { ip: flags.ip, port: host.endpoint.port }, ended: ending.ended, stop: () => ending.begin() };
}

async function startLoneMaster(flags: MasterFlags, log: Logger): Promise<RunningDaemon> {
  const store = await openStore(flags);
  try {
    return await serve(flags, log, store);
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function startMaster(flags: MasterFlags, log: Logger): Promise<RunningDaemon> {
  const master = flags.zk
    ? await (await import('./master/elected.js')).startElectedMaster(flags, flags.zk, log)
    : await startLoneMaster(flags, log);
  try {
    // Only now, so that a start that fails does not decide how the next one goes.
    if (flags.tls?.source === 'cluster') writeMembership(flags.work_dir, { kind: 'master', ip: flags.ip });
    return master;
  } catch (error) {
    await master.stop();
    throw error;
  }
}
