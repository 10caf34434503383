import { expect, test } from 'vitest';
import { submitTask } from '../../../../../src/core/client/tasks/task-submission.js';
import { exitCodeOf, waitForTasks } from '../../../../../src/core/client/tasks/task-waiting.js';
import { UserError } from '../../../../../src/core/runtime/errors.js';
import { readStored } from '../../../../../src/core/scheduler/apps/deployables.js';
import { schedulerApi } from '../../../../../src/core/scheduler/builtin/api/routes.js';
import { simulateScheduler } from '../../../../support/simulated-scheduler.js';

const idOf = (name, digit = 0) => `${name}-${String(digit).repeat(12)}`;
const outage = () => new UserError('Cut off.', { code: 'MASTER_UNREACHABLE', nextStep: '', exitCode: 3 });

async function setUp() {
  const world = await simulateScheduler({ agents: 1, resources: 'cpus:2;mem:4096', read: readStored });
  async function request(method, path, content) {
    const body = Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
    const reply = await schedulerApi(world.scheduler)({ method, path: `/mesosctl/scheduler${path}`, body });
    return JSON.parse(typeof reply.body === 'string' ? reply.body : (await reply.body.toArray()).join(''));
  }
  const post = async (path, content) => (await Promise.all([request('POST', path, content), world.pass()]))[0];
  const query = async (content) => (await post('/tasks/query', content)).tasks;
  const submit = (id, definition, more = {}) => post('/tasks', { id, definition, ...more });
  const show = async (id) => (await query({ matching: [id] }))[0];
  return { world, request, post, query, submit, show };
}

test('a submission whose reply was lost is made again, and runs once', async () => {
  const { world, request } = await setUp();
  let losses = 2;
  const lossy = async (method, path, content) => {
    const answer = await request(method, path, content);
    if (path === '/tasks' && losses-- > 0) throw outage();
    return answer;
  };
  const submission = { id: idOf('a'), definition: { cmd: 'work 1' } };
  const submitting = submitTask({ request: lossy }, submission, world.cluster.clock);
  for (let second = 0; second < 4; second++) await world.pass(1);
  expect(await submitting).toMatchObject({ id: idOf('a') });
  expect([losses, world.started]).toEqual([-1, [idOf('a')]]);
});

test('a submission that is never answered says which id to look for', async () => {
  const { world } = await setUp();
  const request = async (_method, path) => (path === '/tasks' ? Promise.reject(outage()) : {});
  const failure = submitTask({ request }, { id: idOf('a'), definition: {} }, world.cluster.clock).catch((e) => e);
  for (let second = 0; second < 80; second++) await world.pass(1);
  expect(await failure).toMatchObject({ code: 'SUBMISSION_UNCONFIRMED', nextStep: expect.stringContaining(idOf('a')) });
});

test('a bad submission is refused, and queues nothing', async () => {
  const { world, post, submit } = await setUp();
  const definition = { cmd: 'serve', cpus: 0.1 };
  for (const id of [idOf('ab', 1), idOf('ab', 2)]) await submit(id, definition);
  const refusals = [
    await post('/tasks', '{'),
    await post('/tasks', { definition }),
    await submit(`${idOf('ab', 1)}.2`, definition),
    await submit(idOf('ab', 1), { cmd: 'crash' }),
    await submit(idOf('c'), { cmd: 'serve', cpus: 3 }),
    await submit(idOf('c'), definition, { after: ['ab'] }),
    await submit(idOf('c'), definition, { after: ['zz'] }),
    await submit(idOf('c'), definition, { after: [''] }),
  ];
  expect(refusals.map(({ error }) => error.code)).toEqual([
    'BAD_REQUEST',
    'BAD_FILE',
    'BAD_FILE',
    'ID_TAKEN',
    'TASK_NEVER_FITS',
    'AMBIGUOUS',
    'NOT_FOUND',
    'BAD_USAGE',
  ]);
  expect(world.parts.runs.all.size).toBe(2);
});

test('a task that waits says for what', async () => {
  const { world, submit, query } = await setUp();
  await submit(idOf('busy'), { cmd: 'serve', cpus: 1.5 });
  await submit(idOf('retried'), { cmd: 'crash', cpus: 0.1, retries: 1, backoffSeconds: 30 });
  await submit(idOf('crowded'), { cmd: 'serve', cpus: 1 });
  await submit(idOf('huge'), { cmd: 'serve', cpus: 3 }, { queue: true });
  await submit(idOf('later'), { cmd: 'serve' }, { after: ['bu'] });
  await world.pass(2);
  expect((await query({ active: true })).map(({ state, waiting_reason }) => [state, waiting_reason])).toEqual([
    ['TASK_RUNNING', null],
    ['TASK_QUEUED', expect.stringMatching(/^Attempt 2 is due in \d+ s\. The last one exited with status 1\.$/)],
    ['TASK_QUEUED', expect.stringContaining('Waiting for cpus (asked 1, most free 0.5')],
    ['TASK_QUEUED', expect.stringContaining('cpus: asked 3, has 2 in all')],
    ['TASK_BLOCKED', `Waiting for ${idOf('busy')} to succeed.`],
  ]);
});

test('the history of every attempt outlives the master, and each attempt has an id', async () => {
  const { world, submit, show, query } = await setUp();
  const id = idOf('a');
  await submit(id, { cmd: 'crash', retries: 1, labels: { team: 'x' } }, { name: 'Nightly dump' });
  await world.pass(10);
  await world.restart();
  const task = await show('Night');
  expect(task).toMatchObject({ id, kind: 'run', state: 'TASK_FAILED', exit_code: 1, labels: { team: 'x' } });
  const failures = task.history.filter(({ state }) => state === 'TASK_FAILED');
  expect(failures.map(({ task_id }) => task_id)).toEqual([id, `${id}.2`]);
  expect(await show(`${id}.1`)).toMatchObject({ id: `${id}.1`, kind: 'attempt', latest_attempts: [{ id }] });
  expect([(await query({})).length, (await query({ active: true })).length]).toEqual([1, 0]);
});

test('a wait lasts through retries and an outage', async () => {
  const { world, submit, request } = await setUp();
  const task = await submit(idOf('a'), { cmd: 'crash', retries: 2 });
  let isDown = true;
  const query = async (content) => {
    if (isDown) throw outage();
    return (await request('POST', '/tasks/query', content)).tasks;
  };
  const waiting = waitForTasks({ query }, [task], { clock: world.cluster.clock });
  for (let second = 0; second < 100; second++) await world.pass(1);
  isDown = false;
  for (let second = 0; second < 3; second++) await world.pass(1);
  const [ended] = await waiting;
  expect([ended.latest_attempts.length, exitCodeOf(ended)]).toEqual([3, 1]);
});

test('a killed run is not tried again, a killed instance is replaced, and an unknown id kills nothing', async () => {
  const { world, submit, post, show } = await setUp();
  world.change('deploy', readStored({ id: '/web', cmd: 'serve', cpus: 0.1, portDefinitions: [] }));
  await submit(idOf('a'), { cmd: 'work 100', retries: 5 });
  await submit(idOf('b'), { cmd: 'work 1' }, { after: [idOf('a')] });
  await world.pass(5);
  const instance = await show('web');
  const ids = [idOf('a'), instance.id];
  expect((await post('/tasks/kill', { ids: [...ids, 'nothing'] })).error.code).toBe('NOT_FOUND');
  expect((await show(idOf('a'))).cause).toBe(null);

  await post('/tasks/kill', { ids });
  await world.pass(10);
  expect(await show(idOf('a'))).toMatchObject({ state: 'TASK_KILLED', latest_attempts: [{ id: idOf('a') }] });
  expect(await show(idOf('b'))).toMatchObject({ state: 'TASK_FAILED', latest_attempts: [] });
  expect(await show(instance.id)).toMatchObject({ state: 'TASK_KILLED', cause: 'was killed on request' });
  expect(world.running()).toHaveLength(1);
});

test('a long list arrives whole', async () => {
  const { world, request } = await setUp();
  const definition = readStored({ id: 'a', kind: 'run-once', cmd: 'serve', cpus: 3 });
  for (let count = 0; count < 1500; count++) world.parts.runs.add({ definition, trigger: 'submit' });
  const [{ tasks }] = await Promise.all([request('POST', '/tasks/query', {}), world.pass(1)]);
  expect(new Set(tasks.map(({ id }) => id)).size).toBe(1500);
});
