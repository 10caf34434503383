// The reservation and volume commands, against real daemons.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { findMaster } from '../../src/core/client/master-endpoint.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { systemClock } from '../../src/core/runtime/system.js';
import { TestCluster } from '../support/cluster.js';

const cluster = new TestCluster();
const workDir = join(cluster.directory, 'work');
const mount = join(cluster.directory, 'mount');
const scalar = (name, value, fields = {}) => ({ name, type: 'SCALAR', scalar: { value }, ...fields });

beforeAll(async () => {
  mkdirSync(mount);
  const resources = JSON.stringify([
    scalar('cpus', 4),
    scalar('mem', 4096),
    scalar('mem', 64, { role: 'ops' }),
    scalar('disk', 1000),
    scalar('disk', 500, { disk: { source: { type: 'MOUNT', mount: { root: mount } } } }),
  ]);
  await cluster.start({ agents: [{ resources, work_dir: workDir, revocable_resources: 'cpus:8' }] });
});
afterAll(() => cluster.stop());

async function failure(line: string) {
  const { code, stdout } = await cluster.cli([...line.split(' '), '--json']);
  return { exit: code, ...JSON.parse(stdout).error };
}

test('a reservation is made, refined, used and released', async () => {
  const script = `set -e
    mesosctl reservation create eng 'cpus:3;mem:1GB;ports:[31000-31009]'
    mesosctl reservation create eng/ci cpus:1 --from eng --agent localhost
    mesosctl run --role eng --cpus 3 -- echo ran
    mesosctl reservation release S0/eng/ci --only cpus:0.5 --yes
    mesosctl reservation list | cut -f 2,4,5`;
  expect(await cluster.shell(script)).toMatchObject({
    code: 0,
    stdout: 'ran\neng\tcpus:2.5;mem:1024;ports:[31000-31009]\t\neng/ci\tcpus:0.5\t\nops\t\tmem:64\n',
  });
  expect(
    await Promise.all(
      ['reservation create web cpus:2', 'reservation release eng', 'reservation release ops --yes'].map(failure),
    ),
  ).toMatchObject([
    { exit: 1, code: 'NOT_ENOUGH_RESOURCES', message: expect.stringMatching(/cpus:2.*cpus:1/) },
    { exit: 2, code: 'CONFIRMATION_NEEDED' },
    { exit: 1, code: 'STATIC_RESERVATION' },
  ]);
  const release = `set -e
    mesosctl reservation list --role eng/ci -q | mesosctl reservation release --yes -
    mesosctl reservation release eng --yes --json`;
  expect(JSON.parse((await cluster.shell(release)).stdout)).toMatchObject({ released: { cpus: 3, mem: 1024 } });
});

test('a volume reserves the disk that it lacks, outlives a crash of its agent, and is erased when destroyed', async () => {
  const directory = join(workDir, 'volumes/roles/db/pg');
  const script = `set -e
    mesosctl reservation create db disk:100
    mesosctl volume create pg --role db --size 300M
    mesosctl volume create big --role db --disk-root ${mount} --shared --path data`;
  expect(await cluster.shell(script)).toMatchObject({ code: 0 });
  const [agent] = cluster.agents;
  await expect
    .poll(async () => (await agent.json('/state')).reserved_resources_full.db?.filter(({ disk }) => disk?.persistence))
    .toHaveLength(2);
  for (const each of [directory, mount]) writeFileSync(join(each, 'file'), 'data');
  await agent.signal('SIGKILL');
  await agent.start();
  await expect.poll(async () => (await agent.json('/metrics/snapshot'))['slave/registered']).toBe(1);

  expect(await cluster.json('volume', 'list')).toMatchObject([
    { name: 'big', size: 500, disk_type: 'MOUNT', shared: true, container_path: 'data', in_use: false },
    { name: 'pg', size: 300, disk_type: 'ROOT', role: 'db', hostname: 'localhost' },
  ]);
  expect(
    await Promise.all(
      ['volume create pg --role db --size 1', 'volume destroy pg', 'reservation release db --yes'].map(failure),
    ),
  ).toMatchObject([
    { exit: 1, code: 'ALREADY_EXISTS' },
    { exit: 2, code: 'CONFIRMATION_NEEDED' },
    { exit: 1, code: 'RESERVATION_IN_USE' },
  ]);
  expect(readdirSync(directory)).toEqual(['file']);

  const destroy = 'mesosctl volume destroy pg localhost/big --release --yes && mesosctl reservation list --role db';
  expect(await cluster.shell(destroy)).toMatchObject({ code: 0, stdout: '' });
  await expect.poll(() => [existsSync(directory), readdirSync(mount)]).toEqual([false, []]);
});

test('commands run on volumes and on revocable cpus', async () => {
  // Each of the two tasks on the shared volume ends only once it has seen the other.
  const script = `set -e
    mesosctl volume create own --role app --size 1 --path data
    mesosctl volume create common --role app --size 1 --shared
    mesosctl run --role app --volume own --revocable --cpus 6 --shell -- 'echo kept > data/file'
    printf 'a\\nb\\n' | mesosctl map --role app --volume common -- \\
      sh -c 'touch common/$0; until [ -e common/a -a -e common/b ]; do sleep 0.05; done' {}
    mesosctl offer watch --count 1 --role app --revocable |
      mesosctl offer accept --revocable --volume own --volume common -- cat data/file common/a |
      mesosctl task logs -f -`;
  expect(await cluster.shell(script)).toMatchObject({ code: 0, stdout: 'kept\n' });
  const refused = ['--volume own --revocable --cpus 9', '--volume S0/app/own'];
  expect(await Promise.all(refused.map((flags) => cluster.cli(`run ${flags} -- true`.split(' '))))).toMatchObject([
    { code: 125, stderr: expect.stringMatching(/revocable cpus: asked 9, has 8 .*volume 'own' is for role 'app'/) },
    { code: 2, stderr: expect.stringContaining('name alone') },
  ]);
});

test('one ACCEPT reserves, creates a volume and runs a task on it with revocable cpus', async () => {
  const capabilities = ['MULTI_ROLE', 'RESERVATION_REFINEMENT', 'REVOCABLE_RESOURCES'].map((type) => ({ type }));
  const info = { name: 'store', user: userInfo().username, roles: ['store'], capabilities };
  const connection = new SchedulerConnection(findMaster(cluster.master.address), info, systemClock);
  onTestFinished(() => connection.tearDown());
  const events = [];
  connection.open({
    onSubscribed() {},
    onDisconnected() {},
    onFailure: expect.unreachable,
    onEvent: (event) => events.push(event),
  });
  await expect.poll(() => events.some(({ offers }) => offers)).toBe(true);
  const [{ id, agent_id }] = events.find(({ offers }) => offers).offers.offers;

  const allocation_info = { role: 'store' };
  const disk = scalar('disk', 10, { allocation_info, reservations: [{ type: 'DYNAMIC', role: 'store' }] });
  const volume = { ...disk, disk: { persistence: { id: 'v' }, volume: { container_path: 'data', mode: 'RW' } } };
  const resources = [scalar('cpus', 6, { allocation_info, revocable: {} }), volume];
  const task = {
    name: 't',
    task_id: { value: 't' },
    agent_id,
    resources,
    command: { value: 'touch data/f; sleep 1000' },
  };
  const operations = [
    { type: 'RESERVE', reserve: { resources: [disk] } },
    { type: 'CREATE', id: { value: 'make' }, create: { volumes: [volume] } },
    { type: 'LAUNCH', launch: { task_infos: [task] } },
  ];
  connection.send({ type: 'ACCEPT', accept: { offer_ids: [id], operations } });
  await expect.poll(() => existsSync(join(workDir, 'volumes/roles/store/v/f'))).toBe(true);
  await expect
    .poll(() => events.find((event) => event.update_operation_status)?.update_operation_status.status)
    .toMatchObject({ operation_id: { value: 'make' }, state: 'OPERATION_FINISHED' });
  expect(await failure('volume destroy v --yes')).toMatchObject({ exit: 1, code: 'VOLUME_IN_USE' });
});
