import { expect, test } from 'vitest';
import { Dashboard } from '../../../../src/core/client/dashboard/dashboard.js';
import { HOUR, MINUTE, SECOND } from '../../../../src/core/runtime/clock.js';
import { UserError } from '../../../../src/core/runtime/errors.js';
import { ManualClock } from '../../../support/manual-clock.js';

const failure = (code) => new UserError(`${code}.`, { code, nextStep: '' });
const snapshotWith = (hostname) => ({
  subscribed: { get_state: { get_agents: { agents: [{ agent_info: { hostname }, pid: 'a@b:1', active: true }] } } },
});

/** A master whose every answer takes `costs[topic]`, or fails with `refusals[topic]`. */
async function watch(costs = {}) {
  const clock = new ManualClock();
  const master = { hostname: 'first', refusals: {}, asked: [], breakStream: (_error) => {} };
  const answer = (topic, value) => async () => {
    master.asked.push(topic);
    if (costs[topic]) await new Promise<void>((resolve) => clock.after(costs[topic], resolve));
    if (master.refusals[topic]) throw failure(master.refusals[topic]);
    return value;
  };
  const sources = {
    address: () => 'master:5050',
    async *events() {
      yield await answer('events', snapshotWith(master.hostname))();
      await new Promise((_resolve, reject) => (master.breakStream = reject));
    },
    metrics: answer('metrics', new Map([['master/tasks_failed', 7]])),
    roles: answer('roles', []),
    agents: answer('agents', {}),
    executors: answer('executors', {}),
    findings: answer('findings', []),
  };
  const dashboard = new Dashboard(sources, clock);
  await dashboard.subscribe();
  const ended = dashboard.follow().catch((error) => error);
  await clock.pass();
  const timesAsked = (topic) => master.asked.filter((each) => each === topic).length;
  return { clock, master, dashboard, ended, timesAsked };
}

test.each([
  [0, 80],
  [10 * SECOND, 3],
])('a diagnosis that takes %i ms is made %i times in 20 minutes', async (cost, times) => {
  const { clock, timesAsked } = await watch({ findings: cost });
  await clock.pass(20 * MINUTE - SECOND);
  expect([timesAsked('findings'), timesAsked('events')]).toEqual([times, 1]);
});

test('a topic that is refused is named, and the rest is read', async () => {
  const { clock, master, dashboard } = await watch();
  master.refusals = { roles: 'FORBIDDEN' };
  await clock.pass(5 * SECOND);
  expect(dashboard.report()).toMatchObject({
    tasks: { failed: 7 },
    findings: [],
    unavailable: { roles: 'FORBIDDEN.' },
  });
  master.refusals = {};
  await clock.pass(5 * SECOND);
  expect(dashboard.report().unavailable).toEqual({});
});

test('it keeps the last picture through an outage of any length, and then takes the new master’s', async () => {
  const { clock, master, dashboard } = await watch();
  const startedAt = clock.now();
  Object.assign(master, { hostname: 'second', refusals: { events: 'MASTER_UNREACHABLE' }, asked: [] });
  master.breakStream(failure('MASTER_LOST'));
  await clock.pass(HOUR / 10);
  expect(dashboard.outage).toEqual({ startedAt, why: 'MASTER_UNREACHABLE.' });
  expect(master.asked).toEqual(Array(360).fill('events'));
  expect(dashboard.report().agents).toMatchObject([{ hostname: 'first' }]);
  master.refusals = {};
  await clock.pass(SECOND);
  expect(dashboard.outage).toMatchObject({ startedAt, endedAt: clock.now() });
  expect(dashboard.report().agents).toMatchObject([{ hostname: 'second' }]);
});

test('it gives up on a master that comes back and refuses it', async () => {
  const { clock, master, ended } = await watch();
  master.refusals = { events: 'FORBIDDEN' };
  master.breakStream(failure('MASTER_LOST'));
  await clock.pass(SECOND);
  expect(await ended).toMatchObject({ code: 'FORBIDDEN' });
});
