import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { ContainerRun } from '../../../../src/core/agent/supervisor/docker/container-run.js';
import { SECOND } from '../../../../src/core/runtime/clock.js';
import { ManualClock } from '../../../support/manual-clock.js';

test("a second kill shortens a container's grace period, counted from the first as a process's is", async () => {
  const signals = [];
  const engine = {
    create: async () => {},
    attach: async () => new PassThrough(),
    start: async () => {},
    inspect: async () => ({ Id: 'none', State: { Pid: process.pid }, Config: {}, NetworkSettings: {} }),
    wait: () => new Promise(() => {}),
    signal: async (_name, signal) => void signals.push(signal),
  };
  const clock = new ManualClock();
  const run = new ContainerRun(engine, { name: 'c', request: {} }, clock);
  await new Promise((onStarted) => void run.run(false, onStarted));
  run.kill(60 * SECOND, 'asked');
  await clock.pass(30 * SECOND);
  run.kill(40 * SECOND, 'asked');
  await clock.pass(9 * SECOND);
  expect(signals).toEqual(['SIGTERM']);
  await clock.pass(SECOND);
  expect(signals).toEqual(['SIGTERM', 'SIGKILL']);
});
