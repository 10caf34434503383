import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { TaskDirectory } from '../../../../src/core/client/tasks/task-directory.js';
import { pickListedTasks } from '../../../../src/core/client/tasks/task-queries.js';

const task = {
  name: 'web',
  task_id: { value: 'web-1' },
  framework_id: { value: 'F1' },
  agent_id: { value: 'S0' },
  state: 'TASK_RUNNING',
};

/** As Apache Mesos's, it has the operator API and no scheduler. */
async function startPlainMaster() {
  const server = createServer((request, response) => {
    if (request.url !== '/api/v1') response.writeHead(404).end();
    else
      response.end(JSON.stringify({ type: 'GET_STATE', get_state: { get_agents: {}, get_tasks: { tasks: [task] } } }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `127.0.0.1:${server.address().port}`;
}

test('a master without a built-in scheduler still has its tasks listed and picked', async () => {
  const directory = new TaskDirectory({ master: { address: await startPlainMaster() } });
  expect(await directory.list({})).toMatchObject([{ id: 'web-1' }]);
  expect(await directory.pick(['we'])).toMatchObject([{ id: 'web-1', state: 'TASK_RUNNING' }]);
});

test('a scheduler that was named and is not there is an error', async () => {
  const master = { address: await startPlainMaster() };
  const directory = new TaskDirectory({ master, scheduler: master });
  await expect(directory.list({})).rejects.toMatchObject({ code: 'NO_SCHEDULER' });
});

test("a job's name means its run that is under way, or else its latest", () => {
  const run = (id, state) => ({
    id,
    name: 'backup',
    state,
    app_id: '/backup',
    started_at: id,
    framework_id: 'F1',
    latest_attempts: [],
    history: [],
  });
  const picked = (word, ...runs) => pickListedTasks({}, [word], undefined, runs).map(({ id }) => id);
  const [older, newer] = [run('1', 'TASK_FINISHED'), run('2', 'TASK_FAILED')];
  expect([picked('backup', newer, older), picked('1', newer, older)]).toEqual([['2'], ['1']]);
  expect(picked('backup', run('0', 'TASK_RUNNING'), newer)).toEqual(['0']);
});
