import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { basicAuthorization } from '../../src/core/client/access.js';
import { encode } from '../../src/core/protocol/protobuf.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { WAIT } from '../core/agent/processes.js';
import { TestCluster } from '../support/cluster.js';
import { commandTask, PlainFramework, scalars } from '../support/plain-framework.js';

const SECRETS = { ops: 'ops-s3cret', other: 'other-s3cret', node: 'node-s3cret' };
const cluster = new TestCluster();

function file(name, ...principals) {
  const path = join(cluster.directory, name);
  writeFileSync(path, principals.map((each) => `${each} ${SECRETS[each]}\n`).join(''), { mode: 0o600 });
  return path;
}

const as = (principal) => ({ Authorization: basicAuthorization(principal, SECRETS[principal]) });
const guarded = { authenticate_http_readonly: true, authenticate_http_readwrite: true };
const postJson = (daemon, path, body, headers) =>
  daemon.fetch(path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify(body),
  });

beforeAll(() => {
  cluster.headers = as('ops');
  const credentials = `file://${file('all', 'ops', 'other', 'node')}`;
  const agent = { credential: file('node', 'node'), http_credentials: file('users', 'ops'), ...guarded };
  return cluster.start({
    master: {
      credentials,
      authenticate_agents: true,
      authenticate_frameworks: true,
      authenticate_http_frameworks: true,
      ...guarded,
    },
    agents: [{ ...agent, authenticate_http_executors: true, executor_reregistration_timeout: '15secs' }],
  });
});
afterAll(() => cluster.stop());

test('commands take their credentials to the master and to agents', async () => {
  const ops = file('ops', 'ops');
  const run = await cluster.cli(['run', `--credential=${ops}`, `--file=${ops}`, '--', 'ls', 'ops']);
  expect(run).toMatchObject({ code: 0, stdout: 'ops\n' });
  const [{ principal, completed_tasks }] = (await cluster.master.json('/state')).completed_frameworks;
  expect(principal).toBe('ops');

  const logs = (env, ...more) => cluster.cli(['task', 'logs', completed_tasks[0].id, ...more], { env });
  const url = `http://ops:${SECRETS.ops}@${cluster.master.address}`;
  const [fromUrl, anonymous, unknownToAgent, exposed] = await Promise.all([
    logs({ MESOS_MASTER: url }),
    logs({}),
    logs({ MESOSCTL_CREDENTIAL: file('other', 'other') }),
    logs({}, `--master=${url}`),
  ]);
  expect(fromUrl).toMatchObject({ code: 0, stdout: 'ops\n' });
  expect(anonymous).toMatchObject({ code: 3, stderr: expect.stringContaining('MESOSCTL_CREDENTIAL') });
  expect(unknownToAgent).toMatchObject({ code: 3, stderr: expect.stringContaining("agent's --http_credentials") });
  expect(exposed).toMatchObject({ code: 2, stderr: expect.not.stringContaining('s3cret') });
});

test('a framework acts only under the principal that it has proved', async () => {
  const call = (body, headers) => postJson(cluster.master, '/api/v1/scheduler', body, headers);
  const subscription = (principal) => ({
    type: 'SUBSCRIBE',
    subscribe: { framework_info: { name: 'mine', user: 'nobody', principal } },
  });
  const impostor = await call(subscription('ops'), as('other'));
  expect([impostor.status, await impostor.text()]).toEqual([400, expect.stringContaining("match principal 'ops'")]);

  const stream = await call(subscription(undefined), as('other'));
  const { id, principal } = (await cluster.master.json('/state')).frameworks.find(({ name }) => name === 'mine');
  expect(principal).toBe('other');
  const teardown = { type: 'TEARDOWN', framework_id: { value: id } };
  const streamId = { 'Mesos-Stream-Id': stream.headers.get('mesos-stream-id') };
  expect((await call(teardown, { ...as('ops'), ...streamId })).status).toBe(400);
  expect((await call(teardown, { ...as('other'), ...streamId })).status).toBe(202);
  await stream.text();
});

test('neither daemon takes a message from someone who only claims to be the other', async () => {
  const { master, agents } = cluster;
  const [agent] = agents;
  const send = (daemon, actor, from, name, message) =>
    daemon.fetch(`/${actor}/mesos.internal.${name}`, {
      method: 'POST',
      headers: { 'Libprocess-From': from },
      body: encode(`mesos.internal.${name}`, message),
    });
  const [masterPid, agentPid] = [`master@${master.address}`, `slave(1)@${agent.address}`];
  await send(agent, 'slave(1)', masterPid, 'ShutdownMessage', {});
  await send(master, 'master', agentPid, 'UnregisterSlaveMessage', { slave_id: { value: await agent.agentId() } });
  await send(master, 'master', `another@${agent.address}`, 'RegisterSlaveMessage', { slave: { hostname: 'x' } });
  const large = await send(agent, 'slave(1)', masterPid, 'ShutdownMessage', { message: 'x'.repeat(100_000) });
  expect(large.status).toBe(413);

  expect(await agent.json('/metrics/snapshot')).toMatchObject({ 'libprocess/messages_dropped': 1 });
  expect(await master.json('/metrics/snapshot')).toMatchObject({
    'libprocess/messages_dropped': 2,
    'master/authentication_failures': 1,
    'master/slaves_connected': 1,
  });
});

test("an executor's token is good for it alone, and the cluster goes on after each daemon restarts", async () => {
  const [agent] = cluster.agents;
  const framework = new PlainFramework(`http://ops:${SECRETS.ops}@${cluster.master.address}`);
  onTestFinished(() => framework.tearDown());
  const tokenFile = (name) => join(cluster.directory, `${name}.token`);
  const underExecutor = (name) => {
    const keep = `printf %s "$MESOS_EXECUTOR_AUTHENTICATION_TOKEN" >${tokenFile(name)}`;
    const value = `${keep}; exec ${process.execPath} ${packageFile('test/support/sample-executor.mjs')}`;
    const executor = { executor_id: { value: name }, command: { value }, resources: scalars({ cpus: 0.1, mem: 32 }) };
    return commandTask(name, '', {}, { command: undefined, executor, data: Buffer.alloc(200_000) });
  };
  framework.launch(underExecutor('one'), underExecutor('two'));
  await Promise.all([framework.running('one'), framework.running('two')]);

  await agent.signal('SIGKILL');
  await agent.start();
  await vi.waitUntil(() => agent.log().includes('Re-registered with master'), WAIT);
  const speakFor = async (name, headers) => {
    const ids = { framework_id: { value: framework.id }, executor_id: { value: name } };
    return (await postJson(agent, '/api/v1/executor', { type: 'MESSAGE', ...ids, message: { data: '' } }, headers))
      .status;
  };
  const token = readFileSync(tokenFile('one'), 'utf8');
  const bearer = { Authorization: `Bearer ${token}` };
  await expect.poll(() => speakFor('one', bearer), WAIT).toBe(202);
  expect(await speakFor('two', bearer)).toBe(403);
  expect(await speakFor('one', { Authorization: `Bearer ${token}x` })).toBe(401);
  expect(await speakFor('one', as('ops'))).toBe(401);
  expect((await agent.fetch('/state', { headers: bearer })).status).toBe(401);

  const shown = [cluster.master, agent].flatMap((daemon) => [
    Promise.resolve(daemon.log()),
    daemon.json('/state'),
    daemon.json('/flags'),
  ]);
  expect(JSON.stringify(await Promise.all(shown))).not.toMatch(new RegExp(`s3cret|${token}`));

  await cluster.master.signal('SIGKILL');
  await cluster.master.start();
  await vi.waitUntil(
    async () =>
      (await cluster.master.json('/state')).frameworks.some(({ active, tasks }) => active && tasks.length === 2),
    WAIT,
  );
  framework.kill('one');
  expect((await framework.ended('one')).state).toBe('TASK_KILLED');
});

test('an executor with the v0 driver is known by the secret name that it has for its agent', async () => {
  const [agent] = cluster.agents;
  const framework = new PlainFramework(`http://ops:${SECRETS.ops}@${cluster.master.address}`);
  onTestFinished(() => framework.tearDown());
  const [executor_id, task_id] = [{ value: 'old' }, { value: 'a' }];
  const [pidFile, driver] = [join(cluster.directory, 'agent.pid'), packageFile('test/support/sample-driver.mjs')];
  const value = `echo "$MESOS_SLAVE_PID" >${pidFile}; exec ${process.execPath} ${driver}`;
  const executor = { executor_id, command: { value }, resources: scalars({ cpus: 0.1, mem: 32 }) };
  framework.launch(commandTask('a', '', {}, { command: undefined, executor }));
  const [, driverPid] = (await framework.running('a')).message.split(' ');
  const [secretName] = readFileSync(pidFile, 'utf8').split('@');
  expect(secretName).not.toBe('slave(1)');

  await agent.signal('SIGKILL');
  await agent.start();
  await vi.waitUntil(() => agent.log().includes("re-registration message from executor 'old'"), WAIT);
  const status = { task_id, state: 'TASK_FINISHED' };
  const update = { framework_id: { value: framework.id }, executor_id, status, timestamp: 1, uuid: Buffer.alloc(16) };
  await agent.fetch('/slave(1)/mesos.internal.StatusUpdateMessage', {
    method: 'POST',
    headers: { 'Libprocess-From': driverPid },
    body: encode('mesos.internal.StatusUpdateMessage', { update }),
  });
  await vi.waitUntil(() => agent.log().includes('Re-registered with master'), WAIT);
  framework.kill('a');
  expect((await framework.ended('a')).state).toBe('TASK_KILLED');
  expect(agent.log() + JSON.stringify(await agent.json('/state'))).not.toContain(secretName);
});
