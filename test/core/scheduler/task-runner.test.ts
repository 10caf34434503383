import { expect, test } from 'vitest';
import { toWire } from '../../../src/core/protocol/resources.js';
import { parseNotation } from '../../../src/core/resources/notation-parser.js';
import { parseConstraint } from '../../../src/core/scheduler/matching/constraints.js';
import { TaskRunner } from '../../../src/core/scheduler/task-runner.js';
import { ManualClock, seededRandom } from '../../support/manual-clock.js';

const oneCpu = { role: '*', task: { scalars: { cpus: 1000 } } };
const numberOf = ({ value }) => value.split('-').at(-1);

function summarize({ type, accept, decline, kill, acknowledge, reconcile }) {
  const offers = (accept ?? decline)?.offer_ids ?? [];
  const tasks = accept?.operations[0].launch.task_infos ?? reconcile?.tasks ?? [kill ?? acknowledge ?? []].flat();
  return [type, ...offers.map(({ value }) => value), ...tasks.map(({ task_id }) => numberOf(task_id))].join(' ');
}

/** A runner whose master is the test. Each step returns what the runner sent and told its observers. */
function scripted() {
  const [log, clock, random] = [[], new ManualClock(), seededRandom(1)];
  let master;
  const link = {
    open: (listener) => (master = listener),
    send: (call) => log.push(summarize(call)),
    async tearDown() {},
  };
  const listener = { onConnected() {}, onDisconnected() {}, onFailure: () => log.push('failure') };
  const runner = new TaskRunner({ link, clock, random, idPrefix: 't', listener });
  const prefix = `t-${seededRandom(1).uuid().slice(0, 8)}`;
  const step = (action) => (action(), log.splice(0));
  const handles = {};
  runner.start();
  step(() => master.onSubscribed('f'));
  return {
    submit: (names, needs = oneCpu) =>
      step(() => {
        for (const name of names) {
          const observer = {
            onLaunched() {},
            onRequeued: () => log.push(`${name} waits again`),
            onStarted: () => log.push(`${name} started`),
            onEnded: (status) => log.push(`${name} ended ${status?.state}`),
          };
          handles[name] = runner.submit({ name, needs, command: { argv: ['true'] } }, observer);
        }
      }),
    /** An offer's id is its agent's letter and a number. */
    offer(resourcesById) {
      const offers = Object.entries(resourcesById).map(([id, resources]) => ({
        id: { value: id },
        agent_id: { value: id[0] },
        hostname: id[0],
        resources: typeof resources === 'string' ? toWire(parseNotation(resources)) : resources,
      }));
      return step(() => master.onEvent({ offers: { offers } }));
    },
    update(number, state, rest = { uuid: new Uint8Array(16) }) {
      const status = { task_id: { value: `${prefix}-${number}` }, agent_id: { value: 'a' }, state, ...rest };
      return step(() => master.onEvent({ update: { status } }));
    },
    kill: (name) => step(() => handles[name].kill()),
    resubscribe: () => step(() => master.onSubscribed('f')),
    advance: (duration) => step(() => clock.advance(duration)),
  };
}

const reconciled = { reason: 'REASON_RECONCILIATION' };

function withOneLaunched() {
  const run = scripted();
  run.submit('x');
  run.offer({ a1: 'cpus:1' });
  return run;
}

test('answers every offer at once, many tasks to an offer, and wants offers only while a task waits', () => {
  const run = scripted();
  expect(run.submit('wxyz')).toEqual(['REVIVE']);
  expect(run.offer({ a1: 'cpus:2.5', a2: 'cpus:0.5', b1: 'mem:64' })).toEqual(['ACCEPT a1 a2 0 1 2', 'DECLINE b1']);
  expect(run.offer({ b2: 'cpus:8', c1: 'cpus:8' })).toEqual(['SUPPRESS', 'ACCEPT b2 3', 'DECLINE c1']);
  expect(run.offer({ c2: 'cpus:8' })).toEqual(['DECLINE c2']);
});

test('declines everything if matching throws', () => {
  const run = scripted();
  run.submit('x');
  expect(run.offer({ a1: 'cpus:1', b1: [{ name: 'cpus', type: 'SCALAR' }] })).toEqual(['DECLINE a1 b1', 'failure']);
});

test('acknowledges duplicate updates and otherwise ignores them', () => {
  const run = withOneLaunched();
  expect(run.update(0, 'TASK_RUNNING')).toEqual(['ACKNOWLEDGE 0', 'x started']);
  expect(run.update(0, 'TASK_RUNNING')).toEqual(['ACKNOWLEDGE 0']);
  expect(run.update(0, 'TASK_FINISHED')).toEqual(['ACKNOWLEDGE 0', 'x ended TASK_FINISHED']);
  expect(run.update(0, 'TASK_FINISHED')).toEqual(['ACKNOWLEDGE 0']);
});

test('after a dropped connection, asks about each task until the master answers', () => {
  const run = withOneLaunched();
  expect(run.resubscribe()).toEqual(['SUPPRESS', 'RECONCILE 0']);
  expect(run.advance(3000)).toEqual(['RECONCILE 0', 'RECONCILE 0']);
  expect(run.update(0, 'TASK_RUNNING', reconciled)).toEqual(['x started']);
  expect(run.advance(60_000)).toEqual([]);
});

test("waits for the agent's own word on how a command failed", () => {
  const run = withOneLaunched();
  expect(run.update(0, 'TASK_FAILED', reconciled)).toEqual([]);
  const real = { uuid: new Uint8Array(16), message: 'Command exited with status 7' };
  expect(run.update(0, 'TASK_FAILED', real)).toEqual(['ACKNOWLEDGE 0', 'x started', 'x ended TASK_FAILED']);
});

test('launches again what never reached its agent, but not for ever', () => {
  const run = withOneLaunched();
  expect(run.update(0, 'TASK_GONE', reconciled)).toEqual(['REVIVE', 'x waits again']);
  const ends = [1, 2, 3, 4].map(
    (number) => (run.offer({ a: 'cpus:1' }), run.update(number, 'TASK_DROPPED', {}).at(-1)),
  );
  expect(ends).toEqual([...Array(3).fill('x waits again'), 'x ended TASK_DROPPED']);
});

test('never launches again what may have run', () => {
  const started = withOneLaunched();
  started.update(0, 'TASK_RUNNING');
  expect(started.update(0, 'TASK_GONE', reconciled)).toEqual(['x ended TASK_GONE']);
  const repeated = { ...reconciled, message: 'Reconciliation: Latest task state' };
  expect(withOneLaunched().update(0, 'TASK_GONE', repeated)).toEqual(['x ended TASK_GONE']);
  expect(withOneLaunched().update(0, 'TASK_UNREACHABLE', {})).toEqual(['KILL 0', 'x ended TASK_UNREACHABLE']);
});

test('kills a waiting task by forgetting it, and a launched one until it is dead', () => {
  const run = withOneLaunched();
  run.submit('y');
  expect(run.kill('y')).toEqual(['SUPPRESS', 'y ended undefined']);
  expect(run.kill('x')).toEqual(['KILL 0']);
  expect(run.update(0, 'TASK_RUNNING', reconciled)).toEqual(['x started', 'KILL 0']);
  run.update(0, 'TASK_KILLED');
  expect(run.kill('x')).toEqual([]);
});

test('asks for offers again when an end lifts a constraint', () => {
  const run = scripted();
  run.submit('xy', { ...oneCpu, constraints: [parseConstraint('hostname:UNIQUE')] });
  expect(run.offer({ a1: 'cpus:8' })).toEqual(['ACCEPT a1 0']);
  expect(run.update(0, 'TASK_FINISHED')).toContain('REVIVE');
  expect(run.offer({ a2: 'cpus:8' })).toEqual(['SUPPRESS', 'ACCEPT a2 1']);
});

test('a long stream of tasks passes one round of offers on each second', () => {
  const run = scripted();
  run.submit('xyz');
  expect(run.offer({ a1: 'cpus:1' })).toEqual(['ACCEPT a1 0']);
  run.advance(1000);
  expect(run.offer({ a2: 'cpus:1' })).toEqual(['DECLINE a2']);
  expect(run.offer({ a3: 'cpus:1' })).toEqual(['ACCEPT a3 1']);
});
