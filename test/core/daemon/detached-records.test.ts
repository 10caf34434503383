import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DetachedRecords } from '../../../src/core/daemon/detached-records.js';
import { startProcess, temporaryDirectory } from '../../support/cli.js';

function recordedProcess() {
  const home = temporaryDirectory();
  const sleeper = startProcess('sleep', ['600']);
  const daemon = {
    kind: 'agent',
    pid: sleeper.child.pid!,
    address: '127.0.0.1:1',
    work_dir: home,
    log_file: 'log',
  } as const;
  const records = new DetachedRecords({ XDG_STATE_HOME: home });
  records.add(daemon);
  return { sleeper, daemon, records, path: join(home, 'mesosctl', 'detached', `agent-${daemon.pid}.json`) };
}

test('a recorded process is found, and stopped', async () => {
  const { sleeper, daemon, records } = recordedProcess();
  expect(records.running()).toEqual([daemon]);
  await records.stop(daemon, 'SIGTERM');
  expect((await sleeper.ended).signal).toBe('SIGTERM');
  expect(records.running()).toEqual([]);
});

test.each([
  [
    'is of an earlier process with the same id',
    (text: string) => JSON.stringify({ ...JSON.parse(text), identity: 'earlier' }),
  ],
  ['was torn', (text: string) => text.slice(0, 20)],
])('no signal is sent if the record %s', async (_, change) => {
  const { sleeper, daemon, records, path } = recordedProcess();
  writeFileSync(path, change(readFileSync(path, 'utf8')));
  expect(records.running()).toEqual([]);
  await records.stop(daemon, 'SIGTERM');
  sleeper.child.kill('SIGHUP');
  expect((await sleeper.ended).signal).toBe('SIGHUP');
});

test('a record in a newer format is refused while its process runs, and passed over afterwards', async () => {
  const { sleeper, daemon, records, path } = recordedProcess();
  writeFileSync(path, JSON.stringify({ format: 2 }));
  const refusal = { code: 'STORE_FORMAT_UNKNOWN', nextStep: expect.stringContaining(path) };
  expect(() => records.running()).toThrow(expect.objectContaining(refusal));
  await expect(records.stop(daemon, 'SIGTERM')).rejects.toMatchObject(refusal);
  sleeper.child.kill('SIGHUP');
  expect((await sleeper.ended).signal).toBe('SIGHUP');
  expect(records.running()).toEqual([]);
});
