import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { findMaster } from '../../../src/core/client/master-endpoint.js';
import { Operator } from '../../../src/core/client/operator.js';
import { freePort } from '../../support/cluster.js';

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const answering = (status: number, body = '') => serve((_, response) => void response.writeHead(status).end(body));
const echoing = () =>
  serve((request, response) => void text(request).then((body) => response.end(`${request.url} ${body}`)));

test.each([
  [undefined, {}, '127.0.0.1:5050'],
  [undefined, { MESOS_MASTER: 'env:1' }, 'env:1'],
  ['flag:2', { MESOS_MASTER: 'env:1' }, 'flag:2'],
  ['bare', {}, 'bare:5050'],
  ['bare:80', {}, 'bare:80'],
  ['master@127.0.0.2:7', {}, '127.0.0.2:7'],
  ['[::1]', {}, '[::1]:5050'],
  ['https://me:secret@proxy/mesos', {}, 'proxy:443'],
])('--master %s with %j is %s', (flag, env, address) => {
  expect(findMaster(flag, env).address).toBe(address);
});

test.each(['', 'host:', 'host:0', 'host:99999', 'ftp://host', 'a b', 'zk://host:0/mesos'])(
  '%j is bad usage',
  (flag) => {
    expect(() => findMaster(flag, {})).toThrow(expect.objectContaining({ exitCode: 2 }));
  },
);

test('dead and leaderless masters are passed over, a redirect is followed, and the leader is remembered', async () => {
  const leader = await echoing();
  let redirects = 0;
  const standby = await serve((request, response) => {
    redirects++;
    response.writeHead(307, { Location: `//${leader}${request.url}` }).end();
  });
  const endpoint = findMaster([`127.0.0.1:${await freePort()}`, await answering(503), standby].join(','), {});
  for (const body of ['first', 'second']) {
    const { response } = await endpoint.request('/api/v1', { method: 'POST', body });
    expect(await text(response)).toBe(`/api/v1 ${body}`);
  }
  expect([endpoint.address, redirects]).toEqual([leader, 1]);
});

test("a URL's credentials follow a redirect to the leader", async () => {
  const leader = await serve((request, response) => void response.end(request.headers.authorization));
  const standby = await serve((_, response) => void response.writeHead(307, { Location: `//${leader}/` }).end());
  const endpoint = findMaster(`http://ann:p%40ss@${standby}`, {});
  expect(await text((await endpoint.request('/')).response)).toBe(`Basic ${btoa('ann:p@ss')}`);
  expect(endpoint.access).toEqual({ authorization: `Basic ${btoa('ann:p@ss')}` });
});

test("a URL's path is kept, for a master behind a proxy", async () => {
  const { response } = await findMaster(`http://${await echoing()}/mesos/`, {}).request('/health');
  expect(await text(response)).toBe('/mesos/health ');
});

test('when none can serve, the error says why for each', async () => {
  const candidates = [
    `127.0.0.1:${await freePort()}`,
    await answering(503, 'No leader elected'),
    await serve((request, response) => void response.writeHead(307, { Location: request.url }).end()),
  ];
  await expect(findMaster(candidates.join(','), {}).request('/health')).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/nothing is listening.*503 No leader elected.*circle/),
  });
});

test.each([
  [503, 'No leader elected', true],
  [503, 'No master is currently leading', true],
  [503, 'Master has not finished recovery', false],
  [502, 'No leader elected', false],
])('after %d %s, isLeaderless is %s', async (status, body, isLeaderless) => {
  const candidates = `${await answering(status, body)},127.0.0.1:${await freePort()}`;
  await expect(findMaster(candidates, {}).request('/state')).rejects.toMatchObject({ isLeaderless });
});

test('a master that never answers is given up on', async () => {
  const endpoint = findMaster(await serve(() => {}), {});
  await expect(endpoint.request('/health', { timeout: 50 })).rejects.toThrow('no answer');
});

test.each([
  [401, '', 'CREDENTIALS_REFUSED', 3],
  [403, '', 'FORBIDDEN', 3],
  [404, '<html>', 'NOT_A_MASTER', 3],
  [200, '<html>', 'NOT_A_MASTER', 3],
  [200, '{}', 'NOT_A_MASTER', 3],
  [400, 'Bad call', 'CALL_REFUSED', 1],
])('an operator call answered with %d %j is %s', async (status, body, code, exitCode) => {
  await expect(Operator.at(await answering(status, body)).read('get_state')).rejects.toMatchObject({ code, exitCode });
});
