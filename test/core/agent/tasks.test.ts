import { realpathSync, statSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { exitOf } from '../../../src/core/protocol/exit-status.js';
import { toNanoseconds } from '../../../src/core/protocol/int64.js';
import { ended, isRoot, lineIn, textOf } from './processes.js';
import { AGENT_ID, cpus, FRAMEWORK_ID, startScene, taskInfo } from './scripted-master.js';

const can = (...types) => ({ capabilities: types.map((type) => ({ type })) });

describe('running', () => {
  test("a command runs in its sandbox, with Mesos's variables and none of the agent's", async () => {
    vi.stubEnv('AGENT_SECRET', 'hidden');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { master, sandbox, json } = await startScene('--executor_environment_variables={"SITE":"a","OWN":"b"}');
    const environment = { variables: [{ name: 'OWN', value: 'héllo' }] };
    master.run(taskInfo('t', '', { command: { value: 'env; echo err >&2', environment } }));
    expect(await master.end('t')).toMatchObject({
      source: 'SOURCE_EXECUTOR',
      agent_id: AGENT_ID,
      executor_id: { value: 't' },
    });
    expect(master.statesOf('t')).toEqual(['TASK_STARTING', 'TASK_RUNNING', 'TASK_FINISHED']);

    const directory = realpathSync(sandbox('t'));
    const variables = Object.fromEntries(
      textOf(`${directory}/stdout`)
        .split('\n')
        .map((line) => line.split('=')),
    );
    expect(variables).toMatchObject({
      PWD: directory,
      MESOS_SANDBOX: directory,
      MESOS_TASK_ID: 't',
      MESOS_FRAMEWORK_ID: 'm-0000',
      MESOS_SLAVE_PID: master.agentPid,
      SITE: 'a',
      OWN: 'héllo',
    });
    expect(variables).not.toHaveProperty('AGENT_SECRET');
    expect(textOf(`${directory}/stderr`)).toBe('err\n');
    await master.roundTrip();
    expect((await json('/state')).completed_frameworks[0].completed_executors).toMatchObject([{ id: 't', directory }]);
    expect(await json('/metrics/snapshot')).toMatchObject({ 'slave/tasks_finished': 1, 'slave/cpus_used': 0 });
  });

  test('exit codes and signals arrive exactly, with the cause of a 126 or 127', async () => {
    const { master } = await startScene();
    master.run(taskInfo('code', 'exit 143'));
    master.run(taskInfo('signal', 'kill -TERM $$'));
    master.run(taskInfo('missing', '', { command: { shell: false, value: 'no-such-program' } }));
    master.run(taskInfo('unfit', '', { command: { shell: false, value: '/etc/passwd' } }));
    const ends = await Promise.all(['code', 'signal', 'missing', 'unfit'].map((id) => master.end(id)));
    expect(ends.map(exitOf)).toEqual([{ code: 143 }, { signal: 15 }, { code: 127 }, { code: 126 }]);
    expect(ends.map(({ state }) => state)).toEqual(Array(4).fill('TASK_FAILED'));
    expect(ends[2].message).toMatch(/'no-such-program': no such file/);
  });

  test('a task runs as its user under a root agent, and otherwise fails saying why', async () => {
    const { master, sandbox } = await startScene();
    master.run(taskInfo('other', '', { command: { value: 'id -un; touch mine', user: 'daemon' } }));
    master.run(taskInfo('unknown', 'true'), { user: 'no-such-user' });
    const { message } = await master.end('other');
    const outcome = isRoot ? `${textOf(`${sandbox('other')}/stdout`)}${statSync(sandbox('other')).uid}` : message;
    expect(outcome).toMatch(isRoot ? /^daemon\n1$/ : /'daemon'.*not as root/);
    expect(await master.end('unknown')).toMatchObject({
      reason: 'REASON_CONTAINER_LAUNCH_FAILED',
      message: expect.stringContaining("'no-such-user'"),
    });
  });

  test('with --no-switch_user the user is not looked at', async () => {
    const { master } = await startScene('--no-switch_user');
    master.run(taskInfo('t', 'true'), { user: 'no-such-user' });
    expect((await master.end('t')).state).toBe('TASK_FINISHED');
  });

  test('what the agent cannot honour fails the task by name', async () => {
    const { master } = await startScene();
    const cases = {
      '--containerizers=docker,mesos': { container: { type: 'DOCKER', docker: { image: 'x' } } },
      'MESOS containers': { container: { type: 'MESOS', hostname: 'h' } },
      'not a TCP port': { health_check: { type: 'TCP', tcp: { port: 70_000 } } },
      'but not both': { command: undefined },
      NUL: { command: { value: 'true\0; false' } },
      'is invalid': { resources: [cpus(-1)] },
      'more than one role': { resources: [cpus(1), cpus(1, { allocation_info: { role: 'b' } })] },
    };
    for (const [words, fields] of Object.entries(cases)) {
      master.run(taskInfo(words, 'true', fields));
      expect(await master.end(words)).toMatchObject({ state: 'TASK_FAILED', message: expect.stringContaining(words) });
    }
    master.run(taskInfo('../out', 'true'));
    expect((await master.end('../out')).reason).toBe('REASON_TASK_INVALID');
    master.run(taskInfo('plain', 'true', { container: { type: 'MESOS' } }));
    expect((await master.end('plain')).state).toBe('TASK_FINISHED');
  });
});

describe('a master older than 1.2.0', () => {
  const old = (id, script) => taskInfo(id, script, { resources: [cpus(1, { role: '*' })] });

  test("has its task allocated to the framework's role, run and counted", async () => {
    const { master, sandbox, json } = await startScene();
    master.run(old('t', 'echo $MESOS_ALLOCATION_ROLE'), { role: 'web' });
    expect((await master.end('t')).state).toBe('TASK_FINISHED');
    expect(textOf(`${sandbox('t')}/stdout`)).toBe('web\n');
    expect((await json('/metrics/snapshot'))['slave/tasks_without_allocation_info']).toBe(1);
  });

  test('has only that task fail when the role cannot be told, and never hears of its resources again', async () => {
    const { master } = await startScene();
    master.acknowledges = false;
    master.run(old('t', 'true'), { roles: ['a', 'b'], ...can('MULTI_ROLE') });
    expect(await master.end('t')).toMatchObject({
      reason: 'REASON_TASK_INVALID',
      message: expect.stringContaining('allocation_info'),
    });
    master.send('PingSlave', { connected: false }, 'slave-observer(1)');
    const [task] = (await master.receive('ReregisterSlave')).tasks;
    expect([task.state, task.resources ?? []]).toEqual(['TASK_FAILED', []]);
  });
});

describe('killing', () => {
  test("the kill's policy overrides the task's, and TASK_KILLING goes only to those who know it", async () => {
    const { master, sandbox } = await startScene();
    const policy = (period) => ({ kill_policy: { grace_period: toNanoseconds(period) } });
    master.run(taskInfo('plain', 'exec sleep 60'));
    await master.update('plain', 'TASK_RUNNING');
    master.kill('plain');
    await master.end('plain');
    expect(master.statesOf('plain')).toEqual(['TASK_STARTING', 'TASK_RUNNING', 'TASK_KILLED']);

    master.run(taskInfo('stubborn', 'trap "" TERM; echo ready; sleep 600', policy(600_000)), can('TASK_KILLING_STATE'));
    await master.update('stubborn', 'TASK_RUNNING');
    await lineIn(`${sandbox('stubborn')}/stdout`);
    master.kill('stubborn', policy(20));
    expect(exitOf(await master.end('stubborn'))).toEqual({ signal: 9 });
    expect(master.statesOf('stubborn').slice(2)).toEqual(['TASK_KILLING', 'TASK_KILLED']);
  });

  test('a task that outruns max_completion_time fails', async () => {
    const { master } = await startScene();
    master.run(taskInfo('t', 'exec sleep 60', { max_completion_time: toNanoseconds(20) }));
    expect(await master.end('t')).toMatchObject({ state: 'TASK_FAILED', reason: 'REASON_MAX_COMPLETION_TIME_REACHED' });
  });

  test('shutting down an executor kills its task; shutting down a framework does so silently', async () => {
    const { master, sandbox, json } = await startScene();
    for (const id of ['one', 'two']) master.run(taskInfo(id, 'echo $$; exec sleep 60'));
    const pid = Number(await lineIn(`${sandbox('two')}/stdout`));
    await master.update('two', 'TASK_RUNNING');
    master.send('ShutdownExecutor', { framework_id: FRAMEWORK_ID, executor_id: { value: 'one' } });
    expect((await master.end('one')).state).toBe('TASK_KILLED');
    master.send('ShutdownFramework', { framework_id: FRAMEWORK_ID });
    await ended(pid);
    await expect.poll(async () => (await json('/state')).frameworks).toEqual([]);
    await master.roundTrip();
    expect(master.statesOf('two')).toEqual(['TASK_STARTING', 'TASK_RUNNING']);
  });
});
