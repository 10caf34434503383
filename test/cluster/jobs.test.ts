import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { TestCluster } from '../support/cluster.js';

const WAIT = { timeout: 30_000, interval: 20 };
const cluster = new TestCluster();
const pathOf = (name) => join(cluster.directory, name);
/** Shell words that wait until the test has made the file. */
const until = (name) => `until test -e ${pathOf(name)}; do sleep 0.05; done`;

async function submit(...args) {
  const { stdout, stderr } = await cluster.cli(['task', 'submit', ...args]);
  expect({ stdout, stderr }).toEqual({ stdout: expect.stringMatching(/^[a-z0-9-]+\n$/), stderr: '' });
  return stdout.trim();
}

beforeAll(() => cluster.start());
afterAll(() => cluster.stop());

test('reading tasks does not start the scheduler of a master that has never had work', async () => {
  expect(await cluster.json('task', 'list')).toEqual([]);
  const metrics = Object.keys(await cluster.master.json('/metrics/snapshot'));
  expect(metrics.filter((name) => name.startsWith('scheduler/'))).toEqual([]);
});

test('a flag that cannot be durable is refused by name', async () => {
  const refusal = await cluster.cli(['task', 'submit', '--file', 'data', '--', 'true']);
  expect(refusal).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('cannot take --file') });
});

test("a task is followed through a retry and a master's restart, and remembered without its sandbox", async () => {
  const script = `echo "$WORD $MESOS_TASK_ID"; pwd > ${pathOf('sandbox')}; ${until('go')}; exit 3`;
  writeFileSync(pathOf('task.json'), JSON.stringify({ cmd: script, cpus: 0.1, backoffSeconds: 0.1 }));
  const id = await submit(pathOf('task.json'), '--retries', '1', '--env', 'WORD=hello');
  const logs = cluster.startCli(['task', 'logs', '-f', id]);
  await vi.waitUntil(logs.stdout, WAIT);
  await cluster.master.signal('SIGKILL');
  writeFileSync(pathOf('go'), '');
  await cluster.master.start();
  expect(await logs.ended).toMatchObject({ code: 0, stdout: `hello ${id}\nhello ${id}.2\n` });

  rmSync(readFileSync(pathOf('sandbox'), 'utf8').trim(), { recursive: true });
  const [waited, gone, listed] = await Promise.all([
    cluster.cli(['task', 'wait', id.slice(0, -4)]),
    cluster.cli(['task', 'logs', id]),
    cluster.json('task', 'list', '--all'),
  ]);
  expect(waited.code).toBe(3);
  expect(gone).toMatchObject({ code: 1, stderr: expect.stringContaining('its sandbox has been collected') });
  expect(listed).toMatchObject([{ id, state: 'TASK_FAILED', cause: 'exited with status 3' }]);
});

test("a scheduler on its own survives its restart, and its tasks are not the master's scheduler's to kill", async () => {
  const scheduler = await cluster.addScheduler({ framework_name: 'alone' });
  const there = ['--scheduler', scheduler.address];
  const id = await submit(...there, '--shell', '--', `echo ran >> ${pathOf('runs')}; echo out; ${until('never')}`);
  await vi.waitUntil(() => existsSync(pathOf('runs')), WAIT);
  expect((await scheduler.signal('SIGTERM')).code).toBe(0);
  const [refusal] = await Promise.all([cluster.cli(['task', 'kill', id]), scheduler.start()]);
  expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining('belongs to the framework alone') });

  const env = { MESOS_MASTER: '', MESOSCTL_SCHEDULER: scheduler.address };
  const [logs, killed] = await Promise.all([
    cluster.cli(['task', 'logs', '-f', id], { env }),
    cluster.cli(['task', 'kill', '-'], { env, input: id }),
  ]);
  expect([logs.stdout, killed.code]).toEqual(['out\n', 0]);
  expect(await cluster.json('task', 'show', id, ...there)).toMatchObject({ state: 'TASK_KILLED', exit_code: 143 });
  expect(readFileSync(pathOf('runs'), 'utf8')).toBe('ran\n');
});
