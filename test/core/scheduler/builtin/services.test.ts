import { expect, test } from 'vitest';
import { toNanoseconds } from '../../../../src/core/protocol/int64.js';
import { simulateScheduler } from '../../../support/simulated-scheduler.js';

async function serving(document = {}, options = {}) {
  const world = await simulateScheduler(options);
  const deployment = world.deploy({ instances: 2, ...document });
  await world.pass(3);
  expect(deployment.state).toBe('succeeded');
  return world;
}

/** The fewest and the most that ran at any moment. */
async function extremesOver(world, seconds) {
  const counts = [];
  for (let step = 0; step < seconds * 20; step++) {
    await world.pass(0.05);
    counts.push(world.running().length);
  }
  return [Math.min(...counts), Math.max(...counts)];
}

test('it subscribes only once it has work, spreads instances, and then wants no offers', async () => {
  const world = await simulateScheduler();
  await world.pass(60);
  expect((await world.cluster.get('/state')).frameworks).toEqual([]);
  world.deploy({ instances: 2 });
  await world.pass(3);
  expect(world.running()).toEqual(['serve@host1', 'serve@host2']);
  world.calls = [];
  await world.pass(60);
  expect(world.calls).toEqual([]);
  expect((await world.cluster.get('/state')).frameworks[0].offers).toEqual([]);
});

test.each([
  [1, 1, [4, 8]],
  [1, 0, [4, 5]],
  [0.5, 0, [2, 4]],
  [1, 0.5, [4, 6]],
])(
  'a rollout with capacities %d and %d stays within %j',
  async (minimumHealthCapacity, maximumOverCapacity, bounds) => {
    const world = await serving({ instances: 4 });
    const deployment = world.deploy({
      cmd: 'serve 2',
      instances: 4,
      rollout: { minimumHealthCapacity, maximumOverCapacity },
    });
    expect(await extremesOver(world, 12)).toEqual(bounds);
    expect(deployment.state).toBe('succeeded');
    expect(world.running().map((each) => each.split('@')[0])).toEqual(Array(4).fill('serve 2'));
  },
);

test('a failed update leaves the last good version serving, and names the task that failed', async () => {
  const world = await serving();
  const before = [...world.parts.tasks.live.keys()];
  const deployment = world.deploy({ cmd: 'crash', instances: 3 });
  await world.pass(5);
  expect(deployment).toMatchObject({ state: 'failed', cause: `Task ${deployment.failedTaskId} exited with status 1.` });
  expect([...world.parts.tasks.live.keys()]).toEqual(before);
  expect(world.parts.apps.get('/web').app.record).toMatchObject({ target: 1, instances: 2 });
});

test('a rollback after a failed update that went back by itself changes nothing, however often it is asked for', async () => {
  const world = await serving();
  world.deploy({ cmd: 'serve 2', instances: 2 });
  await world.pass(6);
  const failed = world.deploy({ cmd: 'crash', instances: 2 });
  await world.pass(5);
  const before = [...world.parts.tasks.live.keys()];
  expect([world.change('rollback', '/web'), world.change('rollback', '/web')]).toEqual([failed, failed]);
  await world.pass(6);
  expect([...world.parts.tasks.live.keys()]).toEqual(before);
  expect(world.parts.apps.get('/web').app.record.target).toBe(2);
});

test('a crash loop backs off, and a new definition starts at once', async () => {
  const world = await simulateScheduler();
  world.deploy({ cmd: 'crash' });
  await world.pass(60);
  // At 0 s, and then after pauses of 1, 2, 4, 8 and 16 s.
  expect(world.started).toHaveLength(6);
  world.deploy({});
  await world.pass(0.2);
  expect(world.running()).toHaveLength(1);
});

test('a second deploy is refused while the first rolls, unless it is the same or is forced', async () => {
  const world = await serving();
  const first = world.deploy({ cmd: 'serve 2' });
  await world.pass(0.5);
  expect(() => world.deploy({ cmd: 'serve 3' })).toThrow(/in the middle of a deploy/);
  expect(world.deploy({ cmd: 'serve 2' })).toBe(first);
  const forced = world.deploy({ cmd: 'serve 3' }, { force: true });
  await world.pass(5);
  expect([first.state, forced.state]).toEqual(['superseded', 'succeeded']);
  expect(world.running()).toEqual([expect.stringMatching(/^serve 3@/)]);
});

test('a deploy is finished by the next master', async () => {
  const world = await serving();
  world.deploy({ cmd: 'serve 2', instances: 2, rollout: { maximumOverCapacity: 0 } });
  await world.pass(1);
  await world.restart();
  await world.pass(10);
  expect(world.parts.apps.get('/web').app.deployments.map(({ state }) => state)).toEqual(['succeeded', 'succeeded']);
  expect(world.running().map((each) => each.split('@')[0])).toEqual(['serve 2', 'serve 2']);
  expect(world.started).toHaveLength(4);
});

test('scale, rollback, pause, resume and destroy each end with what they asked for', async () => {
  const world = await serving({}, { agents: 1 });
  const after = async (action, ...args) => {
    const deployment = world.change(action, '/web', ...args);
    await world.pass(6);
    expect(deployment.state).toBe('succeeded');
    return world.running();
  };
  expect(await after('scale', 1)).toEqual(['serve@host1']);
  world.deploy({ cmd: 'serve 2' });
  await world.pass(5);
  expect(await after('rollback')).toEqual(['serve@host1']);
  expect(await after('pause')).toEqual([]);
  expect(await after('resume')).toEqual(['serve@host1']);
  expect(await after('destroy')).toEqual([]);
  expect([...(await world.cluster.store.read('scheduler/')).keys()]).toEqual(['format', 'framework/framework']);
});

test('the instances of a lost agent are replaced, and one too many is killed when it returns', async () => {
  const world = await serving();
  world.agents[0].isCutOff = true;
  await world.pass(100);
  expect(world.running()).toEqual(['serve@host1', 'serve@host2', 'serve@host2']);
  await world.agents[0].rejoin();
  await world.pass(5);
  expect(world.running()).toHaveLength(2);
});

test('an inverse offer moves instances, the new ones being ready first', async () => {
  const world = await serving();
  const unavailability = { start: toNanoseconds(world.cluster.clock.now() + 600_000) };
  const windows = [
    {
      machine_ids: [{ hostname: 'host1', ip: '127.0.1.1' }],
      unavailability: { start: { nanoseconds: String(unavailability.start.nanoseconds) } },
    },
  ];
  await world.cluster.operate('UPDATE_MAINTENANCE_SCHEDULE', { schedule: { windows } });
  expect(await extremesOver(world, 4)).toEqual([2, 3]);
  expect(world.running()).toEqual(['serve@host2', 'serve@host2']);
  expect(world.calls.map(({ type }) => type)).toContain('ACCEPT_INVERSE_OFFERS');
});

test('one instance for each agent follows the agents', async () => {
  const world = await serving({ isPerAgent: true, constraints: ['@agent:UNIQUE'] });
  await world.addAgent();
  await world.pass(6);
  expect(world.running()).toEqual(['serve@host1', 'serve@host2', 'serve@host3']);
});

test('a task that never starts is replaced', async () => {
  const world = await simulateScheduler();
  const deployment = world.deploy({ cmd: 'hang' });
  await world.pass(305);
  expect(deployment.cause).toMatch(/did not start in 300 s/);
  expect(world.started).toHaveLength(2);
});

test('a role that the master refuses holds up nothing else', async () => {
  const world = await serving({}, { flags: { roles: 'ops' } });
  world.deploy({ id: '/other', role: 'dev' });
  await world.pass(3);
  world.change('scale', '/web', 3);
  await world.pass(3);
  expect(world.running()).toHaveLength(3);
  expect(world.parts.subscription.refusedRoles.get('dev')).toMatch(/dev/);
});
