// How soon after a killed leader's session ends a framework has an offer from the next. It needs Debian's zookeeper.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Operator } from '../../src/core/client/operator.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { parseZooKeeperUrl } from '../../src/core/flags/zookeeper-url.js';
import { systemClock } from '../../src/core/runtime/system.js';
import { watchLeader } from '../../src/core/store/zookeeper/system.js';
import { startZooKeeper } from '../integration/zookeeper/server.js';
import { ignore, medians, MESOSCTL, seconds } from './harness.js';

const AGENTS = 3;
const PATIENCE = 60_000;

/** Daemons with their default flags, but for a shorter wait for the session to end, which is not timed. */
class Daemons {
  readonly #directory = mkdtempSync(join(tmpdir(), 'mesosctl-bench-'));
  readonly #all = [];
  /** The one that leads, or will, is first. */
  masters = [];

  constructor(private readonly zk: string) {}

  async addStandby() {
    this.masters.push(
      await this.#start('master', 'Standing for election', `--zk=${this.zk}`, '--zk_session_timeout=4secs'),
    );
  }

  addAgent() {
    return this.#start('agent', 'Registered with master', `--master=${this.zk}`, '--resources=cpus:4;mem:4096');
  }

  async stop() {
    // SIGUSR1 also ends an agent's supervisor.
    for (const child of this.#all.toReversed()) if (!child.killed && child.kill('SIGUSR1')) await once(child, 'close');
    rmSync(this.#directory, { recursive: true, force: true });
  }

  async #start(kind, readyPhrase, ...flags) {
    const args = [MESOSCTL, kind, 'start', '--port=0', `--work_dir=${join(this.#directory, `${this.#all.length}`)}`];
    const child = spawn(process.execPath, [...args, ...flags], { stdio: ['ignore', 'ignore', 'pipe'] });
    this.#all.push(child);
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const isReady = () => log.includes(readyPhrase);
    while (!isReady()) {
      if (child.exitCode !== null) throw new Error(`The ${kind} ended:\n${log}`);
      await sleep(20);
    }
    return child;
  }
}

async function measure(zk, daemons) {
  const events = new EventEmitter();
  const next = (name) => once(events, name, { signal: AbortSignal.timeout(PATIENCE) });
  await daemons.addStandby();
  for (let count = 0; count < AGENTS; count++) await daemons.addAgent();
  const watcher = watchLeader(parseZooKeeperUrl(zk), { onLeader: () => events.emit('leader'), onTrouble: ignore });
  const info = { name: 'bench', user: userInfo().username, failover_timeout: 600 };
  const framework = new SchedulerConnection(Operator.at(zk).endpoint, info, systemClock);
  framework.open({
    onSubscribed: ignore,
    onDisconnected: ignore,
    onEvent: ({ type }) => events.emit(type),
    onFailure: (error) => events.emit('error', error),
  });

  async function takeOverAfter(signal) {
    await daemons.addStandby();
    const sessionEnded = next('leader');
    daemons.masters.shift().kill(signal);
    await sessionEnded;
    return seconds(() => next('OFFERS'));
  }
  try {
    await next('OFFERS');
    return await medians({ takeover_s: () => takeOverAfter('SIGKILL'), handover_s: () => takeOverAfter('SIGTERM') });
  } finally {
    framework.close();
    await watcher.stop();
  }
}

export async function takeover() {
  const server = await startZooKeeper();
  const zk = server.newUrl();
  const daemons = new Daemons(zk);
  try {
    return await measure(zk, daemons);
  } finally {
    await daemons.stop();
    await server.stop();
  }
}
