import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { findMaster } from '../../../../src/core/client/master-endpoint.js';
import { ReplyReader } from '../../../../src/core/client/framework/reply-reader.js';
import { SchedulerConnection } from '../../../../src/core/client/framework/scheduler-connection.js';
import { decode, encode } from '../../../../src/core/protocol/protobuf.js';
import { toRecord } from '../../../../src/core/protocol/recordio.js';
import { ManualClock } from '../../../support/manual-clock.js';

async function listen(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `127.0.0.1:${server.address().port}`;
}

/** A master that does only what the test tells it to, so that it can misbehave in ways that a real one will not. */
async function puppetMaster() {
  const master = { subscriptions: [], calls: [], reply: [202, ''], stream: undefined, address: '' };
  master.emit = (event) => master.stream.write(toRecord(encode('mesos.v1.scheduler.Event', event)));
  master.address = await listen(async (request, response) => {
    const call = decode('mesos.v1.scheduler.Call', await buffer(request));
    if (call.type !== 'SUBSCRIBE') {
      master.calls.push({ ...call, streamId: request.headers['mesos-stream-id'] });
      return void response.writeHead(master.reply[0]).end(master.reply[1]);
    }
    master.stream = response.writeHead(200, { 'Mesos-Stream-Id': `s${master.subscriptions.push(call)}` });
    const master_info = master.id && { id: master.id, ip: 0, port: 0 };
    master.emit({
      type: 'SUBSCRIBED',
      subscribed: { framework_id: { value: 'f' }, heartbeat_interval_seconds: 10, master_info },
    });
  });
  return master;
}

async function connect(address) {
  const [clock, told] = [new ManualClock(), []];
  const connection = new SchedulerConnection(findMaster(address), { name: 'test', user: 'nobody' }, clock);
  onTestFinished(() => connection.close());
  connection.open({
    onSubscribed: () => told.push('subscribed'),
    onEvent: ({ type }) => told.push(type),
    onDisconnected: () => told.push('disconnected'),
    onFailure: ({ code }) => told.push(code),
  });
  const heard = (what) => expect.poll(() => told.at(-1)).toBe(what);
  await expect.poll(() => told.length).toBe(1);
  return { connection, clock, told, heard };
}

test('follows a redirect, delivers thousands of calls in order, and tears down', async () => {
  const master = await puppetMaster();
  const location = `//${master.address}/master/api/v1/scheduler`;
  const { connection } = await connect(await listen((_, response) => response.writeHead(307, { location }).end()));
  const ids = Array.from({ length: 3000 }, (_, n) => String(n));
  for (const value of ids) connection.send({ type: 'KILL', kill: { task_id: { value } } });
  await connection.tearDown();
  expect(master.calls.map(({ kill, type }) => kill?.task_id.value ?? type)).toEqual([...ids, 'TEARDOWN']);
  expect(master.calls[0]).toMatchObject({ streamId: 's1', framework_id: { value: 'f' } });
});

test('one leader after another is found as quickly as the first', async () => {
  const master = await puppetMaster();
  const { clock, heard } = await connect(master.address);
  for (const id of ['second', 'third', 'fourth']) {
    master.id = id;
    master.stream.end();
    await heard('disconnected');
    clock.advance(20);
    await heard('subscribed');
  }
  expect(master.subscriptions).toHaveLength(4);
});

test.each([
  ['the stream ends', (master) => master.stream.end()],
  ['the stream is cut', (master) => master.stream.destroy()],
  ['the stream is garbled', (master) => master.stream.write('nonsense')],
  ['three heartbeats are missed', (_, { clock }) => clock.advance(30_000)],
  [
    'a call finds the subscription gone',
    (master, { connection }) => {
      master.reply = [403, 'Framework is not subscribed'];
      connection.send({ type: 'REVIVE' });
    },
  ],
])('subscribes again under the same id when %s', async (_, disturb) => {
  const master = await puppetMaster();
  const client = await connect(master.address);
  disturb(master, client);
  await client.heard('disconnected');
  client.clock.advance(1000);
  await client.heard('subscribed');
  expect(master.subscriptions[1].subscribe.framework_info.id.value).toBe('f');
  await client.connection.tearDown();
  expect(master.calls.at(-1)).toMatchObject({ type: 'TEARDOWN', streamId: 's2' });
});

test('any event shows that the master is alive', async () => {
  const master = await puppetMaster();
  const { clock, told, heard } = await connect(master.address);
  clock.advance(20_000);
  master.emit({ type: 'OFFERS', offers: {} });
  await heard('OFFERS');
  clock.advance(20_000);
  expect(told).toEqual(['subscribed', 'OFFERS']);
});

test('gives up when the framework is removed, or a call is wrong', async () => {
  const master = await puppetMaster();
  const removed = await connect(master.address);
  master.emit({ type: 'ERROR', error: { message: 'Framework has been removed' } });
  await removed.heard('FRAMEWORK_REMOVED');
  const wrong = await connect(master.address);
  master.reply = [400, "Expecting 'kill' to be present"];
  wrong.connection.send({ type: 'KILL' });
  await expect.poll(() => wrong.told).toEqual(['subscribed', 'MASTER_REFUSED']);
});

test('gives up at once on a server that is no master', async () => {
  const { told } = await connect(await listen((_, response) => response.writeHead(404).end()));
  expect(told).toEqual(['MASTER_UNREACHABLE']);
});

test('replies are read wherever their bytes are cut', () => {
  const bytes = Buffer.from(
    'HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n' +
      'HTTP/1.1 400 Bad Request\r\ncontent-length: 6\r\n\r\né\r\n\r\n' +
      'HTTP/1.1 503 Unavailable\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\na\r\n leader up\r\n0\r\n\r\n',
  );
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const reader = new ReplyReader();
      const bounds = [0, ...cuts.toSorted((a, b) => a - b)];
      expect(bounds.flatMap((start, at) => reader.push(bytes.subarray(start, bounds[at + 1])))).toEqual([
        { status: 202, body: '' },
        { status: 400, body: 'é\r\n\r\n' },
        { status: 503, body: 'no leader up' },
      ]);
    }),
  );
});
