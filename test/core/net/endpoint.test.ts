import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Metrics } from '../../../src/core/metrics/metrics.js';
import { openEndpoint } from '../../../src/core/net/endpoint.js';
import { BODY_BYTES_MAX } from '../../../src/core/net/http/read-request.js';
import { jsonReply, slicedJsonReply, textReply } from '../../../src/core/net/http/replies.js';
import { get, post } from '../../../src/core/net/http/router.js';
import { silentLogger } from '../../../src/core/runtime/logger.js';

async function start(port = 0, options = {}) {
  const metrics = new Metrics();
  const endpoint = await openEndpoint({
    actor: 'slave(1)',
    ip: '127.0.0.1',
    port,
    hostname: 'Box',
    log: silentLogger,
    metrics,
    ...options,
  });
  onTestFinished(() => endpoint.close());
  const heard = [];
  endpoint.router.add(
    get('/state', () => textReply(200, 'state')),
    get('/bug', () => JSON.parse('{')),
    get('/large', () => jsonReply('x'.repeat(5000))),
    get('/sliced', () => slicedJsonReply(['[', ...Array(3).fill(`"${'x'.repeat(300_000)}",`), '1]'])),
    post('/api/v1', ({ body }) => textReply(200, String(heard.push(body.toString())))),
  );
  return { ...endpoint, heard, count: (name) => metrics.counter(name).value };
}

/** Sends bytes as they are, and gives what has come back once it matches. */
async function exchange(port, sent, complete = /\r\n\r\n/) {
  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  let received = '';
  socket.on('data', (chunk) => (received += chunk.toString())).on('error', () => {});
  for (const part of [sent].flat()) socket.write(part);
  await expect.poll(() => received).toMatch(complete);
  return received;
}

const statusOf = async (port, sent) => Number((await exchange(port, sent)).split(' ')[1]);
const getting = (path, headers = '') => `GET ${path} HTTP/1.1\r\n${headers}\r\n`;

describe('HTTP', () => {
  test.each([
    ['/state/', 200],
    ['/slave(1)/state', 200],
    ['/slave%281%29/state.json', 200],
    ['/state/and/more?x=1', 200],
    ['http://localhost/state', 200],
    ['/api/v1/operator', 405],
    ['/nothing', 404],
    ['/%zz', 400],
    ['*', 400],
    ['/bug', 500],
  ])('GET %s is %d, and the server goes on', async (path, status) => {
    const { port } = await start();
    expect(await statusOf(port, getting(path))).toBe(status);
    expect(await statusOf(port, getting('/state'))).toBe(200);
  });

  test.each([
    ['Host: \r\n', 200],
    ['Host: localhost:5050\r\n', 200],
    ['Host: [::1]:5050\r\n', 200],
    ['Host: box\r\n', 200],
    ['Host: rebound.example\r\n', 403],
    ['Host: 127.0.0.1.rebound.example\r\n', 403],
    ['Origin: null\r\n', 403],
    ['Origin: null\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n', 403],
    ['Connection: Upgrade\r\nUpgrade: h2c\r\n', 200],
  ])('the headers %j get %d', async (headers, status) => {
    expect(await statusOf((await start()).port, getting('/state', headers))).toBe(status);
  });

  test('a body over the limit gets 413, whether it is announced or just sent', async () => {
    const { port, heard } = await start();
    expect(await statusOf(port, `POST /api/v1 HTTP/1.1\r\nContent-Length: ${BODY_BYTES_MAX + 1}\r\n\r\n`)).toBe(413);
    const head = `POST /api/v1 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n${(BODY_BYTES_MAX + 1).toString(16)}\r\n`;
    expect(await statusOf(port, [head, Buffer.alloc(BODY_BYTES_MAX + 1), '\r\n0\r\n\r\n'])).toBe(413);
    expect(heard).toEqual([]);
  });

  test('bytes that are not HTTP get 400, and are counted', async () => {
    const { port, count } = await start();
    expect(await statusOf(port, '\x16\x03\x01 hello\r\n\r\n')).toBe(400);
    expect(count('http/requests_refused')).toBe(1);
  });

  test('pipelined requests are handled in order, with or without bodies', async () => {
    const { port, heard } = await start();
    const bodies = Array.from({ length: 60 }, (_, n) => (n % 3 === 1 ? '' : String(n).repeat(n % 2 ? 40_000 : 1)));
    await exchange(
      port,
      bodies.map((body) => `POST /api/v1 HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n${body}`).join(''),
      /\n60$/,
    );
    expect(heard).toEqual(bodies);
  });

  test.each(['/large', '/sliced'])('%s is gzipped for a client that allows it', async (path) => {
    const { port } = await start();
    const ask = (encoding) => fetch(`http://127.0.0.1:${port}${path}`, { headers: { 'Accept-Encoding': encoding } });
    const [zipped, plain] = [await ask('gzip'), await ask('gzip;q=0')];
    expect([zipped, plain].map(({ headers }) => headers.get('content-encoding'))).toEqual(['gzip', null]);
    expect(await zipped.json()).toEqual(await plain.json());
  });

  test('a taken port is named', async () => {
    const { port } = await start();
    await expect(start(port)).rejects.toMatchObject({
      code: 'PORT_IN_USE',
      message: expect.stringContaining(`127.0.0.1:${port}`),
    });
  });
});

describe('libprocess', () => {
  const SHUTDOWN = 'mesos.internal.ShutdownMessage';

  test('messages arrive in order with their sender, even when it closes straight after sending', async () => {
    const [sender, receiver] = [await start(), await start()];
    const [from, to] = [sender.transport.actor('master'), receiver.transport.actor('slave(1)')];
    const heard = [];
    to.on(SHUTDOWN, ({ message }, pid) => heard.push(`${message} ${pid}`));
    const texts = Array.from({ length: 500 }, (_, n) => (n % 2 ? String(n) : undefined));
    for (const message of texts) from.send(to.pid, SHUTDOWN, { message });
    await sender.close();
    await expect.poll(() => heard).toEqual(texts.map((text) => `${text} ${from.pid}`));
  });

  test('a message is written as Mesos writes it', async () => {
    let received = '';
    const peer = createServer((socket) => socket.on('data', (chunk) => (received += chunk.toString('latin1'))));
    onTestFinished(() => void peer.close());
    await once(peer.listen(0, '127.0.0.1'), 'listening');
    const from = (await start()).transport.actor('master');
    const address = `127.0.0.1:${peer.address().port}`;
    from.send(`slave(1)@${address}`, SHUTDOWN, { message: 'hi' });
    await expect
      .poll(() => received)
      .toBe(
        `POST /slave(1)/${SHUTDOWN} HTTP/1.1\r\nUser-Agent: libprocess/${from.pid}\r\nLibprocess-From: ${from.pid}\r\n` +
          `Connection: Keep-Alive\r\nHost: ${address}\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n\n\x02hi\r\n0\r\n\r\n`,
      );
  });

  test('a link breaks when its peer goes, or is not there, and a cancelled one says nothing', async () => {
    const [watcher, peer] = [(await start()).transport.actor('master'), await start()];
    const agent = peer.transport.actor('slave(1)');
    const { pid } = agent;
    const broken = [];
    watcher.link(pid, () => broken.push('cancelled')).cancel();
    watcher.link(pid, (failure) => broken.push(failure ?? 'gone'));
    watcher.send(pid, SHUTDOWN, {});
    await new Promise((resolve) => agent.on(SHUTDOWN, resolve));
    await peer.close();
    await expect.poll(() => broken).toEqual(['gone']);
    watcher.link(pid, (failure) => broken.push(failure));
    await expect.poll(() => broken).toEqual(['gone', 'Connection refused']);
  });

  test('only so many connections are kept that no link needs, and a link is never given up for them', async () => {
    const strangers = { count: 4, time: 60_000, bytes: 1024 };
    const from = (await start(0, { strangers })).transport.actor('master');
    const [reached, reset] = [[], []];
    for (const name of ['linked', 'a', 'b', 'c']) {
      const peer = createServer((socket) =>
        socket.on('data', () => reached.push(name)).on('error', () => reset.push(name)),
      );
      onTestFinished(() => void peer.close());
      await once(peer.listen(0, '127.0.0.1'), 'listening');
      const pid = `${name}@127.0.0.1:${peer.address().port}`;
      from.send(pid, SHUTDOWN, {});
      if (name === 'linked') from.link(pid, () => {});
      await expect.poll(() => reached).toContain(name);
    }
    await expect.poll(() => reset).toEqual(['a']);
  });

  test('messages that are held wait side by side, and are answered in order', async () => {
    const receiver = await start();
    const held = [];
    receiver.intercept(() => new Promise((resolve) => held.push(resolve)));
    const message = `POST /slave(1)/${SHUTDOWN} HTTP/1.1\r\nLibprocess-From: a@127.0.0.1:1\r\nContent-Length: 0\r\n\r\n`;
    const socket = connect(receiver.port, '127.0.0.1');
    onTestFinished(() => void socket.destroy());
    let replies = '';
    socket.on('data', (chunk) => (replies += chunk));
    for (const count of [1, 2, 3]) {
      socket.write(message);
      await expect.poll(() => held.length).toBe(count);
    }
    socket.write('GET /health HTTP/1.1\r\n\r\n');
    for (const index of [2, 1, 0]) held[index]({ status: 401 + index });
    await expect.poll(() => held.length).toBe(4);
    held[3]({ status: 200 });
    await expect.poll(() => replies.match(/(?<=HTTP\/1.1 )\d+/g)).toEqual(['401', '402', '403', '200']);
  });

  test('an answer that fails after its status is counted, and one whose reader leaves is not', async () => {
    const { router, count, port } = await start();
    const bodies = [new PassThrough(), new PassThrough()];
    router.add(...bodies.map((body, index) => get(`/part${index}`, () => ({ status: 200, body }))));
    for (const body of bodies) body.write('start');
    const [left, broken] = await Promise.all([0, 1].map((index) => fetch(`http://127.0.0.1:${port}/part${index}`)));
    await left.body.cancel();
    await expect.poll(() => bodies[0].destroyed).toBe(true);
    bodies[1].destroy(new Error('a bug'));
    await expect(broken.text()).rejects.toThrow('terminated');
    expect(count('http/requests_failed')).toBe(1);
  });

  test('messages behind one that is held are delivered, though their sender has hung up', async () => {
    const receiver = await start();
    const { port, transport } = receiver;
    const [texts, heard] = ['abcdef'.split(''), []];
    transport.actor('slave(1)').on(SHUTDOWN, ({ message }) => heard.push(message));
    receiver.intercept((request, next) => new Promise(setImmediate).then(() => next(request)));
    const head = `POST /slave(1)/${SHUTDOWN} HTTP/1.1\r\nLibprocess-From: a@127.0.0.1:1\r\nContent-Length: 3\r\n\r\n`;
    const socket = connect(port, '127.0.0.1').end(texts.map((text) => `${head}\n\x01${text}`).join(''));
    await once(socket.resume(), 'close');
    await expect.poll(() => heard).toEqual(texts);
  });

  test.each([
    ['a garbled body', `/slave(1)/${SHUTDOWN}`, 'a@127.0.0.1:1', 202, 1],
    ['an unknown name', '/slave(1)/mesos.internal.Novelty', 'a@127.0.0.1:1', 202, 1],
    ['a sender that is no pid', `/slave(1)/${SHUTDOWN}`, 'nobody', 202, 1],
    ['an unknown actor', `/nobody/${SHUTDOWN}`, 'a@127.0.0.1:1', 404, 0],
  ])('%s is dropped', async (_name, path, from, status, dropped) => {
    const { port, transport, count } = await start();
    transport.actor('slave(1)').on(SHUTDOWN, () => expect.unreachable());
    expect(
      await statusOf(port, `POST ${path} HTTP/1.1\r\nLibprocess-From: ${from}\r\nContent-Length: 2\r\n\r\n\n\x7f`),
    ).toBe(status);
    expect(count('libprocess/messages_dropped')).toBe(dropped);
  });
});

test('short posts, slow answers and other requests on one connection are answered in order', async () => {
  const { port, router, heard } = await start();
  router.add(
    post('/api/v1/scheduler', ({ body }) => {
      const reply = textReply(200, `<${heard.push(body.toString())}>`);
      return body.toString() === 'slow' ? new Promise((resolve) => setImmediate(resolve, reply)) : reply;
    }),
  );
  const call = (body) =>
    `POST /api/v1/scheduler HTTP/1.1\r\nMesos-Stream-Id: 1\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  const sent = [call('a'), call('slow'), call('b'), getting('/state'), call('c')].join('');
  const received = await exchange(port, sent, /<4>/);
  expect(received.match(/<\d>|state/g)).toEqual(['<1>', '<2>', '<3>', 'state', '<4>']);
  expect(heard).toEqual(['a', 'slow', 'b', 'c']);
});
