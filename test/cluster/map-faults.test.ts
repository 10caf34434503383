import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../support/cli.js';
import { startCluster } from '../support/cluster.js';

test.for([
  { signal: 'SIGKILL', live: '--no-live', first: 'echo {}', expected: { code: 0, stdout: '1\nend\n2\nend\n' } },
  { signal: 'SIGUSR1', live: '--live', first: 'echo {}', expected: { code: 0, stdout: '1\nend\n2\nend\n' } },
  {
    signal: 'SIGUSR1',
    live: '--live',
    first: 'echo $$',
    expected: { code: 1, stderr: expect.stringContaining('output is incomplete') },
  },
])(
  'runs again what an agent took with it on $signal, with $live and $first',
  async ({ signal, live, first, expected }) => {
    const cluster = await startCluster({ master: { agent_ping_timeout: '1secs', max_agent_ping_timeouts: 3 } });
    const D = temporaryDirectory();
    const task = `${first}; echo >> ${D}/started; until [ -e ${D}/go ]; do sleep 0.02; done; echo end`;
    writeFileSync(join(D, 'started'), '');
    const map = cluster.startCli(['map', live, '--shell', '--', `: {}; ${task}`], { input: '1\n2\n' });
    const starts = () => readFileSync(join(D, 'started')).length;
    await expect.poll(() => starts() === 2 && (live === '--no-live' || map.stdout() !== '')).toBe(true);
    const [doomed] = cluster.agents;
    await cluster.addAgent();
    await doomed.signal(signal);
    await expect.poll(starts).toBe(4);
    writeFileSync(join(D, 'go'), '');
    expect(await map.ended).toMatchObject(expected);
    expect(map.stderr()).toContain('Running again');
    // Its supervisor outlives it, until it returns and is told to leave.
    if (signal === 'SIGKILL') await doomed.start();
  },
);

test('waits for a replacement when its only agent leaves', async () => {
  const cluster = await startCluster();
  const D = temporaryDirectory();
  const task = `[ -e ${D}/started ] || { touch ${D}/started; sleep 600; }; echo {}`;
  const map = cluster.startCli(['map', '--shell', '--', task], { input: 'again\n' });
  await expect.poll(() => existsSync(join(D, 'started'))).toBe(true);
  await cluster.agents[0].signal('SIGUSR1');
  await expect.poll(map.stderr).toContain('Waiting for an agent to join');
  await cluster.addAgent();
  expect(await map.ended).toMatchObject({ code: 0, stdout: 'again\n' });
});
