import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { TestCluster } from '../support/cluster.js';

const cluster = new TestCluster();
beforeAll(() => cluster.start({ agents: [{ hostname: 'node10' }, { hostname: 'node2' }] }));
afterAll(() => cluster.stop());

const WAIT = { timeout: 20_000, interval: 50 };

test('a drain kills the tasks and says why, until the agent is reactivated', async () => {
  const run = cluster.startCli(['run', '--constraint', 'hostname:IS:node10', '--', 'sleep', '600']);
  const tasks = async () => (await cluster.master.json('/state')).frameworks.flatMap((each) => each.tasks);
  await vi.waitUntil(async () => (await tasks())[0]?.state === 'TASK_RUNNING', WAIT);
  expect(await cluster.cli(['agent', 'drain', 'node10'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--yes'),
  });
  expect(await cluster.cli(['agent', 'drain', 'node1', '--yes'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Did you mean 'node10'"),
  });

  // A framework that cannot acknowledge holds the drain up.
  run.child.kill('SIGSTOP');
  const impatient = await cluster.cli(['agent', 'drain', 'node10', '--wait', '--timeout', '100ms', '--yes']);
  run.child.kill('SIGCONT');
  expect(impatient).toMatchObject({ code: 124, stderr: expect.stringContaining('The drain goes on') });

  const drain = ['agent', 'drain', 'node10', '--reason', 'new disk', '--max-grace-period', '1s', '--wait', '--yes'];
  expect(await cluster.json(...drain)).toMatchObject({ hostname: 'node10', state: 'drained' });
  expect((await run.ended).code).not.toBe(0);
  expect((await cluster.cli(['agent', 'list'])).stdout).toMatch(/\tnode10\tdrained\t.*\tnew disk\n/);
  await cluster.shell('mesosctl agent reactivate node10 && mesosctl agent deactivate node2');
  expect(await cluster.json('agent', 'list')).toMatchObject([
    { state: 'active', drain_reason: null },
    { state: 'deactivated' },
  ]);
});

test('a machine is scheduled, taken down and brought up', async () => {
  const file = 'windows: [{machine_ids: [spare/192.0.2.1], unavailability: {start: 2031-01-01T00:00Z}}]';
  expect((await cluster.cli(['maintenance', 'schedule', '--file', '-'], { input: file })).code).toBe(0);
  const added = await cluster.cli(['maintenance', 'schedule', 'node10', '--at', '2030-01-31T22:00Z', '--for', '2h']);
  expect(added.stderr).toBe('Scheduled node10/127.0.0.1 from 2030-01-31T22:00Z to 2030-02-01T00:00Z.\n');
  await cluster.json('maintenance', 'start', 'node10', '--yes');
  await cluster.agents[0].process.ended;
  expect(await cluster.json('maintenance', 'status')).toMatchObject([
    { id: 'node10/127.0.0.1', state: 'down', ends_at: '2030-02-01T00:00:00.000Z', agent_ids: [] },
    { id: 'spare/192.0.2.1', state: 'scheduled', ends_at: null },
  ]);
  await cluster.json('maintenance', 'stop', 'node10');
  expect(await cluster.json('maintenance', 'schedule', '--cancel', 'spare')).toEqual([]);
});

test('an agent that is marked gone shuts down', async () => {
  const { id } = await cluster.json('agent', 'mark-gone', 'node2', '--yes');
  await cluster.agents[1].process.ended;
  const unknown = await cluster.cli(['agent', 'mark-gone', `${id}9`, '--yes']);
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('does not know that agent') });
});
