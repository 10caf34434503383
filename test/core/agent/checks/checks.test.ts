// What findings mean, and when they are sought, on a manual clock.
import { expect, test } from 'vitest';
import { toNanoseconds } from '../../../../src/core/protocol/int64.js';
import { MINUTE, SECOND } from '../../../../src/core/runtime/clock.js';
import { admitted, core as startCore } from '../manual-core.js';

const HTTP = { type: 'HTTP', http: { port: 80, path: '/ok' } };
const HEALTH = 'REASON_TASK_HEALTH_CHECK_STATUS_UPDATED';

async function checked(fields, { framework = {}, services = [] } = {}) {
  const server = { code: 200, asked: [] };
  const statusOf = (url) => (server.asked.push(url.href), server.code ? server.code : new Promise(() => {}));
  const changes = { network: { statusOf }, services };
  const scene = {
    server,
    core: await admitted(undefined, 'e', changes),
    /** Lets time pass, and acknowledges all that is said. */
    heard: async (duration = 0) => {
      const statuses = [];
      for (let batch = await scene.core.updates(duration); batch.length > 0; batch = await scene.core.updates()) {
        scene.core.acknowledge(batch[0]);
        statuses.push(batch[0].status);
      }
      return statuses;
    },
    report: (ending) => scene.core.agent.launcherEvents.reported({ id, pid: 9, ending }),
    async restart() {
      const { agent, store, clock } = scene.core;
      agent.stop();
      scene.core = await startCore(store, changes);
      scene.core.clock.advance(clock.now() - scene.core.clock.now());
      scene.core.admit();
      scene.core.survey('e', [{ id, pid: 9 }]);
    },
  };
  scene.core.run('t', framework, fields);
  await scene.heard();
  const [{ id }] = scene.core.launches;
  scene.report();
  return Object.assign(scene, { running: (await scene.heard())[0] });
}

const healths = (statuses) => statuses.map(({ healthy }) => healthy);

test('by default it is asked after 15 s and every 10 s, and killed at the third failure in a row', async () => {
  const { core, server, heard, report } = await checked(
    { health_check: HTTP, kill_policy: { grace_period: toNanoseconds(7 * SECOND) } },
    { framework: { capabilities: [{ type: 'TASK_KILLING_STATE' }] } },
  );
  expect(await heard(15 * SECOND - 1)).toEqual([]);
  expect(await heard(1)).toMatchObject([{ state: 'TASK_RUNNING', healthy: true, reason: HEALTH }]);
  expect([await heard(20 * SECOND), server.asked]).toEqual([[], Array(3).fill('http://127.0.0.1/ok')]);

  server.code = 500;
  expect(healths(await heard(20 * SECOND))).toEqual([false, false]);
  server.code = 399;
  expect([healths(await heard(10 * SECOND)), core.kills]).toEqual([[true], []]);
  server.code = 400;
  const states = (await heard(MINUTE)).map(({ state }) => state);
  expect([states, core.kills]).toEqual([[...Array(3).fill('TASK_RUNNING'), 'TASK_KILLING'], [7 * SECOND]]);
  report({ kind: 'exited', exit: { signal: 15 }, killCause: 'asked' });
  expect(await heard()).toMatchObject([
    { state: 'TASK_KILLED', healthy: false, message: expect.stringMatching(/3 times.*400 Bad Request/) },
  ]);
});

test('the grace period hides failures until it ends or the task first passes', async () => {
  const health_check = { ...HTTP, delay_seconds: 1, interval_seconds: 1, grace_period_seconds: 5 };
  const [slow, quick] = [await checked({ health_check }), await checked({ health_check })];
  slow.server.code = 503;
  expect([await slow.heard(5 * SECOND), healths(await slow.heard(SECOND))]).toEqual([[], [false]]);
  await quick.heard(SECOND);
  quick.server.code = 503;
  expect(healths(await quick.heard(SECOND))).toEqual([false]);
});

test('a server that is slow to listen is found healthy long before its interval, and then left alone', async () => {
  const health_check = { ...HTTP, delay_seconds: 0.1, interval_seconds: 60, grace_period_seconds: 300 };
  const { server, heard } = await checked({ health_check });
  server.code = 503;
  expect(await heard(2 * SECOND)).toEqual([]);
  server.code = 200;
  expect(healths(await heard(2 * SECOND))).toEqual([true]);
  server.code = 503;
  expect([healths(await heard(MINUTE)), await heard(30 * SECOND)]).toEqual([[false], []]);
});

test('a check reports only changes, is blank on a timeout, kills nothing, and keeps the health beside it', async () => {
  const health_check = { type: 'HTTP', http: { port: 1 }, delay_seconds: 0, interval_seconds: 1e6 };
  const { core, server, heard, running } = await checked({ check: HTTP, health_check });
  expect(running.check_status).toEqual({ type: 'HTTP', http: {} });
  server.code = 404;
  expect(await heard(MINUTE)).toMatchObject([
    { reason: 'REASON_TASK_CHECK_STATUS_UPDATED', healthy: true, check_status: { http: { status_code: 404 } } },
  ]);
  server.code = 0;
  expect((await heard(5 * MINUTE)).map(({ check_status }) => check_status)).toEqual([running.check_status]);
  expect(core.kills).toEqual([]);
});

test('a restart repeats no news, and goes on with the count of failures', async () => {
  const scene = await checked({ health_check: HTTP, check: HTTP });
  await scene.heard(15 * SECOND);
  await scene.restart();
  expect([await scene.heard(), scene.server.asked.length]).toEqual([[], 4]);
  scene.server.code = 500;
  await scene.heard(20 * SECOND);
  await scene.restart();
  expect([healths(await scene.heard()), scene.core.kills]).toEqual([[false], [3 * SECOND]]);
});

test('a task that flaps unheard has a bounded backlog, and keeps its deadline across a restart', async () => {
  const health_check = { ...HTTP, delay_seconds: 0, interval_seconds: 1 };
  const scene = await checked({ health_check, max_completion_time: toNanoseconds(2 * MINUTE) });
  for (let second = 1; second <= 100; second++) {
    scene.server.code = second % 2 ? 500 : 200;
    await (second < 50 ? scene.heard(SECOND) : scene.core.clock.pass(SECOND));
  }
  await scene.restart();
  const backlog = await scene.heard(20 * SECOND - 1);
  expect([backlog.length, backlog.at(-1).healthy, scene.core.kills]).toEqual([8, true, []]);
  await scene.heard(1);
  expect(scene.core.kills).toEqual([0]);
});

test('a service can say where to connect, and how to run a command', async () => {
  const site = { address: async () => 'fd00::2', run: async ({ value }) => ({ exit: { code: value.length } }) };
  const check = { type: 'COMMAND', command: { command: { value: 'abc' } } };
  const { heard, server } = await checked({ check, health_check: HTTP }, { services: [{ checkSite: () => site }] });
  expect((await heard(15 * SECOND)).at(-1)).toMatchObject({
    healthy: true,
    check_status: { command: { exit_code: 3 } },
  });
  expect(server.asked).toEqual(['http://[fd00::2]/ok']);
});
