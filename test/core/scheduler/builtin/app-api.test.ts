// The app commands' client, on the real API and scheduler, with a manual clock.
import { describe, expect, test } from 'vitest';
import { AppClient } from '../../../../src/core/client/apps/app-client.js';
import { followDeployments } from '../../../../src/core/client/apps/following.js';
import { UserError } from '../../../../src/core/runtime/errors.js';
import { readStored } from '../../../../src/core/scheduler/apps/deployables.js';
import { schedulerApi } from '../../../../src/core/scheduler/builtin/api/routes.js';
import { simulateScheduler } from '../../../support/simulated-scheduler.js';

const PLAIN = { force: false, queue: false };
const web = (fields = {}) => ({ id: 'web', cmd: 'serve', cpus: 1, instances: 2, portDefinitions: [], ...fields });

async function setUp(resources = 'cpus:2;mem:4096;ports:[31000-31009]') {
  const world = await simulateScheduler({ resources, read: readStored });
  const link = { isDown: false };
  const client = new AppClient({
    async request(method, target, content) {
      if (link.isDown) throw new UserError('Away.', { code: 'MASTER_UNREACHABLE', nextStep: '', exitCode: 3 });
      const { pathname: path, searchParams: query } = new URL(`http://scheduler/mesosctl/scheduler${target}`);
      const body = Buffer.from(JSON.stringify(content ?? {}));
      const reply = await schedulerApi(world.scheduler)({ method, path, query, headers: {}, body });
      const answer = JSON.parse(reply.body as string);
      if (reply.status !== 200) throw new UserError(answer.error.message, { code: answer.error.code, nextStep: '' });
      return answer;
    },
  });
  /** Lets time pass until `work` is done. */
  async function until<T>(work: Promise<T>) {
    const race = { isOver: false };
    const ended = work.finally(() => (race.isOver = true));
    ended.catch(() => {});
    while (!race.isOver) await world.pass(0.1);
    return ended;
  }
  const told: string[] = [];
  const follower = {
    onProgress: ({ notes }) => told.push(...notes.map(({ text }) => text)),
    onOutage: () => told.push('outage'),
  };
  const follow = (started, timeout?) =>
    followDeployments(client, started, follower, { clock: world.cluster.clock, timeout });
  const start = (change, switches = {}) => until(client.change(change, { ...PLAIN, ...switches }));
  const change = async (asked) => (await until(follow(await start(asked))))[0];
  const plans = (asked, switches = {}) => until(client.plan(asked, { ...PLAIN, ...switches }));
  return {
    world,
    client,
    link,
    told,
    until,
    follow,
    start,
    change,
    plans,
    deploy: (document) => change({ action: 'deploy', document }),
    plan: async (document) => (await plans({ action: 'deploy', document }))[0],
    show: (id = '/web') => until(client.show(id)),
  };
}

describe('a dry run', () => {
  test('gives the field diff and what would restart, and changes nothing', async () => {
    const { deploy, plan, show, change } = await setUp();
    await deploy(web({ cpus: 0.5 }));
    await change({ action: 'scale', ids: ['/web'], instances: 3 });
    const before = await show();
    const { changes, restarts, stops, ...rest } = await plan(web({ cpus: 0.5, mem: 256 }));
    expect(changes).toEqual([
      { field: 'instances', before: 3, after: 2 },
      { field: 'mem', before: 128, after: 256 },
    ]);
    expect([restarts.length, stops.length]).toEqual([2, 1]);
    expect([...restarts, ...stops].sort()).toEqual(before.tasks.map(({ id }) => id).sort());
    expect(rest).toMatchObject({ new: false, changed: true, start_count: 2, fits: true, reason: null });
    expect(await show()).toEqual(before);
  });

  const inPlace = { upgradeStrategy: { minimumHealthCapacity: 0.5, maximumOverCapacity: 0 } };
  const unique = { constraints: [['hostname', 'UNIQUE']] };
  const fixedPort = { portDefinitions: [{ port: 31005 }], requirePorts: true };
  test.each([
    ['a full cluster', { instances: 4 }, /Waiting for cpus[^]*minimumHealthCapacity/],
    ['a full cluster, stopping first', { instances: 4, ...inPlace }, null],
    ['room for one more', { instances: 3 }, null],
    ['one on each host', unique, /hostname:UNIQUE/],
    ['one on each host, stopping first', { ...unique, ...inPlace }, null],
    ['a fixed port', fixedPort, /port 31005 is not free/],
    ['a fixed port, stopping first', { ...fixedPort, ...inPlace }, null],
  ])('foretells whether a rolling update ends, with %s', async (_, fields, reason) => {
    const { deploy, plan, start, show, world } = await setUp();
    await deploy(web(fields));
    await world.restart();
    const document = web({ ...fields, env: { RELEASE: '2' } });
    const foretold = await plan(document);
    expect(foretold?.fits).toBe(!reason);
    expect(foretold?.reason ?? '').toMatch(reason ?? /^$/);
    await start({ action: 'deploy', document });
    await world.pass(90);
    expect((await show()).deployment?.state).toBe(reason ? 'running' : 'succeeded');
  });

  test('takes the apps of one file together', async () => {
    const { plans } = await setUp();
    const [first, second] = await plans({ action: 'deploy', document: [web({ instances: 3 }), web({ id: 'api' })] });
    expect([first?.fits, second?.fits]).toEqual([true, false]);
    expect(second?.reason).toMatch(/^1 instance would wait/);
  });

  test('says that an app which no agent could hold would be refused', async () => {
    const { plan } = await setUp();
    expect(await plan(web({ cpus: 9 }))).toMatchObject({ refused: true, reason: expect.stringContaining('asked 9') });
  });
});

describe('a change', () => {
  test('is refused for every app of a file if no agent could hold one of them, unless it may queue', async () => {
    const { start, until, client, show, world } = await setUp();
    const asked = { action: 'deploy', document: [web(), web({ id: 'big', cpus: 9 })] };
    await expect(start(asked)).rejects.toMatchObject({ code: 'TASK_NEVER_FITS' });
    expect(await until(client.list())).toEqual([]);
    await start(asked, { queue: true });
    await world.pass(3);
    expect(await show('/big')).toMatchObject({
      state: 'waiting',
      waiting: { count: 2, has_room: false, reason: expect.stringContaining('cpus: asked 9, has 2 in all') },
    });
    await expect(start({ action: 'scale', ids: ['/big'], instances: 1 })).resolves.toHaveLength(1);
    await expect(start({ action: 'scale', ids: ['/big'], instances: 3 })).rejects.toThrow('No agent could ever');
  });

  test('is checked again by the scheduler', async () => {
    const { start } = await setUp();
    await expect(start({ action: 'deploy', document: web({ cpus: 'many' }) })).rejects.toThrow('cpus');
    await expect(start({ action: 'scale', ids: ['/web'], instances: -1 })).rejects.toThrow('instances');
  });

  test('does not interleave with another, unless it is forced', async () => {
    const { start, follow, until } = await setUp();
    const first = await start({ action: 'deploy', document: web({ cmd: 'hang' }) });
    const second = { action: 'deploy', document: web() };
    await expect(start(second)).rejects.toMatchObject({ code: 'DEPLOYMENT_IN_PROGRESS' });
    const ended = await until(follow([...first, ...(await start(second, { force: true }))]));
    expect(ended.map(({ state }) => state)).toEqual(['superseded', 'succeeded']);
  });

  test('that fails names the task and the version that serves, and stays in the history', async () => {
    const { deploy, change, client, until, show } = await setUp();
    await deploy(web());
    await deploy(web({ mem: 64 }));
    const failed = await deploy(web({ cmd: 'crash' }));
    expect(failed).toMatchObject({ state: 'failed', version: 3, serving: [{ version: 2, ready: 2 }] });
    expect((await show()).last_failure).toMatchObject({ version: 3, cause: 'exited with status 1' });
    const rollback = { action: 'rollback', ids: ['/web'] };
    expect(await change(rollback)).toMatchObject({ id: failed.id, changed: false, app: { version: 2 } });
    expect(await change({ ...rollback, version: 1 })).toMatchObject({ app: { version: 1, failed_at: null } });
    const { versions, deployments } = await until(client.history('/web'));
    expect(versions.map(({ good }) => good)).toEqual([true, true, false]);
    expect(versions[1]?.changes).toEqual([{ field: 'mem', before: 128, after: 64 }]);
    expect(deployments.map(({ state }) => state)).toEqual(['succeeded', 'succeeded', 'failed', 'succeeded']);
  });
});

test('an app in a crash loop shows its backoff', async () => {
  const { deploy, show, world } = await setUp();
  await deploy(web({ cmd: 'crash', instances: 1, backoffSeconds: 10, backoffFactor: 10 }));
  await world.pass(30);
  expect(await show()).toMatchObject({ state: 'failing', backoff: { failures: 2, until: expect.any(String) } });
});

test('a job shows its next run and its recent ones', async () => {
  const { deploy, show, world, until, client } = await setUp();
  await deploy({ id: 'report', cmd: 'work 1', schedule: '0 3 1 1 *' });
  const { id } = await until(client.run('/report', PLAIN));
  await expect(until(client.run('/report', PLAIN))).rejects.toMatchObject({ code: 'RUN_IN_PROGRESS' });
  await world.pass(3);
  expect(await show('/report')).toMatchObject({
    state: 'scheduled',
    next_run_at: expect.stringContaining('-01-01T03:00:00'),
    runs: [{ id, state: 'succeeded', trigger: 'demand' }],
  });
});

describe('following', () => {
  test('rides out a restart, and tells each step once', async () => {
    const { start, follow, until, link, world, told, show } = await setUp();
    const following = follow(await start({ action: 'deploy', document: web() }));
    link.isDown = true;
    await world.restart({ downFor: 20 });
    link.isDown = false;
    expect(await until(following)).toMatchObject([{ state: 'succeeded' }]);
    const steps = (await show()).deployment?.notes.map(({ text }) => text) ?? [];
    expect(steps).toHaveLength(4);
    expect(told).toEqual(['outage', ...steps]);
  });

  test('gives up on a master that stays away, and at a timeout, leaving the deployment going', async () => {
    const { start, follow, until, link, show } = await setUp();
    const started = await start({ action: 'deploy', document: web({ instances: 5 }) });
    await expect(until(follow(started, 3000))).rejects.toMatchObject({ exitCode: 124 });
    link.isDown = true;
    await expect(until(follow(started))).rejects.toThrow('The deploy of /web goes on.');
    link.isDown = false;
    expect(await show()).toMatchObject({ ready: 4, deployment: { state: 'running' } });
  });

  test('takes an app that has gone for the end of its destroy', async () => {
    const { deploy, change, world } = await setUp();
    await deploy(web());
    expect(await change({ action: 'destroy', ids: ['/web'] })).toMatchObject({ state: 'succeeded' });
    expect(world.running()).toEqual([]);
  });
});
