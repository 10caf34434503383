import { expect, test } from 'vitest';
import { GroupCommit } from '../../../src/core/store/group-commit.js';

const put = (key, byte) => ({ key, value: Uint8Array.of(byte) });

function slowDisk() {
  const commits = [];
  const writes = new GroupCommit((batch) => new Promise((resolve, reject) => commits.push({ batch, resolve, reject })));
  return { writes, commits };
}

test('writes made during a commit share the next, with the last value of each key and the most durability', async () => {
  const { writes, commits } = slowDisk();
  const first = writes.write([put('a', 1)], 'process');
  await Promise.resolve();
  void writes.write([put('a', 2), put('b', 2)], 'machine');
  const last = writes.write([put('a', 3), { key: 'b' }], 'process');
  commits[0].resolve();
  await first;
  await expect.poll(() => commits.length).toBe(2);
  commits[1].resolve();
  await last;
  expect(commits.map(({ batch }) => [Object.fromEntries(batch.changes), batch.durability])).toStrictEqual([
    [{ a: Uint8Array.of(1) }, 'process'],
    [{ a: Uint8Array.of(3), b: undefined }, 'machine'],
  ]);
});

test('after a failure no later write is tried', async () => {
  const { writes, commits } = slowDisk();
  const first = writes.write([put('a', 1)], 'process');
  await Promise.resolve();
  commits[0].reject(new Error('broken'));
  await expect(first).rejects.toThrow('broken');
  await expect(writes.write([put('a', 2)], 'process')).rejects.toThrow('broken');
  await writes.settled();
  expect(commits).toHaveLength(1);
});
