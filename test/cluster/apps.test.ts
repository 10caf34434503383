// The built-in scheduler with real daemons, real tasks and the real command line. The tests share one cluster, in order.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { freePort, TestCluster } from '../support/cluster.js';

// A test here starts several processes one after another, which is slow on a loaded machine.
vi.setConfig({ testTimeout: 180_000, hookTimeout: 180_000 });

const cluster = new TestCluster();
const file = (name) => join(cluster.directory, name);
/** All that the two agents of the HTTP service offer. They share this machine, so each has ports of its own. */
const webPorts: number[] = [];

beforeAll(async () => {
  for (let count = 0; count < 8; count++) webPorts.push(await freePort());
  await cluster.start({ agents: [] });
  const agent = (hostname, pool, ports) =>
    cluster.addAgent({ hostname, attributes: `pool:${pool}`, resources: `cpus:4;mem:4096;disk:4096;ports:[${ports}]` });
  const ranges = webPorts.map((port) => `${port}-${port}`);
  await Promise.all([
    ...['node1', 'node2', 'node3'].map((hostname) => agent(hostname, 'batch', '1026-1028, 1038-2180')),
    agent('web1', 'web', ranges.slice(0, 4)),
    agent('web2', 'web', ranges.slice(4)),
  ]);
});
afterAll(() => cluster.stop());

const deploy = (definition) => cluster.cli(['app', 'deploy', '-'], { input: JSON.stringify(definition) });
const untilExists = (name) => `until [ -e ${file(name)} ]; do sleep 0.1; done`;
const runningTasks = async (name) =>
  (await cluster.master.json('/state')).frameworks
    .flatMap(({ tasks }) => tasks)
    .filter((task) => task.name === name && task.state === 'TASK_RUNNING');

const web = (cmd) => ({
  id: 'web',
  cmd,
  cpus: 0.1,
  mem: 256,
  instances: 2,
  constraints: [['pool', 'IS', 'web']],
  healthChecks: [{ protocol: 'HTTP', path: '/', intervalSeconds: 1 }],
});
const serve = (text) =>
  `exec ${process.execPath} -e "http.createServer((_, reply) => reply.end('${text}')).listen($PORT0, '127.0.0.1')"`;

async function answers() {
  const ask = async (port) => (await fetch(`http://127.0.0.1:${port}/`, { headers: { connection: 'close' } })).text();
  return (await Promise.all(webPorts.map((port) => ask(port).catch(() => [])))).flat();
}

/** One look can fall either side of a handover, so the service is down only if a second finds nothing too. */
async function whileServing(work) {
  const ended = work.then(() => true);
  do expect((await answers()).length || (await answers()).length, 'instances that answer').toBeGreaterThan(0);
  while (!(await Promise.race([ended, sleep(50, false)])));
  return work;
}

async function restartMaster(whileDown = async () => {}) {
  await cluster.master.signal('SIGKILL');
  await whileDown();
  await cluster.master.start();
}

test('three instances that need four ports each land on three agents', async () => {
  const app = { id: 'ports', cmd: 'exec sleep 600', cpus: 0.1, instances: 3, ports: [0, 0, 0, 0] };
  expect(await deploy({ ...app, constraints: [['pool', 'IS', 'batch']] })).toMatchObject({ code: 0 });
  const tasks = await runningTasks('ports');
  expect(new Set(tasks.map(({ slave_id }) => slave_id)).size).toBe(3);
  expect(tasks.map(({ resources }) => resources.ports)).toEqual(Array(3).fill('[1026-1028, 1038-1038]'));
});

test('an HTTP service answers throughout a rolling update', async () => {
  expect(await deploy(web(serve('one')))).toMatchObject({ code: 0 });
  expect(await answers()).toEqual(['one', 'one']);
  expect(await whileServing(deploy(web(serve('two'))))).toMatchObject({ code: 0 });
  expect(await answers()).toEqual(['two', 'two']);
});

test('it answers throughout an update that fails, which ends with the cause and the last of stderr', async () => {
  const { code, stderr } = await whileServing(deploy(web('echo "no $((6 * 7)) today" >&2; exit 3')));
  expect(code).toBe(1);
  expect(stderr).toMatch(/exited with status 3[^]*no 42 today/);
  expect(await answers()).toEqual(['two', 'two']);
});

test('a master that is killed in the middle of a deploy finishes it', async () => {
  const deployed = deploy(web(`${untilExists('go')}; ${serve('three')}`));
  await expect.poll(() => runningTasks('web')).toHaveLength(4);
  await restartMaster();
  expect(await answers()).toEqual(['two', 'two']);
  writeFileSync(file('go'), '');
  expect(await whileServing(deployed)).toMatchObject({ code: 0 });
  expect(await answers()).toEqual(['three', 'three']);
});

test('the service answers throughout a drain of the agent that has all of its instances', async () => {
  const agentIds = async () => (await runningTasks('web')).map(({ slave_id }) => slave_id);
  const idOf = (hostname) => cluster.agents.find(({ flags }) => flags.hostname === hostname).agentId();
  const drain = (hostname) => whileServing(cluster.json('agent', 'drain', hostname, '--wait', '--yes'));
  await drain('web1');
  expect(await agentIds()).toEqual(Array(2).fill(await idOf('web2')));
  await cluster.json('agent', 'reactivate', 'web1');
  await drain('web2');
  expect(await agentIds()).toEqual(Array(2).fill(await idOf('web1')));
  expect(await answers()).toEqual(['three', 'three']);
});

test('a submitted task runs exactly once, though the master is killed as it is launched and as it ends', async () => {
  const script = `echo ran >> ${file('runs')}; ${untilExists('finish')}; touch ${file('finished')}`;
  const { stdout: id } = await cluster.cli(['task', 'submit', '--retries', '3', '--', 'sh', '-c', script]);
  await restartMaster();
  await expect.poll(() => existsSync(file('runs'))).toBe(true);
  await restartMaster(async () => {
    writeFileSync(file('finish'), '');
    await expect.poll(() => existsSync(file('finished'))).toBe(true);
  });
  expect(await cluster.cli(['task', 'wait', id.trim()])).toMatchObject({ code: 0 });
  expect(readFileSync(file('runs'), 'utf8')).toBe('ran\n');
});
