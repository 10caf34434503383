import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { startCluster, freePort } from '../support/cluster.js';
import { startProxy } from '../support/proxy.js';

/** A task that prints, waits for a line of input, prints it, and exits with 7. */
async function startEcho(cluster, flags = []) {
  const line = 'echo ready; read line; echo $line; exit 7';
  const task = cluster.startCli(['run', ...flags, '--shell', '--', line], { input: null });
  await expect.poll(task.stdout).toBe('ready\n');
  return task;
}

test('carries on across a dropped connection', async () => {
  const cluster = await startCluster();
  const proxy = await startProxy(cluster.master.port);
  const task = await startEcho(cluster, ['--master', `127.0.0.1:${proxy.port}`]);
  proxy.cut();
  task.child.stdin.write('still here\n');
  expect(await task.ended).toMatchObject({ code: 7, stdout: 'ready\nstill here\n' });
});

test('gets the exit code of a task that ended while the master was down', async () => {
  const cluster = await startCluster();
  const task = await startEcho(cluster);
  await cluster.master.signal('SIGKILL');
  task.child.stdin.write('no master\n');
  await expect.poll(task.stdout).toBe('ready\nno master\n');
  await cluster.master.start();
  expect(await task.ended).toMatchObject({ code: 7 });
});

test('gives 125 when its framework is torn down', async () => {
  const cluster = await startCluster();
  const task = await startEcho(cluster);
  const [{ id }] = (await cluster.master.json('/state')).frameworks;
  await cluster.cli(['framework', 'teardown', '--yes', id]);
  expect(await task.ended).toMatchObject({ code: 125, stderr: expect.stringContaining('torn down') });
});

test('with no agents it fails, unless --queue has it wait for one', async () => {
  const cluster = await startCluster({ agents: [] });
  const queued = cluster.startCli(['run', '--queue', '--', 'echo', 'hi']);
  expect(await cluster.cli(['run', '--', 'true'])).toMatchObject({
    code: 125,
    stderr: expect.stringContaining('no agents'),
  });
  await expect.poll(queued.stderr).toContain('Waiting for an agent to join');
  await cluster.addAgent();
  expect(await queued.ended).toMatchObject({ code: 0, stdout: 'hi\n' });
});

test('says so when its agent leaves', async () => {
  const cluster = await startCluster();
  const task = await startEcho(cluster);
  await cluster.agents[0].signal('SIGUSR1');
  expect(await task.ended).toMatchObject({ code: 125, stderr: expect.stringContaining('left the cluster') });
});

test('loses no byte of a fast stream when the agent is killed and started again', async () => {
  const cluster = await startCluster();
  const input = randomBytes(40_000_000);
  const task = cluster.startCli(['run', '--', 'cat'], { input });
  await once(task.child.stdout, 'data');
  await cluster.agents[0].signal('SIGKILL');
  await cluster.agents[0].start();
  const { code, stdoutBytes } = await task.ended;
  expect([code, stdoutBytes.equals(input)]).toEqual([0, true]);
});

test('the task of a CLI that is killed outright does not linger', async () => {
  const cluster = await startCluster();
  const task = cluster.startCli(['run', '--shell', '--', 'echo $$; exec sleep 600']);
  const pid = Number(await once(task.child.stdout, 'data'));
  expect(process.kill(pid, 0)).toBe(true);
  task.child.kill('SIGKILL');
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), { timeout: 45_000 });
});

describe('--file', () => {
  /** An agent whose uploads get `answer()` in its place, for as long as that gives one. */
  async function startBehindProxy(answer) {
    const cluster = await startCluster({ agents: [] });
    const port = await freePort();
    const proxy = await startProxy(port, (start) => (start.includes('/mesosctl/files') ? answer() : undefined));
    const agent = await cluster.addAgent({ port, advertise_port: proxy.port, hostname: 'old' });
    const cwd = temporaryDirectory();
    writeFileSync(join(cwd, 'note'), 'hello\n');
    return { cluster, agent, cwd };
  }

  test('an agent that cannot take files is named, and the command does not run', async () => {
    const { cluster, cwd } = await startBehindProxy(() => 'HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n');
    expect(await cluster.cli(['run', '--file', 'note', '--', 'touch', join(cwd, 'ran')], { cwd })).toMatchObject({
      code: 125,
      stderr: expect.stringMatching(/agent old at .* cannot take files/),
    });
    expect(readdirSync(cwd)).toEqual(['note']);
  });

  test('a task that waits for its files outlives a restart of its agent', async () => {
    let answer = 'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: mesosctl-files/1\r\n\r\n';
    const { cluster, agent, cwd } = await startBehindProxy(() => {
      const now = answer;
      answer &&= 'HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n';
      return now;
    });
    const task = cluster.startCli(['run', '--file', 'note', '--', 'cat', 'note'], { cwd });
    await expect.poll(() => agent.log()).toContain('Creating sandbox');
    await agent.signal('SIGTERM');
    await agent.start();
    answer = undefined;
    expect(await task.ended).toMatchObject({ code: 0, stdout: 'hello\n' });
  });
});
