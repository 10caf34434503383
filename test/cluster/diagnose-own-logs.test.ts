// What our own daemons log is enough to name a cause.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { TestCluster } from '../support/cluster.js';
import { causesIn } from '../support/diagnosing.js';

const cluster = new TestCluster();
beforeAll(() => cluster.start({ master: { roles: 'web' } }));
afterAll(() => cluster.stop());

/** Resolves once the first event has come, with a way to hang up. */
async function subscribe(info) {
  const connection = new AbortController();
  onTestFinished(() => connection.abort());
  const subscribe = { framework_info: { user: 'nobody', ...info } };
  const reply = await cluster.master.fetch('/api/v1/scheduler', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json' },
    body: JSON.stringify({ type: 'SUBSCRIBE', framework_id: info.id, subscribe }),
    signal: connection.signal,
  });
  await reply.body.getReader().read();
  return () => connection.abort();
}

const expectCause = (daemon, pattern) =>
  expect.poll(() => causesIn(daemon.log())).toContainEqual(expect.stringMatching(pattern));

test('a cluster that has only run tasks has none', async () => {
  expect(await cluster.shell('seq 3 | mesosctl map -- echo && ! mesosctl run -- false')).toMatchObject({ code: 0 });
  expect(await causesIn(cluster.master.log(), cluster.agents[0].log())).toEqual([]);
});

test('two schedulers that share an id', async () => {
  for (let turn = 0; turn < 3; turn++) await subscribe({ name: 'twins', id: { value: '0a1b2c3d-0007' } });
  await expectCause(cluster.master, /^framework-id-conflict: .*0a1b2c3d-0007/);
});

test('a scheduler that stays away too long', async () => {
  const hangUp = await subscribe({ name: 'sleepy', failover_timeout: 0.05 });
  hangUp();
  await expectCause(cluster.master, /^framework-removed: .*sleepy.*0\.05secs/);
});

test('a role that is not listed', async () => {
  await cluster.cli(['run', '--role', 'batch', '--', 'true']);
  await expectCause(cluster.master, /^role-not-whitelisted: .*'batch'/);
});
