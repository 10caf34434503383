// Custom executors and task groups as real processes, under a real master and agent.
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findMaster } from '../../src/core/client/master-endpoint.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { toNanoseconds } from '../../src/core/protocol/int64.js';
import { PROTOBUF_TYPE } from '../../src/core/protocol/media-types.js';
import { decode, encode } from '../../src/core/protocol/protobuf.js';
import { RecordReader } from '../../src/core/protocol/recordio.js';
import { systemClock } from '../../src/core/runtime/system.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { ended, isAlive, lineIn, textOf, untilExists, WAIT } from '../core/agent/processes.js';
import { TestCluster } from '../support/cluster.js';

const SAMPLE = `exec ${process.execPath} ${packageFile('test/support/sample-executor.mjs')}`;
const DRIVER = `exec ${process.execPath} ${packageFile('test/support/sample-driver.mjs')}`;
const executor_id = { value: 'e' };
const resources = Object.entries({ cpus: 0.25, mem: 64, disk: 16 }).map(([name, value]) => ({
  name,
  type: 'SCALAR',
  scalar: { value },
}));

const cluster = new TestCluster();
beforeAll(() => cluster.start({ agents: [{ executor_reregistration_timeout: '15secs' }] }));
afterAll(() => cluster.stop());

const pidsIn = ({ message }) => message.split(' ').map(Number);

async function startFramework() {
  const info = { name: 'executors', user: userInfo().username, checkpoint: true };
  const connection = new SchedulerConnection(findMaster(cluster.master.address), info, systemClock);
  onTestFinished(() => connection.tearDown());
  const agent_id = { value: await cluster.agents[0].agentId() };
  const call = (type, fields) => connection.send({ type, [type.toLowerCase()]: fields });
  const events = [];
  const take = (matches) =>
    vi.waitUntil(() => events.some(matches) && events.splice(events.findIndex(matches), 1)[0], WAIT);
  connection.open({
    onSubscribed: (id) => events.push({ type: 'SUBSCRIBED', id }),
    onEvent(event) {
      events.push(event);
      const { uuid, task_id } = event.update?.status ?? {};
      if (uuid) call('ACKNOWLEDGE', { agent_id, task_id, uuid });
    },
    onDisconnected: expect.unreachable,
    onFailure: expect.unreachable,
  });
  const event = (type) => take((each) => each.type === type);
  const { id } = await event('SUBSCRIBED');
  const task = (value, fields) => ({ name: value, task_id: { value }, agent_id, resources, ...fields });
  const sandbox = `slaves/${agent_id.value}/frameworks/${id}/executors/e/runs/latest`;
  return {
    id,
    task,
    event,
    call: (type, fields) => call(type, { agent_id, ...fields }),
    file: (name) => join(cluster.agents[0].flags.work_dir, sandbox, name),
    custom: (value, fields) => ({ executor_id, command: { value }, resources, ...fields }),
    launch: (executor, ...ids) => ({
      type: 'LAUNCH',
      launch: { task_infos: ids.map((each) => task(each, { executor })) },
    }),
    group: (...tasks) => ({
      type: 'LAUNCH_GROUP',
      launch_group: {
        executor: { type: 'DEFAULT', executor_id: { value: 'pod' }, framework_id: { value: id }, resources },
        task_group: { tasks },
      },
    }),
    accept: async (...operations) => {
      const { offers } = await event('OFFERS');
      call('ACCEPT', { offer_ids: [offers.offers[0].id], operations });
    },
    status: async (value, state) => {
      const matches = ({ update: { status } = {} }) => status?.task_id.value === value && status.state === state;
      return (await take(matches)).update.status;
    },
  };
}

test('an executor runs tasks and trades messages, and its exit ends all that it started', async () => {
  const { accept, launch, custom, status, call, event, id } = await startFramework();
  await accept(launch(custom(SAMPLE), 'a', 'b'));
  const [pid, helper] = pidsIn(await status('a', 'TASK_RUNNING'));
  expect(pidsIn(await status('b', 'TASK_RUNNING'))[0]).toBe(pid);
  const [, , processGroup] = textOf(`/proc/${helper}/stat`).split(') ')[1].split(' ');
  expect(Number(processGroup)).toBe(pid);

  call('MESSAGE', { executor_id, data: Buffer.from('ping') });
  expect(Buffer.from((await event('MESSAGE')).message.data).toString()).toBe('ping');
  call('KILL', { task_id: { value: 'a' } });
  await status('a', 'TASK_KILLED');
  call('MESSAGE', { executor_id, data: Buffer.from('exit') });
  expect((await status('b', 'TASK_FAILED')).reason).toBe('REASON_EXECUTOR_TERMINATED');
  expect((await event('FAILURE')).failure).toMatchObject({ executor_id, status: 7 << 8 });
  await ended(helper);
  const usedBy = async () =>
    (await cluster.master.json('/state')).frameworks.find((each) => each.id === id).used_resources.cpus;
  await expect.poll(usedBy).toBe(0);
});

test('the API speaks protobuf, and an executor that ignores SHUTDOWN is killed', async () => {
  const { accept, launch, custom, status, call, event, id, file } = await startFramework();
  await accept(
    launch(custom('trap "" TERM; echo $$ > pid; sleep 600', { shutdown_grace_period: toNanoseconds(100) }), 'a'),
  );
  const pid = Number(await lineIn(file('pid')));
  const response = await cluster.agents[0].fetch('/api/v1/executor', {
    method: 'POST',
    headers: { 'Content-Type': PROTOBUF_TYPE, Accept: PROTOBUF_TYPE },
    body: encode('mesos.v1.executor.Call', {
      type: 'SUBSCRIBE',
      framework_id: { value: id },
      executor_id,
      subscribe: {},
    }),
  });
  const [reader, types] = [new RecordReader(), []];
  for await (const chunk of response.body) {
    for (const record of reader.push(Buffer.from(chunk))) {
      types.push(decode('mesos.v1.executor.Event', record).type);
      if (types.at(-1) === 'LAUNCH') call('SHUTDOWN', { executor_id });
    }
  }
  expect(types).toEqual(['SUBSCRIBED', 'LAUNCH', 'SHUTDOWN']);
  expect((await status('a', 'TASK_FAILED')).reason).toBe('REASON_EXECUTOR_TERMINATED');
  expect([(await event('FAILURE')).failure.status, isAlive(pid)]).toEqual([9, false]);
});

test('the tasks of a group share a directory, and one that fails its health check ends them all', async () => {
  const { accept, group, task, status, event, id } = await startFramework();
  const source = { type: 'SANDBOX_PATH', sandbox_path: { type: 'PARENT', path: 'shared' } };
  const container = { type: 'MESOS', volumes: [{ container_path: 'data', mode: 'RW', source }] };
  const health_check = {
    type: 'COMMAND',
    command: { value: 'test ! -e data/poison' },
    delay_seconds: 0,
    interval_seconds: 0.05,
    grace_period_seconds: 0,
    consecutive_failures: 1,
  };
  await accept(
    group(
      task('main', { container, health_check, command: { value: 'sleep 600' } }),
      task('side', { container, command: { value: 'echo mine; touch data/poison; sleep 600' } }),
    ),
  );
  expect((await status('main', 'TASK_KILLED')).healthy).toBe(false);
  await status('side', 'TASK_KILLED');
  expect((await event('FAILURE')).failure.status).toBe(0);
  expect((await cluster.cli(['task', 'logs', 'side'])).stdout).toBe('mine\n');
  const path = `/frameworks/${id}/executors/pod/runs/latest/tasks/side/stdout`;
  expect((await cluster.agents[0].json(`/files/read?offset=0&path=${path}`)).data).toBe('mine\n');
});

test("a fetch cannot take the place of a group's shared directory", async () => {
  const { accept, group, task, status } = await startFramework();
  const source = { type: 'SANDBOX_PATH', sandbox_path: { type: 'PARENT', path: 'shared' } };
  const container = { type: 'MESOS', volumes: [{ container_path: 'data', mode: 'RW', source }] };
  const uris = [{ value: packageFile('package.json'), output_file: 'data' }];
  await accept(group(task('t', { container, command: { value: 'true', uris } })));
  expect((await status('t', 'TASK_FAILED')).message).toContain("the task's own 'data'");
});

test('executors and groups outlive a killed agent, and nothing that happened meanwhile is lost', async () => {
  const { accept, launch, custom, group, task, status, call, event, file } = await startFramework();
  const [gate, pidFile] = ['gate', 'pid'].map((name) => join(cluster.directory, name));
  await accept(
    launch(custom(SAMPLE), 'a'),
    group(
      task('first', { command: { value: untilExists(gate) } }),
      task('second', { command: { value: `echo $$ >> ${pidFile}; sleep 600` } }),
    ),
  );
  const [pid] = pidsIn(await status('a', 'TASK_RUNNING'));
  const second = Number(await lineIn(pidFile));
  await status('first', 'TASK_RUNNING');

  await cluster.agents[0].signal('SIGKILL');
  process.kill(pid, 'SIGUSR2');
  writeFileSync(gate, '');
  await expect.poll(() => textOf(file('stdout'))).toContain('a TASK_FINISHED');
  await cluster.agents[0].start();

  expect(pidsIn(await status('a', 'TASK_FINISHED'))[0]).toBe(pid);
  await status('first', 'TASK_FINISHED');
  expect([isAlive(pid), isAlive(second), textOf(pidFile)]).toEqual([true, true, `${second}\n`]);
  call('KILL', { task_id: { value: 'second' } });
  await status('second', 'TASK_KILLED');
  expect((await event('FAILURE')).failure.executor_id.value).toBe('pod');
  call('SHUTDOWN', { executor_id });
  expect((await event('FAILURE')).failure).toMatchObject({ executor_id, status: 0 });
});

test('an executor with the v0 driver runs tasks, trades messages and outlives a killed agent', async () => {
  const { accept, launch, custom, status, call, event, file } = await startFramework();
  await accept(launch(custom(DRIVER), 'a', 'b'));
  const [pid] = pidsIn(await status('a', 'TASK_RUNNING'));
  call('KILL', { task_id: { value: 'b' } });
  expect(await status('b', 'TASK_KILLED')).toMatchObject({ executor_id, source: 'SOURCE_EXECUTOR' });

  await cluster.agents[0].signal('SIGKILL');
  process.kill(pid, 'SIGUSR2');
  await expect.poll(() => textOf(file('stdout'))).toContain('a TASK_FINISHED');
  await cluster.agents[0].start();
  expect(pidsIn(await status('a', 'TASK_FINISHED'))[0]).toBe(pid);

  call('MESSAGE', { executor_id, data: Buffer.from('ping') });
  expect(Buffer.from((await event('MESSAGE')).message.data).toString()).toBe('ping');
  call('SHUTDOWN', { executor_id });
  expect((await event('FAILURE')).failure).toMatchObject({ executor_id, status: 0 });
});
