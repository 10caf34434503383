// The whole attach channel: client, agent, supervisor and task.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { PassThrough, Readable, Writable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { COPIED_BYTES_MAX } from '../../../src/core/agent/supervisor/sandbox-logs.js';
import {
  AgentStreams,
  AttachUnsupportedError,
  OutputLostError,
} from '../../../src/core/client/agents/agent-streams.js';
import { ATTACH_LABEL, ATTACH_PATH, ATTACH_PROTOCOL } from '../../../src/core/net/attach-frames.js';
import { exitOf } from '../../../src/core/protocol/exit-status.js';
import { systemClock } from '../../../src/core/runtime/system.js';
import { ended, isRoot, lineIn, textOf, untilExists } from './processes.js';
import { FRAMEWORK_ID, ScriptedMaster, startScene, taskInfo } from './scripted-master.js';

class Collector extends Writable {
  readonly #chunks = [];
  size = 0;

  _write(chunk, _encoding, done) {
    this.#chunks.push(chunk);
    this.size += chunk.length;
    done();
  }

  get bytes() {
    return Buffer.concat(this.#chunks);
  }

  get text() {
    return this.bytes.toString();
  }
}

function streamsOf(port: number, frameworkId = FRAMEWORK_ID.value) {
  const streams = new AgentStreams({ host: '127.0.0.1', port, access: {}, frameworkId, clock: systemClock });
  onTestFinished(() => streams.close());
  return streams;
}

async function attachScene() {
  const scene = await startScene();
  const streams = streamsOf(scene.agent.address.port);
  const run = (id, script, mode = 'output', framework = {}) =>
    scene.master.run(taskInfo(id, script, { labels: { labels: [{ key: ATTACH_LABEL, value: mode }] } }), {
      checkpoint: true,
      ...framework,
    });
  const attach = (id, given = {}) => {
    const stdio = { stdout: new Collector(), stderr: new Collector(), ...given };
    return { ...stdio, done: streams.attach(id, stdio) };
  };
  return { scene, master: scene.master, streams, run, attach };
}

test('output reaches a client that attaches before the launch, or after the end', async () => {
  const { scene, master, run, attach } = await attachScene();
  const early = attach('early');
  await master.roundTrip();
  for (const id of ['early', 'late']) run(id, 'cat; echo out > /dev/stdout; echo err > /dev/stderr');
  await master.end('late');
  for (const { done, stdout, stderr } of [early, attach('late')]) {
    await done;
    expect([stdout.text, stderr.text, stdout.writableEnded]).toEqual(['out\n', 'err\n', false]);
  }
  expect(textOf(`${scene.sandbox('late')}/stderr`)).toBe('err\n');
});

test.runIf(isRoot)("another user's task can open /dev/stdout", async () => {
  const { run, attach } = await attachScene();
  run('t', 'id -un > /dev/stdout', 'output', { user: 'nobody' });
  const { done, stdout } = attach('t');
  await done;
  expect(stdout.text).toBe('nobody\n');
});

test('bytes pass through cat unchanged across agent restarts, and the sandbox keeps the start', async () => {
  const { scene, master, run, attach } = await attachScene();
  const part = randomBytes(5_000_000);
  const stdin = new PassThrough();
  const { done, stdout } = attach('cat', { stdin });
  run('cat', 'cat', 'stdio');
  for (const round of [0, 1]) {
    stdin.write(part);
    await expect.poll(() => stdout.size, { interval: 1 }).toBeGreaterThan(round * part.length);
    await scene.restart();
  }
  stdin.end(part);
  await done;
  expect(stdout.bytes.equals(Buffer.concat([part, part, part]))).toBe(true);
  expect((await master.end('cat')).state).toBe('TASK_FINISHED');
  expect(statSync(`${scene.sandbox('cat')}/stdout`).size).toBe(COPIED_BYTES_MAX);
});

test('a stalled reader holds back its own task and no other', async () => {
  const { scene, master, run, attach } = await attachScene();
  const stalled = attach('flood', { stdout: new PassThrough() });
  run('flood', 'head -c 20000000 /dev/zero');
  const ids = Array.from({ length: 60 }, (_, index) => `t${index}`);
  const shared = new Collector();
  for (const id of ids) run(id, 'echo $MESOS_TASK_ID');
  await Promise.all(ids.map((id) => attach(id, { stdout: shared }).done));
  expect(shared.text.trim().split('\n').sort()).toEqual(ids.toSorted());
  expect(master.statesOf('flood')).not.toContain('TASK_FINISHED');
  expect(statSync(`${scene.sandbox('flood')}/stdout`).size).toBeLessThan(2_000_000);

  const rest = stalled.stdout.pipe(new Collector());
  await stalled.done;
  await expect.poll(() => rest.size).toBe(20_000_000);
});

test('a second client cannot take over output whose start is gone', async () => {
  const { scene, run, attach } = await attachScene();
  const { stdout } = attach('t');
  run('t', 'head -c 2000000 /dev/zero; exec sleep 60');
  await expect.poll(() => stdout.size).toBe(2_000_000);
  const late = streamsOf(scene.agent.address.port).attach('t', { stdout, stderr: stdout });
  await expect(late).rejects.toThrow(OutputLostError);
});

test('closing stdout gives the task SIGPIPE', async () => {
  const { master, run, attach } = await attachScene();
  const { stdout, done } = attach('yes', { stdout: new PassThrough() });
  run('yes', 'exec yes');
  await once(stdout, 'readable');
  stdout.destroy();
  await done;
  expect(exitOf(await master.end('yes'))).toEqual({ signal: 13 });
});

test('a task that stops reading an endless stdin still ends', async () => {
  const { run, attach } = await attachScene();
  const stdin = new Readable({ read: () => void stdin.push('y\n'.repeat(10_000)) });
  const { stdout, done } = attach('head', { stdin });
  run('head', 'head -n 2', 'stdio');
  await done;
  expect([stdout.text, stdin.isPaused()]).toEqual(['y\ny\n', true]);
});

test('a task that closes its outputs still gets all of its input, and one that ends does not wait for more', async () => {
  const { scene, master, run, attach } = await attachScene();
  const input = Buffer.alloc(3_000_000);
  run('sink', 'exec cat > copy 2>&1', 'stdio');
  run('deaf', 'true', 'stdio');
  await attach('sink', { stdin: Readable.from([input]) }).done;
  await attach('deaf', { stdin: new PassThrough() }).done;
  await master.end('sink');
  expect(statSync(`${scene.sandbox('sink')}/copy`).size).toBe(input.length);
});

test('a task that never starts has empty streams', async () => {
  const { master, run, attach } = await attachScene();
  run('stranger', 'echo hi', 'output', { user: 'no-such-user' });
  const { done, stdout } = attach('stranger');
  await done;
  expect([stdout.text, (await master.end('stranger')).state]).toEqual(['', 'TASK_FAILED']);
});

test("a connection sees only its own framework's tasks, and detaching settles the wait", async () => {
  const { scene, run, attach } = await attachScene();
  const other = streamsOf(scene.agent.address.port, 'm-0001');
  const stdout = new Collector();
  const waiting = other.attach('t', { stdout, stderr: stdout });
  run('t', 'echo private');
  await attach('t').done;
  other.detach('t');
  await waiting;
  expect(stdout.text).toBe('');
});

test.each([
  ['its framework is shut down', (scene) => scene.master.send('ShutdownFramework', { framework_id: FRAMEWORK_ID })],
  ['the supervisor dies', (scene) => process.kill(scene.supervisorPid(), 'SIGKILL')],
])('a client is told that output is lost when %s', async (_cause, strike) => {
  const { scene, run, attach } = await attachScene();
  const { stdout, done } = attach('t');
  run('t', 'echo up; exec sleep 60');
  await expect.poll(() => stdout.text).toBe('up\n');
  strike(scene);
  await expect(done).rejects.toThrow(OutputLostError);
});

test('output written while the agent is down is kept after its task has ended', async () => {
  const { scene, master, run, attach } = await attachScene();
  run('t', `echo $$ > pid; ${untilExists('go')}; echo meanwhile`);
  const pid = Number(await lineIn(`${scene.sandbox('t')}/pid`));
  await scene.restart(async () => {
    writeFileSync(`${scene.sandbox('t')}/go`, '');
    await ended(pid);
  });
  const { stdout, done } = attach('t');
  await done;
  expect([stdout.text, (await master.end('t')).state]).toEqual(['meanwhile\n', 'TASK_FINISHED']);
});

test('a garbled connection is dropped, and harms no other', async () => {
  const { scene, run, attach } = await attachScene();
  const supervisor = scene.supervisorPid();
  const headers = { Connection: 'Upgrade', Upgrade: ATTACH_PROTOCOL };
  const path = `${ATTACH_PATH}?framework_id=m-0000`;
  const [, socket] = await once(
    request({ host: '127.0.0.1', port: scene.agent.address.port, path, headers }).end(),
    'upgrade',
  );
  socket.resume().write(Buffer.alloc(64, 0xff));
  await once(socket, 'close');
  run('t', 'true');
  await attach('t').done;
  expect(scene.supervisorPid()).toBe(supervisor);
});

test('a peer without the channel is told apart', async () => {
  const peer = await new ScriptedMaster().listen();
  const stdio = { stdout: new Collector(), stderr: new Collector() };
  await expect(streamsOf(peer.port).attach('t', stdio)).rejects.toThrow(AttachUnsupportedError);
});
