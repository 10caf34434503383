import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { send } from '../../src/core/client/http.js';
import { findMaster } from '../../src/core/client/master-endpoint.js';
import { Operator } from '../../src/core/client/operator.js';
import { logIn, logOut, renewLogin } from '../../src/core/client/trust/logging-in.js';
import { Logins } from '../../src/core/client/trust/logins.js';
import { join as joinWith, makeToken, pinMaster } from '../../src/core/client/trust/trust-api.js';
import { authorityIn, folderIn } from '../../src/core/daemon/tls/cluster-keys.js';
import { parseMasterFlags } from '../../src/core/flags/master-flags.js';
import { newKey } from '../../src/core/net/tls/files.js';
import { parseToken, RENEW_PATH } from '../../src/core/net/tls/joining.js';
import { encode } from '../../src/core/protocol/protobuf.js';
import { DAY } from '../../src/core/runtime/clock.js';
import { packageFile } from '../../src/core/runtime/installation.js';
import { acls } from '../support/acls.js';
import { type Defer, startCli } from '../support/cli.js';
import { freePort } from '../support/cluster.js';
import { causesIn } from '../support/diagnosing.js';
import { PlainFramework, scalars } from '../support/plain-framework.js';
import { Machine } from '../support/secure-machine.js';

const cleanUps: Parameters<Defer>[0][] = [];
const defer: Defer = (cleanUp) => void cleanUps.push(cleanUp);
const [first, second] = [new Machine(defer), new Machine(defer)];
let master, agent, agentFlags;

beforeAll(async () => {
  master = await first.start('master', [
    '--secure',
    `--acls=${acls({ view_tasks: [['bob', 'NONE']] })}`,
    `--port=${await freePort()}`,
    '--allocation_interval=50ms',
  ]);
  agentFlags = [`--port=${await freePort()}`, '--resources=cpus:4;mem:4096', '--registration_backoff_factor=10ms'];
  agent = await second.start('agent', ['--join', master.join_token, ...agentFlags]);
});
afterAll(async () => {
  while (cleanUps.length > 0) await cleanUps.pop()?.();
});

const admin = () => findMaster(undefined, first.env);
const adminsIdentity = () => new Logins(first.env).folderOf(master.address).read();
const agentsIdentity = () => folderIn(second.workDirectory('agent')).read();
const tokenFor = async (terms, asker = admin()) =>
  parseToken((await makeToken(asker, { role: 'agent', ttl_seconds: 600, uses: 1, ...terms })).token);

async function ask(address, path, tls, request = {}) {
  const access = { tls: { serverRole: 'agent', ...tls } };
  const response = await send(new URL(`https://${address}${path}`), { ...request, access, agent: false });
  return { status: response.statusCode, body: await text(response) };
}

const message = (from, name, content) => ({
  method: 'POST',
  headers: { 'Libprocess-From': from },
  body: encode(name, content),
});

test("the master's user runs a task with stdin and files, reads its log and deploys an app, with no flag", async () => {
  const [note, app] = [join(first.home, 'note'), join(first.home, 'app.json')];
  writeFileSync(note, 'from a file\n');
  writeFileSync(app, JSON.stringify({ id: 'web', cmd: 'sleep 600', cpus: 0.1, mem: 32 }));
  const [ran, deployed] = await Promise.all([
    first.run(['run', '--name', 'cat', '--file', note, '--', 'cat', 'note', '-'], { input: 'from stdin\n' }),
    first.run(['app', 'deploy', app]),
  ]);
  expect(ran).toMatchObject({ code: 0, stdout: 'from a file\nfrom stdin\n' });
  expect(deployed).toMatchObject({ code: 0 });
  expect(await first.run(['task', 'logs', 'cat'])).toMatchObject({ code: 0, stdout: ran.stdout });
});

test('a custom executor is told where the CA is, and needs no certificate', async () => {
  const framework = new PlainFramework(master.address, first.env);
  onTestFinished(() => framework.tearDown());
  const program = packageFile('test/support/sample-executor.mjs');
  const value = `NODE_EXTRA_CA_CERTS=$LIBPROCESS_SSL_CA_FILE exec ${process.execPath} ${program}`;
  const resources = scalars({ cpus: 0.1, mem: 32 });
  const executor = { executor_id: { value: 'e' }, command: { value }, resources };
  framework.launch({ name: 'custom', task_id: { value: 'custom' }, resources, executor });
  expect(await framework.running('custom')).toMatchObject({ source: 'SOURCE_EXECUTOR' });
});

test('keys are private, and the token is in no argument, log or flag', async () => {
  const [masters, agents] = [folderIn(first.workDirectory('master')), folderIn(second.workDirectory('agent'))];
  const keys = [
    masters.paths.caKey,
    masters.paths.key,
    agents.paths.key,
    new Logins(first.env).folderOf(master.address).paths.key,
  ];
  expect(keys.map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600, 0o600, 0o600]);
  const shown = [`/proc/${agent.pid}/cmdline`, `/proc/${agent.pid}/environ`, agent.log_file, master.log_file].map(
    (path) => readFileSync(path, 'utf8'),
  );
  const flags = await ask(agent.address, '/flags', adminsIdentity());
  expect(flags.status).toBe(200);
  expect([...shown, flags.body].join()).not.toContain(parseToken(master.join_token).secret);
});

test('without a certificate only health and version answer, and plain HTTP is told why not', async () => {
  const { ca } = adminsIdentity();
  for (const { address } of [master, agent]) {
    const statuses = await Promise.all(
      ['/health', '/version', '/state', '/files/browse'].map(async (path) => (await ask(address, path, { ca })).status),
    );
    expect(statuses).toEqual([200, 200, 401, 401]);
  }
  await expect(findMaster(master.address, second.env).request('/health')).rejects.toMatchObject({
    message: expect.stringContaining('it speaks only TLS'),
    nextStep: expect.stringContaining('cluster login'),
  });
  await expect(findMaster(`https://${master.address}`, second.env).request('/health')).rejects.toThrow('unknown CA');
});

test("an agent's certificate is no operator's, and an agent is not taken for a master", async () => {
  expect((await ask(master.address, '/state', agentsIdentity())).status).toBe(401);
  await expect(ask(agent.address, '/health', { ...adminsIdentity(), serverRole: 'master' })).rejects.toThrow(
    "its certificate is an agent's, not a master's",
  );
});

test('an expired certificate is refused as such', async () => {
  const { ca, key } = adminsIdentity();
  const authority = await authorityIn(folderIn(first.workDirectory('master')));
  const cert = await authority.issue(
    { role: 'operator', name: 'admin', publicKey: key, addresses: [] },
    Date.now() - 400 * DAY,
  );
  expect(await ask(master.address, '/state', { ca, key, cert })).toMatchObject({
    status: 401,
    body: expect.stringContaining('has expired'),
  });
});

test("an agent takes messages only with a master's certificate, and a master only with an agent's", async () => {
  const name = 'mesos.internal.ShutdownMessage';
  const toAgent = (tls) => ask(agent.address, `/slave(1)/${name}`, tls, message(`master@${master.address}`, name, {}));
  const replies = await Promise.all([{ ca: adminsIdentity().ca }, adminsIdentity(), agentsIdentity()].map(toAgent));
  expect(replies.map(({ status }) => status)).toEqual([401, 403, 403]);

  const leave = 'mesos.internal.UnregisterSlaveMessage';
  const { agents: [listed] = [] } = await new Operator(admin()).read('get_agents');
  const toMaster = (tls) =>
    ask(master.address, `/master/${leave}`, tls, message(listed.pid, leave, { slave_id: listed.agent_info.id }));
  expect((await toMaster(adminsIdentity())).status).toBe(403);
  const [key, { ca }] = [newKey(), adminsIdentity()];
  const { certificate: cert } = await joinWith(await tokenFor({}), ca, key, { ip: '127.0.0.1' });
  await toMaster({ ca, key, cert });
  await expect.poll(() => readFileSync(master.log_file, 'utf8')).toContain('registered with another certificate');
  expect((await new Operator(admin()).read('get_agents')).agents).toMatchObject([{ active: true }]);
});

test('a token is good for its uses, its role and its cluster, and for the address that calls', async () => {
  const { ca } = adminsIdentity();
  await expect(joinWith(parseToken(master.join_token), ca, newKey())).rejects.toMatchObject({ code: 'TOKEN_REFUSED' });
  const token = await tokenFor({ uses: 2 });
  await expect(logIn(token, second.env)).rejects.toMatchObject({ code: 'BAD_TOKEN' });
  await expect(pinMaster({ ...token, fingerprint: 'x'.repeat(43) })).rejects.toMatchObject({ code: 'WRONG_CLUSTER' });
  await expect(joinWith(token, ca, newKey(), { ip: '127.0.0.9' })).rejects.toMatchObject({
    code: 'FORBIDDEN',
    nextStep: expect.stringContaining('--address 127.0.0.9'),
  });
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => joinWith(token, ca, newKey())));
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(2);
});

test('another operator logs in, renews and logs out, and cannot become anyone else', async () => {
  const laptop = new Machine(defer);
  const { stdout: input } = await first.run(['cluster', 'token', '--operator', 'ann']);
  expect(await laptop.json(['cluster', 'login', '-', '--context', 'prod'], { input })).toMatchObject({
    master: master.address,
    principal: 'ann',
    context: 'prod',
  });
  expect(await renewLogin({}, laptop.env)).toMatchObject({ principal: 'ann', context: 'prod' });
  const ann = findMaster(undefined, laptop.env);
  expect(await tokenFor({ role: 'operator', name: 'ann' }, ann)).toMatchObject({ role: 'operator' });
  for (const terms of [{ role: 'operator', name: 'admin' }, { role: 'master' }, { address: '127.0.0.9' }])
    await expect(tokenFor(terms, ann)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await laptop.run(['cluster', 'logout'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--yes'),
  });
  await logOut({}, laptop.env, async () => {});
  expect(new Logins(laptop.env).all()).toEqual([]);
});

test("an operator who may not see every task cannot add an agent, and each of the CA's refusals is counted", async () => {
  const laptop = new Machine(defer);
  await logIn(await tokenFor({ role: 'operator', name: 'bob' }), laptop.env);
  const bob = findMaster(undefined, laptop.env);
  async function counts() {
    const metrics = JSON.parse((await ask(master.address, '/metrics/snapshot', adminsIdentity())).body);
    return [metrics['authorization/denials'], metrics['http/requests_unauthenticated']];
  }
  const [denials, unauthenticated] = await counts();
  await expect(tokenFor({}, bob)).rejects.toThrow('(ACL view_tasks)');
  await expect(tokenFor({ role: 'master' }, bob)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await ask(master.address, RENEW_PATH, { ca: adminsIdentity().ca }, { method: 'POST' });
  expect(await counts()).toEqual([denials + 2, unauthenticated + 1]);
});

test('an agent with no certificate logs the cause and the cure, and diagnose reads them', async () => {
  const words = ['agent', 'start', `--master=${master.address}`, `--port=${await freePort()}`];
  const plain = startCli(words, { env: new Machine(defer).env });
  await expect.poll(plain.stderr, { timeout: 30_000 }).toMatch(/it speaks only TLS.*--join/);
  plain.child.kill('SIGUSR1');
  expect(await causesIn((await plain.ended).stderr)).toContainEqual(expect.stringMatching(/^tls.*only TLS/));
});

test('a secure start is remembered only if it succeeds', async () => {
  const other = new Machine(defer);
  const takenPort = master.address.split(':')[1];
  expect(await other.run(['master', 'start', '--secure', `--port=${takenPort}`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(takenPort),
  });
  const nextStartOn = (machine) => parseMasterFlags([`--work_dir=${machine.workDirectory('master')}`], {}).flags;
  expect([other, first].map((machine) => nextStartOn(machine).tls?.source)).toEqual([undefined, 'cluster']);
});

test('an agent starts again with no token, and is the same agent', async () => {
  const idOf = async () => JSON.parse((await ask(agent.address, '/state', adminsIdentity())).body).id;
  const before = await idOf();
  await second.run(['agent', 'stop']);
  agent = await second.start('agent', agentFlags);
  expect(agent.master).toBe(master.address);
  await expect
    .poll(async () => (await new Operator(admin()).read('get_agents')).agents)
    .toMatchObject([{ active: true, agent_info: { id: { value: before } } }]);
});
