import { expect, test, vi } from 'vitest';
import { cli, MESOSCTL } from '../support/cli.js';
import { startCluster } from '../support/cluster.js';
import { CTRL_C, startOnTerminal } from '../support/terminal.js';

const TWO_AGENTS = { agents: [{ attributes: 'rack:r1' }, { attributes: 'rack:r2' }] };

test('a person declines one offer, accepts another with a typed command, and sees the outcome', async () => {
  const cluster = await startCluster(TWO_AGENTS);
  const review = startOnTerminal(['offer', 'review', '--ports', '1'], { env: cluster.env });
  await review.sees('RESOURCE');
  await review.sees('The task fits.');
  const declined = await vi.waitUntil(async () => {
    const held = await cluster.json('offer', 'list');
    return held.length === 1 && held[0];
  }, 20_000);
  await review.choose('Decline f');
  await review.sees('how long?');
  review.type('1h\r');
  await review.sees('for 1hrs.');

  await review.choose('Accept');
  await review.sees("Command for the agent's shell");
  review.type('seq 30; echo port $PORT0 >&2; exit 3\r');
  await review.sees('TASK_FAILED, with exit code 3');
  await review.sees('The end of stdout');
  await review.sees('  29\n  30\nstderr:\n  port 31000');
  await review.choose('Quit');

  expect((await review.ended).code).toBe(0);
  expect(review.text()).toContain('terminal restored');
  const tasks = await cluster.json('task', 'list', '--all');
  expect(tasks).toHaveLength(1);
  expect(tasks[0].agent_id).not.toBe(declined.agent_id);
  expect(await cluster.json('framework', 'list')).toEqual([]);
});

test('an offer rescinded on screen disappears and says why', async () => {
  const cluster = await startCluster({ master: { offer_timeout: '1secs' } });
  const review = startOnTerminal(['offer', 'review', '--cpus', '9', '--', 'true'], { env: cluster.env });
  await review.sees('cpus: asked 9, has 4 free');
  await review.sees("unanswered for the master's --offer_timeout of 1secs");
  await review.choose('Quit');
  expect((await review.ended).code).toBe(0);
  expect(review.text()).not.toContain('Accept');
  const [beforeTheReason = ''] = review.raw().split('The master rescinded');
  const wiping = beforeTheReason.slice(beforeTheReason.lastIndexOf('navigate'));
  expect(wiping.split('\x1b[2K').length).toBeGreaterThan(10);
});

test('it names an agent that has gone, and Ctrl-C kills tasks and restores the terminal', async () => {
  const cluster = await startCluster();
  const review = startOnTerminal(['offer', 'review', '--', 'sleep', '600'], { env: cluster.env });
  await review.sees('The task fits.');
  await cluster.agents[0].signal('SIGTERM');
  await review.sees('its agent is disconnected');
  await cluster.agents[0].start();
  await review.choose('See');
  await review.sees('The task fits.');
  await review.choose('Accept');
  await review.sees('launched');
  await review.choose('Leave');
  await review.sees('The task fits.');
  await review.sees('navigate');
  review.type(CTRL_C);
  expect((await review.ended).code).toBe(130);
  expect(review.text()).toContain('terminal restored');
  expect(review.raw().lastIndexOf('\x1b[?25h')).toBeGreaterThan(review.raw().lastIndexOf('\x1b[?25l'));
  expect(await cluster.json('offer', 'list')).toEqual([]);
  await vi.waitFor(async () => expect(await cluster.json('task', 'list')).toEqual([]), 20_000);
});

test('a person skips an offer, kills a task that was sent a file, and quits while another runs', async () => {
  const cluster = await startCluster();
  const args = ['offer', 'review', '--file', MESOSCTL, '--shell', '--', 'test -s run.js && sleep 600'];
  const review = startOnTerminal(args, { env: cluster.env });
  await review.choose('Skip');
  await review.sees('Skipped the offer');
  await review.choose('Accept');
  await review.sees('launched');
  await vi.waitFor(
    async () => expect(await cluster.json('task', 'list')).toMatchObject([{ state: 'TASK_RUNNING' }]),
    20_000,
  );
  await review.choose('Kill');
  await review.sees('TASK_KILLED');
  await review.choose('Accept');
  await review.sees('launched');
  await review.choose('Quit');
  await review.sees('Still running: 1 task');
  await review.choose('Kill');
  await review.sees('TASK_KILLED');
  expect((await review.ended).code).toBe(0);
  expect(await cluster.json('task', 'list')).toEqual([]);
});

test('without a terminal it exits 2 and points to offer watch', async () => {
  const { code, stderr } = await cli(['offer', 'review', '--master', '127.0.0.1:1']);
  expect(code).toBe(2);
  expect(stderr).toContain('mesosctl offer watch');
});
