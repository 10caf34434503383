import { existsSync, readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shell, temporaryDirectory } from '../support/cli.js';
import { TestCluster } from '../support/cluster.js';

const jsonLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const until = (file) => `until [ -e ${file} ]; do sleep 0.02; done`;

describe('on one cluster', () => {
  const cluster = new TestCluster();
  beforeAll(() => cluster.start());
  afterAll(() => cluster.stop());
  /** Tasks share `$D` with the script. */
  const inDirectory = (script, D = temporaryDirectory()) =>
    cluster.shell(`map() { mesosctl map --env D="$D" "$@"; }\n${script}`, { cwd: D, env: { D } });

  test('keeps the order of the input when tasks end in the opposite one', async () => {
    const task = `${until('$D/{}')}; echo out {}; echo err {} >&2; touch $D/$(expr {} - 1)`;
    expect(await inDirectory(`touch 3; seq 3 | map --shell -- '${task}'`)).toMatchObject({
      code: 0,
      stdout: 'out 1\nout 2\nout 3\n',
      stderr: 'err 1\nerr 2\nerr 3\n',
    });
  });

  test('--unordered prints a line while an earlier one still runs', async () => {
    const script = `touch 2; seq 2 | map --unordered --shell -- '${until('$D/{}')}; echo {}' | (read a; touch 1; echo $a; cat)`;
    expect(await inDirectory(script)).toMatchObject({ code: 0, stdout: '2\n1\n' });
  });

  test('holds large outputs whole, and leaves no file behind', async () => {
    const D = temporaryDirectory();
    const script = 'cmp <(printf "%s\\n" 3000000 2000000 | TMPDIR=$D map -- seq) <(seq 3000000; seq 2000000)';
    expect(await inDirectory(script, D)).toMatchObject({ code: 0, stderr: '' });
    expect(readdirSync(D)).toEqual([]);
  });

  test("prints only the last attempt's output, even when live", async () => {
    const task = 'echo x >> $D/{}; wc -l < $D/{}; [ $(wc -l < $D/{}) = {} ]';
    const ended = await inDirectory(`printf '2\\n9\\n' | map --live --retries 2 --shell -- '${task}'`);
    expect(ended).toMatchObject({ code: 1, stdout: '2\n3\n', stderr: '' });
  });

  test('--halt finishes earlier lines and kills later ones', async () => {
    const task = 'case {} in 1) echo 1;; 2) exit 5;; *) sleep 600;; esac';
    const ended = await inDirectory(`seq 99999 | map -j 4 --halt --shell -- '${task}'`);
    expect(ended).toMatchObject({ code: 1, stdout: '1\n', stderr: '' });
  });

  test('--json tells of failures, timeouts and output that is not text', async () => {
    const input = "printf '\\377'; exit 3\nsleep 600\n";
    const { code, stdout } = await cluster.cli(['map', '--json', '--timeout=2s', '--', 'sh', '-c'], { input });
    expect(code).toBe(1);
    expect(jsonLines(stdout)).toMatchObject([
      { line: 1, state: 'failed', exit_code: 3, attempts: 1, stdout_base64: '/w==', stderr: '' },
      { line: 2, input: 'sleep 600', state: 'timed_out', exit_code: 124 },
    ]);
  });

  test.for(['yes | map -j 2 -- echo | head -1', 'echo y | map -- yes | head -1'])('%s ends quietly', async (script) => {
    expect(await inDirectory(script)).toMatchObject({ code: 141, stdout: 'y\n', stderr: '' });
  });

  test('answers a slow stream line by line, and Ctrl-C kills its tasks', async () => {
    const map = cluster.startCli(['map', '--live', '--', 'sh', '-c'], { input: null });
    map.child.stdin.write('echo $$; exec sleep 600\n');
    await expect.poll(map.stdout).toMatch(/\n/);
    map.child.kill('SIGINT');
    expect(await map.ended).toMatchObject({ code: 130, stderr: '' });
    await expect.poll(() => existsSync(`/proc/${map.stdout().trim()}`)).toBe(false);
  });

  test.for([
    { command: 'map', stream: 'stdout', script: 'yes' },
    { command: 'map', stream: 'stderr', script: 'yes >&2' },
    { command: 'run', stream: 'stderr', script: 'yes >&2' },
  ])('signals end $command though nobody reads its $stream', async ({ command, stream, script }) => {
    const { child } = cluster.startCli([command, '--shell', '--', script], { input: 'y\n' });
    const unread = child[stream].pause();
    await expect.poll(() => unread.readableLength).toBeGreaterThanOrEqual(unread.readableHighWaterMark);
    // A second signal cuts short the wait for the reader. `kill` is false once the process has gone.
    await expect.poll(() => child.kill('SIGTERM')).toBe(false);
    expect(child.exitCode ?? child.signalCode).toBeOneOf([143, 'SIGTERM']);
  });

  test('--shell finds {} after a comment with an apostrophe, and after a # that starts none', async () => {
    const script = `# it's {}\nprintf '[%s]' {} ' #{}' a#{} \\ #{} # "\nprintf '<{}>'`;
    const ended = await cluster.cli(['map', '--shell', '--', script], { input: 'x y\n' });
    expect(ended).toMatchObject({ code: 0, stdout: '[x y][ #x y][a#x y][ #x y]<x y>' });
  });

  test('runs the lines before a bad one, and names it', async () => {
    const ended = await inDirectory(String.raw`printf 'a\n\nb\377\nc\n' | map -- echo`);
    expect(ended).toMatchObject({ code: 2, stdout: 'a\n', stderr: expect.stringContaining('Line 3') });
  });

  test('logs no line whose output could not be written', async () => {
    const run = 'map --joblog log --resume -- echo';
    const ended = await inDirectory(`seq 2 | ${run} > /dev/full; echo $?; seq 2 | ${run}; seq 3 | tac | ${run}`);
    expect(ended).toMatchObject({ code: 0, stdout: '1\n1\n2\n3\n', stderr: expect.stringContaining('Cannot write') });
  });

  test('fails at once if no agent could hold the task', async () => {
    const ended = await inDirectory('echo 1 | map --cpus 99 -- true');
    expect(ended).toMatchObject({ code: 125, stderr: expect.stringContaining('could ever hold') });
  });

  test('a stream of small tasks does not starve one that needs the whole agent', async () => {
    const small = cluster.startCli(['map', '--cpus=1', '--shell', '--', 'sleep 0.{}; echo'], {
      input: '11\n17\n23\n29\n13\n'.repeat(2000),
    });
    await expect.poll(small.stdout).not.toBe('');
    expect(await cluster.cli(['run', '--cpus=4', '--', 'echo', 'big'])).toMatchObject({ code: 0, stdout: 'big\n' });
    small.child.kill('SIGINT');
    expect(await small.ended).toMatchObject({ code: 130 });
  });
});

test.each(['map --local -- echo', 'run --local -- cat', 'offer decline', 'task show -'])(
  '%s refuses a directory as its input',
  async (command) => {
    const ended = await shell(`mesosctl ${command} < /`);
    expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining('is a directory') });
  },
);

test('never runs a line as a command', async () => {
  const ended = await shell("echo date | mesosctl map --local --shell -- 'echo a;'");
  expect(ended).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('Write {}') });
});

test('--local needs no cluster', async () => {
  expect(await shell('seq 2 | mesosctl map --local -- echo a{}b')).toMatchObject({ code: 0, stdout: 'a1b\na2b\n' });
});
