// The commands that read a cluster, against real daemons and real tasks.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { TestCluster } from '../support/cluster.js';

const cluster = new TestCluster();
const EVERY_BYTE = Buffer.from(Array.from({ length: 200_000 }, (_, index) => index % 256));

beforeAll(() =>
  cluster.start({ agents: [{ attributes: 'rack:r1', resources: 'cpus:4;mem:1024;mem(web):512;disk:100' }] }),
);
afterAll(() => cluster.stop());

/** Starts a task that runs `before`, waits to be released, and then runs `after`. */
async function startHeldTask(name: string, before: string, after: string) {
  const gate = join(temporaryDirectory(), 'gate');
  const script = `${before}; until [ -e ${gate} ]; do sleep 0.05; done; ${after}`;
  const run = cluster.startCli(['run', '--name', name, '--', 'sh', '-c', script]);
  const running = () => cluster.json('task', 'list', '--state', 'running');
  await expect.poll(running).toContainEqual(expect.objectContaining({ name }));
  return { run, task: await cluster.json('task', 'show', name), release: () => writeFileSync(gate, '') };
}

test('an agent is listed, and shown by any of its names', async () => {
  const id = await cluster.agents[0].agentId();
  const { stdout } = await cluster.cli(['agent', 'list']);
  expect(stdout).toBe(`${id}\tlocalhost\tactive\t0/4\t0/1536\t0/100\t${cluster.agents[0].address}\track:r1\t\n`);
  const shown = await cluster.json('agent', 'show', 'localhost', 'S0', id.slice(0, 4));
  expect(shown).toMatchObject({
    id,
    total: { cpus: 4, mem: 1536 },
    reserved: { cpus: 0, mem: 512 },
    reservations: 'mem(web):512',
    attributes: { rack: 'r1' },
  });
});

test.each(['task list', 'agent list', 'events', 'run -- true'])(
  '%s does not take an agent for a master',
  async (line) => {
    const outcome = await cluster.shell(`MESOS_MASTER=${cluster.agents[0].address} mesosctl ${line}`);
    expect(outcome).toMatchObject({ code: 3, stderr: expect.stringContaining('it answers as an agent does') });
  },
);

test('a full disk under stdout is a failure', async () => {
  const failure = await cluster.shell('mesosctl agent list > /dev/full');
  expect(failure).toMatchObject({ code: 1, stderr: expect.stringContaining('no space left') });
});

describe('an ended task', () => {
  beforeAll(async () => {
    const bytes = join(cluster.directory, 'bytes');
    writeFileSync(bytes, EVERY_BYTE);
    await cluster.cli(['run', '--name', 'bad\tname', '--', 'sh', '-c', `cat ${bytes}; echo oops >&2; exit 7`], {
      defer: () => {},
    });
  });

  test('is listed only when asked for', async () => {
    expect(await cluster.json('task', 'list')).toEqual([]);
    const { stdout } = await cluster.cli(['task', 'list', '--state', 'failed,TASK_LOST', '--agent', 'localhost']);
    expect(stdout.split('\t').slice(1, 3)).toEqual(['bad\\tname', 'TASK_FAILED']);
  });

  test('is shown from an id on stdin, and gives its exit code to wait', async () => {
    const { stdout } = await cluster.shell('mesosctl task list --state failed -q | mesosctl task show - --json');
    expect(JSON.parse(stdout)).toMatchObject({ name: 'bad\tname', exit_code: 7, hostname: 'localhost' });
    expect(await cluster.cli(['task', 'wait', 'bad'])).toMatchObject({ code: 7, stdout: '', stderr: '' });
  });

  test('has its output byte for byte, to a reader that may leave early', async () => {
    expect((await cluster.cli(['task', 'logs', 'bad'])).stdoutBytes.equals(EVERY_BYTE)).toBe(true);
    expect((await cluster.cli(['task', 'logs', '--stderr', 'bad'])).stdout).toBe('oops\n');
    expect(await cluster.shell('mesosctl task logs bad | head -c 1')).toMatchObject({
      code: 0,
      stdout: '\0',
      stderr: '',
    });
  });

  test('is counted in the metrics', async () => {
    expect(await cluster.json('metrics', 'master/tasks_fail')).toEqual([{ name: 'master/tasks_failed', value: 1 }]);
    expect(await cluster.json('metrics', '--agent', 'S0', 'slave/*registered')).toEqual([
      { name: 'slave/registered', value: 1 },
    ]);
  });
});

test('a running task is followed and waited for, to its end', async () => {
  const { release } = await startHeldTask(
    'follow',
    String.raw`printf 'one\377'`,
    String.raw`printf '\303\251'; kill -9 $$`,
  );
  const logs = cluster.startCli(['task', 'logs', '-f', 'follow']);
  const wait = cluster.startCli(['task', 'wait', 'follow']);
  expect(await cluster.cli(['task', 'wait', 'follow', '--timeout', '50ms'])).toMatchObject({ code: 124 });
  await expect.poll(logs.stdout).toContain('one');
  release();
  expect(await logs.ended).toMatchObject({ code: 0, stdoutBytes: Buffer.from('one\xff\xc3\xa9', 'latin1') });
  expect(await wait.ended).toMatchObject({ code: 137 });
});

test('a framework is torn down only with --yes', async () => {
  const { run, task } = await startHeldTask('doomed', 'true', 'true');
  const id = task.framework_id;
  expect(await cluster.cli(['framework', 'teardown', id])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(await cluster.json('framework', 'show', id)).toMatchObject({
    state: 'active',
    active_tasks: 1,
    used: { cpus: task.resources.cpus },
  });

  expect(await cluster.json('framework', 'teardown', id, '--yes')).toMatchObject({ id, killed_tasks: 1 });
  await run.ended;
  expect(await cluster.json('framework', 'list')).not.toContainEqual(expect.objectContaining({ id }));
  expect(await cluster.json('task', 'list', '--all', '--framework', id)).toMatchObject([
    { id: task.id, state: 'TASK_KILLED' },
  ]);
});
