import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { textOf, WAIT } from '../core/agent/processes.js';
import { startCluster } from '../support/cluster.js';

test('an agent killed ten times amid 100 launches fails none, and runs none twice', async () => {
  const cluster = await startCluster();
  const [agent] = cluster.agents;
  const file = join(cluster.directory, 'ran');
  const map = cluster.startCli(['map', '--cpus=0.01', '--mem=32', '--', 'sh', '-c', `echo $0 | tee -a ${file}`], {
    input: null,
  });
  const items = Array.from({ length: 100 }, (_, index) => String(index + 100));
  const launchesIn = (daemon) => daemon.log().match(/Launching task/g)?.length ?? 0;

  for (let round = 0; round < 10; round++) {
    // A stopped agent is sent launches that it cannot have stored. The others die wherever they have got to.
    const isStopped = round % 3 === 1;
    if (isStopped) await vi.waitUntil(() => agent.log().includes('Re-registered with master'), WAIT);
    if (isStopped) agent.process.child.kill('SIGSTOP');
    map.child.stdin.write(`${items.slice(10 * round, 10 * round + 10).join('\n')}\n`);
    await vi.waitUntil(() => launchesIn(cluster.master) > 10 * round + (round % 4), WAIT);
    await agent.signal('SIGKILL');
    await agent.start();
  }
  map.child.stdin.end();

  const { code, stdout, stderr } = await map.ended;
  const sorted = (text) => text.trim().split('\n').sort();
  expect({ code, stderr, printed: sorted(stdout), ran: sorted(textOf(file)) }).toMatchObject({
    code: 0,
    printed: items,
    ran: items,
  });
  // So the CLI has not made up for any loss.
  expect(launchesIn(cluster.master)).toBe(100);
  expect(cluster.master.log()).toContain('again, as its agent restarted without it');
}, 300_000);
