import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isTerminal } from '../../src/core/protocol/task-states.js';
import { ended, isAlive, lineIn, WAIT } from '../core/agent/processes.js';
import { startCluster } from '../support/cluster.js';

test('with --strict=false, a task of which no record is left ends and is killed, and so is one whose agent is forgotten', async () => {
  const cluster = await startCluster();
  const [agent] = cluster.agents;
  const stateOf = async (id) => (await cluster.master.json('/tasks')).tasks.find((task) => task.id === id)?.state;

  async function submit(name) {
    const file = join(cluster.directory, name);
    // A later attempt must not be taken for the first.
    const { stdout } = await cluster.cli([
      'task',
      'submit',
      '--',
      'sh',
      '-c',
      `set -C; echo $$ > ${file} && exec sleep 600`,
    ]);
    const [id, pid] = [stdout.trim(), Number(await lineIn(file))];
    await expect.poll(() => stateOf(id), WAIT).toBe('TASK_RUNNING');
    return { id, pid, file };
  }

  async function restartWithCut(pattern, lengthOf) {
    await agent.signal('SIGKILL');
    const directory = join(agent.flags.work_dir, 'meta/store');
    for (const name of readdirSync(directory).filter((each) => pattern.test(each)))
      truncateSync(join(directory, name), lengthOf(readFileSync(join(directory, name))));
    await agent.start({ strict: false });
  }

  async function expectGone({ id, pid }) {
    await ended(pid);
    await expect.poll(async () => isTerminal((await stateOf(id)) ?? 'TASK_STAGING'), WAIT).toBe(true);
  }

  const [older, newer] = [await submit('older'), await submit('newer')];
  await restartWithCut(/\.log$/, (bytes) => bytes.indexOf(newer.file));
  await expectGone(newer);
  expect([await stateOf(older.id), isAlive(older.pid)]).toEqual(['TASK_RUNNING', true]);

  await restartWithCut(/\.(log|ldb)$/, () => 0);
  await expectGone(older);
}, 120_000);
