import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { TestCluster } from '../support/cluster.js';

const cluster = new TestCluster();
const flags = { gc_delay: '0secs', output_rotate_size: '16KB', output_rotate_count: 50, output_watch_interval: '50ms' };
beforeAll(() => cluster.start({ agents: [flags] }));
afterAll(() => cluster.stop());

const shell = (script) => cluster.shell(script, { cwd: temporaryDirectory() });
const pending = async () => (await cluster.agents[0].json('/metrics/snapshot'))['gc/path_removals_pending'];

test('run --fetch goes with --file, and logs then says that the sandbox has been collected', async () => {
  const ended = await shell(`echo packed > a; tar czf a.tgz a; echo sent > b
    mesosctl run --name fetching --fetch "$PWD/a.tgz" --file b -- cat a b`);
  expect(ended).toMatchObject({ code: 0, stdout: 'packed\nsent\n', stderr: '' });
  await expect.poll(pending).toBe(0);
  const { id } = (await cluster.json('task', 'list', '--all')).find(({ name }) => name === 'fetching');
  expect((await cluster.cli(['task', 'logs', id])).stderr).toContain('its sandbox has been collected');
});

test("run says why a URI cannot be fetched, and diagnose finds that in the agent's log", async () => {
  const ended = await shell('mesosctl run --fetch "$PWD/absent.zip" -- true');
  expect(ended).toMatchObject({ code: 125, stderr: expect.stringMatching(/absent\.zip.*no such file/) });
  const log = join(temporaryDirectory(), 'log');
  writeFileSync(log, cluster.agents[0].log());
  expect((await cluster.cli(['diagnose', '--json', log])).stdout).toMatch(/fetch-failed[^]*absent\.zip/);
});

test('output that run has yet to collect outlives its sandbox', async () => {
  const removals = async () => (await cluster.agents[0].json('/metrics/snapshot'))['gc/path_removals_succeeded'];
  await expect.poll(pending).toBe(0);
  const [before, gate] = [await removals(), join(temporaryDirectory(), 'gate')];
  const ending = shell(`mesosctl run -- head -c 500000 /dev/zero | (until [ -e ${gate} ]; do sleep 0.05; done; wc -c)`);
  await expect.poll(removals).toBe(before + 1);
  writeFileSync(gate, '');
  expect((await ending).stdout).toBe('500000\n');
});

test('logs reads and follows across rotations', async () => {
  const gate = join(temporaryDirectory(), 'gate');
  // Each burst waits to be rotated, so no byte is at risk on any file system.
  const script = `for n in 1 2 3; do
    until [ -e ${gate}$n ]; do sleep 0.02; done
    seq $((n * 10000)) $((n * 10000 + 9999))
    until [ $(wc -c < stdout) -le 16384 ]; do sleep 0.02; done
  done; until [ -e ${gate}4 ]; do sleep 0.02; done`;
  const watch = cluster.startCli(['offer', 'watch', '--count', '1']);
  await expect.poll(watch.stdout).toContain('\n');
  await cluster.cli(['offer', 'accept', '--name', 'chatty', '--shell', '--', script], { input: watch.stdout() });
  const logs = cluster.startCli(['task', 'logs', '-f', 'chatty']);
  for (const burst of [1, 2, 3]) {
    writeFileSync(`${gate}${burst}`, '');
    await expect.poll(() => logs.stdout().slice(-6)).toBe(`${burst}9999\n`);
  }
  const read = await cluster.cli(['task', 'logs', 'chatty']);
  writeFileSync(`${gate}4`, '');
  const whole = Array.from({ length: 30_000 }, (_, index) => `${10_000 + index}\n`).join('');
  expect([read, await logs.ended].map(({ stdout }) => stdout === whole)).toEqual([true, true]);
});
