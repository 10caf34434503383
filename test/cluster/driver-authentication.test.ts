import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Metrics } from '../../src/core/metrics/metrics.js';
import { answerTo } from '../../src/core/net/auth/cram-md5.js';
import { openEndpoint } from '../../src/core/net/endpoint.js';
import { silentLogger } from '../../src/core/runtime/logger.js';
import { WAIT } from '../core/agent/processes.js';
import { TestCluster } from '../support/cluster.js';

const HEARD = ['FrameworkRegistered', 'FrameworkError'].concat(
  ['Mechanisms', 'Step', 'Completed', 'Failed'].map((step) => `Authentication${step}`),
);
const credential = { principal: 'ops', secret: 'right' };
const framework = { user: 'someone', name: 'driver' };
const cluster = new TestCluster();

beforeAll(() => {
  const credentials = join(cluster.directory, 'credentials');
  writeFileSync(credentials, 'ops right\n', { mode: 0o600 });
  return cluster.start({ master: { credentials, authenticate_frameworks: true }, agents: [] });
});
afterAll(() => cluster.stop());

/** One actor on a port of its own. */
async function listen(name) {
  const place = { actor: name, ip: '127.0.0.1', port: 0, hostname: 'localhost' };
  const endpoint = await openEndpoint({ ...place, log: silentLogger, metrics: new Metrics() });
  onTestFinished(() => endpoint.close());
  const actor = endpoint.transport.actor(name);
  const inbox = [];
  for (const kind of HEARD)
    actor.on(`mesos.internal.${kind}Message`, (message, from) => inbox.push({ ...message, kind, from }));
  return {
    pid: actor.pid,
    send: (kind, message, to = `master@${cluster.master.address}`) =>
      actor.send(to, `mesos.internal.${kind}Message`, message),
    next: () => vi.waitUntil(() => inbox.shift(), WAIT),
  };
}

/** From another port, as mesos-go does. Gives the function that answers the challenge. */
async function beginAuthenticating(driver) {
  const helper = await listen('sasl_authenticatee(1)');
  helper.send('Authenticate', { pid: driver.pid });
  const { from } = await helper.next();
  helper.send('AuthenticationStart', { mechanism: 'CRAM-MD5' }, from);
  const { data } = await helper.next();
  return async (secret = credential.secret) => {
    helper.send('AuthenticationStep', { data: answerTo(data, { ...credential, secret }) }, from);
    return (await helper.next()).kind;
  };
}

test('a driver has the principal that it proved, and only while it is connected', async () => {
  const driver = await listen('scheduler(1)');
  expect(await (await beginAuthenticating(driver))()).toBe('AuthenticationCompleted');
  driver.send('RegisterFramework', { framework: { ...framework, principal: 'admin' } });
  expect((await driver.next()).message).toContain("does not match authenticated principal 'ops'");

  driver.send('RegisterFramework', { framework });
  const { framework_id } = await driver.next();
  expect((await cluster.master.json('/state')).frameworks).toContainEqual(
    expect.objectContaining({ id: framework_id.value, principal: 'ops', pid: driver.pid }),
  );

  driver.send('UnregisterFramework', { framework_id });
  driver.send('RegisterFramework', { framework });
  expect((await driver.next()).message).toContain('is not authenticated');
});

test('a subscription that arrives during the exchange waits for it', async () => {
  const driver = await listen('scheduler(1)');
  const answer = await beginAuthenticating(driver);
  driver.send('RegisterFramework', { framework });
  // Messages on one connection are taken in order, so the subscription has arrived once this is answered.
  driver.send('ReregisterFramework', { framework, failover: false });
  expect((await driver.next()).message).toContain("without an 'id'");
  await answer();
  expect((await driver.next()).kind).toBe('FrameworkRegistered');
});

test('diagnose names a wrong secret, live and from the log', async () => {
  const driver = await listen('scheduler(1)');
  expect(await (await beginAuthenticating(driver))('wrong')).toBe('AuthenticationFailed');
  await expect.poll(() => cluster.master.log()).toContain('Refused authentication');
  for (const args of [[], ['-']]) {
    const { stdout } = await cluster.cli(['diagnose', ...args, '--json'], { input: cluster.master.log() });
    expect(JSON.parse(stdout).findings.map(({ code }) => code)).toContain('authentication-refused');
  }
});
