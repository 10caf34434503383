// Commands against an agent that answers as Apache Mesos's does: it gives a plain version, and upgrades no connection.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { freePort, TestCluster } from '../support/cluster.js';
import { startProxy } from '../support/proxy.js';

const cluster = new TestCluster();
const cleanUps = [];
const cwd = cluster.directory;
const ON_THEIRS = ['--constraint', 'hostname:IS:theirs'];
const EXECUTOR_LINE = 'I0304 09:15:02.123456  4321 executor.cpp:740] A line from the executor\\n';

const reply = (status, body = '') => `HTTP/1.1 ${status}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

function answerAsMesos(start) {
  if (start.startsWith('GET /version')) return reply('200 OK', '{"version":"1.11.0"}');
  return /^upgrade:/im.test(start) ? reply('404 Not Found') : undefined;
}

async function tasksNamed(name) {
  const { tasks } = await cluster.master.json('/tasks');
  return tasks.filter((task) => task.name === name);
}

beforeAll(async () => {
  await cluster.start({ agents: [] });
  const port = await freePort();
  const proxy = await startProxy(port, answerAsMesos, (cleanUp) => cleanUps.push(cleanUp));
  await cluster.addAgent({ port, advertise_port: proxy.port, hostname: 'theirs' });
  await cluster.addAgent({ hostname: 'ours' });
  writeFileSync(join(cwd, 'note'), 'hello\n');
});

afterAll(async () => {
  await cluster.stop();
  for (const cleanUp of cleanUps) cleanUp();
});

test("run and map give the task's output from its sandbox, without the executor's lines", async () => {
  const command = [...ON_THEIRS, '--shell', '--', `printf 'out\\377'; printf 'e${EXECUTOR_LINE}rr' >&2; exit 7; : {}`];
  const [run, map] = await Promise.all([
    cluster.cli(['run', ...command]),
    cluster.cli(['map', ...command], { input: 'line\n' }),
  ]);
  const stdoutBytes = Buffer.from('out\xff', 'latin1');
  expect(run).toMatchObject({ code: 7, stdoutBytes, stderr: 'err' });
  expect(map).toMatchObject({ code: 1, stdoutBytes, stderr: 'err' });
});

test('input and --file are refused by name, and nothing is launched', async () => {
  const flags = [...ON_THEIRS, '--name', 'refused'];
  const [input, ...files] = await Promise.all([
    cluster.cli(['run', ...flags, '--', 'cat'], { input: 'data' }),
    cluster.cli(['run', ...flags, '--file', 'note', '--', 'true'], { cwd }),
    cluster.cli(['map', ...flags, '--file', 'note', '--', 'true'], { cwd, input: 'line\n' }),
  ]);
  const accept = `mesosctl offer accept ${flags.join(' ')} --file note -- true`;
  files.push(await cluster.shell(`mesosctl offer watch --count 2 | ${accept}`, { cwd }));
  expect(input).toMatchObject({ code: 125, stderr: expect.stringMatching(/theirs .* cannot pass stdin.*\n.*--fetch/) });
  for (const { stderr } of files) expect(stderr).toMatch(/theirs .* cannot take --file.*\n.*--fetch/);
  expect(await tasksNamed('refused')).toEqual([]);
});

test('input and --file go to an agent that can take them', async () => {
  const [run, map] = await Promise.all([
    cluster.cli(['run', '--', 'cat'], { input: 'data' }),
    cluster.cli(['map', '--file', 'note', '--', 'cat'], { cwd, input: 'note\n'.repeat(4) }),
  ]);
  expect(run).toMatchObject({ code: 0, stdout: 'data', stderr: '' });
  expect(map).toMatchObject({ code: 0, stdout: 'hello\n'.repeat(4), stderr: '' });
});

test('a silent pipe lets the task run, and is mentioned; input that comes late kills it', async () => {
  const silent = cluster.cli(['run', ...ON_THEIRS, '--', 'true'], { input: null });
  const late = cluster.startCli(['run', ...ON_THEIRS, '--shell', '--', 'echo ready; sleep 600'], { input: null });
  await expect.poll(late.stdout).toBe('ready\n');
  late.child.stdin.write('data');
  expect(await late.ended).toMatchObject({ code: 125, stderr: expect.stringContaining('so it was killed') });
  expect(await silent).toMatchObject({ code: 0, stderr: expect.stringContaining('the task got none') });
});
