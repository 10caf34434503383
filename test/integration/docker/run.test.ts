import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { TestCluster } from '../../support/cluster.js';
import { useDocker } from './setting.js';

const setting = useDocker();
const cluster = new TestCluster();
const run = (words: string[], options?) => cluster.cli(['run', '--image', setting.image, ...words], options);
const shell = (script: string) => cluster.shell(script, { env: { IMAGE: setting.image } });

beforeAll(async () => {
  setting.defer(() => cluster.stop());
  const agent = { containerizers: 'docker,mesos', docker_socket: setting.engine.socket };
  await cluster.start({ agents: [{ ...agent, resources: 'cpus:4;mem:4096;disk:4096;disk(db):64' }] });
});

test('stdin, stdout, stderr and the exit code pass unchanged', async () => {
  const input = randomBytes(8 * 1024 * 1024);
  const { code, stdoutBytes, stderr } = await run(['--', 'sh', '-c', 'cat; echo "$0" >&2; exit 5', 'a b'], { input });
  expect([code, stderr, stdoutBytes.equals(input)]).toEqual([5, 'a b\n', true]);
});

test("with no command the image's own runs, and a missing one gives 127", async () => {
  expect(await run([])).toMatchObject({ code: 0, stdout: 'default\n' });
  expect(await run(['--', 'nothing'])).toMatchObject({ code: 127, stderr: expect.stringContaining('nothing') });
});

test('a container that the engine refuses to create is not said to have started', async () => {
  const commandless = `${setting.image}-commandless`;
  await setting.engine.docker(['import', '-', commandless], setting.engine.layer);
  const { code, stderr } = await cluster.cli(['run', '--image', commandless]);
  expect([code, stderr]).toEqual([125, expect.stringMatching(/No command specified[^]*Remove that cause/i)]);
});

test('a reader that comes long after the exit loses nothing', async () => {
  // It writes until everything on the way is full, so that it ends with its last bytes still in its own pipe.
  const writer = `line=$(head -c 4095 /dev/zero | tr '\\0' x); : > lines
    while echo $line; do echo >> lines; done &
    until [ "$seen" = $(wc -c < lines) ] && [ $seen -gt 256 ]; do seen=$(wc -c < lines); sleep 0.2; done
    kill -9 $!; wait $! 2> /dev/null; wc -c < lines >&2`;
  const cue = join(cluster.directory, 'read-now');
  const finished = async () => (await cluster.agents[0].json('/metrics/snapshot'))['slave/tasks_finished'];
  const before = await finished();
  const counted = cluster.shell(
    `mesosctl run --image $IMAGE -- sh -c "$WRITER" | (until test -e ${cue}; do sleep 0.1; done; wc -l)`,
    { env: { IMAGE: setting.image, WRITER: writer } },
  );
  // The engine tells of an exit only once it has handed over the output, or has dropped it.
  try {
    await expect.poll(finished).toBe(before + 1);
  } finally {
    writeFileSync(cue, '');
  }
  const { stdout: read, stderr: written } = await counted;
  // The kill may fall between a line and its count.
  expect([0, 1]).toContain(Number.parseInt(read) - Number.parseInt(written));
});

test('a closed pipe ends the writer, and unread input holds nothing up', async () => {
  expect(await shell('mesosctl run --image $IMAGE -- yes | head -1')).toMatchObject({ code: 141, stdout: 'y\n' });
  expect((await shell('yes | mesosctl run --image $IMAGE -- head -1')).stdout).toBe('y\n');
});

test('files are in the working directory, and a persistent volume keeps its data', async () => {
  writeFileSync(join(cluster.directory, 'note'), 'kept\n');
  await cluster.json('volume', 'create', 'data', '--agent', 'localhost', '--role', 'db', '--size', '32');
  const volume = ['--role', 'db', '--volume', 'data'];
  expect(
    await run([...volume, '--file', 'note', '--', 'cp', 'note', 'data/'], { cwd: cluster.directory }),
  ).toMatchObject({ code: 0 });
  expect((await cluster.cli(['run', ...volume, '--', 'cat', 'data/note'])).stdout).toBe('kept\n');
});

test('map runs each line in a container', async () => {
  const { stdout } = await cluster.cli(
    ['map', '--image', setting.image, '--shell', '--', 'echo {} $(cat /index.html)'],
    { input: 'a\nb\nc\n' },
  );
  expect(stdout).toBe('a hello\nb hello\nc hello\n');
});

test('a run carries on through the death of its agent, and Ctrl-C ends its container', async () => {
  const { child, stdout, ended } = cluster.startCli(['run', '--image', setting.image, '--', 'cat'], { input: null });
  child.stdin.write('before\n');
  await expect.poll(stdout).toBe('before\n');
  await cluster.agents[0].signal('SIGKILL');
  await cluster.agents[0].start();
  child.stdin.write('after\n');
  await expect.poll(stdout).toBe('before\nafter\n');
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  expect(await setting.engine.names()).toEqual([]);
});

test('a missing image is explained by run, and by diagnose from the log and live', async () => {
  const image = `${setting.registry.address}/absent`;
  expect(await cluster.cli(['run', '--image', image])).toMatchObject({
    code: 125,
    stderr: expect.stringContaining('manifest unknown'),
  });
  for (const { args, input } of [{ args: ['-'], input: cluster.agents[0].log() }, { args: [] }]) {
    const { stdout } = await cluster.cli(['diagnose', '--json', ...args], { input });
    expect(stdout).toContain('image-pull-failed');
    expect(stdout).toContain(image);
  }
});
