import { appendFileSync, chownSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SupervisorLauncher } from '../../../../src/core/agent/supervisor/supervisor-launcher.js';
import { silentLogger } from '../../../../src/core/runtime/logger.js';
import { temporaryDirectory } from '../../../support/cli.js';
import { ended, isAlive, isRoot, lineIn, textOf, untilExists, WAIT } from '../processes.js';

const NEVER = 600_000;

/** What an agent is to a supervisor. */
async function connect({ root = temporaryDirectory(), name = 'supervisor', recoveryTimeout = 60_000 } = {}) {
  const reports = new Map();
  const surveys = [];
  const directory = join(root, name);
  const launcher = new SupervisorLauncher({
    directory,
    recoveryTimeout,
    log: silentLogger,
    onFailure: expect.unreachable,
  });
  const reported = (report) => void reports.set(report.id, report);
  await launcher.open({ reported, surveyed: (survey) => (surveys.push(survey), survey.processes.forEach(reported)) });
  onTestFinished(async () => {
    await launcher.close();
    if (isAlive(launcher.supervisorPid)) process.kill(launcher.supervisorPid, 'SIGTERM');
    await ended(launcher.supervisorPid);
  });

  const file = (id, base) => join(root, id, base);
  const launch = (id, script, { checkpoint = true, environment = {}, ...command } = {}) => {
    const sandbox = join(root, id);
    mkdirSync(sandbox, { recursive: true });
    if (command.account) chownSync(sandbox, command.account.uid, command.account.gid);
    const variables = { PATH: '/usr/bin:/bin', MESOS_SANDBOX: sandbox, ...environment };
    const shell = { program: 'sh', argv: ['sh', '-c', script], environment: variables, directory: sandbox };
    launcher.launch({ id, frameworkId: 'f', taskId: id, checkpoint, command: { ...shell, ...command } });
  };
  const ending = (id) => vi.waitUntil(() => reports.get(id)?.ending, WAIT);
  const pid = (id) => vi.waitUntil(() => reports.get(id)?.pid, WAIT);
  const pidsIn = async (id) => (await lineIn(file(id, 'stdout'))).split(/\s+/).map(Number);
  const output = async (id) => (await ending(id), textOf(file(id, 'stdout')));
  return { root, directory, launcher, surveys, launch, ending, pid, pidsIn, file, output };
}

describe('launching', () => {
  test('a burst is started whole, though the agent leaves right after it', async () => {
    const { launch, launcher, file } = await connect();
    const ids = Array.from({ length: 20 }, (_, number) => `task${number}`);
    for (const id of ids) launch(id, 'echo ran');
    await launcher.close();
    expect(await Promise.all(ids.map((id) => lineIn(file(id, 'stdout'))))).toEqual(ids.map(() => 'ran'));
  });

  test('reports exit codes and signals exactly, real-time ones included', async () => {
    const { launch, ending } = await connect();
    const cases = {
      'exit 0': { code: 0 },
      'exit 255': { code: 255 },
      'kill -SEGV $$': { signal: 11 },
      'kill -40 $$': { signal: 40 },
    };
    Object.keys(cases).forEach((script, index) => launch(`t${index}`, `ulimit -c 0; ${script}`));
    for (const [index, exit] of Object.values(cases).entries()) {
      expect(await ending(`t${index}`)).toEqual({ kind: 'exited', exit });
    }
  });

  test('gives a task its own session, default signals, three descriptors and only its own environment', async () => {
    const { launch, output, pid } = await connect();
    launch('signals', '', { program: 'grep', argv: ['grep', '-E', 'Sig(Blk|Ign)', '/proc/self/status'] });
    launch('files', 'ls /proc/$$/fd; cat');
    launch('session', 'cut -d" " -f6 /proc/$$/stat');
    launch('env', '', { program: 'env', argv: ['env'], environment: { MESOS_SANDBOX: 'é=1' } });
    expect(await output('signals')).toBe('SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n');
    expect(await output('files')).toBe('0\n1\n2\n');
    expect(Number(await output('session'))).toBe(await pid('session'));
    expect(await output('env')).toBe('PATH=/usr/bin:/bin\nMESOS_SANDBOX=é=1\n');
  });

  test('tells a missing program from one that cannot be executed, and runs a script with no #!', async () => {
    const { root, launch, ending, output } = await connect();
    writeFileSync(join(root, 'plain'), 'echo "$1"', { mode: 0o644 });
    writeFileSync(join(root, 'script'), 'echo "$1"', { mode: 0o755 });
    for (const program of ['missing', 'plain', 'script']) {
      launch(`run-${program}`, '', { program, argv: [program, 'a b'], environment: { PATH: root } });
    }
    expect(await ending('run-missing')).toEqual({
      kind: 'unstarted',
      code: 127,
      message: "Failed to execute 'missing': no such file or directory",
    });
    expect(await ending('run-plain')).toEqual({
      kind: 'unstarted',
      code: 126,
      message: "Failed to execute 'plain': permission denied",
    });
    expect(await output('run-script')).toBe('a b\n');
  });

  test('runs a launch once, however often it is asked', async () => {
    const { root, launch, ending } = await connect();
    for (const _ of [1, 2]) launch('once', `echo ran >> ${root}/count`);
    await ending('once');
    launch('once', `echo ran >> ${root}/count`);
    launch('after', 'true');
    await ending('after');
    expect(textOf(`${root}/count`)).toBe('ran\n');
  });

  test('keeps its socket private, even beyond the length that a socket path may have', async () => {
    const { directory, launch, ending } = await connect({ name: 'long-'.repeat(30) });
    launch('t', 'exit 4');
    expect((await ending('t')).exit).toEqual({ code: 4 });
    expect(statSync(directory).mode & 0o777).toBe(0o700);
    expect(statSync(join(directory, 'socket')).isSocket()).toBe(true);
  });

  test.runIf(isRoot)('switches user, with supplementary groups, argv[0] and loader variables intact', async () => {
    const { launch, output, file, ending } = await connect();
    const account = { uid: 4001, gid: 4002, groups: [4002, 4003] };
    launch('ids', 'id -u; id -G; echo "$LD_LIBRARY_PATH" >> /dev/stdout', {
      account,
      environment: { LD_LIBRARY_PATH: '/x' },
    });
    launch('renamed', '', { account, argv: ['other', '-c', 'id -u; echo "$0"; exit 6'] });
    expect(await output('ids')).toBe('4001\n4002 4003\n/x\n');
    expect(statSync(file('ids', 'stderr')).uid).toBe(4001);
    expect(await output('renamed')).toBe('4001\nother\n');
    expect((await ending('renamed')).exit).toEqual({ code: 6 });
  });
});

describe('killing', () => {
  const ESCAPEES = 'sleep 60 & a=$!; setsid sleep 60 & b=$!; c=$(setsid sleep 60 >/dev/null & echo $!); echo $a $b $c';

  test('reaches descendants that left the group, the session and their parent, and no other task', async () => {
    const { launcher, launch, ending, pidsIn } = await connect();
    launch('bystander', `${ESCAPEES}; wait`);
    launch('tree', `${ESCAPEES}; wait`);
    const [bystanders, victims] = [await pidsIn('bystander'), await pidsIn('tree')];
    launcher.kill('tree', NEVER);
    expect(await ending('tree')).toEqual({ kind: 'exited', exit: { signal: 15 }, killCause: 'asked' });
    await Promise.all(victims.map(ended));
    expect(bystanders.map(isAlive)).toEqual([true, true, true]);
  });

  test('ends what a task leaves behind when it exits', async () => {
    const { launch, ending, pidsIn, pid } = await connect();
    launch('older', 'exec sleep 60');
    launch('parent', ESCAPEES);
    expect(await ending('parent')).toEqual({ kind: 'exited', exit: { code: 0 } });
    await Promise.all((await pidsIn('parent')).map(ended));
    expect(isAlive(await pid('older'))).toBe(true);
  });

  test('ends an orphan that hid from it, once no task could own it', async () => {
    const { launch, pidsIn } = await connect();
    launch(
      'hider',
      `env -i /usr/bin/setsid /bin/sh -c 'echo $$; exec /bin/sleep 60' & until test -s stdout; do sleep 0.01; done`,
    );
    const [orphan] = await pidsIn('hider');
    await expect.poll(() => isAlive(orphan)).toBe(false);
  });

  test('follows SIGTERM with SIGKILL, and a second kill shortens the wait', async () => {
    const { launcher, launch, ending, file } = await connect();
    launch('stubborn', 'trap "echo term > got" TERM; echo ready; while :; do sleep 0.02; done');
    await lineIn(file('stubborn', 'stdout'));
    launcher.kill('stubborn', NEVER);
    await lineIn(file('stubborn', 'got'));
    launcher.kill('stubborn', 10);
    expect((await ending('stubborn')).exit).toEqual({ signal: 9 });
  });

  test('lets a child finish cleaning up after the shell above it has died', async () => {
    const { launcher, launch, ending, file, pid } = await connect();
    const cleanUp = 'until test -e go; do sleep 0.02; done; echo clean > done; exit';
    launch('wrapped', `sh -c 'trap "${cleanUp}" TERM; echo ready; while :; do sleep 0.02; done' & wait`);
    await lineIn(file('wrapped', 'stdout'));
    const shell = await pid('wrapped');
    launcher.kill('wrapped', NEVER);
    await ended(shell);
    // Once a later task's end is reported, the supervisor has dealt with the shell's.
    launch('later', 'true');
    await ending('later');
    writeFileSync(file('wrapped', 'go'), '');
    await ending('wrapped');
    expect(textOf(file('wrapped', 'done'))).toBe('clean\n');
  });
});

describe('without an agent', () => {
  test('kills uncheckpointed tasks, keeps the others, and is adopted', async () => {
    const first = await connect();
    first.launch('kept', 'exec sleep 60');
    first.launch('dropped', 'exec sleep 60', { checkpoint: false });
    const [kept, dropped] = [await first.pid('kept'), await first.pid('dropped')];
    await first.launcher.close();
    await ended(dropped);
    const second = await connect({ root: first.root });
    expect(second.launcher.supervisorPid).toBe(first.launcher.supervisorPid);
    expect([await second.pid('kept'), isAlive(kept)]).toEqual([kept, true]);
  });

  test('leaves with its last task, whose exit the next supervisor knows even from a torn journal', async () => {
    const first = await connect();
    first.launch('t', `${untilExists('go')}; exit 7`);
    await first.pid('t');
    await first.launcher.close();
    writeFileSync(first.file('t', 'go'), '');
    await ended(first.launcher.supervisorPid);
    appendFileSync(join(first.directory, 'journal'), '\n{"id":"tor');
    const second = await connect({ root: first.root });
    expect(await second.ending('t')).toEqual({ kind: 'exited', exit: { code: 7 } });
    expect(second.surveys[0].epoch).toBe(first.surveys[0].epoch);
  });

  test('kills checkpointed tasks after the recovery timeout', async () => {
    const first = await connect({ recoveryTimeout: 20 });
    first.launch('t', 'exec sleep 60');
    await first.pid('t');
    await first.launcher.close();
    await ended(first.launcher.supervisorPid);
    expect((await (await connect({ root: first.root })).ending('t')).killCause).toBe('agent-away');
  });
});

test('a supervisor that dies is replaced, and what it ran is killed and reported', async () => {
  const { launcher, launch, ending, pidsIn, pid } = await connect();
  launch('t', 'setsid sleep 60 & echo $$ $!; wait');
  const pids = await pidsIn('t');
  await pid('t');
  process.kill(launcher.supervisorPid, 'SIGKILL');
  expect(await ending('t')).toEqual({ kind: 'unwatched' });
  await Promise.all(pids.map(ended));
  launch('next', 'true');
  expect((await ending('next')).exit).toEqual({ code: 0 });
});
