import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ContainerRun } from '../../../../src/core/agent/supervisor/docker/container-run.js';
import { SECOND } from '../../../../src/core/runtime/clock.js';
import { ManualClock } from '../../../support/manual-clock.js';

/** No process here is in this container, as if the engine ran in a virtual machine. */
const UNSEEN = { Id: 'none', State: { Pid: process.pid }, Config: {}, NetworkSettings: {} };
const never = () => new Promise(() => {});
const QUIET_ENGINE = {
  create: async () => {},
  attach: async () => new PassThrough(),
  start: async () => {},
  inspect: async () => UNSEEN,
  wait: never,
};

test("a second kill shortens a container's grace period, counted from the first as a process's is", async () => {
  const signals = [];
  const engine = { ...QUIET_ENGINE, signal: async (_name, signal) => void signals.push(signal) };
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

describe('output that nobody reads', () => {
  const PIECE_BYTES = 64 * 1024;

  /** The engine answers `inspect` so many times, and has `pieces` of output to hand over. */
  async function takenAfterOneSecond({ answers, pieces }) {
    const [clock, socket] = [new ManualClock(), new PassThrough()];
    const engine = {
      ...QUIET_ENGINE,
      attach: async (_name, stream) => (stream === 'stdout' ? socket : new PassThrough()),
      inspect: async () => (answers-- > 0 ? UNSEEN : never()),
    };
    const frame = Buffer.alloc(8 + PIECE_BYTES);
    frame.writeUInt32BE(PIECE_BYTES, 4);
    for (let piece = 0; piece < pieces; piece++) socket.write(frame);
    const run = new ContainerRun(engine, { name: 'c', request: {} }, clock);
    void run.run(true, () => {});
    for (let step = 0; step <= 4; step++) {
      await clock.pass(step === 0 ? 0 : SECOND / 4);
      await setImmediate();
    }
    return run.stdout.readableLength / PIECE_BYTES;
  }

  test('stays in the engine while its container lives', async () => {
    expect(await takenAfterOneSecond({ answers: Infinity, pieces: 24 })).toBe(1);
  });

  test.for([0, 1])(
    'is taken once the engine falls silent, after %i answers, as it does at a death',
    async (answers) => {
      expect(await takenAfterOneSecond({ answers, pieces: 24 })).toBe(24);
    },
  );

  test('does not flood in from an engine that is only slow', async () => {
    expect(await takenAfterOneSecond({ answers: 0, pieces: 1000 })).toBeLessThan(200);
  });
});
