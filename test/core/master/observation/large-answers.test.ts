import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { parsePid } from '../../../../src/core/net/libprocess/pid.js';
import { RecordReader } from '../../../../src/core/protocol/recordio.js';
import { simulate } from '../../../support/simulated-master.js';

/** Enough for each answer that lists them to take several slices. */
const COUNT = 1500;
const LAST = `task-${COUNT - 1}`;

async function largeCluster() {
  const cluster = await simulate();
  const agent = await cluster.addAgent(`cpus:${COUNT}`);
  const framework = await cluster.subscribe();
  await framework.call('SUPPRESS');
  await framework.decline(framework.offers);
  await agent.returnWith(
    framework,
    Object.fromEntries(Array.from(Array(COUNT).keys(), (n) => [`task-${n}`, 'cpus:1'])),
  );
  const ask = (method, path, type?) =>
    cluster.handle({
      method,
      path,
      query: new URLSearchParams(),
      headers: { 'content-type': 'application/json' },
      body: Buffer.from(JSON.stringify({ type })),
    });
  const endLastTask = async () => {
    await agent.report(framework, LAST, 'TASK_FINISHED');
    await framework.acknowledge(framework.statuses().at(-1));
  };
  return { cluster, agent, framework, ask, endLastTask };
}

test('an answer that is read slowly shows the cluster as it was when it was asked for', async () => {
  const { cluster, ask, endLastTask } = await largeCluster();
  const questions = [
    ['GET', '/state'],
    ['GET', '/state-summary'],
    ['GET', '/tasks'],
    ['POST', '/api/v1', 'GET_STATE'],
  ] as const;
  const read = ({ body }) => (body instanceof Readable ? json(body) : JSON.parse(body));
  const askAll = () => Promise.all(questions.map(([method, path, type]) => ask(method, path, type)));
  const before = await Promise.all((await askAll()).map(read));
  const unread = await askAll();
  expect([unread[0].body, unread[3].body]).toEqual([expect.any(Readable), expect.any(Readable)]);

  await endLastTask();
  await cluster.addAgent();
  expect(JSON.stringify(await Promise.all(unread.map(read)))).toBe(JSON.stringify(before));
  expect(before[0].frameworks[0].tasks).toHaveLength(COUNT);
  expect((await cluster.get('/state')).slaves[0].used_resources.cpus).toBe(COUNT - 1);
});

test('an offer in an answer that is read slowly describes its agent as it was', async () => {
  const { cluster, framework, ask } = await largeCluster();
  const { info, pid } = await cluster.addAgent();
  await framework.call('REVIVE');
  const unread = await ask('POST', '/api/v1', 'GET_STATE');
  const machine_ids = [{ hostname: info.hostname, ip: parsePid(pid).ip }];
  const windows = [{ machine_ids, unavailability: { start: { nanoseconds: 1 } } }];
  await cluster.operate('UPDATE_MAINTENANCE_SCHEDULE', { schedule: { windows } });
  expect(framework.offers).toMatchObject([{ unavailability: windows[0].unavailability }]);
  const [{ offers }] = (await json(unread.body)).get_state.get_frameworks.frameworks;
  expect(offers.map(({ hostname, unavailability }) => [hostname, unavailability])).toEqual([
    [info.hostname, undefined],
  ]);
});

async function subscribe(ask) {
  const [reader, events, ending] = [new RecordReader(), [], { close() {} }];
  (await ask('POST', '/api/v1', 'SUBSCRIBE')).open({
    write: (bytes) => events.push(...reader.push(bytes).map((record) => JSON.parse(record.toString()))),
    onClose: (listener) => (ending.close = listener),
  });
  return { events, ending };
}

test("changes that come while a subscriber's first record is made follow it, and are not in it", async () => {
  const { ask, endLastTask } = await largeCluster();
  const { events } = await subscribe(ask);
  expect(events).toEqual([]);
  await endLastTask();
  expect(events.map(({ type }) => type)).toEqual(['SUBSCRIBED', 'HEARTBEAT', 'TASK_UPDATED']);
  const { tasks } = events[0].subscribed.get_state.get_tasks;
  expect([tasks.length, tasks.at(-1).task_id.value, tasks.at(-1).state]).toEqual([COUNT, LAST, 'TASK_RUNNING']);
});

test('nothing more is made for a subscriber that has left', async () => {
  const { cluster, ask } = await largeCluster();
  const { events, ending } = await subscribe(ask);
  ending.close();
  await cluster.pass();
  expect(events).toEqual([]);
});
