import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DetachedRecords } from '../../src/core/daemon/detached-records.js';
import { processIdentity } from '../../src/core/runtime/process-identity.js';
import { ended, lineIn } from '../core/agent/processes.js';
import { cli, startCli, temporaryDirectory } from '../support/cli.js';
import { freePort, startCluster } from '../support/cluster.js';

const isRunning = ({ pid }: { pid: number }) => processIdentity(pid) !== undefined;

/** A user with a state directory of their own, whose detached daemons end with the test. */
function user(variables = {}) {
  const home = temporaryDirectory();
  const env = { XDG_STATE_HOME: home, ...variables };
  const run = (...args: string[]) => cli(args, { env });
  onTestFinished(async () => {
    const records = new DetachedRecords(env);
    for (const daemon of records.running().reverse()) await records.stop(daemon, 'SIGUSR1');
  });
  return { home, run, json: async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout) };
}

describe('in the foreground', () => {
  test('daemons log to stderr or --log_dir, and end cleanly on a signal', async () => {
    const log_dir = temporaryDirectory();
    const {
      master,
      agents: [agent],
    } = await startCluster({
      master: { quorum: 1 },
      agents: [{ log_dir, quiet: true, isolation: 'filesystem/windows' }],
    });

    expect(await agent.signal('SIGUSR1')).toMatchObject({ code: 0, stdout: '', stderr: '' });
    expect(readFileSync(join(log_dir, 'mesosctl-agent.log'), 'utf8')).toContain('Received SIGUSR1');
    await expect.poll(async () => (await master.json('/state')).slaves).toEqual([]);

    const { code, stderr } = await master.signal('SIGTERM');
    expect(code).toBe(0);
    expect(stderr.match(/^W\d{4} .*--quorum/gm)).toHaveLength(1);
    expect(
      stderr
        .trimEnd()
        .split('\n')
        .filter((line) => !/^[IWE]\d{4} [\d:.]{15} +\d+ \S+\] /.test(line)),
    ).toEqual([]);
  });

  test('an open address is refused before anything is created', async () => {
    const { home, run } = user();
    const refusal = await run('master', 'start', '--ip=192.0.2.1', '--port=0');
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining('--insecure') });
    expect(readdirSync(home)).toEqual([]);
  });

  test('a work directory that cannot be made is named', async () => {
    const failure = await cli(['master', 'start', '--port=0', '--work_dir=/dev/fd/none/here']);
    expect(failure).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Cannot keep files in /dev/fd/none/here'),
    });
  });
});

describe('detached', () => {
  test('a master and an agent are ready on return, and gone after stop', async () => {
    const { home, run, json } = user();
    const master = await json('master', 'start', '--detach', '--port=0');
    const agent = await json(
      'agent',
      'start',
      '--detach',
      '--port=0',
      `--master=${master.address}`,
      '--registration_backoff_factor=1ms',
    );
    expect(master.work_dir).toBe(join(home, 'mesosctl', 'master'));
    expect(await json('agent', 'list', '--master', master.address)).toMatchObject([
      { id: agent.agent_id, state: 'active' },
    ]);

    expect(await json('agent', 'stop')).toMatchObject([{ pid: agent.pid }]);
    expect(await json('master', 'stop')).toMatchObject([{ pid: master.pid }]);
    expect([master, agent].filter(isRunning)).toEqual([]);
    expect(readFileSync(master.log_file, 'utf8')).toContain('Received SIGTERM');
    expect(await run('master', 'stop')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No detached master'),
    });
  });

  test('a taken port and a locked work directory are named, and stop asks which of several', async () => {
    const { home, run, json } = user();
    const port = await freePort();
    const first = await json('master', 'start', '--detach', `--port=${port}`);
    const start = (...flags: string[]) => run('master', 'start', '--detach', ...flags);
    const elsewhere = `--work_dir=${join(home, 'other')}`;
    expect(await start(`--port=${port}`, elsewhere)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(String(port)),
    });
    expect(await start('--port=0')).toMatchObject({ code: 1, stderr: expect.stringContaining(first.work_dir) });

    expect(await start('--port=0', elsewhere)).toMatchObject({ code: 0 });
    expect(await run('master', 'stop')).toMatchObject({ code: 2, stderr: expect.stringContaining('--port') });
    expect(await json('master', 'stop', `--port=${port}`)).toMatchObject([{ pid: first.pid }]);
  });
});

describe('cluster', () => {
  test('comes up whatever MESOS_* says, grows, is mended, goes down and comes up again', async () => {
    const { run, json } = user({ MESOS_MASTER: `127.0.0.1:${await freePort()}`, MESOS_CREDENTIALS: '/none' });
    const up = (agents: number) =>
      json('cluster', 'up', '--port=0', `--agents=${agents}`, '--resources=cpus:3;mem:512');
    const first = await up(1);
    const { master, daemons } = await up(2);
    expect(daemons.slice(0, 2)).toEqual(first.daemons);
    expect(await json('cluster', 'status')).toMatchObject({
      master,
      daemons,
      active_agents: 2,
      total: { cpus: 6, mem: 1024, ports: '[30000-32000]' },
    });

    await run('master', 'stop');
    const mended = await up(2);
    expect(mended.master).toBe(master);

    expect(await run('cluster', 'down')).toMatchObject({ code: 0 });
    expect(mended.daemons.filter(isRunning)).toEqual([]);
    expect(await run('cluster', 'status')).toMatchObject({ code: 3 });
    expect(await run('cluster', 'down')).toMatchObject({ code: 0, stderr: 'No local cluster is running.\n' });

    await up(1);
    expect(await json('cluster', 'status')).toMatchObject({ agents: 1, active_agents: 1 });
  });

  test('going down ends the tasks and the supervisor of an agent that has crashed', async () => {
    const { home, run, json } = user();
    const { master, daemons } = await json('cluster', 'up', '--port=0');
    const pids = join(home, 'pids');
    startCli(['run', `--master=${master}`, '--shell', '--', `echo $$ $PPID > ${pids}; exec sleep 60`]);
    const processes = (await lineIn(pids)).split(' ').map((pid) => ({ pid: Number(pid) }));
    const { pid } = daemons.find(({ kind }) => kind === 'agent');
    process.kill(pid, 'SIGKILL');
    await ended(pid);
    expect(processes.filter(isRunning)).toHaveLength(2);
    expect(await run('cluster', 'down', '--yes')).toMatchObject({ code: 0 });
    await expect.poll(() => processes.filter(isRunning)).toEqual([]);
  });

  test('leaves nothing running if an agent cannot start', async () => {
    const { home, run, json } = user();
    expect(await run('cluster', 'up', '--port=0', '--resources=cpus')).toMatchObject({ code: 2 });
    expect(existsSync(join(home, 'mesosctl'))).toBe(false);

    const workDirectory = join(home, 'mesosctl', 'cluster', 'agent-2');
    mkdirSync(dirname(workDirectory), { recursive: true });
    writeFileSync(workDirectory, 'in the way');
    expect(await run('cluster', 'up', '--port=0', '--agents=2')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(workDirectory),
    });
    expect(await json('cluster', 'down')).toEqual([]);
  });
});

test('a password that was given as an argument is not there once the daemon runs', async () => {
  const zk = `zk://ops:hunter2@127.0.0.1:${await freePort()}/mesos`;
  const { pid } = await user().json('master', 'start', '--detach', '--port=0', `--zk=${zk}`);
  expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toMatch(/^mesosctl master start\0*$/);
});
