import fs, { renameSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openLevelStore, replaceLevelStore } from '../../../src/core/store/level-store.js';
import { temporaryDirectory } from '../../support/cli.js';

const FORMAT = { owner: 'master', version: 1 } as const;
const put = (key, text) => ({ key, value: Buffer.from(text) });
const texts = (records) => [...records].map(([key, value]) => `${key}=${Buffer.from(value).toString()}`);

async function open(directory, format = FORMAT) {
  const store = await openLevelStore(directory, format);
  onTestFinished(() => store.close());
  return store;
}

test('writes land and resolve in the order they were made, and closing waits for them', async () => {
  const directory = join(temporaryDirectory(), 'deep', 'store');
  const store = await open(directory);
  const order = [];
  void store.write([put('a/1', 'old'), put('a/2', 'gone'), put('b/1', 'other')], 'machine').then(() => order.push(1));
  await Promise.resolve();
  void store.write([put('a/1', 'new')], 'process').then(() => order.push(2));
  void store.write([{ key: 'a/2' }, put('a/✓', 'any key')], 'process').then(() => order.push(3));
  await store.close();
  expect(order).toEqual([1, 2, 3]);
  expect(texts(await (await open(directory)).read('a/'))).toEqual(['1=new', '✓=any key']);
});

test('a locked directory is named', async () => {
  const directory = temporaryDirectory();
  await open(directory);
  await expect(open(directory)).rejects.toMatchObject({
    code: 'WORK_DIR_LOCKED',
    message: expect.stringContaining(directory),
  });
});

test('a store of another format is refused and left as it was', async () => {
  const directory = temporaryDirectory();
  const newer = { owner: 'master', version: 2 } as const;
  const store = await open(directory, newer);
  await store.write([put('a/1', 'kept')], 'machine');
  await store.close();
  await expect(open(directory)).rejects.toMatchObject({ code: 'STORE_FORMAT_UNKNOWN' });
  expect(texts(await (await open(directory, newer)).read('a/'))).toEqual(['1=kept']);
});

test('a replacement that a crash stopped between its two renames is finished, and not taken for a new store', async () => {
  const directory = join(temporaryDirectory(), 'store');
  for (const text of ['old', 'new']) await replaceLevelStore(directory, FORMAT, new Map([['a/1', Buffer.from(text)]]));
  renameSync(directory, `${directory}.new`);
  expect(texts(await (await open(directory)).read('a/'))).toEqual(['1=new']);
});

test('a replacement syncs the parent directory once the new store is in place', async () => {
  const parent = temporaryDirectory();
  const directory = join(parent, 'store');
  await replaceLevelStore(directory, FORMAT, new Map());
  const listingsSynced = [];
  const fsync = vi.spyOn(fs, 'fsyncSync').mockImplementation((descriptor) => {
    if (fs.fstatSync(descriptor).ino === fs.statSync(parent).ino) listingsSynced.push(fs.readdirSync(parent).sort());
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    fsync.mockRestore();
    syncBuiltinESMExports();
  });
  await replaceLevelStore(directory, FORMAT, new Map());
  expect(listingsSynced).toEqual([['store', 'store.old']]);
});
