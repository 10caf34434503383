import { expect, test } from 'vitest';
import { reportTasks } from '../../../../src/core/client/reports/tasks.js';
import { pickToWaitFor, waitForTasks } from '../../../../src/core/client/tasks/task-waiting.js';
import { MINUTE, SECOND } from '../../../../src/core/runtime/clock.js';
import { UserError } from '../../../../src/core/runtime/errors.js';
import { ManualClock } from '../../../support/manual-clock.js';

function known(state, lastStatus = { state, message: '' }) {
  const ids = { task_id: { value: 't' }, framework_id: { value: 'f' }, agent_id: { value: 'a' } };
  return { tasks: [{ ...ids, name: 't', state, statuses: [{ ...ids, timestamp: 1, ...lastStatus }] }] };
}

const RUNNING = known('TASK_RUNNING');
const FAILED = known('TASK_FAILED', { state: 'TASK_FAILED', message: 'Command exited with status 7' });
const AWAY = new UserError('away', { code: 'MASTER_UNREACHABLE', nextStep: '' });

/** Waits while the master gives each answer for as long as is said. Gives the exit code, or the error's code. */
async function waitThrough(story: [answer: object, duration: number][], timeout?: number) {
  const clock = new ManualClock();
  let answer: object = RUNNING;
  const read = async () => (answer instanceof Error ? Promise.reject(answer) : answer);
  const outcome = waitForTasks({ operator: { read } }, reportTasks({ get_tasks: RUNNING }), { clock, timeout }).then(
    ([task]) => task.exit_code,
    (error) => error.code,
  );
  for (const [next, duration] of story) {
    answer = next;
    await clock.pass(duration);
  }
  return outcome;
}

test('a state that runs ahead of its status is waited out, for the exit code', async () => {
  const ahead = known('TASK_FAILED', { state: 'TASK_RUNNING', message: '' });
  expect(
    await waitThrough([
      [RUNNING, MINUTE],
      [ahead, 5 * SECOND],
      [FAILED, 2 * SECOND],
    ]),
  ).toBe(7);
  expect(await waitThrough([[ahead, MINUTE]])).toBe(null);
});

test('a restart of the master is waited out', async () => {
  expect(
    await waitThrough([
      [AWAY, 20 * SECOND],
      [{}, 75 * SECOND],
      [RUNNING, MINUTE],
      [FAILED, 2 * SECOND],
    ]),
  ).toBe(7);
});

test('a master that stays away, or never learns of the task again, ends the wait', async () => {
  expect(await waitThrough([[AWAY, 2 * MINUTE]])).toBe('MASTER_UNREACHABLE');
  expect(await waitThrough([[{}, 3 * MINUTE]])).toBe('TASK_FORGOTTEN');
});

test('an unreachable task has not ended', async () => {
  expect(await waitThrough([[known('TASK_UNREACHABLE'), 3 * MINUTE]], 2 * MINUTE)).toBe('TIMED_OUT');
});

test.each([
  { hasStandbys: true, timeout: undefined, outcome: 'found' },
  { hasStandbys: true, timeout: 2000, outcome: 'MASTER_UNREACHABLE' },
  { hasStandbys: false, timeout: undefined, outcome: 'MASTER_UNREACHABLE' },
])('a wait that starts 10 s before there is a leader: %j', async ({ hasStandbys, timeout, outcome }) => {
  const clock = new ManualClock();
  const electedAt = clock.now() + 10_000;
  const outage = new UserError('No leader.', { code: 'MASTER_UNREACHABLE', nextStep: '' });
  const pick = () => (clock.now() < electedAt ? Promise.reject(outage) : Promise.resolve('found'));
  const directory = { scheduler: { endpoint: { hasStandbys } }, pick };
  const picking = pickToWaitFor(directory, ['a'], { clock, timeout }).catch(({ code }) => code);
  await clock.pass(12_000);
  expect(await picking).toBe(outcome);
});
