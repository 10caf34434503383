import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { change } from '../../../src/core/client/allocation/reservation-changes.js';
import { AppClient } from '../../../src/core/client/apps/app-client.js';
import { masterAt } from '../../../src/core/client/master-endpoint.js';
import { Operator } from '../../../src/core/client/operator.js';
import { SchedulerApi } from '../../../src/core/client/scheduler-api.js';
import { freePort } from '../../support/cluster.js';

async function serve(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

const dying = () => serve((request) => request.resume().on('end', () => request.socket.destroy()));
const answering = (status) => () => serve((_, response) => response.writeHead(status).end());
const absent = async () => `127.0.0.1:${await freePort()}`;

const switches = { force: false, queue: false };
const apps = (endpoint) => new AppClient(new SchedulerApi(endpoint));
const ASKS = {
  reserve: (endpoint) => change(new Operator(endpoint), { type: 'RESERVE_RESOURCES' }),
  run: (endpoint) => apps(endpoint).run('/job', switches),
  rollback: (endpoint) => apps(endpoint).change({ action: 'rollback', ids: ['/web'] }, switches),
  scale: (endpoint) => apps(endpoint).change({ action: 'scale', ids: ['/web'], instances: 2 }, switches),
};

test.each([
  ['reserve', 'dies with it', dying, 'CHANGE_UNCONFIRMED'],
  ['reserve', 'is behind a proxy that times out', answering(504), 'CHANGE_UNCONFIRMED'],
  ['run', 'dies with it', dying, 'CHANGE_UNCONFIRMED'],
  ['rollback', 'dies with it', dying, 'CHANGE_UNCONFIRMED'],
  ['reserve', 'is not there', absent, 'made'],
  ['reserve', 'does not lead', answering(503), 'made'],
  ['scale', 'dies with it', dying, 'made'],
])('%s, sent first to a master that %s', async (ask, _, startFirst, expected) => {
  let received = 0;
  const next = await serve((_request, response) => response.end(String(++received)));
  const outcome = await ASKS[ask](masterAt(`${await startFirst()},${next}`, '', {})).then(
    () => 'made',
    ({ code }) => code,
  );
  expect([outcome, received]).toEqual([expected, Number(expected === 'made')]);
});
