import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { findMaster } from '../../src/core/client/master-endpoint.js';
import { SchedulerConnection } from '../../src/core/client/framework/scheduler-connection.js';
import { exitOf } from '../../src/core/protocol/exit-status.js';
import { systemClock as clock, systemRandom as random } from '../../src/core/runtime/system.js';
import { cliFrameworkInfo } from '../../src/core/scheduler/cli-framework.js';
import { TaskRunner } from '../../src/core/scheduler/task-runner.js';
import { startCluster } from '../support/cluster.js';

test('one subscription runs more tasks than fit at once, over every agent, each to its own end', async () => {
  const cluster = await startCluster({ agents: [{}, {}] });
  const needs = { role: '*', task: { scalars: { cpus: 250, mem: 32_000 }, ports: [0] } };
  const framework = cliFrameworkInfo({ command: 'test', user: userInfo().username, needs });
  const link = new SchedulerConnection(findMaster(cluster.master.address), framework, clock);
  const failures = [];
  const listener = { onConnected() {}, onDisconnected() {}, onFailure: (error) => failures.push(error) };
  const runner = new TaskRunner({ link, clock, random, idPrefix: 'many', listener });

  const codes = Array.from({ length: 200 }, (_, code) => code);
  const [exits, agents] = [[], new Set()];
  for (const code of codes) {
    const observer = {
      onLaunched: ({ agentId }) => agents.add(agentId),
      onRequeued() {},
      onStarted() {},
      onEnded: (status) => (exits[code] = exitOf(status)?.code),
    };
    runner.submit({ name: `exit ${code}`, needs, command: { shell: `exit ${code}` } }, observer);
  }
  runner.start();
  await expect.poll(() => ({ exits, failures })).toEqual({ exits: codes, failures: [] });
  await runner.stop();
  expect(agents.size).toBe(2);
  expect((await cluster.master.json('/state')).frameworks).toEqual([]);
});
