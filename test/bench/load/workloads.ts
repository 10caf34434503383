// The four loads by which masters and agents are compared. Each takes a fresh stage and a scale, and gives its figures.
import assert from 'node:assert/strict';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { toWire } from '../../../src/core/protocol/resources.js';
import { median, seconds } from '../harness.js';
import { proportionalMebibytes, type Stage, withDescendants } from './daemons.js';
import { admitFleet, resourcesOf } from './fleet.js';
import { declineOffers, runBatch } from './frameworks.js';

const times = <T>(count: number, make: (number: number) => T) => Array.from({ length: count }, (_, each) => make(each));

async function inTurn<T>(count: number, work: () => Promise<T>) {
  const results: T[] = [];
  while (results.length < count) results.push(await work());
  return results;
}

/** Whole lifecycles from ten frameworks: an offer, a launch, two updates and their acknowledgements. */
export function churnTasks(stage: Stage, count: number) {
  const batch = { count: count / 10, size: 'cpus:1;mem:1024', perOffer: 10 };
  return Promise.all(times(10, (number) => runBatch(stage, { role: `team${number}`, ...batch })));
}

export async function churn(stage: Stage, scale: number) {
  const master = await stage.startMaster('1secs');
  await admitFleet(stage, 1000 * scale);
  const count = 30_000 * scale;
  return { churn_master_cpu_us_per_task: (1e6 * (await master.cpuSecondsOf(() => churnTasks(stage, count)))) / count };
}

/** Every agent is offered to each of 50 frameworks, which refuse it. */
export async function offers(stage: Stage, scale: number) {
  const master = await stage.startMaster('100ms');
  const [agents, frameworks] = [2000 * scale, 50];
  await admitFleet(stage, agents);
  const refuseAll = () => Promise.all(times(frameworks, (number) => declineOffers(stage, `team${number}`, agents)));
  return { offers_master_cpu_us_each: (1e6 * (await master.cpuSecondsOf(refuseAll))) / (agents * frameworks) };
}

/** Ten running tasks on each agent, of 100 frameworks in all. */
export async function returnFleet(stage: Stage, count: number) {
  const resources = toWire(resourcesOf('cpus:1;mem:1024').allocatedTo('*'));
  const { username: user } = userInfo();
  await admitFleet(stage, count, (number) => {
    const [agent_id, framework_id] = [{ value: `former-S${number}` }, { value: `former-${number % 100}` }];
    const task = (each) => {
      const task_id = { value: `server-${number}-${each}` };
      return { name: 'server', task_id, framework_id, agent_id, state: 'TASK_RUNNING', resources };
    };
    const framework = { id: framework_id, user, name: 'servers', failover_timeout: 3600 };
    return { id: agent_id, frameworks: [framework], tasks: times(10, task) };
  });
  await stage.master.untilMetric('master/tasks_running', 10 * count);
}

/** A new master takes a cluster back, and then serves `/state` three times while `/health` is asked over and over. */
export async function failover(stage: Stage, scale: number) {
  const master = await stage.startMaster('1secs');
  const failover_master_cpu_s = await master.cpuSecondsOf(() => returnFleet(stage, 10_000 * scale));
  const failover_master_peak_mb = master.peakMebibytes();
  const timeToGet = (path) => seconds(async () => assert.equal(await master.download(path), 200));
  let downloads: number[] | undefined;
  const serving = inTurn(3, () => timeToGet('/state')).then((all) => (downloads = all));
  let stall = 0;
  for (; !downloads; await Promise.race([serving, sleep(5)])) stall = Math.max(stall, await timeToGet('/health'));
  const state = { state_s: median(downloads), state_longest_stall_ms: 1000 * stall };
  return { failover_master_cpu_s, failover_master_peak_mb, ...state };
}

/** Real processes on one real agent. */
export async function tasks(stage: Stage, scale: number) {
  await stage.startMaster('50ms');
  const agent = await stage.startAgent('cpus:64;mem:16384');
  const size = 'cpus:1;mem:32';
  const task_launch_to_finish_ms = 1000 * median(await inTurn(15, () => runBatch(stage, { count: 1, size })));
  const tasks_per_s = (500 * scale) / (await runBatch(stage, { count: 500 * scale, size }));

  // Mesos's executors linger for a second after their tasks.
  await sleep(3000);
  const memory = () => withDescendants(agent.pid).reduce((sum, pid) => sum + proportionalMebibytes(pid), 0);
  const [idle, count] = [memory(), 50];
  await runBatch(stage, { count, size, command: 'exec sleep 60', until: 'TASK_RUNNING' });
  await sleep(1000);
  return { tasks_per_s, task_launch_to_finish_ms, memory_mb_per_sleeping_task: (memory() - idle) / count };
}
