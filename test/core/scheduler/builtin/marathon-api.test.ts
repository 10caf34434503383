import { describe, expect, test } from 'vitest';
import { fieldOfValue } from '../../../../src/core/documents/value-field.js';
import { checkDefinitions, readStored } from '../../../../src/core/scheduler/apps/deployables.js';
import { parseLabelSelector } from '../../../../src/core/scheduler/builtin/api/marathon/label-selector.js';
import { schedulerApi } from '../../../../src/core/scheduler/builtin/api/routes.js';
import { simulateScheduler } from '../../../support/simulated-scheduler.js';

const WEB = { id: 'shop/web', cmd: 'serve', instances: 2 };
const AT = '/apps/shop/web';

/** Two agents, and `apps` running on them. */
async function marathon(...apps) {
  const world = await simulateScheduler({ read: readStored, resources: 'cpus:4;mem:4096;ports:[31000-31099]' });
  const handle = schedulerApi(world.scheduler);
  async function call(method, url, body?, headers = {}) {
    const { pathname: path, searchParams: query } = new URL(`/v2${url}`, 'http://localhost');
    const text = typeof body === 'string' ? body : JSON.stringify(body ?? '');
    const [reply] = await Promise.all([
      handle({ method, path, query, headers, body: Buffer.from(text) }),
      world.pass(),
    ]);
    return { ...reply, json: reply.headers?.['Content-Type'] === 'application/json' && JSON.parse(reply.body) };
  }
  const get = async (url) => (await call('GET', url)).json;
  for (const app of apps) expect(await call('POST', '/apps', app)).toMatchObject({ status: 201 });
  await world.pass(4);
  return { world, call, get, web: async () => (await get(AT)).app };
}

describe('apps', () => {
  test('one is created with its defaults, runs, and is deleted', async () => {
    const { world, call, get, web } = await marathon();
    const created = await call('POST', '/apps', { id: WEB.id, cmd: 'serve' });
    const id = created.headers['Marathon-Deployment-Id'];
    expect(created).toMatchObject({ status: 201, headers: { Location: `/v2${AT}` } });
    expect(created.json).toMatchObject({ id: '/shop/web', instances: 1, cpus: 1, mem: 128, deployments: [{ id }] });
    expect(await get('/deployments')).toMatchObject([{ id, currentActions: [{ action: 'StartApplication' }] }]);
    expect((await call('POST', '/apps', WEB)).status).toBe(409);
    await world.pass(4);
    expect(await web()).toMatchObject({ tasksRunning: 1, deployments: [], tasks: [{ version: created.json.version }] });
    expect((await call('DELETE', AT)).json.deploymentId).toEqual(expect.any(String));
    expect(await call('GET', AT)).toMatchObject({ status: 404, json: { message: "App '/shop/web' does not exist" } });
    await world.pass(1);
    expect([world.running(), await get('/deployments')]).toEqual([[], []]);
  });

  const docker = (network, portMappings?) => ({ type: 'DOCKER', docker: { image: 'nginx', network, portMappings } });
  test.each([
    { cmd: 'serve' },
    { args: ['serve', '-v'], uris: ['file:///site.tgz'], ports: [8080, 0], requirePorts: true, env: { A: 'b' } },
    { cmd: 'serve', portDefinitions: [], constraints: [['hostname', 'UNIQUE']], unreachableStrategy: 'disabled' },
    {
      cmd: 'serve',
      portDefinitions: [{ port: 10_001, name: 'http', labels: { VIP_0: 'web:80' } }],
      healthChecks: [{}],
    },
    { cmd: 'serve', healthChecks: [{ protocol: 'COMMAND', command: { value: 'true' } }], role: 'shop' },
    { container: docker('HOST') },
    { container: docker('BRIDGE') },
    { container: docker('BRIDGE', [{ containerPort: 80 }]), healthChecks: [{ protocol: 'MESOS_HTTP', path: '/' }] },
  ])('what GET gives is no change to PUT, in part or whole: %j', async (fields) => {
    const { call, get, web } = await marathon({ id: WEB.id, instances: 0, ...fields });
    const app = await web();
    for (const query of ['', '?partialUpdate=false'])
      expect(await call('PUT', AT + query, app)).toMatchObject({ status: 200, json: { version: app.version } });
    await call('PUT', AT, { ...app, mem: 256 });
    expect(await web()).toEqual({ ...app, mem: 256, version: expect.any(String), versionInfo: expect.any(Object) });
    expect((await get(`${AT}/versions`)).versions).toHaveLength(2);
  });

  test('an update keeps what it does not name, unless it is whole', async () => {
    const { world, call, web } = await marathon({ ...WEB, mem: 32, priority: 0.9, instances: 0 });
    await call('PUT', AT, { instances: 3 });
    await call('PATCH', `${AT}?force=True`, {
      args: ['serve'],
      cmd: null,
      unreachableStrategy: { unreachableExpungeAfterSeconds: null },
    });
    const app = await web();
    expect([app.cmd, app.args, app.mem, app.instances]).toEqual([undefined, ['serve'], 32, 3]);
    expect(world.parts.apps.get('/shop/web').app.target.definition.priority).toBe(0.9);
    await call('PUT', `${AT}?partialUpdate=false&force=true`, { cmd: 'serve' });
    expect(await web()).toMatchObject({ mem: 128, instances: 1 });
    expect((await call('PATCH', '/apps/new', { cmd: 'serve' })).status).toBe(404);
    expect((await call('PUT', '/apps/new', { cmd: 'serve' })).status).toBe(201);
  });

  test("one in Singularity's format can be scaled, and not edited", async () => {
    const { world, call, get } = await marathon();
    const document = {
      request: { id: 'old', requestType: 'WORKER' },
      deploy: { requestId: 'old', id: '1', command: 'serve' },
    };
    world.change('deploy', checkDefinitions(fieldOfValue(document, 'old.json')).definitions[0]);
    await world.pass(7);
    const [app] = (await get('/apps')).apps;
    const put = (fields) => call('PUT', `/apps${app.id}`, { ...app, ...fields });
    expect(await put({ mem: 1 })).toMatchObject({ status: 422, json: { details: [{ path: '/mem' }] } });
    await put({ instances: 2 });
    await world.pass(7);
    expect(world.running()).toHaveLength(2);
  });

  test('every problem of a definition is listed', async () => {
    const { call } = await marathon();
    const { json } = await call('POST', '/apps', { ...WEB, cpu: 1, mem: -1 });
    expect(json.details.map(({ path }) => path)).toEqual(['/cpu', '/mem']);
    expect(json.details[0].errors.join()).toContain('cpus');
  });

  test("a problem's path is its field's, whatever the field is called", async () => {
    const { call } = await marathon();
    const { json } = await call('POST', '/apps', { ...WEB, env: { 'A: B': [] }, constraints: [['rack']] });
    expect(json.details.map(({ path }) => path).sort()).toEqual(['/constraints(0)', '/env/A: B']);
  });

  test('a deployment locks its app, and a list changes nothing unless all of it may', async () => {
    const { call, get } = await marathon(WEB);
    const { deploymentId: id } = (await call('POST', `${AT}/restart`)).json;
    const list = [
      { id: '/other', cmd: 'serve' },
      { id: WEB.id, mem: 64 },
    ];
    expect(await call('PUT', '/apps', list)).toMatchObject({ status: 409, json: { deployments: [{ id }] } });
    expect((await get('/apps')).apps).toHaveLength(1);
    expect((await call('PUT', '/apps?force=true', list)).status).toBe(200);
    expect((await get('/apps')).apps).toMatchObject([{ id: '/other' }, { mem: 64 }]);
  });

  test('an earlier version is shown, and gone back to', async () => {
    const { world, call, get, web } = await marathon(WEB);
    await call('PUT', AT, { instances: 3 });
    await call('PUT', `${AT}?force=true`, { mem: 64, instances: 1 });
    await world.pass(4);
    const [, version] = (await get(`${AT}/versions`)).versions;
    expect(await get(`${AT}/versions/${version}`)).toMatchObject({ mem: 128, instances: 3, version });
    expect((await call('PUT', AT, { version: '2001-01-01T00:00:00.000Z' })).status).toBe(404);
    await call('PUT', AT, { version });
    expect(await web()).toMatchObject({ mem: 128, instances: 3 });
  });

  test('the list is filtered, embeds what is asked for, and has no jobs', async () => {
    const { world, get } = await marathon({ ...WEB, labels: { tier: 'web' } }, { id: 'db', cmd: 'serve data' });
    world.change('deploy', readStored({ id: '/job', cmd: 'work 1', kind: 'on-demand' }));
    const ids = async (query) => (await get(`/apps?${query}`)).apps.map(({ id }) => id).join();
    expect(await ids('')).toBe('/db,/shop/web');
    expect([await ids('id=SHOP'), await ids('cmd=data'), await ids('label=tier')]).toEqual([
      '/shop/web',
      '/db',
      '/shop/web',
    ]);
    expect((await get('/apps')).apps[0].tasks).toBeUndefined();
    const [db] = (await get('/apps?embed=apps.tasks&embed=app.taskStats')).apps;
    expect([db.tasks.length, db.taskStats.totalSummary.stats.counts.running]).toEqual([1, 1]);
  });

  test.each([
    ['POST', '/apps', '{', 400, '/'],
    ['POST', '/apps', [WEB], 400, '/'],
    ['POST', '/apps', { cmd: 'serve' }, 422, '/id'],
    ['POST', '/apps', { id: 'job', cmd: 'serve', kind: 'on-demand' }, 422, '/'],
    ['PUT', AT, { instances: -1 }, 422, '/instances'],
    ['PUT', AT, { healthChecks: [{ intervalSeconds: 'soon' }] }, 422, '/healthChecks(0)/intervalSeconds'],
    ['PUT', '/apps', [WEB, WEB], 422, '/'],
  ])('%s %s %j is refused with %i', async (method, url, body, status, path) => {
    const { call } = await marathon({ ...WEB, instances: 0 });
    expect(await call(method, url, body)).toMatchObject({ status, json: { details: [{ path }] } });
  });
});

test.each([
  ['tier==web', true],
  ['tier != web', false],
  ['zone!=a', false],
  ['tier in (db, web), odd\\ key', true],
  ['tier notin (db,web)', false],
  ['tier, zone', false],
])('the label selector %s gives %s', (selector, expected) => {
  expect(parseLabelSelector(selector)(new Map(Object.entries({ tier: 'web', 'odd key': '' })))).toBe(expected);
  expect(() => parseLabelSelector(`${selector}=`)).toThrow(/not valid/);
});

describe('tasks', () => {
  test('are listed as JSON and as text', async () => {
    const { call, get } = await marathon({ ...WEB, instances: 1, ports: [10_001] });
    const [{ host, ports }] = (await get('/tasks?status=running')).tasks;
    expect(await get('/tasks?status=staging')).toEqual({ tasks: [] });
    const { body } = await call('GET', `${AT}/tasks`, '', { accept: 'text/plain' });
    expect(body).toBe(`shop_web\t10001\t${host}:${ports[0]}\t\n`);
  });

  test('one that is killed is replaced, unless the app is scaled with it', async () => {
    const { world, call, web } = await marathon(WEB);
    const [first, second] = (await web()).tasks;
    expect((await call('DELETE', `${AT}/tasks/${first.id}`)).json.task.id).toBe(first.id);
    await world.pass(4);
    expect((await call('DELETE', `${AT}/tasks/${first.id}`)).status).toBe(404);
    expect((await call('POST', '/tasks/delete?scale=true', { ids: [second.id] })).json).toHaveProperty('deploymentId');
    await world.pass(4);
    expect(await web()).toMatchObject({ instances: 1, tasks: [{ id: world.started[2] }] });
    expect((await call('DELETE', `${AT}/tasks?host=elsewhere`)).json).toEqual({ tasks: [] });
    expect((await call('DELETE', `${AT}/tasks`)).json.tasks).toHaveLength(1);
  });
});

describe('cancelling a deployment', () => {
  test.each([
    ['', 200, { cmd: 'serve', instances: 2 }],
    ['?force=true', 202, { cmd: 'hang', instances: 3 }],
  ])('with "%s" answers %i, and leaves %j', async (query, status, left) => {
    const { world, call, web } = await marathon(WEB);
    const { deploymentId } = (await call('PUT', AT, { cmd: 'hang', instances: 3 })).json;
    expect((await call('DELETE', `/deployments/${deploymentId}${query}`)).status).toBe(status);
    await world.pass(4);
    expect(await web()).toMatchObject({ ...left, deployments: [], tasksRunning: 2 });
    expect((await call('DELETE', `/deployments/${deploymentId}`)).status).toBe(404);
  });

  test('that is the first removes the app', async () => {
    const { call, get } = await marathon({ ...WEB, cmd: 'hang' });
    await call('DELETE', `/deployments/${(await get('/deployments'))[0].id}`);
    expect(await get('/apps')).toEqual({ apps: [] });
  });
});

describe('the queue', () => {
  test("says why instances wait, in Marathon's words", async () => {
    const { get } = await marathon({ ...WEB, cpus: 3, instances: 3, constraints: [['hostname', 'IS', 'host1']] });
    const [entry] = (await get('/queue?embed=lastUnusedOffers')).queue;
    expect(entry).toMatchObject({ app: { id: '/shop/web' }, count: 2, delay: { overdue: true } });
    expect(entry.lastUnusedOffers[0]).toMatchObject({ offer: { hostname: 'host1' }, reason: ['InsufficientCpus'] });
    expect(entry.processedOffersSummary.rejectSummaryLastOffers.filter(({ declined }) => declined)).toEqual([
      { reason: 'UnfulfilledConstraint', declined: 1, processed: 2 },
      { reason: 'InsufficientCpus', declined: 1, processed: 1 },
    ]);
  });

  test('shows the delay after a failure, which can be reset', async () => {
    const { world, call, get, web } = await marathon({ ...WEB, cmd: 'crash', instances: 1, backoffSeconds: 100 });
    expect((await get('/queue')).queue).toMatchObject([{ count: 1, delay: { overdue: false } }]);
    expect((await web()).lastTaskFailure).toMatchObject({ message: 'The task exited with status 1' });
    expect((await call('DELETE', '/queue//shop/web/delay')).status).toBe(204);
    await world.pass(2);
    expect(world.started).toHaveLength(2);
  });
});

test('the leader is whoever answers', async () => {
  const { world, call } = await marathon(WEB);
  const [headers, { frameworkId }] = [{ host: 'master1:5050' }, world.parts.subscription];
  expect((await call('GET', '/leader', '', headers)).json).toEqual({ leader: 'master1:5050' });
  expect((await call('GET', '/info', '', headers)).json).toMatchObject({
    frameworkId,
    http_config: { http_port: 5050 },
  });
});
