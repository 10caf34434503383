import { expect, test, vi } from 'vitest';
import { SCHEDULER_FORMAT_KEY } from '../../../../src/core/store/keys.js';
import { simulateScheduler } from '../../../support/simulated-scheduler.js';

const storedCount = async (world, sort) => (await world.cluster.store.read(`scheduler/${sort}/`)).size;

test('no task is launched, and no update acknowledged, before it is stored', async () => {
  const world = await simulateScheduler();
  const { store } = world.cluster;
  const write = store.write.bind(store);
  let disk = Promise.resolve();
  let release;
  const stall = () => (disk = new Promise((resolve) => (release = resolve)));
  store.write = (changes) => disk.then(() => write(changes));
  const said = () => world.calls.map(({ type }) => type);

  void stall();
  world.submit({});
  await world.pass(1);
  expect(said()).toEqual([]);
  release();
  await world.pass();
  expect(said()).toContain('ACCEPT');
  expect(await storedCount(world, 'task')).toBe(1);

  void stall();
  await world.pass(1);
  expect(said()).not.toContain('ACKNOWLEDGE');
  release();
  await world.pass();
  expect(said()).toContain('ACKNOWLEDGE');
});

test('once the store has failed, the host is told and the master is not', async () => {
  const onFailure = vi.fn<(error) => void>();
  const world = await simulateScheduler({ onFailure });
  world.submit({});
  await world.pass(1);
  const error = new Error('the disk is gone');
  world.cluster.store.write = () => Promise.reject(error);
  world.calls = [];
  world.submit({});
  await world.pass(10);
  expect(onFailure).toHaveBeenCalledWith(error);
  expect(world.calls).toEqual([]);
  expect(world.running()).toHaveLength(1);
});

test('the state of a later release is refused', async () => {
  const world = await simulateScheduler({ agents: 0 });
  await world.cluster.store.write([{ key: SCHEDULER_FORMAT_KEY, value: Buffer.from('2') }]);
  await expect(world.start()).rejects.toMatchObject({ code: 'STORE_FORMAT_UNKNOWN' });
});

test("an app's versions, deployments and ended tasks are bounded", async () => {
  const world = await simulateScheduler();
  for (let number = 0; number < 60; number++) {
    world.deploy({ cmd: `serve ${number}`, instances: 2, health: { steadyAfter: 0 } });
    await world.pass(0.5);
  }
  expect(await Promise.all(['version', 'deployment', 'task'].map((sort) => storedCount(world, sort)))).toEqual([
    50, 50, 102,
  ]);
});

test('a job keeps the runs that ended last, also after a restart', async () => {
  const world = await simulateScheduler();
  world.deploy({ id: '/job', kind: 'on-demand', cmd: 'serve', cpus: 0.01, job: { mayOverlap: true } });
  const start = () => world.parts.apps.runnable('/job').startRun('demand');
  const [longest, ...others] = Array.from({ length: 100 }, start);
  for (const { id } of others) world.parts.runs.kill(id, 'was killed');
  await world.pass(1);
  world.parts.runs.kill(longest.id, 'was killed');
  await world.pass(1);
  await world.restart();
  world.parts.runs.kill(start().id, 'was killed');
  await world.pass();
  expect(await storedCount(world, 'run')).toBe(100);
  expect([longest, others[0]].map(({ id }) => world.parts.runs.all.has(id))).toEqual([true, false]);
});
