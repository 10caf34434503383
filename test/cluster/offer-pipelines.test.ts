import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { startCluster, TestCluster } from '../support/cluster.js';

const WAIT = { timeout: 30_000, interval: 20 };
/** Without `exec`, the shell that runs the function would keep the pipe open after `watch` has closed it. */
const WATCH = 'watch() { exec "$0" "$MESOSCTL" offer watch "$@"; }\n';

const cluster = new TestCluster();
beforeAll(() => cluster.start({ agents: [{ attributes: 'rack:r1' }, { attributes: 'rack:r2' }] }));
afterAll(() => cluster.stop());

async function startWatch(count: number, flags: string[] = [], on = cluster) {
  const watch = on.startCli(['offer', 'watch', '--count', String(count), ...flags]);
  await vi.waitUntil(() => watch.child.stdout.readableEnded, WAIT);
  const lines = watch.stdout().trimEnd().split('\n');
  return { ...watch, lines, offers: lines.map((line) => JSON.parse(line)) };
}

test('a filter chooses the agent, files arrive, and the printed id works at once', async () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, 'note'), 'hello\n');
  const { code, stdout, stderr } = await cluster.shell(
    `${WATCH} watch --count 2 | tee >(grep --line-buffered '"r1"' | mesosctl offer decline) | grep --line-buffered '"rack":"r2"' |
      mesosctl offer accept --file note --env WHO=you --shell -- 'cat note; echo $WHO' | mesosctl task logs -f -`,
    { cwd },
  );
  expect({ code, stdout, stderr }).toEqual({ code: 0, stdout: 'hello\nyou\n', stderr: '' });
});

test('watch closes stdout, shows in the list, and stays until its task has ended', async () => {
  const { offers, lines, child, ended } = await startWatch(1);
  expect(offers[0]).toMatchObject({ hostname: 'localhost', cpus: 4, mem: 4096, disk: 4096, ports: '[31000-31099]' });
  await vi.waitFor(async () => {
    const held = { id: offers[0].id, framework_name: 'mesosctl offer watch', offered_at: expect.any(String) };
    expect(await cluster.json('offer', 'list')).toMatchObject([held]);
  }, WAIT);

  const gate = join(temporaryDirectory(), 'gate');
  const command = `until [ -e ${gate} ]; do sleep 0.05; done; exit 7`;
  const accept = await cluster.cli(['offer', 'accept', '--shell', '--', command], { input: lines[0] });
  expect(child.exitCode).toBeNull();
  writeFileSync(gate, '');
  expect((await cluster.cli(['task', 'wait', '-'], { input: accept.stdout })).code).toBe(7);
  expect((await ended).code).toBe(0);
  expect(existsSync(offers[0].handle.split('@')[1])).toBe(false);
});

test('bad lines, stale handles and misfits are named, and the rest are answered', async () => {
  const { offers, ended } = await startWatch(2);
  const [other, chosen] = offers.toSorted((a, b) => a.attributes.rack.localeCompare(b.attributes.rack));
  const input = ['nonsense', '', JSON.stringify(other.handle), `${chosen.handle}\r`, chosen.handle, '{"id": 1}'].join(
    '\n',
  );
  const { code, stdout, stderr } = await cluster.cli(['offer', 'accept', '--constraint', 'rack:IS:r2', '--', 'true'], {
    input,
  });
  expect(code).toBe(2);
  expect(stdout).toMatch(/^offer-\w+-0\n$/);
  expect(stderr).toContain("Line 1: 'nonsense' is not an offer");
  expect(stderr).toMatch(/Line 3: Declined the offer .*rack:IS:r2 fails: its rack is 'r1'/);
  expect(stderr).toContain(`Line 5: The handle of the offer ${chosen.id} is stale: it has been accepted already`);
  expect(stderr).toContain('Line 6:');
  expect((await ended).code).toBe(0);

  const late = await cluster.cli(['offer', 'decline', '--json'], { input: chosen.handle });
  expect(late.code).toBe(1);
  expect(JSON.parse(late.stdout)).toMatchObject({ line: 1, error: { code: 'STALE_OFFER' } });
});

test('an unreadable --file answers nothing, and Ctrl-C declines offers and kills tasks', async () => {
  const { lines, child, ended } = await startWatch(2);
  const refused = await cluster.cli(['offer', 'accept', '--file', 'no-such-file', '--', 'true'], { input: lines[0] });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('no-such-file') });
  expect((await cluster.cli(['offer', 'accept', '--', 'sleep', '600'], { input: lines[0] })).code).toBe(0);
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  expect(await cluster.json('offer', 'list')).toEqual([]);
  await vi.waitFor(async () => expect(await cluster.json('task', 'list')).toEqual([]), WAIT);
});

test('--timeout kills an accepted task, and an unanswered offer lapses', async () => {
  const { stdout } = await cluster.shell(
    `${WATCH} watch --count 1 | mesosctl offer accept --timeout 1s -- sleep 600 | mesosctl task wait -; echo $?
     watch --hold 200ms | head -1 | wc -l`,
  );
  expect(stdout).toBe('143\n1\n');
});

test('watch ends once its reader has gone, even with nothing more to write', async () => {
  const single = await startCluster();
  const { code, stderr } = await single.shell(`${WATCH} watch | head -1 | mesosctl offer decline --for 1h`);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
});
