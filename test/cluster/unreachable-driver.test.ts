import { expect, onTestFinished, test } from 'vitest';
import { Metrics } from '../../src/core/metrics/metrics.js';
import { SocketTransport } from '../../src/core/net/libprocess/socket-transport.js';
import { silentLogger } from '../../src/core/runtime/logger.js';
import { WAIT } from '../core/agent/processes.js';
import { TestCluster } from '../support/cluster.js';

const CLOSED = '127.0.0.1:1';

test('diagnose names a driver whose port is closed, live and from the log', async () => {
  const [cluster, transport] = [new TestCluster(), new SocketTransport(CLOSED, silentLogger, new Metrics())];
  onTestFinished(() => transport.close().then(() => cluster.stop()));
  await cluster.start({ agents: [] });
  const framework = { user: 'someone', name: 'spark' };
  transport
    .actor('scheduler(1)')
    .send(`master@${cluster.master.address}`, 'mesos.internal.RegisterFrameworkMessage', { framework });
  await expect.poll(() => cluster.master.log(), WAIT).toContain('Removing framework');
  for (const args of [[], ['-']]) {
    const { stdout } = await cluster.cli(['diagnose', ...args, '--json'], { input: cluster.master.log() });
    const [first] = JSON.parse(stdout).findings;
    expect(first).toMatchObject({ code: 'scheduler-unreachable', severity: 'error' });
    for (const word of ['spark', CLOSED, 'Connection refused']) expect(first.summary).toContain(word);
  }
});
