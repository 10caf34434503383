// Releases of Apache Mesos, played by small HTTP servers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { findMaster } from '../../../src/core/client/master-endpoint.js';
import { diagnoseLive } from '../../../src/core/diagnose/live-diagnosis.js';
import { systemClock } from '../../../src/core/runtime/system.js';
import { cli } from '../../support/cli.js';
import { causesIn, diagnoseText } from '../../support/diagnosing.js';

/** `routes` may be filled in later. A function is asked each time, and a string is a 503. */
async function daemon(routes = {}, { clockAhead = 0 } = {}) {
  const server = createServer((request, response) => {
    const route = routes[request.url.replace(/\?.*/, '')];
    const body = typeof route === 'function' ? route() : route;
    const status = body === undefined ? 404 : typeof body === 'string' ? 503 : 200;
    response.writeHead(status, { Date: new Date(Date.now() + clockAhead).toUTCString() });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return { routes, address: `127.0.0.1:${server.address().port}` };
}

async function agent(id, { entry, state, host, ...options } = {}) {
  const { address, routes } = await daemon({ '/mesosctl/host': host }, options);
  const own = { id, hostname: `host-${id}`, pid: `slave(1)@${address}` };
  routes['/state.json'] = { ...own, version: '1.4.0', flags: {}, ...state };
  return { ...own, active: true, resources: { cpus: 4, mem: 1024 }, used_resources: {}, ...entry };
}

async function master(fields, { path = '/state', routes } = {}) {
  const server = await daemon({ '/metrics/snapshot': {}, ...routes });
  const pid = `master@${server.address}`;
  const given = typeof fields === 'function' ? fields : () => fields;
  server.routes[path] = () => ({
    version: '1.4.0',
    hostname: 'boss',
    pid,
    leader: pid,
    slaves: [],
    frameworks: [],
    ...given(),
  });
  return server.address;
}

const framework = (name, fields) => ({
  id: `id-${name}`,
  name,
  role: '*',
  active: true,
  capabilities: [],
  tasks: [],
  offers: [],
  ...fields,
});

async function problems(address, asked = {}) {
  const { findings } = await diagnoseLive(findMaster(address), { clock: systemClock, secondLookAfter: 1, ...asked });
  return findings
    .filter(({ severity }) => severity !== 'info')
    .map(({ severity, code, summary }) => `${severity} ${code}: ${summary}`);
}

test('a healthy Apache Mesos gives nothing', async () => {
  expect(await problems(await master({ slaves: [await agent('S0')], frameworks: [framework('marathon')] }))).toEqual(
    [],
  );
});

test('a master of 0.22 is found through its follower, and newer agents are warned of before any crash', async () => {
  const path = '/master/state.json';
  const leader = await master({ version: '0.22.1', slaves: [await agent('S0')] }, { path });
  const follower = await master({ version: '0.22.1', leader: `master@${leader}` }, { path });
  expect((await problems(follower))[0]).toMatch(/missing-allocation-info: The master is 0\.22\.1.*host-S0 \(1\.4\.0\)/);
});

test('no leader is a finding and exit 3, however the release says it', async () => {
  const flags = { zk: 'zk://me:hunter2@zk1:2181/mesos', quorum: '2' };
  const { address } = await daemon({ '/state': 'No leader elected', '/flags': { flags } });
  const { code, stdout } = await cli(['diagnose', '--master', address]);
  expect([code, stdout]).toEqual([3, expect.stringMatching(/no-leader[^]*me:\*\*\*@zk1:2181.*--quorum \(2\)/)]);
  expect(await problems(await master({ version: '0.28.2', leader: undefined }))).toEqual([
    expect.stringMatching(/^error no-leader/),
  ]);
});

test("an agent's clock, disk and idle flags are checked", async () => {
  const disk = { path: '/var/lib/mesos', used_bytes: 999e6, free_bytes: 0, used_inodes: 1, free_inodes: 9 };
  const slaves = [
    await agent('S0', { clockAhead: -120_000 }),
    await agent('S1', { state: { mesosctl_version: '1' }, host: { disk } }),
    await agent('S2', { state: { flags: { isolation: 'posix/cpu', cgroups_enable_cfs: 'true' } } }),
  ];
  const found = await problems(await master({ slaves }));
  expect(found).toEqual([
    expect.stringMatching(/disk-full: .*\/var\/lib\/mesos/),
    expect.stringMatching(/clock-skew: The clock of agent host-S0 is about .* behind/),
    expect.stringMatching(/isolation-not-enforced: The agent host-S2 has --cgroups_enable_cfs/),
  ]);
});

test('an open master is a warning when live, a remark when saved, and nothing once it authenticates', async () => {
  const flags = { ip: '0.0.0.0', authenticate: 'false' };
  expect(await problems(await master({ flags }))).toEqual([
    expect.stringMatching(/^warning open-to-network: .*without --authenticate,/),
  ]);
  expect(await problems(await master({ flags: { ...flags, authenticate: 'true' } }))).toEqual([]);
  const { findings } = await diagnoseText(JSON.stringify({ slaves: [], flags }));
  expect(findings).toMatchObject([{ code: 'open-to-network', severity: 'info' }]);
});

test('an offer is hoarded by its age, or perhaps if two looks find it, but not if it has been replaced', async () => {
  const resources = { cpus: 4, mem: 1024 };
  const slaves = [await agent('S0', { entry: { offered_resources: resources } })];
  const holding = (offer) => () => ({
    slaves,
    frameworks: [
      framework('greedy', {
        offered_resources: resources,
        offers: [{ id: 'O1', slave_id: 'S0', resources, ...offer() }],
      }),
      framework('starved'),
    ],
  });
  let count = 0;
  const secondsAgo = (seconds) => holding(() => ({ offered_time: Date.now() / 1000 - seconds }));
  expect(await problems(await master(secondsAgo(600)))).toEqual([expect.stringMatching(/offer-hoarding: .*greedy/)]);
  expect(await problems(await master(secondsAgo(0)))).toEqual([]);
  expect(await problems(await master(holding(() => ({}))))).toEqual([
    expect.stringMatching(/offer-hoarding: .*greedy/),
  ]);
  expect(await problems(await master(holding(() => ({ id: `O${count++}` }))))).toEqual([]);
});

test('--framework asks our allocator about an Apache Mesos, and gives every reason for each agent', async () => {
  const all = { cpus: 4, mem: 1024 };
  const slaves = [
    await agent('S0', { entry: { resources: { ...all, gpus: 1 }, used_resources: all } }),
    await agent('S1', { entry: { reserved_resources: { db: all }, unreserved_resources: {} } }),
    await agent('S2'),
    await agent('S3'),
  ];
  const tasks = [{ id: 't', slave_id: 'S0', framework_id: 'id-ml', state: 'TASK_RUNNING', resources: all }];
  const frameworks = [framework('ml', { tasks, capabilities: ['GPU_RESOURCES'] }), framework('spark')];
  const guarantee = Object.entries({ cpus: 8, mem: 2048 }).map(([name, value]) => ({
    name,
    type: 'SCALAR',
    scalar: { value },
  }));
  const address = await master(
    { slaves, frameworks },
    { routes: { '/quota': { infos: [{ role: 'prod', guarantee }] } } },
  );
  const found = (await problems(address, { framework: 'spa' })).find((each) => each.includes('offers-withheld'));
  expect(found).toMatch(
    /On host-S0 \(S0\): the agent has GPUs.*; too little is free, as the rest is used by tasks of 'ml'\./,
  );
  expect(found).toMatch(/On host-S1 \(S1\): too little is free, as the rest is reserved for role db\./);
  expect(found).toMatch(/On host-S2 \(S2\) and host-S3 \(S3\): the role is at its limit, or/);
});

test('a limit of zero is a limit, and a resource that it does not name has none', async () => {
  const state = { slaves: [await agent('S0')], frameworks: [framework('spark', { role: 'batch' })] };
  const withheld = async (limit) => {
    const roles = [{ name: 'batch', weight: 1, frameworks: ['id-spark'], quota: { limit, consumed: {} } }];
    const found = await problems(await master(state, { routes: { '/roles': { roles } } }), { framework: 'spark' });
    return found.filter((each) => each.includes('the role is at its limit'));
  };
  expect(await withheld({ cpus: 0, mem: 0 })).toHaveLength(1);
  expect(await withheld({ gpus: 0 })).toEqual([]);
});

test('a driver that subscribes again and again, and is never connected, is one that the master cannot reach', async () => {
  let reregistered_time = Date.now() / 1000;
  const driver = () =>
    framework('spark', { active: false, pid: 'scheduler-1@192.0.2.7:9', reregistered_time: reregistered_time++ });
  expect((await problems(await master(() => ({ frameworks: [driver()] }))))[0]).toMatch(
    /scheduler-unreachable: .*192\.0\.2\.7:9/,
  );
});

test('a saved state shows overlapping ranges on one host, and none between hosts', async () => {
  const at = (id, address) => ({
    id,
    hostname: 'node',
    pid: `slave(1)@${address}`,
    resources: { ports: '[31000-32000]' },
  });
  const causes = (second) => causesIn(JSON.stringify({ slaves: [at('S0', '192.0.2.1:5051'), at('S1', second)] }));
  expect(await causes('192.0.2.1:5052')).toEqual([
    expect.stringMatching(/^port-range-conflict: Ports 31000-32000 are offered by both/),
  ]);
  expect(await causes('192.0.2.2:5051')).toEqual([]);
  const ofTwoClusters = [at('a-S0', '127.0.0.1:5051'), at('b-S0', '127.0.0.1:5052')];
  expect(await causesIn(...ofTwoClusters.map((each) => JSON.stringify({ slaves: [each] })))).toEqual([]);
});

test('a mesosctl master beyond loopback is open only with --insecure, as it may have mutual TLS in place of secrets', async () => {
  const flags = { ip: '192.0.2.1', authenticate_frameworks: 'false', authenticate_http_readwrite: 'false' };
  expect(await problems(await master({ flags: { ...flags, insecure: 'false' } }))).toEqual([]);
  expect(await problems(await master({ flags: { ...flags, insecure: 'true' } }))).toEqual([
    expect.stringMatching(/^warning open-to-network: .*with --insecure/),
  ]);
});
